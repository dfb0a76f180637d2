from django.db import migrations

MODELS = ("draft", "run", "snapshot")


class Migration(migrations.Migration):
    dependencies = [("runs", "0006_failure_count")]

    operations = [migrations.RenameField(model, "code", "program") for model in MODELS]
