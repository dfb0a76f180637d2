from django.apps import AppConfig


class AccountsConfig(AppConfig):
    name = "tutor.accounts"
    verbose_name = "Users and plans"
