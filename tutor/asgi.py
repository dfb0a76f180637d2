import os

from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tutor.settings")

_django = get_asgi_application()

from tutor.web.request_limits import limit_bodies  # noqa: E402 - it needs Django's apps

application = limit_bodies(_django)
