"""Outside programs that some tests need, and small edits to lessons' programs."""

import os
import shutil

import pytest


def need(*names):
    """The path of the first of these programs that is installed."""
    if path := next(filter(None, map(shutil.which, names)), None):
        return path
    return missing(f"{names[0]} is not installed")


def missing(reason):
    give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    give_up(reason)


def edited(text, *pairs):
    """`text` with each old string replaced by the new one that follows it."""
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in text, f"there is no {old!r} to replace"
        text = text.replace(old, new)
    return text
