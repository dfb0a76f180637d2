import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import lessons.runs.fields


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0004_assumes_and_after"),
        ("runs", "0011_totals"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="run",
            name="is_prepared",
            field=models.BooleanField(
                default=False, help_text="It is not graded, but begins as a graded run does."
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="original",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                help_text="The run that it repeats.",
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="repeats",
                to="runs.run",
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="replies",
            field=lessons.runs.fields.RepliesField(
                blank=True, default=list, help_text="Those that the model gave in place of its own."
            ),
        ),
        migrations.AlterField(
            model_name="run",
            name="kind",
            field=models.CharField(
                choices=[
                    ("graded", "Graded"),
                    ("talk", "Talk with the agent"),
                    ("live", "Talk with a real model"),
                    ("example", "The lesson's own code"),
                    ("play", "In the playground"),
                    ("steps", "Repeated, to step through"),
                    ("what_if", "With the learner's replies"),
                    ("turn", "Halted, for the learner to reply"),
                ],
                default="graded",
                max_length=10,
            ),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(
                condition=models.Q(("original__isnull", False)),
                fields=["original"],
                name="repeats_of_a_run",
            ),
        ),
    ]
