"""Downloads, run outside the site against a local server that speaks the providers' protocols."""

import io
import json
import os
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing, suppress

import httpx2
import pytest

from lessons.catalog import publishing
from lessons.catalog.folders import find_lesson
from tests.support.lessons import serving_model_of
from tests.support.services import free_port
from tests.support.site import ROOT
from tests.support.waiting import eventually


@pytest.fixture
def take_home(site, tmp_path):
    def download(slug):
        learner = site.learner()
        assert learner.run(find_lesson(slug).solution.main, slug)["verdict"] == "passed"
        response = learner.http.get(f"/lessons/{slug}/download/")
        zipfile.ZipFile(io.BytesIO(response.content)).extractall(tmp_path)
        return tmp_path / slug

    return download


def environment(folder):
    """The local server's addresses, and just the keys that the project's README asks for."""
    readme = (folder / "README.md").read_text()
    keys = [key for key in ("ANTHROPIC_API_KEY", "OPENAI_API_KEY") if f"export {key}=" in readme]
    addresses = {name: value for name, value in os.environ.items() if name.endswith("_BASE_URL")}
    return addresses | dict.fromkeys(keys, "my-own-key")


def run(folder, *arguments):
    command = [sys.executable, "main.py", *arguments]
    with serving_model_of(find_lesson(folder.name)):
        return subprocess.check_output(command, cwd=folder, env=environment(folder), text=True)


def requirements(folder):
    lines = (folder / "requirements.txt").read_text().splitlines()
    assert all(line in (ROOT / "requirements.txt").read_text() for line in lines)
    return [line.partition("==")[0] for line in lines]


def test_the_shop_agent_runs_at_home_and_takes_a_message(take_home):
    folder = take_home("start-return")
    assert requirements(folder) == ["anthropic"]
    assert "started the return for order 2" in run(folder, "Return order 2, please")
    with closing(sqlite3.connect(folder / "shop.db")) as shop:
        statuses = dict(shop.execute("SELECT id, status FROM orders"))
    assert (len(statuses), statuses[2], statuses[4]) == (7, "returning", "shipped")


def test_a_pydantic_ai_agent_brings_its_providers_package(take_home):
    folder = take_home("user-clock")
    assert requirements(folder) == ["anthropic", "pydantic-ai-slim"]
    assert not (folder / "shop.db").exists()
    assert "[tool fired]" in run(folder)


def test_the_case_study_has_its_results_and_its_eval_and_service_run(take_home):
    folder = take_home("case-study")
    assert {"fastapi", "openai", "tzdata", "uvicorn"} <= set(requirements(folder))
    results = ["eval-results.json", "traces.json", "DECISIONS.md", "WRITEUP.md"]
    for name in results:
        assert name in (folder / "README.md").read_text()
        (folder / name).unlink()
    run(folder)
    assert json.loads((folder / results[0]).read_text())

    port = free_port()
    command = [sys.executable, "-m", "uvicorn", "main:app", "--port", str(port)]

    def answer():
        with suppress(httpx2.ConnectError):
            goal = {"goal": "What time is it in Tokyo?"}
            return httpx2.post(f"http://127.0.0.1:{port}/v1/timezone-agent", json=goal, timeout=30)

    with (
        serving_model_of(find_lesson("case-study")),
        subprocess.Popen(command, cwd=folder, env=environment(folder)) as service,
    ):
        try:
            assert "Asia/Tokyo" in eventually(answer).text
        finally:
            service.terminate()


def with_shop(lesson, sql):
    publishing.revise(lesson, {**lesson.source.own_files, "shop.sql": sql}, None)
    publishing.publish(lesson, lesson.unpublished)


def test_a_large_shop_is_in_the_download(client, learner, lesson):
    with_shop(lesson, "CREATE TABLE t AS SELECT randomblob(3000000) AS noise; VACUUM;")
    archive = zipfile.ZipFile(io.BytesIO(client.get("/lessons/start-return/download/").content))
    with closing(sqlite3.connect(":memory:")) as shop:
        shop.deserialize(archive.read("start-return/shop.db"))
        assert shop.execute("SELECT length(noise) FROM t").fetchone() == (3_000_000,)


@pytest.mark.parametrize(
    "sql",
    [
        "CREATE TABLE t AS SELECT zeroblob(20000000)",
        "CREATE TABLE t AS WITH r AS (VALUES(1) UNION ALL SELECT 1 FROM r) "
        "SELECT zeroblob(1e7) FROM r",
        "ATTACH '{path}' AS outside; CREATE TABLE outside.t (x)",
        "CREATE TABLE t (x); VACUUM INTO '{path}'",
        "Not SQL",
    ],
)
def test_a_shop_that_cannot_be_made_is_named(client, learner, lesson, tmp_path, sql):
    with_shop(lesson, sql.format(path=tmp_path / "outside.db"))
    response = client.get("/lessons/start-return/download/")
    assert response.status_code == 503
    assert "does not make shop.db" in response.json()["error"]
    assert list(tmp_path.iterdir()) == []


def test_shop_data_that_makes_no_table_gives_a_project_with_no_database(client, learner, lesson):
    with_shop(lesson, "-- This lesson has none.")
    archive = zipfile.ZipFile(io.BytesIO(client.get("/lessons/start-return/download/").content))
    assert "start-return/shop.db" not in archive.namelist()
