from django.apps import AppConfig


class AccountsConfig(AppConfig):
    name = "tutor.accounts"
    verbose_name = "Users and plans"

    def ready(self) -> None:
        from allauth.account.signals import password_reset

        from tutor.accounts.addresses import after_password_reset

        password_reset.connect(after_password_reset)
