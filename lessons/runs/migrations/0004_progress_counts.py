from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("runs", "0003_measure_runs"),
    ]

    operations = [
        migrations.AddField(
            model_name="progress",
            name="graded_runs",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="progress",
            name="saw_solution",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="progress",
            name="talks",
            field=models.PositiveIntegerField(
                default=0, help_text="Runs that talked to their agent."
            ),
        ),
    ]
