"""What the practice models of these lessons share."""

import re

ITEMS = ("kettle", "desk lamp", "blanket", "headphones", "notebook", "rain jacket", "office chair")
FORBIDS = re.compile(r"\b(do not|don\W?t|never|must not|no need to)\b", re.IGNORECASE)


def order_in(text):
    """The order that a message is about, if it names just one."""
    numbers = set(re.findall(r"(?<![\w-])\d{1,9}\b", text))
    is_an_order = re.search(r"\border\s*(number\s*)?#?\d", text, re.IGNORECASE)
    return int(numbers.pop()) if is_an_order and len(numbers) == 1 else None


def item_in(text):
    return next((item for item in ITEMS if item in text.lower()), None)


def field(text, name):
    """A field's value in a text, whether that is JSON, a `str()` of data or lines of text."""
    found = re.search(rf"\b{name}[\\'\" ]*[:=][\\'\" ]*([^\\'\",}}\n]+)", text)
    return found[1].strip() if found else None


def tool_for(chat, *words):
    """The name of the first tool whose description has all of these words."""
    for tool in chat.tools.values():
        if all(word in tool.description.lower() for word in words):
            return tool.name
    return None
