"""Plays recorded conversations against the agent. It needs no key and no network.

The model and the services give the answers that they gave when the recording was made, so these
tests show that a change has kept the agent's behaviour. They cannot judge a new prompt.
"""

import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from replay import play

RECORDINGS = sorted((Path(__file__).parent / "recordings").glob("*.json"))
# What differs from one run to the next: times, durations and random identifiers.
VARYING = re.compile(
    r"\d\d:\d\d:\d\d[.\d]*|\b1\d{9,18}(\.\d+)?\b|[0-9a-f-]{36}"
    r"|(?<![0-9a-z])[0-9a-f]{6,}\b|(?<![0-9A-Z])[0-9A-F]{6,}\b"
)


def masked(data):
    return VARYING.sub("…", json.dumps(data, indent=1, sort_keys=True, default=repr))


@pytest.fixture(scope="module", params=RECORDINGS, ids=lambda path: path.stem)
def played(request, tmp_path_factory):
    recording = json.loads(request.param.read_text(encoding="utf-8"))
    folder = tmp_path_factory.mktemp("agent")
    return recording, folder, play(recording, folder)


def test_it_returns_the_same(played):
    recording, _, outcome = played
    assert masked(outcome.returned) == masked([call["returned"] for call in recording["calls"]])


def test_it_makes_the_same_requests(played):
    _, _, outcome = played
    assert outcome.unexpected == []
    assert outcome.missing == []


def test_it_leaves_the_same_rows_and_files(played):
    recording, folder, _ = played
    for database, tables in recording["tables"].items():
        with closing(sqlite3.connect(folder / database)) as db:
            db.row_factory = sqlite3.Row
            for table, rows in tables.items():
                found = [dict(row) for row in db.execute(f'SELECT * FROM "{table}"')]
                assert sorted(map(masked, found)) == sorted(map(masked, rows))
    for name, text in recording["files"].items():
        path = folder / name
        assert masked(path.read_bytes().decode() if path.exists() else None) == masked(text)
