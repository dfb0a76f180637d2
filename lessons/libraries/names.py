"""Which libraries the editor is told of. Nothing outside these is ever read."""

import builtins
import sys

# What the lessons import, and the packages in which those keep their types.
INSTALLED = frozenset(
    {
        "anthropic",
        "anyio",
        "dotenv",
        "fastapi",
        "fastmcp",
        "httpx",
        "httpx2",
        "mcp",
        "mcp_types",
        "numpy",
        "openai",
        "opentelemetry",
        "pydantic",
        "pydantic_ai",
        "pydantic_core",
        "pydantic_evals",
        "pydantic_graph",
        "starlette",
    }
)
# These need a screen, act when they are imported, or are Python's own tools.
_LEFT_OUT = {"antigravity", "this", "idlelib", "tkinter", "_tkinter", "turtle", "turtledemo"}
_LEFT_OUT |= {"distutils", "ensurepip", "lib2to3", "pydoc_data"}
# Hardly a type can be worked out without these, so they travel together.
_WITH_BUILTINS = {"abc", "collections", "collections_abc", "contextlib", "dataclasses", "enum"}
_WITH_BUILTINS |= {"functools", "io", "sys", "types", "typeshed", "typing", "typing_extensions"}
STANDARD = frozenset(sys.stdlib_module_names - _LEFT_OUT | {"_typeshed", "typing_extensions"})


def _library_of(package: str) -> str:
    """`_sqlite3` belongs to `sqlite3`."""
    name = package.strip("_")
    return "builtins" if name in _WITH_BUILTINS else name


LIBRARY_OF = {package: _library_of(package) for package in sorted(STANDARD | INSTALLED)}
LIBRARIES = frozenset(LIBRARY_OF.values())


def index() -> dict[str, object]:
    """The library that holds each package, and the names that need no import."""
    return {"packages": LIBRARY_OF, "builtins": [name for name in dir(builtins) if name != "_"]}
