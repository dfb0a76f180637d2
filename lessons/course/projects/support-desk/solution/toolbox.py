"""What the model may ask for. The customer comes from the chat, and never from an argument."""

import json

from documents import search_policies
from helpdesk import open_ticket
from pydantic import BaseModel, ValidationError
from shop import Refused, lookup_order, refund_order, start_return


class Order(BaseModel):
    order_id: int


class Search(BaseModel):
    keywords: str


class Ticket(BaseModel):
    summary: str


TOOLS = {
    "lookup_order": (lookup_order, Order, "Look up one of the customer's orders."),
    "start_return": (start_return, Order, "Start the return of an order, if the customer asks."),
    "refund_order": (refund_order, Order, "Refund an order in full, if the customer asks."),
    "search_policies": (search_policies, Search, "Search the shop's policies by keywords."),
    "open_ticket": (open_ticket, Ticket, "Hand the chat over to a person. Gives a ticket number."),
}
DEFINITIONS = [
    {"name": name, "description": description, "input_schema": arguments.model_json_schema()}
    for name, (_, arguments, description) in TOOLS.items()
]


def run_tool(chat, call):
    result = {"type": "tool_result", "tool_use_id": call.id}
    try:
        if call.name not in TOOLS:
            raise Refused(f"There is no tool {call.name}.")
        function, arguments, _ = TOOLS[call.name]
        value = function(chat, **dict(arguments.model_validate(call.input)))
    except (Refused, ValidationError, OverflowError) as error:
        return result | {"content": str(error), "is_error": True}
    return result | {"content": json.dumps(value)}
