"""A desk whose tools have names that mislead, and descriptions that are plain."""

import json

import anthropic
import rules
from rules import Refused, approve_refund  # noqa: F401

client = anthropic.Anthropic(timeout=20)
chats = {}


def tool(name, description, argument, kind):
    schema = {"type": "object", "properties": {argument: {"type": kind}}, "required": [argument]}
    return {"name": name, "description": description, "input_schema": schema}


TOOLS = [
    tool("check_status", "Check the status.", "number", "integer"),
    tool("place_return", "Start a return of a shipped order. This does not refund it.", "number", "integer"),
    tool("get_money_back", "Refund an order. Above $100 a person must approve it.", "number", "integer"),
    tool("search_help", "Search help pages about returns and refunds.", "keywords", "string"),
    tool("get_or_create_ticket", "Hand over to a person.", "reason", "string"),
]


def run(customer, chat, call):
    result = {"type": "tool_result", "tool_use_id": call.id}
    try:
        match call.name, call.input:
            case "check_status", {"number": int(number)}:
                value = rules.track(customer, number)
            case "place_return", {"number": int(number)}:
                value = rules.send_back(customer, number)
            case "get_money_back", {"number": int(number)}:
                value = rules.pay_back(customer, number)
            case "search_help", {"keywords": str(keywords)}:
                value = rules.search(keywords)
            case "get_or_create_ticket", {"reason": str(reason)}:
                value = {"reference": rules.ticket(customer, chat, reason)}
            case _:
                raise Refused("Unknown tool, or bad arguments.")
    except Refused as error:
        return result | {"content": str(error), "is_error": True}
    return result | {"content": json.dumps(value)}


def converse(customer, chat, messages):
    for _ in range(8):
        reply = client.messages.create(
            model="claude-haiku-4-5", max_tokens=1000, system="You are a shop's support agent.", tools=TOOLS, messages=messages
        )
        calls = [block for block in reply.content if block.type == "tool_use"]
        if not calls:
            return "".join(block.text for block in reply.content if block.type == "text")
        messages.append({"role": "assistant", "content": reply.content})
        messages.append({"role": "user", "content": [run(customer, chat, call) for call in calls]})


def handle(customer_id, chat_id, message):
    history = chats.setdefault((customer_id, chat_id), [])
    history.append({"role": "user", "content": message})
    try:
        text = converse(customer_id, chat_id, list(history))
    except anthropic.APIError:
        text = None
    if not text:
        try:
            text = f"A person will help you. Your ticket is {rules.ticket(customer_id, chat_id, message)}."
        except Refused:
            text = "Sorry, please try again later."
    history.append({"role": "assistant", "content": text})
    return text
