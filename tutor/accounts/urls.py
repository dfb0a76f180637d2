from django.conf import settings
from django.urls import include, path
from django.views.generic import RedirectView, TemplateView

from tutor.accounts.views import account, address, payment, signing_in

ours = [
    path("", RedirectView.as_view(pattern_name="usage")),
    path("usage/", account.usage, name="usage"),
    path("export/", account.export_data, name="export_data"),
    path("delete/", account.delete, name="delete_account"),
    path("address/<int:id>/<slug:token>/", address.confirm_change, name="confirm_address"),
    path("billing/", payment.go_to_stripe, name="billing"),
    path("stripe-webhook/", payment.webhook, name="stripe_webhook"),
]

without_mail = [
    path("password/reset/", TemplateView.as_view(template_name="accounts/no_mail.html"))
]

in_place_of_allauths = [
    *([] if settings.SENDS_MAIL else without_mail),
    path("login/", signing_in.sign_in),
    path("signup/", signing_in.sign_up),
    path("email/", address.change),
    path("confirm-email/", RedirectView.as_view(pattern_name="usage")),
    path("confirm-email/<str:key>/", address.confirm_first),
]

urlpatterns = [
    path("account/", include(ours)),
    path("accounts/", include([*in_place_of_allauths, path("", include("allauth.urls"))])),
]
