"""What each release stored, in tests/fixtures/, opens whole in this one."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from django.utils.html import escape

from tests.support.site import JSON, ROOT, Learner, Site, manage

RELEASES = sorted(path.parent for path in ROOT.glob("tests/fixtures/*/db.sqlite3"))
RENAMED = {"runs_stumble": "runs_failurecount", "studio_proof": "studio_verificationrun"}


@pytest.fixture(scope="module", params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def upgraded(release, tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("upgraded"), TRACE_DAYS="36500")
    if "DATABASE_URL" in site.settings:
        site.manage("restore", release / "db.sqlite3").check_returncode()
    else:
        shutil.copytree(release, site.settings["DATA_DIR"])
    with site:
        yield site


def signed_in(site, email):
    learner = Learner(site.url, email)
    assert learner.sign_in().status_code == 302
    return learner


def assert_holds(now, then):
    """A later release may add keys."""
    if isinstance(then, dict):
        for key in then:
            assert_holds(now[key], then[key])
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_holds(*pair)
    else:
        assert now == then


def files_in(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_the_first_release_is_kept():
    assert RELEASES[0].name == "0.1"


def test_no_row_is_lost(release, upgraded):
    with closing(sqlite3.connect(f"{release.as_uri()}/db.sqlite3?immutable=1", uri=True)) as old:
        tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        for table in {name for (name,) in old.execute(tables)} - {"cache"}:
            [now] = upgraded.query(f"SELECT count(*) FROM {RENAMED.get(table, table)}")
            assert now >= old.execute(f"SELECT count(*) FROM {table}").fetchone()[0], table


def test_a_learner_finds_their_work_and_goes_on(release, upgraded):
    learner = signed_in(upgraded, "learner@example.com")
    stored = json.loads((release / "learner.json").read_text())
    stored["account"]["plan"] = "pro"  # Their class's. 0.1 exported the wrong one.
    assert_holds(learner.http.get("/account/export/").json(), stored)
    for run in stored["runs"]:
        address = f"/runs/{run['id']}/"
        assert_holds(learner.http.get(address, headers=JSON).json(), run["report"])
        assert escape(run["report"]["output"].split("\n")[0]) in learner.http.get(address).text
    page = learner.http.get("/lessons/skies/", follow_redirects=True).text
    assert "El tiempo, día a día" in page
    assert "# My draft ✓" in page
    solution = (release / "course/tool-use/weather/solution.py").read_text()
    assert learner.run(solution, "weather")["verdict"] == "passed"


def test_a_teacher_finds_their_class_and_revisions(upgraded):
    teacher = signed_in(upgraded, "teacher@example.com")
    grid = teacher.http.get("/classes/1/").text
    assert all(text in grid for text in ("learner@example.com", "1 of 1", "2 attempts"))
    [lesson] = upgraded.query("SELECT id FROM catalog_lesson WHERE slug = 'weather'")
    admin = f"/admin/catalog/lesson/{lesson}"
    assert "Not yet published" in teacher.http.get(f"{admin}/change/").text
    assert "Was published" in teacher.http.get(f"{admin}/revisions/").text


def test_a_course_export_loads_unchanged_and_verifies(release, tmp_path):
    for command in (
        ("migrate",),
        ("load_course", release / "course"),
        ("export_course", tmp_path / "again"),
        ("verify_course", release / "course"),
    ):
        result = manage(*command, DATA_DIR=str(tmp_path / "data"))
        assert result.returncode == 0, result.stdout + result.stderr
    assert files_in(tmp_path / "again") == files_in(release / "course")


def test_an_address_that_0_1_left_unconfirmed_no_longer_opens_the_account(tmp_path):
    site = Site(tmp_path, "--no-worker", DATABASE_URL="")
    shutil.copytree(RELEASES[0], site.settings["DATA_DIR"])
    with closing(sqlite3.connect(tmp_path / "data/db.sqlite3")) as old, old:
        old.executemany(
            'INSERT INTO account_emailaddress (email, verified, "primary", user_id) '
            "SELECT ?, ?, 0, id FROM accounts_user WHERE email = 'learner@example.com'",
            [("confirmed@example.com", True), ("claimed@example.com", False)],
        )
    with site:
        assert Learner(site.url, "claimed@example.com").sign_in().status_code == 200
        learner = signed_in(site, "confirmed@example.com")
        page = learner.http.get("/account/usage/").text
        assert "confirmed@example.com also signs in" in page
        learner.post("/accounts/email/", second="confirmed@example.com")
        assert Learner(site.url, "confirmed@example.com").sign_in().status_code == 200
        assert "becomes claimed@example.com once you confirm it" in page
        Learner(site.url, "claimed@example.com").sign_up()


def test_figures_count_the_runs_that_were_stored(upgraded):
    graded = "FROM runs_run WHERE kind = 'graded' AND NOT is_trial AND verdict != ''"
    [stored] = upgraded.query(f"SELECT count(*) {graded}")
    assert upgraded.query("SELECT sum(graded_runs) FROM runs_progress") == [stored]
    assert upgraded.query("SELECT sum(times) FROM runs_failurecount") == upgraded.query(
        f"SELECT count(*) {graded} AND verdict != 'passed'"
    )
