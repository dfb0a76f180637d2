import os
import sys

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tutor.settings")

# Celery puts the working folder first on the path, where a stray file would replace a module.
_path = sys.path.copy()
app = Celery("tutor")
sys.path[:] = _path

app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
