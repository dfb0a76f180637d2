from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0003_former_digests"),
    ]

    operations = [
        migrations.AddField(
            model_name="track",
            name="assumes",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="track",
            name="after",
            field=models.JSONField(blank=True, default=list),
        ),
    ]
