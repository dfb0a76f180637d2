from datetime import timedelta

from django.utils import timezone

from lessons.runs import progress
from lessons.runs.models import Run, Worker
from lessons.runs.stumbles import pattern_of
from lessons.runs.submitting import submit
from tests.support.admin import url_of
from tutor.chat.models import Message


def test_a_lessons_figures_count_what_its_learners_did(
    client, author, lesson, make_user, grade_queue
):
    quick, slow, stuck = map(make_user, ("quick", "slow", "stuck"))
    source = lesson.source
    programs = {
        quick: [source.solution, source.solution],
        slow: ["1 / 0", "\n\n2 / 0", source.starter, source.solution],
        stuck: ["3 / 0  # by stuck"],
    }
    for user, codes in programs.items():
        for code in codes:
            submit(user, lesson, code)
            grade_queue()
    progress.open_hints(stuck, lesson, 1)
    progress.open_solution(quick, lesson)
    progress.reset(slow, [lesson])
    for _ in range(2):
        Message.objects.create(user=stuck, lesson=lesson, question="Help", reply="No")

    page = client.get(url_of(lesson, "stuck"))
    charts = {
        chart.title: {bar.label: (bar.count, bar.percent) for bar in chart.bars if bar.count}
        for chart in page.context["charts"]
    }
    assert charts == {
        "Learners": {"Started": (3, 100), "Passed": (2, 67)},
        "Attempts to pass": {"1": (1, 50), "4 to 5": (1, 50)},
        "Checks that fail most": {
            "The program runs to its end": (2, 67),
            "There is a function `start_return`": (1, 33),
        },
        "Hints opened": {"None": (2, 67), "1": (1, 33)},
        "Solution opened": {"After passing": (1, 33)},
        "Tutor messages: 2 in all": {"2 to 3": (1, 100)},
    }
    commonest = page.context["stumbles"][0]
    assert (commonest["learners"], commonest["runs"]) == (2, 3)
    example = client.get(url_of(lesson, f"stuck/{commonest['example']}")).text
    assert "3 / 0  # by stuck" in example
    assert "stuck@example.com" not in example + page.text
    assert client.get("/admin/catalog/lesson/stuck/").context["rows"] == [(lesson, 3, 2, 67)]


def test_messages_that_differ_only_in_values_have_one_pattern():
    one = "For order 412, `start_return` gave {'id': 412}, where it's 'shipped'."
    other = "For order 7, `start_return` gave {'x': [1]}, where it's 'pending'."
    assert pattern_of(one) == pattern_of(other) != pattern_of(one.replace("start_", "end_"))


def test_the_status_page_gives_workers_queue_times_verdicts_and_errors(
    client, owner, lesson, grade_queue
):
    submit(owner, lesson, lesson.source.solution)
    grade_queue()
    Run.objects.update(started_at=Run.objects.get().finished_at - timedelta(milliseconds=1234))
    submit(owner, lesson, "waits")
    Worker.objects.create(name="attic:1", seen_at=timezone.now(), is_ready=True)
    Worker.objects.create(name="cellar:2", seen_at=timezone.now() - timedelta(minutes=1))
    owner.usage.create(expires_at=timezone.now(), failure="The model is too busy (HTTP 429)")
    page = client.get("/admin/status/")
    for words in ("✓ Ready", "✗ Silent", "Waiting: 1.", "1,234 ms", "too busy (HTTP 429)"):
        assert words in page.text
    assert [bar.count for bar in page.context["status"].verdicts.bars] == [1, 0, 0, 0, 0]


def test_staff_find_a_learners_run_and_open_it_as_they_saw_it(
    client, owner, lesson, make_user, grade_queue
):
    run = submit(make_user("pupil"), lesson, "print('<i>')")
    submit(owner, lesson, "pass")
    grade_queue()
    found = client.get("/admin/runs/run/", {"q": " Pupil@example.com"})
    assert list(found.context["cl"].result_list) == [run]
    assert run.get_absolute_url() in found.text
    assert "&lt;i&gt;" in client.get(run.get_absolute_url()).text


def test_the_list_of_runs_can_show_only_those_that_wait(admin_client, learner, lesson, grade_queue):
    submit(learner, lesson, "pass")
    grade_queue()
    waiting = submit(learner, lesson, "pass")
    assert list(admin_client.get("/admin/runs/run/?state=queued").context["cl"].result_list) == [
        waiting
    ]
