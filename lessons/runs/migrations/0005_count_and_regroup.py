import json
from contextlib import suppress
from typing import Any

from django.db import migrations
from django.db.models import Count, F, IntegerField, OuterRef, Q, Subquery
from django.db.models.functions import Coalesce, Greatest

from lessons.runs.message_templates import template_of


def count_runs(apps: Any, schema_editor: Any) -> None:
    database = schema_editor.connection.alias
    progress = apps.get_model("runs", "Progress").objects.using(database)
    runs = apps.get_model("runs", "Run").objects.using(database).filter(is_trial=False)
    runs = runs.exclude(verdict__in=["", "unavailable"]).order_by()
    graded, talks = runs.filter(kind="graded"), runs.filter(kind__in=["talk", "live"])

    def count(rows: Any) -> Coalesce:
        theirs = rows.filter(user=OuterRef("user"), lesson=OuterRef("lesson")).values("user")
        return Coalesce(Subquery(theirs.annotate(n=Count("pk")).values("n")), 0)

    talkers = [progress.model(**ids) for ids in talks.values("user_id", "lesson_id").distinct()]
    progress.bulk_create(talkers, batch_size=500, ignore_conflicts=True)
    progress.update(
        graded_runs=Greatest(count(graded), F("attempts"), output_field=IntegerField()),
        talks=count(talks),
    )
    progress.filter(Q(is_solution_open=True) | Q(saw_solution_first=True)).update(saw_solution=True)


def regroup_failures(apps: Any, schema_editor: Any) -> None:
    """By the message of each one's example. One whose example is gone stays as it is."""
    database = schema_editor.connection.alias
    stumbles = apps.get_model("runs", "Stumble").objects.using(database)
    revisions = apps.get_model("catalog", "Revision").objects.using(database)
    for revision in revisions.filter(published_at__isnull=False).iterator(10):
        theirs = stumbles.filter(lesson=revision.lesson_id, run__revision=revision)
        for pk in list(theirs.values_list("pk", flat=True)):
            stumble = stumbles.select_related("run").get(pk=pk)
            with suppress(ValueError, KeyError, TypeError):  # Its report is damaged.
                message = json.loads(stumble.run.report_json)["message"]
                stumble.pattern = template_of(message, revision.files)[:200]
            same = ("lesson_id", "user_id", "failed_check", "pattern")
            twin = stumbles.filter(**{name: getattr(stumble, name) for name in same}).exclude(pk=pk)
            twin.filter(run=None).update(run=stumble.run)
            if twin.update(times=F("times") + stumble.times):
                stumble.delete()
            else:
                stumble.save()


class Migration(migrations.Migration):
    dependencies = [("runs", "0004_progress_counts")]

    operations = [
        migrations.RunPython(count_runs, migrations.RunPython.noop),
        migrations.RunPython(regroup_failures, migrations.RunPython.noop),
    ]
