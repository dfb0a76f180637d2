"""What one learner can store."""

import pytest

from lessons.lab.values.program import Program
from lessons.lab.values.report import ReplyStep, Report, Verdict
from lessons.runs import drafts, pruning, queue
from lessons.runs.models import Run, Snapshot
from lessons.runs.submitting import submit

KIB = 1024


@pytest.fixture
def store_run(lesson, settings):
    settings.LEARNER_MIB = 1

    def store(user, verdict=Verdict.FAILED, output="", trace=""):
        run = submit(user, lesson, Program.of("pass"))
        steps = [ReplyStep(text=trace, tokens=1)]
        queue.finish(queue.claim(), Report(verdict=verdict, output=output, trace=steps))
        pruning.hold_limit(user.pk)
        return run

    return store


def stored_by(user):
    return sum(len((run.program.main + run.report_json).encode()) for run in user.runs.all())


def test_past_the_limit_old_traces_go_before_any_run(learner, make_user, store_run):
    others = store_run(make_user("other"), trace="x" * 100 * KIB)
    for _ in range(20):
        store_run(learner, trace="é" * 50 * KIB)
        assert stored_by(learner) <= 768 * KIB
    has_trace = [bool(run.report.trace) for run in learner.runs.all()]
    assert (len(has_trace), has_trace[:5], has_trace[-1]) == (20, [True] * 5, False)
    assert Run.objects.get(pk=others.pk).report.trace


def test_then_the_oldest_runs_go_but_not_the_latest_pass(learner, store_run):
    first, passed = store_run(learner), store_run(learner, Verdict.PASSED)
    for _ in range(20):
        last = store_run(learner, output="x" * 64 * KIB)
        assert stored_by(learner) <= 768 * KIB
    assert [run in learner.runs.all() for run in (first, passed, last)] == [False, True, True]


def test_kept_code_has_a_limit_too(learner, lesson, settings):
    settings.LEARNER_MIB = 1
    for letter in "abcde":
        drafts.keep(learner, lesson, Program.of(letter * 60 * KIB))
    assert sorted(each.program.main[0] for each in Snapshot.objects.all()) == ["d", "e"]
