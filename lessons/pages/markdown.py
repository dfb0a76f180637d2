"""Markdown to HTML. Raw HTML stays text, and Python is highlighted."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import count
from typing import Any

from django.template.loader import render_to_string
from django.utils.html import escape
from django.utils.safestring import SafeString
from markdown_it import MarkdownIt
from markdown_it.token import Token
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from lessons.lab.values.page import RUNNABLE, VARIES, kind
from lessons.pages.terms import mark_terms
from lessons.reference.glossary import Glossary
from lessons.reference.sections import name_headings

_LANGUAGES = ("python", "py", "json", "sql", "toml", "bash")
_EXAMPLE = (
    '<div class="example">{block}<button type="button" hx-post="runs/" hx-target="next div" '
    'name="example" value="{number}">Run this example</button><div aria-live="polite"></div></div>'
)


def parser() -> MarkdownIt:
    markdown = MarkdownIt("js-default")
    markdown.add_render_rule("fence", _fence)
    return markdown


@lru_cache(maxsize=128)
def page_html(page: str, glossary: Glossary) -> SafeString:
    markdown = parser()
    tokens = markdown.parse(page)
    name_headings(tokens)
    entries = mark_terms(tokens, glossary)
    html = markdown.renderer.render(tokens, markdown.options, {"examples": count()})
    return SafeString(html + render_to_string("lesson/terms.html", {"entries": entries}))


@lru_cache(maxsize=1024)
def python_html(code: str) -> SafeString:
    return SafeString(highlight(code, get_lexer_by_name("python"), HtmlFormatter(nowrap=True)))


def _fence(_: object, tokens: Sequence[Token], index: int, __: object, env: dict[str, Any]) -> str:
    code, language = tokens[index].content, kind(tokens[index]).partition(" ")[0]
    if language == "answer":
        answer = MarkdownIt("js-default").disable("image").render(code)
        return f'<details class="hint"><summary>Show the answer</summary>{answer}</details>'
    if language in _LANGUAGES:
        html = highlight(code, get_lexer_by_name(language), HtmlFormatter(nowrap=True))
        block = f'<pre tabindex="0"><code>{html}</code></pre>'
        if kind(tokens[index]) == RUNNABLE and "examples" in env:
            return _EXAMPLE.format(block=block, number=next(env["examples"]))
        return block
    if language in ("output", "expected"):
        html = VARIES.sub(r"<var>\g<0></var>", escape(code))
        return f'<pre class="output"><samp>{html}</samp></pre>'
    return f'<pre tabindex="0"><code>{escape(code)}</code></pre>'
