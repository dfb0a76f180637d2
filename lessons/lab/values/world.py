"""What a lesson says of its world: what a program starts with, and can change."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath

SHOP = "shop.db"
JOURNALS = ("-wal", "-journal")
SIDE_FILES = (*JOURNALS, "-shm")
SERVICE = re.compile(r"services/([a-z][a-z0-9_]*)\.py")


@dataclass(frozen=True)
class Sql:
    path: str  # In the lesson, for messages.
    text: str


@dataclass(frozen=True)
class WorldSource:
    """Databases and files by their paths in the program's folder; services' modules by name."""

    databases: dict[str, Sql] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    services: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, lesson: Mapping[str, str], track_prefix: str) -> "WorldSource":
        """What a lesson has takes the place of what its track has under the same name."""
        world = cls()
        for path in sorted(lesson, key=lambda path: (not path.startswith(track_prefix), path)):
            own = path.removeprefix(track_prefix)
            name = own.removeprefix("world/")
            if found := SERVICE.fullmatch(own):
                world.services[found[1]] = path.removesuffix(".py").replace("/", ".")
            elif own == "shop.sql" or (own != name and name.endswith(".sql")):
                world.databases[_database_name(name)] = Sql(path, lesson[path])
            elif own != name:
                world.files[name] = lesson[path]
        return world

    @property
    def paths(self) -> Iterator[str]:
        yield from self.files
        yield from (name + side for name in self.databases for side in ("", *SIDE_FILES))


def address_variable(service: str) -> str:
    """The environment variable that tells a program where a service is."""
    return f"{service.upper()}_URL"


def sql_name(database: str) -> str:
    """Of the file that makes it."""
    plain = database.removesuffix(".db")
    return f"{database if PurePosixPath(plain).suffix else plain}.sql"


def _database_name(sql: str) -> str:
    """`library.sql` makes `library.db`, and `notes.sqlite.sql` makes `notes.sqlite`."""
    name = sql.removesuffix(".sql")
    return name if PurePosixPath(name).suffix else f"{name}.db"
