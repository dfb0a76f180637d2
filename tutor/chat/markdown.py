"""A reply as HTML. A model wrote it, so it gets no raw HTML and no images."""

import re

import nh3
from django.utils.safestring import SafeString, mark_safe

from lessons.lab.values.program import MAIN, Place
from lessons.pages.links import link_to
from lessons.pages.markdown import parser

_PARSER = parser().disable("image")


def to_html(reply: str) -> SafeString:
    attributes = {"a": {"href"}, "span": {"class"}, "ol": {"start"}, "pre": {"tabindex"}}
    html = nh3.clean(
        _PARSER.render(_with_links(reply)), attributes=attributes, url_schemes={"https", "http"}
    )
    return mark_safe(html)


def _with_links(reply: str) -> str:
    """Make "line 12" or "line 12 of tools.py" a link, for a model that did not."""
    code_or_link = r"(?s)(```.*?(?:```|$)|`[^`]*`|\[[^\]\n]{0,200}\]\([^)\n]{0,200}\))"
    of_a_file = r"(?: (?:of|in) (`?)((?:\\?[\w/-]){1,99}\.py)\b\3)?"
    return re.sub(
        rf"{code_or_link}|\b[Ll]ine (\d{{1,5}})\b{of_a_file}",
        lambda found: found[1] or _link(found[0], int(found[2]), found[4]),
        reply,
    )


def _link(words: str, line: int, file: str | None) -> str:
    place = Place(file.replace("\\", "") if file else MAIN, line)
    return f"[{words}]({link_to(place)})"


def literal(text: str) -> str:
    """Markdown that shows the text as it is, but for its `code` spans."""
    return re.sub(r"(`[^`]+`)|([\\*_\[\]<&])", lambda found: found[1] or f"\\{found[2]}", text)
