from django import template

from tutor.chat import markdown

register = template.Library()
register.filter("reply_html", markdown.to_html)
