"""Learners by lessons. It reads the part of their progress that a reset leaves alone."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from django.db.models import QuerySet

from lessons.catalog.models import Lesson
from lessons.runs.models import Progress
from tutor.accounts.models import User
from tutor.classes.models import Assignment, Classroom


@dataclass(frozen=True)
class LessonResult:
    lesson: Lesson
    is_late: bool
    is_withdrawn: bool
    first_passed_at: datetime | None
    attempts: int
    saw_solution_first: bool
    talks: int


@dataclass(frozen=True)
class LearnerResults:
    learner: User
    results: list[LessonResult]

    @property
    def passed(self) -> int:
        return sum(result.first_passed_at is not None for result in self.results)

    @property
    def expected(self) -> int:
        return sum(not result.is_withdrawn for result in self.results)


class Grid:
    """Its columns are the assigned lessons or, if there are none, the whole course."""

    def __init__(self, classroom: Classroom) -> None:
        self.classroom = classroom
        self.columns = list(classroom.assignments.select_related("lesson")) or [
            Assignment(classroom=classroom, lesson=lesson) for lesson in Lesson.objects.listed()
        ]

    @property
    def learners(self) -> QuerySet[User]:
        return self.classroom.members.order_by("email").only("email")

    def rows(self, learners: Iterable[User]) -> Iterator[LearnerResults]:
        learners = list(learners)
        progress = Progress.objects.filter(user__in=learners).values_list(
            "user", "lesson", "first_passed_at", "attempts", "saw_solution_first", "talks"
        )
        records = {record[:2]: record[2:] for record in progress}
        for learner in learners:
            results = []
            for column in self.columns:
                record = records.get((learner.pk, column.lesson_id), (None, 0, False, 0))
                is_late, is_withdrawn = column.is_late(record[0]), column.is_withdrawn(record[0])
                results.append(LessonResult(column.lesson, is_late, is_withdrawn, *record))
            yield LearnerResults(learner, results)
