"""A lesson as a small project that runs against the real provider."""

import base64
import io
import re
import zipfile
import zlib
from collections.abc import Mapping
from importlib.metadata import version

from django.template.loader import render_to_string

from lessons.catalog.models import Lesson
from lessons.sandbox.config import MIB

# Staff's SQL runs only in the sandbox, so a run makes the download's shop.db and prints it.
PRINT_SHOP = (
    "import base64, pathlib, zlib\n"
    "print(base64.b64encode(zlib.compress(pathlib.Path('shop.db').read_bytes(), 9)).decode())\n"
)
_SHOP_BYTES = 16 * MIB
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


def shop_from(printed: str) -> bytes | None:
    """None if the shop was too large to print whole."""
    try:
        packed = base64.b64decode(printed.strip(), validate=True)
        return zlib.decompressobj().decompress(packed, _SHOP_BYTES) or None
    except (ValueError, zlib.error):
        return None


def project(lesson: Lesson, code: str, shop: bytes | None, results: Mapping[str, str]) -> bytes:
    source = lesson.source
    used = _used_by(code)
    packages = sorted({package for name in used for package in _NEEDS[name][0]})
    readme = {
        "lesson": lesson,
        "keys": sorted(filter(None, (_NEEDS[name][1] for name in used))),
        "message": next(iter(source.manifest.messages), "").replace('"', "'"),
        "has_shop": bool(source.shop_sql),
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


def _used_by(code: str) -> set[str]:
    statements = re.findall(r"^[ \t]*(?:from[ \t]+(\S+)|import[ \t]+(.+))", code, re.MULTILINE)
    imported = re.findall(r"\w+", " ".join(map(" ".join, statements)))
    in_model_names = re.findall(r"""["'](anthropic|openai)(?:-\w+)?:""", code)
    return {*imported, *in_model_names} & _NEEDS.keys()
