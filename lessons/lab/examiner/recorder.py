"""Keeps conversations whole, so that a download's tests can play them again."""

import base64
import hashlib
import zlib
from collections.abc import Sequence
from typing import Any

from lessons.lab.examiner.start import Start
from lessons.lab.examiner.worlds.world import InitialWorld
from lessons.lab.values.recordings import RecordedCall, RecordedExchange, Recording, Recordings
from lessons.sandbox.config import MIB

_MOST_CHARS = 1 * MIB
_KEPT_HEADERS = ("content-type", "retry-after", "x-should-retry")


class Recorder:
    def __init__(self) -> None:
        self._conversations: list[Recording] = []
        self._bodies: dict[str, int] = {}
        self._conversation_chars = 0

    def record(
        self, name: str, requirement: str, title: str, program: Start, calls: Sequence[RecordedCall]
    ) -> None:
        """All that `program` has done since it was started. One that does not fit is left out."""
        bodies = dict(self._bodies)
        exchanges = [
            RecordedExchange(
                method=each.request.method,
                target=each.request.target,
                digest=hashlib.sha256(each.request.body).hexdigest()[:16],
                status=each.response.status,
                headers={k: v for k, v in each.response.headers.items() if k in _KEPT_HEADERS},
                body=bodies.setdefault(each.response.body.decode(), len(bodies)),
            )
            for each in program.sent
        ]
        before, after = program.initial_world, program.read_world()
        tables: dict[str, Any] = {
            database.name: {
                table: database.rows(table)
                for table in {each.table for each in database.changes_since(earlier)}
            }
            for database, earlier in zip(after.databases, before.databases, strict=True)
        }
        recording = Recording(
            name=name,
            requirement=requirement,
            title=title,
            began=program.began,
            calls=list(calls),
            exchanges=exchanges,
            tables={name: changed for name, changed in tables.items() if changed},
            files={each.name: each.after for each in after.files.changes_since(before.files)},
        )
        chars = self._conversation_chars + len(recording.model_dump_json())
        if calls and chars + sum(map(len, bodies)) <= _MOST_CHARS:
            self._conversations.append(recording)
            self._bodies, self._conversation_chars = bodies, chars

    def recordings(self, world: InitialWorld) -> Recordings | None:
        if not self._conversations:
            return None
        images = {name: part.image for name, part in world.databases.items() if part.layouts}
        made = Recordings(
            conversations=self._conversations,
            bodies=list(self._bodies),
            databases={n: base64.b64encode(zlib.compress(i)).decode() for n, i in images.items()},
            files=dict(world.files.initial()),
            services=list(world.services),
        )
        return made if len(made.model_dump_json()) <= 2 * _MOST_CHARS else None
