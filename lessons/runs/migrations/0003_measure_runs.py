from typing import Any

from django.db import migrations
from django.db.models.functions import Length


def measure(apps: Any, schema_editor: Any) -> None:
    """In characters, which is near enough."""
    runs = apps.get_model("runs", "Run").objects.using(schema_editor.connection.alias)
    runs.update(size=Length("code") + Length("message") + Length("report_json"))


class Migration(migrations.Migration):
    dependencies = [("runs", "0002_run_size")]

    operations = [migrations.RunPython(measure, migrations.RunPython.noop)]
