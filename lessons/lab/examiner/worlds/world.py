"""A lesson's whole world: as every start finds it, as one start has it, and at one moment."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from lessons.lab.examiner.http import HttpRequest
from lessons.lab.examiner.text_budget import TextBudget
from lessons.lab.examiner.worlds.database import DatabasePart
from lessons.lab.examiner.worlds.files import Files, FilesPart
from lessons.lab.examiner.worlds.part import Folders, Part
from lessons.lab.examiner.worlds.rows import Database
from lessons.lab.examiner.worlds.service import (
    Answer,
    RunningService,
    Service,
    ServicePart,
)
from lessons.lab.values.changes import ChangeStep
from lessons.lab.values.events import McpStep
from lessons.lab.values.mcp import McpMessage
from lessons.lab.values.views import View
from lessons.lab.values.world import SHOP, WorldSource, address_variable
from lessons.sandbox.config import Limits

# A part's kind, and its name among those of its kind.
PartName = tuple[str, str]
_FILES = ("files", "")
_SERVICE_PATH = re.compile(r"/services/(\w+)([/?].*)?")


@dataclass(frozen=True)
class World:
    """At one moment."""

    looks: Mapping[PartName, Any] = field(default_factory=dict)

    @property
    def shop(self) -> Database:
        return self.database(SHOP)

    @property
    def files(self) -> Files:
        files: Files = self.looks.get(_FILES, Files({}))
        return files

    @property
    def databases(self) -> list[Database]:
        return [look for look in self.looks.values() if isinstance(look, Database)]

    def database(self, name: str) -> Database:
        database: Database = self.looks.get(("database", name)) or Database(name)
        return database

    def service(self, name: str) -> Service:
        service: Service = self.looks["service", name]
        return service

    def changes_since(self, earlier: "World") -> list[object]:
        return [
            change for now, then in self._differing(earlier) for change in now.changes_since(then)
        ]

    def steps_since(self, earlier: "World", budget: TextBudget) -> Iterator[ChangeStep | McpStep]:
        for now, then in self._differing(earlier):
            yield from now.steps_since(then, budget)

    def mcp_messages_since(self, earlier: "World") -> list[McpMessage]:
        return [
            call.response.mcp
            for now, then in self._differing(earlier)
            if isinstance(now, Service)
            for call in now.changes_since(then)
            if call.response.mcp
        ]

    def _differing(self, earlier: "World") -> Iterator[tuple[Any, Any]]:
        pairs = ((look, earlier.looks[name]) for name, look in self.looks.items())
        return ((now, then) for now, then in pairs if now is not then)


class InitialWorld:
    def __init__(
        self,
        source: WorldSource,
        answers: Mapping[str, Answer],
        program: Collection[str],
        limits: Limits,
    ) -> None:
        """`program` has the paths of the program's own files, and of those given to it."""
        shop_first = sorted(source.databases, key=lambda name: name != SHOP)
        self.databases = {name: DatabasePart(name, source.databases[name]) for name in shop_first}
        others = {*program, *source.paths} - source.files.keys()
        self.files = FilesPart(source.files, others, limits.files_mib)
        self.services = {
            name: ServicePart(name, answer, limits.service_calls)
            for name, answer in answers.items()
        }

    @property
    def parts(self) -> dict[PartName, Part[Any]]:
        """A folder is watched only in a lesson that puts files in it."""
        return {
            **{("database", name): part for name, part in self.databases.items() if part.layouts},
            **({_FILES: self.files} if self.files.initial() else {}),
            **{("service", name): part for name, part in self.services.items()},
        }

    def look(self) -> World:
        return World({name: part.initial() for name, part in self.parts.items()})

    def database_with(self, table: str) -> tuple[DatabasePart, str]:
        """`library.books` is the table `books` of `library.db`."""
        for name, part in self.databases.items():
            for own in (table, table.removeprefix(f"{name.rpartition('.')[0]}.")):
                if own in part.layouts:
                    return part, own
        raise KeyError(f"No database of this lesson has a table named {table}.")

    def views(self, after: World, said: str, tried: Sequence[World]) -> list[View]:
        return [
            part.view(after.looks[name], said, [world.looks[name] for world in tried])
            for name, part in self.parts.items()
        ]


class BuiltWorld:
    """One start's."""

    def __init__(self, initial: InitialWorld, folders: Folders) -> None:
        self._built = {name: part.build(folders) for name, part in initial.parts.items()}
        self.services = {
            name: each
            for (_, name), each in self._built.items()
            if isinstance(each, RunningService)
        }
        self.last = initial.look()

    def look(self) -> World:
        self.last = self.peek()
        return self.last

    def peek(self) -> World:
        """A look that is not remembered."""
        return World({name: look() for name, look in self._built.items()})

    def look_at_services(self) -> World:
        """This costs nothing. The other parts are as they were last seen."""
        services = {("service", name): look() for name, look in self.services.items()}
        self.last = World({**self.last.looks, **services})
        return self.last

    def environment(self, url: str) -> dict[str, str]:
        return {address_variable(name): f"{url}/services/{name}" for name in self.services}

    def service_for(self, request: HttpRequest) -> tuple[RunningService | None, str]:
        """And the rest of the request's target."""
        found = _SERVICE_PATH.fullmatch(request.target)
        return (self.services.get(found[1]), found[2] or "/") if found else (None, "")
