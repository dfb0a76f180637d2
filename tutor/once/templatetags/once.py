import secrets

from django import template
from django.utils.html import format_html

register = template.Library()


@register.simple_tag
def once() -> str:
    """For a form whose view is `once`. Each showing of the form gets a token of its own."""
    field = '<input type="hidden" name="once" value="{}" autocomplete="off">'
    return format_html(field, secrets.token_hex(16))
