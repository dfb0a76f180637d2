"""What makes a project's download a repository: its scorecard, and tests that need no key."""

import base64
import json
import zlib
from importlib.metadata import version

from django.template.loader import render_to_string

from lessons.lab.values.program import file_name
from lessons.lab.values.recordings import Recording, Recordings
from lessons.lab.values.world import address_variable
from lessons.runs.models import Run

_PYTEST = "pytest>=8,<10"
_IGNORED = ".env\n.venv/\n__pycache__/\n.pytest_cache/\n"
# A longer answer, such as a batch of embeddings, gets a file that the recordings share.
_INLINE_CHARS = 20_000


def files_of(run: Run | None) -> dict[str, str | bytes]:
    if not (run and run.report and run.report.scorecard):
        return {}
    scorecard = {"report": run.report, "day": run.created_at}
    files: dict[str, str | bytes] = {
        "SCORECARD.md": render_to_string("download/SCORECARD.md", scorecard),
        ".gitignore": _IGNORED,
    }
    return files | (_tests(run.report.recordings, run.timezone) if run.report.recordings else {})


def _tests(recordings: Recordings, timezone: str) -> dict[str, str | bytes]:
    tools = ["-r requirements.txt", _PYTEST, f"time-machine=={version('time-machine')}"]
    files: dict[str, str | bytes] = {
        "requirements-dev.txt": "".join(f"{line}\n" for line in tools),
        "pytest.ini": "[pytest]\ntestpaths = tests\nnorecursedirs = world .*\npythonpath = .\n",
    }
    for name in ("tests/replay.py", "tests/test_conversations.py"):
        files[name] = render_to_string(f"download/{name}")
    images = {
        name: zlib.decompress(base64.b64decode(i)) for name, i in recordings.databases.items()
    }
    for name, content in (recordings.files | images).items():
        files[f"tests/world/{file_name(name)}"] = content
    for number, body in enumerate(recordings.bodies):
        if len(body) > _INLINE_CHARS:
            files[f"tests/{_body_file(number)}"] = body
    for each in recordings.conversations:
        data = _as_data(each, recordings) | {"timezone": timezone}
        files[f"tests/recordings/{file_name(each.name)}.json"] = json.dumps(data, indent=1) + "\n"
    return files


def _as_data(recording: Recording, recordings: Recordings) -> dict[str, object]:
    data = recording.model_dump(mode="json", exclude={"name"})
    for exchange in data["exchanges"]:
        body = recordings.bodies[number := exchange.pop("body")]
        exchange |= (
            {"body_file": _body_file(number)} if len(body) > _INLINE_CHARS else {"body": body}
        )
    services = {address_variable(name): f"/services/{name}" for name in recordings.services}
    return data | {"addresses": {"ANTHROPIC_BASE_URL": "", "OPENAI_BASE_URL": "/v1", **services}}


def _body_file(number: int) -> str:
    return f"recordings/answers/{number}.txt"
