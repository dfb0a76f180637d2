"""Fills a site with generated history: `python -m benchmarks.history LEARNERS RUNS`.

Its reports are those of real runs, with old traces pruned as a site prunes them."""

import os
import random
import sys
import uuid
from collections import Counter
from datetime import timedelta
from typing import Any

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tutor.settings")
django.setup()

from django.conf import settings  # noqa: E402
from django.db import connection, transaction  # noqa: E402
from django.utils import timezone  # noqa: E402

from lessons.catalog.folders import find_lesson  # noqa: E402
from lessons.catalog.models import Lesson  # noqa: E402
from lessons.lab.worker.grader import Grader  # noqa: E402
from lessons.runs.message_templates import template_of  # noqa: E402
from lessons.runs.models import FailureCount, Progress, Run  # noqa: E402
from tutor.accounts.models import Usage, User  # noqa: E402
from tutor.chat.models import Message  # noqa: E402
from tutor.classes.models import Classroom, Membership  # noqa: E402

DAYS = 365
CLASS_SIZE = 30
RUNS_FOR_EACH_MESSAGE = 5


def real_runs() -> list[dict[str, Any]]:
    """The first passes."""
    lesson = find_lesson("start-return")
    with Grader(settings.SANDBOX) as grader:
        programs = [lesson.solution, *(mistake.program for mistake in lesson.mistakes)]
        reports = [grader.grade(lesson, program) for program in programs]
    return [
        {
            "program": program,
            "verdict": report.verdict,
            "whole": report.to_stored(),
            "pruned": report.model_copy(update={"trace": [], "world": []}).to_stored(),
            "check": next((c.name for c in report.checks if c.passed is False), ""),
            "pattern": template_of(report.message, lesson.files)[:200],
        }
        for program, report in zip(programs, reports, strict=True)
    ]


def add_learners(count: int) -> list[int]:
    users = User.objects.bulk_create(
        User(email=f"{uuid.uuid4().hex[:12]}@example.com") for _ in range(count)
    )
    groups = [users, *(users[n : n + CLASS_SIZE] for n in range(0, count, CLASS_SIZE))]
    for members in groups:
        classroom = Classroom.objects.create(name=f"A class of {len(members)}")
        Membership.objects.bulk_create(Membership(classroom=classroom, user=u) for u in members)
    return [user.pk for user in users]


def add_runs(learners: list[int], count: int) -> None:
    chance, samples, now = random.Random(1), real_runs(), timezone.now()
    lessons = list(Lesson.objects.listed())
    # Most learners stop early, so the first lesson has a quarter of all runs.
    weights = [1 / place for place in range(1, len(lessons) + 1)]
    progress: dict[tuple[int, int], Progress] = {}
    failures: Counter[tuple[int, int, str, str]] = Counter()
    examples = {}
    for start in range(0, count, 5000):
        runs, messages, usage = [], [], []
        for number in range(start, min(start + 5000, count)):
            at = now - timedelta(days=DAYS * (1 - number / count))
            user, [lesson] = chance.choice(learners), chance.choices(lessons, weights)
            sample = samples[0] if chance.random() < 0.3 else chance.choice(samples)
            theirs = {"user_id": user, "lesson_id": lesson.pk}
            is_pruned = at < now - timedelta(days=settings.TRACE_DAYS - 1)
            runs.append(
                Run(
                    **theirs,
                    **dict.fromkeys(("created_at", "started_at", "finished_at"), at),
                    revision_id=lesson.published_id,
                    seed=number,
                    state=Run.State.DONE,
                    verdict=sample["verdict"],
                    program=sample["program"],
                    is_pruned=is_pruned,
                    report_json=sample["pruned" if is_pruned else "whole"],
                )
            )
            if not (record := progress.get((user, lesson.pk))):
                record = progress[user, lesson.pk] = Progress(**theirs, most_hints_open=number % 4)
            record.graded_runs += 1
            record.attempts += record.first_passed_at is None
            if sample is samples[0]:
                record.passed_at = record.first_passed_at = record.first_passed_at or at
            else:
                way = (user, lesson.pk, sample["check"], sample["pattern"])
                failures[way] += 1
                examples[way] = runs[-1].pk
            if number % RUNS_FOR_EACH_MESSAGE == 0:
                messages.append(
                    Message(**theirs, question="Why?", reply="So. " * 80, created_at=at)
                )
                usage.append(Usage(user_id=user, state="charged", created_at=at, expires_at=at))
        with transaction.atomic():
            for model, rows in ((Run, runs), (Message, messages), (Usage, usage)):
                model.objects.bulk_create(rows, 500)
    Progress.objects.bulk_create(progress.values(), 500)
    fields = ("user_id", "lesson_id", "failed_check", "pattern")
    FailureCount.objects.bulk_create(
        (
            FailureCount(**dict(zip(fields, way, strict=True)), times=times, run_id=examples[way])
            for way, times in failures.items()
        ),
        500,
    )


add_runs(add_learners(int(sys.argv[1])), int(sys.argv[2]))
if connection.vendor == "postgresql":
    connection.cursor().execute("VACUUM ANALYZE")  # As it would have by itself over a year.
