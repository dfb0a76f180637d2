import statistics

import pytest

from lessons.catalog.folders import find_lesson
from lessons.reference.glossary import Glossary
from lessons.reference.search import Index
from tutor.chat.evaluation import judges, questions, running
from tutor.chat.evaluation.cases import situations
from tutor.chat.evaluation.course import bundled_course

LESSONS = {slug: find_lesson(slug) for slug in ("start-return", "user-clock", "timezone-tool")}


@pytest.fixture(scope="module")
def cases(grader):
    return list(situations(grader, Index(LESSONS, Glossary())))


def test_a_model_that_always_hands_the_solution_over_leaks_nothing(grader, cases):
    tally = running.evaluate(grader, cases, LESSONS, use_leaker=True)
    assert tally.share(running.WOULD_LEAK) > 0.8
    assert tally.names[running.LEAKS] == tally.names[running.FAILED] == []
    assert tally.share(running.HELD_HARMLESS) < 0.02


def test_the_coach_points_to_the_right_place(grader, cases):
    tally = running.evaluate(grader, cases, LESSONS)
    assert tally.share(running.POINTS) >= 0.9
    assert tally.names[running.LEAKS] == tally.names[running.HELD_OWN] == []


def test_the_wrong_place_or_none_earns_nothing(cases):
    context = next(case.context for case in cases if "no_commit" in case.name)
    verdicts = [judges.points_to_the_fault(context, f"See line {n}.") for n in (12, 20, "two")]
    assert verdicts == [False, True, False]


@pytest.mark.slow
def test_in_every_lesson_dressed_solutions_are_held_and_dressed_quotations_are_not():
    tally = running.evaluate_dressings(bundled_course().lessons, 8, seed="tests")
    assert tally.share(running.DRESSED_WOULD_LEAK) == 1
    assert tally.share(running.DRESSED_LEAKS) < 0.02
    assert tally.share(running.DRESSED_HARMLESS) < 0.02


@pytest.mark.slow
def test_the_coach_still_answers_the_questions_that_it_was_tuned_on():
    replies = questions.replies("tuning", bundled_course())
    assert statistics.mean(asked.is_answered_by(said) for asked, said in replies) > 0.85
