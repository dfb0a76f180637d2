"""A reply as HTML. A model wrote it, so it gets no raw HTML and no images."""

import re

import nh3
from django.utils.safestring import SafeString, mark_safe

from lessons.pages.markdown import parser

_PARSER = parser().disable("image")


def to_html(reply: str) -> SafeString:
    attributes = {"a": {"href"}, "span": {"class"}, "ol": {"start"}, "pre": {"tabindex"}}
    html = nh3.clean(
        _PARSER.render(_with_links(reply)), attributes=attributes, url_schemes={"https", "http"}
    )
    return mark_safe(html)


def _with_links(reply: str) -> str:
    """Make "line 12" a link, for a model that did not."""
    code_or_link = r"(?s)(```.*?(?:```|$)|`[^`]*`|\[[^\]\n]{0,200}\]\([^)\n]{0,200}\))"
    return re.sub(
        rf"{code_or_link}|\b[Ll]ine (\d{{1,5}})\b",
        lambda found: found[1] or f"[{found[0]}](#line-{found[2]})",
        reply,
    )


def literal(text: str) -> str:
    """Markdown that shows the text as it is, but for its `code` spans."""
    return re.sub(r"(`[^`]+`)|([\\*_\[\]<&])", lambda found: found[1] or f"\\{found[2]}", text)
