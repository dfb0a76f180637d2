from django.urls import path
from django.views.generic import RedirectView

from tutor.accounts import views

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="usage")),
    path("usage/", views.usage, name="usage"),
    path("export/", views.export_data, name="export_data"),
    path("delete/", views.delete, name="delete_account"),
    path("billing/", views.go_to_stripe, name="billing"),
    path("stripe-webhook/", views.stripe_webhook, name="stripe_webhook"),
]
