from datetime import timedelta

import pytest
from django.utils import timezone
from django.utils.html import escape

from lessons.catalog.folders import find_lesson
from lessons.lab.values.program import Program
from lessons.runs import progress
from lessons.runs.message_templates import template_of
from lessons.runs.models import Run, Worker
from lessons.runs.submitting import submit
from tests.support.admin import url_of
from tutor.chat.models import Message


def test_a_lessons_figures_count_what_its_learners_did(
    client, author, lesson, make_user, grade_queue
):
    quick, slow, stuck = map(make_user, ("quick", "slow", "stuck"))
    talker = make_user("talker")
    source = lesson.source
    programs = {
        quick: [source.solution, source.solution],
        slow: [Program.of("1 / 0"), Program.of("\n\n2 / 0"), source.starter, source.solution],
        stuck: [Program.of("3 / 0  # by stuck")],
        author: [Program.of("4 / 0"), source.solution],
    }
    for user, theirs in programs.items():
        for program in theirs:
            submit(user, lesson, program)
            grade_queue()
    progress.open_hints(stuck, lesson, 1)
    progress.open_solution(quick, lesson)
    submit(talker, lesson, source.starter, kind="talk", message="Hello")
    submit(make_user("reader"), lesson, Program.of("pass"), kind="example")
    grade_queue()
    for user in (slow, quick):
        progress.reset(user, [lesson])
    Message.objects.create(user=author, lesson=lesson, question="Help", reply="No")
    for _ in range(2):
        Message.objects.create(user=stuck, lesson=lesson, question="Help", reply="No")

    page = client.get(url_of(lesson, "stuck"))
    charts = {
        chart.title: {bar.label: (bar.count, bar.percent) for bar in chart.bars if bar.count}
        for chart in page.context["charts"]
    }
    assert charts == {
        "Learners": {"Started": (4, 100), "Passed": (2, 50)},
        "Runs": {"Graded": (7, 88), "Talks with the agent": (1, 12)},
        "Attempts to pass": {"1": (1, 50), "4 to 5": (1, 50)},
        "Checks that fail most": {
            "The program runs to its end": (2, 50),
            "There is a function `start_return`": (1, 25),
        },
        "Hints opened": {"None": (3, 75), "1": (1, 25)},
        "Solution opened": {"After passing": (1, 25)},
        "Tutor messages: 2 in all": {"2 to 3": (1, 100)},
    }
    assert all(escape(chart.counts) in page.text for chart in page.context["charts"])
    commonest = page.context["page"][0]
    assert (commonest["learners"], commonest["runs"]) == (2, 3)
    example = client.get(url_of(lesson, f"stuck/{commonest['example']}")).text
    assert "3 / 0  # by stuck" in example
    assert "stuck@example.com" not in example + page.text
    assert client.get("/admin/catalog/lesson/stuck/").context["rows"] == [(lesson, 4, 2, 50)]


def test_messages_that_differ_only_in_values_have_one_pattern():
    one = "For order 412, `start_return` gave {'id': 412}, where it's 'shipped'."
    other = "For order 7, `start_return` gave {'x': [1]}, where it's 'pending'."
    another = one.replace("start_", "end_")
    assert template_of(one, {}) == template_of(other, {}) != template_of(another, {})


def test_a_checks_own_string_says_which_words_are_values():
    files = {"track/checks.py": 'fail(f"{who} was sent the {item}, which is not theirs. {why}")'}
    messages = (
        "Ann was sent the Teapot, which is not theirs. It is Bo's.",
        "Cy was sent the Wall clock, which is not theirs. Odd.",
    )
    assert {template_of(message, files) for message in messages} == {
        "… was sent the …, which is not theirs. …"
    }


@pytest.mark.parametrize("slug", ["start-return", "whose-order", "ask-first", "lookup-data"])
def test_one_wrong_program_is_one_kind_of_failure_whatever_is_hidden(grader, slug):
    lesson, kinds = find_lesson(slug), set()
    for mistake in lesson.mistakes:
        messages = {grader.grade(lesson, mistake.program, seed=seed).message for seed in range(3)}
        [kind] = {template_of(message, lesson.files) for message in messages}
        kinds.add(kind)
    assert len(kinds) > len(lesson.mistakes) / 2


def test_no_list_of_figures_stops_without_saying_so(client, owner, lesson, make_user):
    for number in range(35):
        user = make_user(f"pupil{number}")
        user.usage.create(expires_at=timezone.now())
        lesson.failure_counts.create(
            user=user, failed_check=f"Check {number}", pattern=f"Way {number}."
        )
    pages = [client.get(url_of(lesson, "stuck"), {"page": page}).text for page in (1, 2)]
    assert "Kinds in all: 35" in pages[0]
    assert all(f"Check {n}<" in pages[0] and f"Way {n}." in "".join(pages) for n in range(35))
    assert "the 30 who cost most, of 35" in client.get("/admin/accounts/usage/").text


def test_the_status_page_gives_workers_queue_times_verdicts_and_errors(
    client, owner, lesson, grade_queue
):
    submit(owner, lesson, lesson.source.solution)
    grade_queue()
    Run.objects.update(started_at=Run.objects.get().finished_at - timedelta(milliseconds=1234))
    submit(owner, lesson, Program.of("waits"))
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
    run = submit(make_user("pupil"), lesson, Program.of("print('<i>')"))
    submit(owner, lesson, Program.of("pass"))
    grade_queue()
    found = client.get("/admin/runs/run/", {"q": " Pupil@example.com"})
    assert list(found.context["cl"].result_list) == [run]
    assert run.get_absolute_url() in found.text
    assert "&lt;i&gt;" in client.get(run.get_absolute_url()).text


def test_the_list_of_runs_can_show_only_those_that_wait(admin_client, learner, lesson, grade_queue):
    submit(learner, lesson, Program.of("pass"))
    grade_queue()
    waiting = submit(learner, lesson, Program.of("pass"))
    assert list(admin_client.get("/admin/runs/run/?state=queued").context["cl"].result_list) == [
        waiting
    ]
