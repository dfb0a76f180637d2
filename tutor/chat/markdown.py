"""A reply as HTML. A model wrote it, so it gets no raw HTML and no images."""

import re

import nh3
from django.utils.safestring import SafeString, mark_safe

from lessons.pages.markdown import parser

_PARSER = parser().disable("image")


def to_html(reply: str) -> SafeString:
    attributes = {"a": {"href"}, "span": {"class"}, "ol": {"start"}}
    html = nh3.clean(_PARSER.render(reply), attributes=attributes, url_schemes={"https", "http"})
    return mark_safe(html)


def literal(text: str) -> str:
    """Markdown that shows the text as it is, but for its `code` spans."""
    return re.sub(r"(`[^`]+`)|([\\*_\[\]<&])", lambda found: found[1] or f"\\{found[2]}", text)
