"""No verdict depends on when or where a lesson is run."""

from datetime import datetime

import pytest

from lessons.catalog.folders import BUNDLED_COURSE, find_lesson, read_course

MOMENTS = {
    "just before midnight": ("Europe/Madrid", "2026-12-31T23:59:59.950+01:00"),
    "clocks go forward": ("Europe/Madrid", "2027-03-28T01:59:59.950+01:00"),
    "clocks go back": ("America/New_York", "2026-11-01T01:59:59.950-04:00"),
    "a half-hour zone in July": ("Asia/Kolkata", "2027-07-01T00:00:00+05:30"),
    "a half-hour change": ("Australia/Lord_Howe", "2026-10-04T01:59:59.950+10:30"),
}
CLOCK_LESSONS = ["user-clock", "timezone-tool", "timezone-loop", "timezone-api", "golden-eval"]
CLOCK_LESSONS += ["latency-and-cost", "case-study"]


@pytest.mark.parametrize(("zone", "moment"), MOMENTS.values(), ids=MOMENTS)
def test_solutions_pass_and_starters_do_not(grader, zone, moment):
    conditions = {"timezone": zone, "now": datetime.fromisoformat(moment)}
    for lesson in map(find_lesson, CLOCK_LESSONS):
        assert grader.grade(lesson, lesson.solution, **conditions).message == ""
        assert grader.grade(lesson, lesson.starter, **conditions).verdict in ("failed", "crashed")


@pytest.mark.parametrize(
    ("time", "greeting"),
    [
        ("05:59", "noches"),
        ("06:00", "días"),
        ("11:59", "días"),
        ("12:00", "tardes"),
        ("19:59", "tardes"),
        ("20:00", "noches"),
        ("00:00", "noches"),
    ],
)
def test_the_greeting_fits_the_hour_at_each_edge(grader, time, greeting):
    lesson = find_lesson("user-clock")
    now = datetime.fromisoformat(f"2026-12-25T{time}+05:30")
    report = grader.grade(lesson, lesson.solution, timezone="Asia/Kolkata", now=now)
    assert report.verdict == "passed"
    assert f"[tool fired] get_user_time() -> {time}\n" in report.output
    assert greeting in report.output


@pytest.mark.parametrize("zone", ["Europe/Madrid", "UTC"])
def test_a_wrong_clock_is_caught_even_where_it_happens_to_be_right(grader, zone):
    lesson = find_lesson("user-clock")
    now = datetime.fromisoformat("2026-12-25T14:30+01:00")
    for mistake in lesson.mistakes:
        report = grader.grade(lesson, mistake.program, timezone=zone, now=now)
        assert report.verdict in ("failed", "crashed"), mistake.name


def test_every_lesson_has_all_its_parts():
    for track in read_course(BUNDLED_COURSE):
        for slug, lesson in track.lessons.items():
            assert len(lesson.mistakes) >= 3, slug
            assert lesson.others, slug
            assert len(lesson.manifest.hints) >= 3, slug
            for part in ("## In short", "## Assignment", "```python run", "```expected"):
                assert part in lesson.page, (slug, part)
            code = "".join([*lesson.solution.values(), *lesson.given.values()])
            assert "sys.argv" in code or not lesson.manifest.messages, slug
