"""A program that is killed, or ends, and is started again on the world that it left."""

import pytest

from tests.support.lessons import lesson_of

BANK = """
def answer(request, state):
    state["paid"] = state.get("paid", 0) + 1
    return state
"""
PAYING = """
import atexit, os, sqlite3, sys, httpx2

db = sqlite3.connect("shop.db")
print("found", db.execute("SELECT note FROM notes").fetchall(), *sys.argv[1:])
db.execute("INSERT INTO notes (note) VALUES ('before')")
db.commit()
db.execute("INSERT INTO notes (note) VALUES ('after')")
try:
    print(httpx2.post(os.environ["BANK_URL"]).json())
finally:
    db.commit()
"""


@pytest.fixture
def run(grade_with):
    def run(checks):
        shop = {"shop.sql": "CREATE TABLE notes (id INTEGER PRIMARY KEY, note TEXT)"}
        return grade_with(lesson_of(checks, services={"bank": BANK}, files=shop), PAYING)

    return run


@pytest.mark.parametrize(("is_carried_out", "paid"), [(True, 2), (False, 1)])
def test_a_killed_program_keeps_only_what_it_committed(run, is_carried_out, paid):
    report = run(f"""
    @prepare
    def kill(lab):
        lab.set_first_start(kills=[Kill(to="bank", is_carried_out={is_carried_out})])

    @check
    def killed(lab):
        "Killed"
        expect_equal(lab.program.times_killed, 1, "times killed")
    """)
    assert report.output.splitlines() == ["found []", "found [('before',)]", f"{{'paid': {paid}}}"]
    kinds = [step.kind for step in report.trace]
    assert kinds[: paid + 1] == ["shop_change", *["service_call"][: paid - 1], "restart"]
    assert report.verdict == "passed"


def test_a_kill_that_is_never_reached_lets_the_program_end(run):
    report = run("""
    @check
    def spared(lab):
        "Spared"
        kills = [Kill(request=2), Kill(to="model"), Kill()]
        fail(str([lab.start(kills=[kill]).times_killed for kill in kills]))
    """)
    assert report.message == "[0, 0, 1]"


def test_a_restart_has_the_world_and_leaves_the_first_record_alone(run):
    report = run("""
    @check
    def again(lab):
        "Again"
        lab.program.restart("twice")
        fail(lab.program.last_output)
    """)
    assert report.message == "found [('before',), ('after',)] twice\n{'paid': 2}\n"
    assert report.output == "found []\n{'paid': 1}\n"
