from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0002_glossary"),
    ]

    operations = [
        migrations.AddField(
            model_name="track",
            name="former_digests",
            field=models.JSONField(default=list, editable=False),
        ),
    ]
