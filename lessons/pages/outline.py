"""The course as one learner sees it: every listed lesson in order, and which are passed."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, pairwise

from django.db.models import Prefetch

from lessons.catalog.models import Lesson, Track
from lessons.runs.models import Progress, Run
from lessons.users import UserOrVisitor


@dataclass(frozen=True)
class Entry:
    lesson: Lesson
    is_passed: bool


@dataclass(frozen=True, eq=False)
class Section:
    track: Track
    entries: list[Entry]
    builds_on: list["Section"] = field(default_factory=list, repr=False)
    # The tracks that build on it, and the one that follows it in the course.
    leads_to: list["Section"] = field(default_factory=list, repr=False)

    @property
    def passed(self) -> int:
        return sum(entry.is_passed for entry in self.entries)

    @property
    def next_up(self) -> Lesson | None:
        return next((entry.lesson for entry in self.entries if not entry.is_passed), None)


class Outline:
    def __init__(self, user: UserOrVisitor) -> None:
        self._user = user
        progress = Progress.objects.all()
        theirs = progress.filter(user=user) if user.is_authenticated else progress.none()
        rows = list(theirs.values_list("lesson_id", "passed_at", "reset_at"))
        self._passed_at = {lesson: passed_at for lesson, passed_at, _ in rows if passed_at}
        self._resets = [reset_at for _, _, reset_at in rows if reset_at]
        lessons = Lesson.objects.listed().prefetch_related(
            Prefetch("track", Track.objects.defer("files", "former_digests"))
        )
        self.entries = [Entry(lesson, lesson.pk in self._passed_at) for lesson in lessons]

    @cached_property
    def sections(self) -> list[Section]:
        by_track = groupby(self.entries, key=lambda entry: entry.lesson.track)
        sections = [Section(track, list(entries)) for track, entries in by_track]
        following = dict(pairwise(sections))
        for section in sections:
            others = [each for each in sections if each is not section]
            section.builds_on.extend(e for e in others if e.track.slug in section.track.after)
            section.leads_to.extend(
                each
                for each in others
                if section.track.slug in each.track.after
                or (each is following.get(section) and each not in section.builds_on)
            )
        return sections

    @cached_property
    def stages(self) -> list[list[Section]]:
        """The tracks in groups, each of which builds only on those before it."""
        stages, waiting = [], self.sections
        while waiting:
            ready = [each for each in waiting if set(each.builds_on).isdisjoint(waiting)]
            # Among tracks that build on one another, the course's order decides.
            stages.append(ready or waiting[:1])
            waiting = [each for each in waiting if each not in stages[-1]]
        return stages

    @property
    def has_begun(self) -> bool:
        return bool(self._tried_last or self._passed_at)

    @property
    def next_up(self) -> Lesson | None:
        """The lesson in hand, or else the first not yet passed after the latest pass."""
        if self._tried_last:
            return self._tried_last
        times = [self._passed_at.get(entry.lesson.pk) for entry in self.entries]
        start = times.index(max(filter(None, times))) if any(times) else 0
        onwards = self.entries[start:] + self.entries[:start]
        return next((entry.lesson for entry in onwards if not entry.is_passed), None)

    @cached_property
    def _tried_last(self) -> Lesson | None:
        """Of the lessons not yet passed, the one that was run last since any pass or reset."""
        if not self._user.is_authenticated:
            return None
        runs = Run.objects.filter(user=self._user, lesson__is_listed=True)
        runs = runs.by_learners().of_own_code().exclude(lesson__in=list(self._passed_at))
        if since := max([*self._passed_at.values(), *self._resets], default=None):
            runs = runs.filter(created_at__gt=since)
        latest = runs.order_by("-created_at").values_list("lesson_id", flat=True).first()
        return next((entry.lesson for entry in self.entries if entry.lesson.pk == latest), None)

    def ending_with(self, lesson: Lesson) -> Section | None:
        return next((each for each in self.sections if each.entries[-1].lesson == lesson), None)


def neighbours(lesson_id: int) -> tuple[Lesson | None, Lesson | None]:
    """The listed lessons before and after, with no more than a link needs."""
    rows = list(Lesson.objects.listed().values_list("pk", "slug", "title", "track_id"))
    for before, (pk, *_), after in zip([None, *rows], rows, [*rows[1:], None], strict=False):
        if pk == lesson_id:
            return _for_a_link(before), _for_a_link(after)
    return None, None


def _for_a_link(row: tuple[int, str, str, int] | None) -> Lesson | None:
    return Lesson(pk=row[0], slug=row[1], title=row[2], track_id=row[3]) if row else None
