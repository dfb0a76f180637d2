import json
import re
from html import unescape
from uuid import uuid4

import pytest
from django.utils.html import strip_tags

from lessons.catalog import publishing
from lessons.lab.values.program import Program
from lessons.lab.values.report import ReplyStep, Report, RequestStep, ToolResultStep
from lessons.runs import projects, pruning, queue, sharing
from lessons.runs.models import Run
from lessons.runs.submitting import submit, submit_again
from tests.support.programs import edited
from tests.support.projects import BRIEF, CLERK
from tests.support.site import JSON
from tutor import roles
from tutor.classes.models import Classroom

HTMX = {"HX-Request": "true"}


def address(left, right):
    return f"/runs/{left.pk}/compare/?with={right.pk}"


def words(response, status=200):
    assert response.status_code == status
    return " ".join(unescape(strip_tags(response.text)).split())


def finish(**report):
    queue.finish(queue.claim(), Report(**{"verdict": "passed", **report}))


@pytest.fixture
def stored(learner, lesson):
    """A run with a report that the test writes."""

    def store(files=None, user=learner, within=lesson, kind="graded", **report):
        run = submit(user, within, Program(files or {"main.py": "pass"}), kind=kind)
        finish(**report)
        return run

    return store


@pytest.fixture
def project(learner, lesson):
    return projects.create(learner, projects.Beginning.of_lesson(lesson, Program.of("")))


def test_two_graded_runs(client, learner, lesson, start_return, grade_queue):
    right = start_return.solution
    wrong = Program.of(edited(right.main, "    db.commit()\n", ""))
    runs = [submit(learner, lesson, program) for program in (wrong, right, right)]
    grade_queue()
    page = client.get(address(*runs[:2]))
    for said in (
        "✗ Not passed yet",
        Run.objects.get(pk=runs[0].pk).report.message.replace("`", ""),
        "✓ Passed",
        "The seeds differ",
        "The runs part here. Only run B has this step.",
        "shop.db changed",
        "main.py changed",
        "differs ✗ Failed ✓ Passed",
    ):
        assert said in words(page)
    assert re.search(r"<ins>.{0,200}db.commit\(\)", page.text, re.DOTALL)
    assert page.text.count("autofocus") == 1

    same = words(client.get(address(*runs[1:])))
    assert "The traces are the same, step for step." in same
    assert "The code is the same" in same
    assert "part here" not in same


def test_files_are_added_removed_changed_or_the_same(client, stored):
    left = stored({"main.py": "a = 1", "old.py": "x", "items": "same", "blank.py": ""})
    right = stored({"main.py": "a = 2", "new.py": "y", "items": "same"})
    page = words(client.get(address(left, right)))
    for said in (
        "4 files differ",
        "main.py changed",
        "new.py added in run B",
        "old.py removed in run B",
        "blank.py removed in run B It is empty.",
        "The same in both: items",
        "Neither trace has a step",
    ):
        assert said in page


def test_a_run_that_is_unfinished_pruned_or_damaged_still_has_its_code_compared(
    client, learner, lesson, stored, settings
):
    old = stored(trace=[RequestStep(number=1)], output="old")
    settings.TRACE_DAYS = 0
    pruning.prune_some()
    whole, damaged = stored({"main.py": "new"}, output="new"), stored()
    Run.objects.filter(pk=damaged.pk).update(report_json="{")
    waiting = submit(learner, lesson, Program.of("pass"))
    for run, why in (
        (old, "Run A is old, so its trace has been removed."),
        (damaged, "Run A has no result, and so no trace."),
        (waiting, "Run A has not finished."),
    ):
        page = words(client.get(address(run, whole)))
        assert why in page
        assert "main.py changed" in page
        assert "traces are the same" not in page
        assert ("The output differs" in page) == (run == old)


def test_what_else_differed_is_said(client, learner, lesson, project, stored):
    def said(left, right):
        return " ".join(client.get(address(left, right)).context["comparison"].circumstances)

    graded, talk = stored(), stored(kind="talk")
    assert said(graded, talk).startswith("Only run A began as a graded run does")
    publishing.revise(lesson, {**lesson.source.own_files, "lesson.md": "New."}, learner)
    publishing.publish(lesson, lesson.unpublished)
    assert "The lesson's revisions differ" in said(graded, stored())

    played = stored(within=project)
    project.world_id = lesson.published_id  # Another revision, with the same world.
    assert said(played, stored(within=project)) == ""
    project.world_id, project.faults = None, [{"kind": "overload", "times": 2}]
    assert said(played, stored(within=project)) == (
        "The worlds differ: “The shop” in A, and none in B. "
        "The faults differ: none in A, and “overload, twice” in B."
    )
    assert "The lessons or projects differ" in said(graded, played)


def test_the_time_on_a_simulated_clock_is_no_difference(client, learner, project, grade_queue):
    project.faults = [{"kind": "overload"}]
    code = "import datetime, time\ntime.sleep(90)\nprint(datetime.datetime.now())"
    runs = [submit(learner, project, Program.of(code), "Asia/Tokyo") for _ in "AB"]
    grade_queue()
    assert len({run.report.output for run in Run.objects.all()}) == 2
    assert "The output is the same" in words(client.get(address(*runs)))


def test_after_signing_out_it_asks_for_a_sign_in(client, stored):
    client.logout()
    assert "Sign in to see these runs." in words(client.get(address(stored(), stored())), 404)


def test_both_runs_must_be_visible(client, learner, make_user, project, stored):
    other, teacher = make_user("other"), make_user("teacher")
    mine, mine_too, played = stored(), stored(), stored(within=project)
    theirs = stored(user=other)
    for path in (address(mine, theirs), address(theirs, mine), f"/runs/{theirs.pk}/compare/"):
        assert "There is no such run" in words(client.get(path), 404)

    roles.make_staff([teacher], roles.INSTRUCTORS)
    classroom = Classroom.objects.create(name="A class")
    classroom.members.add(learner)
    classroom.instructors.add(teacher)
    client.force_login(teacher)
    assert learner.email in words(client.get(address(mine, mine_too)))
    assert client.get(address(mine, played)).status_code == 404
    client.logout()
    assert client.get(address(mine, mine_too)).status_code == 404


def test_a_bad_id_gets_a_clear_answer(client, stored):
    run = stored()
    for given, status, why in (
        ("", 400, "is not a run's id"),
        ("12", 400, "is not a run's id"),
        (run.pk, 400, "the same run twice"),
        (uuid4(), 404, "There is no such run"),
    ):
        path = f"/runs/{run.pk}/compare/?with={given}"
        assert why in words(client.get(path), status)
        assert why in client.get(path, headers=JSON).json()["error"]


@pytest.mark.parametrize("is_a_project", [False, True])
def test_the_history_leads_to_the_run_before_and_to_any_other(
    client, lesson, project, stored, is_a_project
):
    within = project if is_a_project else lesson

    def entry(run):
        path = f"{within.get_absolute_url()}history/{run.pk}/"
        return client.post(path, {"code": "pass"}).text

    first = stored(within=within)
    assert "Compare" not in entry(first)
    stepped = submit_again(first, Run.Kind.STEPS, [])
    finish()
    later = [stored(within=within) for _ in range(22)]
    assert address(first, later[0]) in entry(later[0])
    assert "the run before" not in entry(first)
    assert f'hx-get="/runs/{first.pk}/compare/"' in entry(first)

    chosen = later[-2]
    pages = [client.get(f"/runs/{chosen.pk}/compare/?page={n}", headers=HTMX) for n in (1, 2)]
    offered = re.findall(r'href="(/runs/[^"]+)#parting"', "".join(page.text for page in pages))
    earlier = [address(run, chosen) for run in reversed([first, *later[:-2]])]
    assert offered == [address(chosen, later[-1]), *earlier]
    assert str(stepped.pk) not in "".join(offered)


def test_only_a_run_with_written_replies_links_to_its_original(client, project, stored):
    original = stored(within=project)
    changed = submit_again(original, Run.Kind.WHAT_IF, [{"text": "No."}])
    finish(trace=[ReplyStep(text="No.", tokens=1, written_by="learner")])
    link = address(original, changed)
    assert link in client.get(changed.get_absolute_url(), headers=HTMX).text
    compared = client.get(link)
    assert "In run B, replies were written" in words(compared)
    assert "You wrote the model's reply at step 1." in words(compared)
    assert f'step <a href="{changed.get_absolute_url()}#step-1">' in compared.text
    changed.refresh_from_db()
    for page in (original, sharing.share(changed)):
        assert "/compare/" not in client.get(page.get_absolute_url(), headers=HTMX).text


def test_whatever_a_program_sent_stays_text(client, stored):
    def run(n):
        markup = f"<img src=x{n}>"
        deep = "[" * 400 + str(n) + "]" * 400
        wire = f'{{"{markup}\\ud83d": "{markup}\\ud83d", "deep": {deep}, "messages": {n}}}'
        trace = [
            RequestStep(number=1, wire=wire),
            RequestStep(number=2, wire="[" * 50_000),
            ToolResultStep(name=markup, result=markup),
        ]
        return stored({"main.py": markup}, trace=trace, output=markup, message=markup)

    page = client.get(address(run(1), run(2)))
    assert "<img src=x" not in page.text
    assert "<img src=x2>\\ud83d" in words(page)


def test_the_largest_runs_make_a_page_of_modest_size(client, stored):
    def run(n):
        lines = "".join(f"{(i * n) % 10}\n" for i in range(1000))
        files = dict.fromkeys(("main.py", *(f"f{i}.py" for i in range(31))), lines)
        wire = json.dumps({"messages": [i * n for i in range(9000)]})
        results = [ToolResultStep(name="t", result=f"{i * n}\n" * 20) for i in range(1, 3001)]
        return stored(files, trace=[RequestStep(number=1, wire=wire), *results], output=lines * 32)

    page = client.get(address(run(3), run(7)))
    assert re.search(r"\d{4} more steps differ", words(page))
    assert "more lines differ" in words(page)
    assert len(page.content) < 2_000_000


def test_a_requirement_has_its_conversations_counted(client, stored, grade_with):
    whole = grade_with(BRIEF, CLERK)
    less = grade_with(BRIEF, edited(CLERK, "Try later.", "No."))
    runs = [stored(**dict(report)) for report in (less, whole)]
    assert "differs ✗ Failed 1 of 2 conversations ✓ Passed 2 of 2 conversations" in words(
        client.get(address(*runs))
    )
