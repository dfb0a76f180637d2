"""A project's scorecard on the page, and its download as a repository."""

import io
import json
import subprocess
import sys
import zipfile

import pytest

from lessons.catalog import loading
from lessons.catalog.folders import TrackFolder
from lessons.runs import pruning
from lessons.runs.models import Run
from tests.support.projects import BRIEF, CLERK

FRAIL = CLERK.replace("except anthropic.APIError", "except KeyError")


@pytest.fixture
def run(db, learner, client, grade_queue):
    track = TrackFolder("briefs", {"track.toml": 'title = "Briefs"\n'}, {"clerk": BRIEF})
    loading.load([track], bundled=False)

    def run(code, **fields):
        address = client.post("/lessons/clerk/runs/", {"code": code, **fields})["Location"]
        grade_queue()
        return client.get(address).text

    return run


@pytest.fixture
def download(client, tmp_path):
    def download(code, **fields):
        response = client.post("/lessons/clerk/download/", {"code": code, **fields})
        zipfile.ZipFile(io.BytesIO(response.content)).extractall(tmp_path)
        return tmp_path / "clerk"

    return download


def its_tests(folder):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:django", "-p", "no:locust"]
    return subprocess.run(command, cwd=folder, env={}, capture_output=True, text=True).stdout


def test_a_failure_opens_its_conversation_and_its_title_stays_text(run):
    page = run(FRAIL)
    assert "1 of 2 requirements met" in page
    assert "&lt;Down&gt;" in page
    assert "The check calls" in page


def test_pruning_removes_conversations_and_keeps_the_scores(run, settings):
    run(FRAIL)
    settings.TRACE_DAYS = 0
    pruning.prune_some()
    failed = Run.objects.get().report.scorecard[0].conversations[1]
    assert (failed.passed, failed.trace) == (False, [])


def test_a_passing_project_brings_tests_that_pass_with_no_key_and_notice_a_change(run, download):
    run(CLERK)
    folder = download(CLERK)
    assert "met 2 of 2 requirements" in (folder / "SCORECARD.md").read_text()
    assert "6 passed" in its_tests(folder)
    (folder / "main.py").write_text(CLERK.replace("(message, str(", "(message.upper(), str("))
    assert "2 failed, 4 passed" in its_tests(folder)


def test_its_tests_find_an_entry_point_in_another_file(run, download):
    files = json.dumps({"clerk.py": CLERK})
    run("import clerk", files=files)
    assert "6 passed" in its_tests(download("import clerk", files=files))


def test_a_failing_project_has_its_scorecard_and_no_tests(run, download):
    run(FRAIL)
    folder = download(FRAIL)
    assert "## Not met: It answers" in (folder / "SCORECARD.md").read_text()
    assert not (folder / "tests").exists()


def test_a_program_that_was_changed_since_its_run_has_no_scorecard(run, download):
    run(CLERK)
    assert not (download(FRAIL) / "SCORECARD.md").exists()
