from django.conf import settings
from django.contrib import admin
from django.urls import include, path
from django.views.generic import TemplateView

from tutor import health
from tutor.accounts import entrance
from tutor.chat import views as chat
from tutor.studio.views import status

admin.site.site_header = admin.site.site_title = "Agent Tutor"

without_mail = [
    path("accounts/password/reset/", TemplateView.as_view(template_name="accounts/no_mail.html"))
]

urlpatterns = [
    path("", include("lessons.pages.urls")),
    path("", include("tutor.classes.urls")),
    path("lessons/<slug:slug>/chat/", chat.ask, name="chat"),
    path("account/", include("tutor.accounts.urls")),
    *([] if settings.SENDS_MAIL else without_mail),
    path("accounts/login/", entrance.sign_in),
    path("accounts/signup/", entrance.sign_up),
    path("accounts/", include("allauth.urls")),
    path("admin/status/", admin.site.admin_view(status.show), name="status"),
    path("admin/", admin.site.urls),
    path("healthz", health.healthz, name="healthz"),
]
