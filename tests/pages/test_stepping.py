from datetime import timedelta
from textwrap import dedent

import pytest
from django.utils import timezone

from lessons.runs import progress, pruning
from lessons.runs.models import Run


@pytest.fixture
def run_of(client, lesson, learner, grade_queue):
    def run(code, **fields):
        url = client.post("/lessons/start-return/runs/", {"code": code, **fields})["Location"]
        grade_queue()
        return url

    return run


@pytest.fixture
def timeline_of(client, grade_queue):
    def step_through(url):
        asked = client.post(f"{url}steps/")
        assert asked.status_code == 202
        grade_queue()
        return client.get(f"{asked['Location']}timeline/").json()

    return step_through


def test_a_repeat_has_the_same_hidden_rows_and_counts_for_nothing(
    client, lesson, learner, run_of, timeline_of
):
    url = run_of(
        "import sqlite3\nprint(*sqlite3.connect('shop.db').execute('SELECT * FROM orders'))"
    )
    original = Run.objects.get()
    before = vars(progress.of(learner, lesson)) | {"_state": None}
    timeline = timeline_of(url)

    assert timeline["output"].count("(") > 7
    assert original.report.output.startswith(timeline["output"])
    assert vars(progress.of(learner, lesson)) | {"_state": None} == before
    assert client.get("/lessons/start-return/").context["run"] == original
    assert client.get("/lessons/start-return/history/").text.count("<details") == 1


def test_a_talk_is_repeated_with_its_message(run_of, timeline_of):
    assert timeline_of(run_of("import sys; print(sys.argv[1])", message="Hi"))["output"] == "Hi\n"


def test_asking_twice_records_once_until_that_is_pruned(client, run_of, timeline_of, settings):
    url = run_of("print(1)")
    assert timeline_of(url) == timeline_of(url)
    assert Run.objects.count() == 2

    Run.objects.update(created_at=timezone.now() - timedelta(days=settings.TRACE_DAYS + 1))
    pruning.prune_some()
    assert Run.objects.get(kind="steps").report.timeline is None
    assert timeline_of(url)["stops"]


def test_only_the_latest_recordings_are_kept(run_of, timeline_of):
    for number in range(8):
        timeline_of(run_of(f"print({number})"))
    assert (Run.objects.graded().count(), Run.objects.filter(kind="steps").count()) == (8, 6)


def test_only_its_owner_steps_through_a_run_that_has_ended(client, learner, make_user, run_of):
    url = run_of("print(1)")
    repeat = client.post(f"{url}steps/")["Location"]
    assert client.post(f"{repeat}steps/").status_code == 404
    assert client.get(f"{url}timeline/").status_code == 404
    waiting = client.post("/lessons/start-return/runs/", {"code": "pass"})["Location"]
    assert client.post(f"{waiting}steps/").status_code == 409

    client.force_login(make_user("other"))
    assert client.post(f"{url}steps/").status_code == 404
    assert client.get(f"{repeat}timeline/").status_code == 404
    client.logout()
    assert client.post(f"{url}steps/", {"user": learner.pk}).status_code == 401


def test_a_statement_is_one_stop_however_many_lines_it_has(run_of, timeline_of):
    code = dedent("""\
        def double(
            n=1,
        ):
            # Twice.
            return 2 * n
        numbers = {
            "a": [n + 1 for n in range(3)],
            "b": [double(n) for n in range(2)],
        }
        for name in numbers:
            pass
    """)
    stops = timeline_of(run_of(code))["stops"]
    inside = [("line", [5, 5]), ("return", [5, 5])]
    assert [(stop["event"], stop["span"]) for stop in stops] == [
        *(("line", [1, 2]), ("line", [6, 9]), *inside, *inside, ("line", [6, 9])),
        *([("line", [10, 10]), ("line", [11, 11])] * 2),
        *(("line", [10, 10]), ("end", [10, 10])),
    ]


def test_a_run_that_goes_another_way_says_so(run_of, timeline_of, start_return):
    code = f"import sys\nif sys.gettrace(): sys.argv.append('Hello')\n{start_return.solution.main}"
    timeline = timeline_of(run_of(code))
    assert "did not do quite the same" in timeline["notes"][0]
    assert not timeline_of(run_of(start_return.solution.main))["notes"]


def test_what_a_program_stored_stays_text_in_its_world(run_of, timeline_of):
    code = """if True:
        import sqlite3
        with sqlite3.connect("shop.db") as db:
            db.execute("UPDATE orders SET item = '<img src=x>' WHERE id = 1")
    """
    assert "&lt;img src=x&gt;" in timeline_of(run_of(code))["views"][-1]["html"]
