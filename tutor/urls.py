from django.contrib import admin
from django.urls import include, path

from tutor import health
from tutor.chat import views as chat

urlpatterns = [
    path("", include("lessons.pages.urls")),
    path("lessons/<slug:slug>/chat/", chat.ask, name="chat"),
    path("account/", include("tutor.accounts.urls")),
    path("accounts/", include("allauth.urls")),
    path("admin/", admin.site.urls),
    path("healthz", health.healthz, name="healthz"),
]
