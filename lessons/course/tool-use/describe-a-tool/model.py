import re

from track.model import is_greeting, order_number, support_agent

from lessons.lab.api import say, together


def reply(chat):
    if port := re.search(r"\btide\b.* (?:at|in) (\w+)", chat.question):
        return chat.call("get_tide", port=port[1])
    number = order_number(chat.question)
    if number is None and is_greeting(chat.question):
        return say("Hello! Which order can I help you with?")
    if number is None or chat.results:
        return support_agent(chat)
    for tool in chat.tools.values():
        if "order" in tool.description.lower():
            return together(say("Let me look that up."), chat.call(tool.name, order_id=number))
    if chat.tools:
        return say("None of my tools says that it has anything to do with orders.")
    return say(f"I have no way to look up order {number}.")
