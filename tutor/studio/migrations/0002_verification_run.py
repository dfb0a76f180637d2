from functools import partial
from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def rename_permissions(old: str, new: str, label: str, apps: Any, schema_editor: Any) -> None:
    """Django would add new ones, and leave whoever was granted the old ones without."""
    permissions = apps.get_model("auth", "Permission").objects.using(schema_editor.connection.alias)
    for action in ("add", "change", "delete", "view"):
        permissions.filter(content_type__app_label="studio", codename=f"{action}_{old}").update(
            codename=f"{action}_{new}", name=f"Can {action} {label}"
        )


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("contenttypes", "0002_remove_content_type_name"),
        ("studio", "0001_initial"),
    ]

    operations = [
        migrations.RenameModel(old_name="Proof", new_name="VerificationRun"),
        migrations.RenameField(
            model_name="verificationrun", old_name="claim", new_name="program_name"
        ),
        migrations.AlterField(
            model_name="verificationrun",
            name="revision",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="verification_runs",
                to="catalog.revision",
            ),
        ),
        migrations.RunPython(
            partial(rename_permissions, "proof", "verificationrun", "verification run"),
            partial(rename_permissions, "verificationrun", "proof", "proof"),
        ),
    ]
