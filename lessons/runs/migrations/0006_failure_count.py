from functools import partial
from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def rename_permissions(old: str, new: str, label: str, apps: Any, schema_editor: Any) -> None:
    """Django would add new ones, and leave whoever was granted the old ones without."""
    permissions = apps.get_model("auth", "Permission").objects.using(schema_editor.connection.alias)
    for action in ("add", "change", "delete", "view"):
        permissions.filter(content_type__app_label="runs", codename=f"{action}_{old}").update(
            codename=f"{action}_{new}", name=f"Can {action} {label}"
        )


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("contenttypes", "0002_remove_content_type_name"),
        ("runs", "0005_count_and_regroup"),
    ]

    operations = [
        migrations.RemoveConstraint(model_name="stumble", name="one_stumble_each"),
        migrations.RenameModel(old_name="Stumble", new_name="FailureCount"),
        migrations.AlterField(
            model_name="failurecount",
            name="lesson",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="failure_counts",
                to="catalog.lesson",
            ),
        ),
        migrations.AddConstraint(
            model_name="failurecount",
            constraint=models.UniqueConstraint(
                fields=("lesson", "failed_check", "pattern", "user"), name="one_failure_count_each"
            ),
        ),
        migrations.RunPython(
            partial(rename_permissions, "stumble", "failurecount", "failure count"),
            partial(rename_permissions, "failurecount", "stumble", "stumble"),
        ),
    ]
