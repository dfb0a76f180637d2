"""A program in a page."""

import json
from collections.abc import Mapping
from uuid import uuid4

from django import template
from django.conf import settings
from django.urls import reverse
from django.utils.html import escape
from django.utils.safestring import SafeString

from lessons.lab.values.program import MAIN, Program
from lessons.lab.values.source import LessonSource
from lessons.libraries import store
from lessons.pages import links
from lessons.pages.setup import setup_of
from lessons.runs.models import Run
from lessons.runs.sources import source_of

register = template.Library()
register.filter("link_to", links.link_to)
register.filter("with_linked_lines", links.with_linked_lines)
register.filter("setup_of", setup_of)


@register.filter
def main_file(program: Program) -> str:
    """`program.main` would find a file of that name first."""
    return program.main


@register.filter
def other_files(program: Program) -> str:
    others = {name: text for name, text in program.items() if name != MAIN}
    return _json(others) if others else ""


@register.filter
def as_json(program: Program) -> str:
    return program.to_json()


@register.filter
def pairs(by_name: Mapping[str, object]) -> list[tuple[str, object]]:
    """`by_name.items` would find a file of that name first."""
    return list(by_name.items())


@register.simple_tag
def form_id() -> str:
    """Tells a form that arrives twice from one that is filled in twice."""
    return uuid4().hex


@register.simple_tag
def rules_for_files(source: LessonSource) -> str:
    """What the editor must know."""
    most = settings.SANDBOX.limits.program_files
    return _json({"given": source.given, "taken": list(source.world.paths), "most": most})


@register.simple_tag
def libraries_url() -> str:
    return reverse("libraries", args=[store.version()])


@register.simple_tag
def linked_output(run: Run, output: str) -> SafeString:
    """A program that is alone in its folder has "Go to line" for that."""
    if 'File "' not in output:
        return escape(output)
    files = {*run.program, *source_of(run).given}
    return links.with_linked_frames(output, files if len(files) > 1 else set())


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
