"""A lesson's program or a project's, as a folder that runs against the real provider."""

import io
import logging
import re
import subprocess
import sys
import threading
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from functools import lru_cache
from importlib.metadata import version

from django.conf import settings
from django.template.loader import render_to_string
from django.utils.text import slugify

from lessons.catalog.models import Lesson
from lessons.lab.values.program import Program, ProgramError, require_distinct
from lessons.lab.values.world import address_variable, sql_name
from lessons.pages import database_maker, repository
from lessons.pages.database_maker import SECONDS
from lessons.runs.connections import release_connection
from lessons.runs.models import Run, Workspace
from lessons.sandbox.config import MIB

logger = logging.getLogger(__name__)

# Anyone may ask for one, so together they get one core at most.
_one_at_a_time = threading.Lock()
# For each thing that a program may import or name: what to install, and which key it needs.
_NEEDS = {
    "anthropic": (["anthropic"], "ANTHROPIC_API_KEY"),
    "openai": (["openai"], "OPENAI_API_KEY"),
    "pydantic": (["pydantic"], ""),
    "pydantic_ai": (["pydantic-ai-slim"], ""),
    "fastapi": (["fastapi", "httpx2", "uvicorn"], ""),
    "httpx2": (["httpx2"], ""),
    "httpx": (["httpx"], ""),
    "dotenv": (["python-dotenv"], ""),
    "numpy": (["numpy"], ""),
    "mcp": (["mcp"], ""),
    "fastmcp": (["fastmcp-slim[client]"], ""),
    "MCPToolset": (["pydantic-ai-slim[mcp]"], ""),
    "opentelemetry": (["opentelemetry-sdk"], ""),
    "zoneinfo": (["tzdata"], ""),
}
_SERVES_MCP = re.compile(r"__main__.:\s+(?!asyncio|uvicorn|anyio)\w+\.run\(")


class NoDatabase(Exception):
    """A project without its database would not run."""


def folder_of(workspace: Workspace) -> str:
    return workspace.slug if isinstance(workspace, Lesson) else slugify(workspace.name) or "project"


def project(
    workspace: Workspace, program: Program, results: Mapping[str, str], scored: Run | None = None
) -> bytes:
    """`scored` is a run of this very program, for its scorecard and its recordings."""
    databases = workspace.source.world.databases
    release_connection()
    with _one_at_a_time:
        made = {name: _database(name, sql.text, date.today()) for name, sql in databases.items()}
        images = {name: image for name, image in made.items() if image}
        return _zipped(workspace, program, images, results, repository.files_of(scored))


def _zipped(
    workspace: Workspace,
    program: Program,
    databases: Mapping[str, bytes],
    results: Mapping[str, str],
    proof: Mapping[str, str | bytes],
) -> bytes:
    source, world = workspace.source, workspace.source.world
    files = {n: text for n, text in (source.given | program.python).items() if n.endswith(".py")}
    used = _used_by("\n".join(files.values()))
    packages = sorted({package for name in used for package in _NEEDS[name][0]})
    readme = {
        "title": workspace.title,
        "keys": sorted(filter(None, (_NEEDS[name][1] for name in used))),
        "message": next(iter(source.manifest.messages), "").replace('"', "'"),
        "databases": {name: sql_name(name) for name in databases},
        "services": {name: address_variable(name) for name in world.services},
        "has_service": "fastapi" in used,
        "results": sorted(results),
        "summary": source.manifest.summary if proof else "",
        "is_scored": "SCORECARD.md" in proof,
        "has_tests": "requirements-dev.txt" in proof,
        "files": {name: _purpose(text) for name, text in program.python.items()} if proof else {},
        "mcp_servers": [
            name
            for name, text in files.items()
            if "MCPServer(" in text and _SERVES_MCP.search(text)
        ],
    }
    extras: dict[str, str | bytes] = {
        "requirements.txt": "".join(
            f"{name}=={version(name.partition('[')[0])}\n" for name in packages
        ),
        "README.md": render_to_string("download/README.md", readme),
        **results,
        **proof,
    }
    supplied: dict[str, str | bytes] = {**source.given, **world.files, **databases}
    supplied |= {sql_name(name): sql.text for name, sql in world.databases.items() if sql.text}
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as folder:
        for name, content in (extras | supplied).items():
            with suppress(ProgramError):  # A file of the learner's is never written over.
                require_distinct([*program, name])
                folder.writestr(f"{folder_of(workspace)}/{name}", content)
        for name, text in program.items():
            folder.writestr(f"{folder_of(workspace)}/{name}", text)
    return archive.getvalue()


@lru_cache(maxsize=4)
def _database(name: str, sql: str, day: date) -> bytes | None:
    """None if the SQL makes no table. `day` is in the key because SQL can read the clock."""
    most_mib = settings.SANDBOX.limits.files_mib
    command = [sys.executable, "-I", "-S", database_maker.__file__, str(most_mib * MIB)]
    try:
        made = subprocess.run(
            command, input=sql.encode(), capture_output=True, check=True, timeout=SECONDS
        )
    except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
        logger.error(
            "A download's %s was not made: %s %r", name, error, (error.stderr or b"")[-300:]
        )
        raise NoDatabase(
            f"The download failed: the world's data does not make {name} within "
            f"{most_mib} MiB and {SECONDS} s. The fault has been logged for staff."
        ) from error
    return made.stdout or None


def _used_by(code: str) -> set[str]:
    statements = re.findall(r"^[ \t]*(?:from[ \t]+(\S+)|import[ \t]+(.+))", code, re.MULTILINE)
    imported = re.findall(r"\w+", " ".join(map(" ".join, statements)))
    in_model_names = re.findall(r"""["'](anthropic|openai)(?:-\w+)?:""", code)
    return {*imported, *in_model_names, *re.findall("MCPToolset", code)} & _NEEDS.keys()


def _purpose(code: str) -> str:
    """The first line of a file's docstring."""
    found = re.match(r'\s*"""\s*([^\n"]*)', code)
    return found[1] if found else ""
