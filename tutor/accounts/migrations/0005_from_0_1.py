from typing import Any

from django.db import migrations
from django.db.models import F, Q
from django.utils import timezone


def set_aside_unconfirmed_addresses(apps: Any, schema_editor: Any) -> None:
    """The last that each account added becomes its pending one, which opens nothing."""
    database = schema_editor.connection.alias
    users = apps.get_model("accounts", "User").objects.using(database)
    addresses = apps.get_model("account", "EmailAddress").objects.using(database)
    added = addresses.filter(verified=False).exclude(email=F("user__email"))
    for user_id, email in added.order_by("pk").values_list("user_id", "email"):
        users.filter(pk=user_id).update(pending_email=email)
    added.delete()


def fill_in_plans(apps: Any, schema_editor: Any) -> None:
    """When PRO began was not recorded, so those who have had it get the benefit of the doubt."""
    database = schema_editor.connection.alias
    users = apps.get_model("accounts", "User").objects.using(database)
    now = timezone.now()
    on_pro = Q(plan="pro") | Q(paid_until__isnull=False) | Q(pro_until__isnull=False)
    theirs = users.filter(on_pro | Q(classes__plan="pro"))
    usage = apps.get_model("accounts", "Usage").objects.using(database)
    usage.filter(user__in=theirs, is_granted=False).update(plan="pro")
    users.filter(paid_until__isnull=False).update(subscription_status="active")
    users.exclude(stripe_customer="").update(stripe_due_at=now)


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0004_addresses_plans_and_payment"),
        ("account", "0009_emailaddress_unique_primary_email"),
        ("classes", "0001_initial"),
    ]

    operations = [
        migrations.RunPython(set_aside_unconfirmed_addresses, migrations.RunPython.noop),
        migrations.RunPython(fill_in_plans, migrations.RunPython.noop),
    ]
