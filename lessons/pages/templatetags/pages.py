import re

from django import template
from django.conf import settings
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from lessons.pages.markdown import page_html

register = template.Library()
register.filter("page_html", page_html)


@register.filter
def inline_code(text: str) -> SafeString:
    """Plain text in which `backticks` mark code."""
    return mark_safe(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text)))


@register.simple_tag
def sandbox_is_off() -> bool:
    return not settings.SANDBOX.isolated
