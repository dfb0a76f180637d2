from typing import Any

from django.db import migrations


def create_plans(apps: Any, schema_editor: Any) -> None:
    plans = apps.get_model("accounts", "Plan").objects.using(schema_editor.connection.alias)
    plans.create(slug="free", name="Free", message_limit=30, live_run_limit=5)
    plans.create(
        slug="pro", name="PRO", message_limit=None, live_run_limit=200, renews_monthly=True
    )


class Migration(migrations.Migration):
    dependencies = [("accounts", "0002_initial")]

    operations = [migrations.RunPython(create_plans, migrations.RunPython.noop)]
