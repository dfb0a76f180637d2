"""A lesson as a small project that runs against the real provider."""

import io
import logging
import re
import subprocess
import sys
import threading
import zipfile
from collections.abc import Mapping
from datetime import date
from functools import lru_cache
from importlib.metadata import version

from django.conf import settings
from django.template.loader import render_to_string

from lessons.catalog.models import Lesson
from lessons.pages import shop_maker
from lessons.pages.shop_maker import SECONDS
from lessons.runs.connections import release_connection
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
    "zoneinfo": (["tzdata"], ""),
}


class NoShop(Exception):
    """A project without its database would not run."""


def project(lesson: Lesson, code: str, results: Mapping[str, str]) -> bytes:
    sql = lesson.source.shop_sql
    release_connection()
    with _one_at_a_time:
        return _zipped(lesson, code, _shop(sql, date.today()) if sql else None, results)


def _zipped(lesson: Lesson, code: str, shop: bytes | None, results: Mapping[str, str]) -> bytes:
    source = lesson.source
    used = _used_by(code)
    packages = sorted({package for name in used for package in _NEEDS[name][0]})
    readme = {
        "lesson": lesson,
        "keys": sorted(filter(None, (_NEEDS[name][1] for name in used))),
        "message": next(iter(source.manifest.messages), "").replace('"', "'"),
        "has_shop": bool(shop),
        "has_service": "fastapi" in used,
        "results": sorted(results),
    }
    files: dict[str, str | bytes | None] = {
        **results,
        "main.py": code,
        "requirements.txt": "".join(f"{name}=={version(name)}\n" for name in packages),
        "README.md": render_to_string("download/README.md", readme),
        "shop.sql": source.shop_sql or None,
        "shop.db": shop,
    }
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as folder:
        for name, content in files.items():
            if content is not None:
                folder.writestr(f"{lesson.slug}/{name}", content)
    return archive.getvalue()


@lru_cache(maxsize=4)
def _shop(sql: str, day: date) -> bytes | None:
    """None if the SQL makes no table. `day` is in the key because SQL can read the clock."""
    most_mib = settings.SANDBOX.limits.files_mib
    command = [sys.executable, "-I", "-S", shop_maker.__file__, str(most_mib * MIB)]
    try:
        made = subprocess.run(
            command, input=sql.encode(), capture_output=True, check=True, timeout=SECONDS
        )
    except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
        logger.error(
            "A download's shop.db was not made: %s %r", error, (error.stderr or b"")[-300:]
        )
        raise NoShop(
            "The download failed: this lesson's shop data does not make a shop.db within "
            f"{most_mib} MiB and {SECONDS} s. The fault has been logged for staff."
        ) from error
    return made.stdout or None


def _used_by(code: str) -> set[str]:
    statements = re.findall(r"^[ \t]*(?:from[ \t]+(\S+)|import[ \t]+(.+))", code, re.MULTILINE)
    imported = re.findall(r"\w+", " ".join(map(" ".join, statements)))
    in_model_names = re.findall(r"""["'](anthropic|openai)(?:-\w+)?:""", code)
    return {*imported, *in_model_names} & _NEEDS.keys()
