"""The agent and its tools."""

import os
from dataclasses import dataclass

import httpx2
import library
import store
from pydantic import BaseModel
from pydantic_ai import Agent, ModelRetry, RunContext


@dataclass
class Session:
    customer: int
    chat: str


class Answer(BaseModel):
    text: str


agent = Agent(
    "anthropic:claude-haiku-4-5",
    deps_type=Session,
    output_type=Answer,
    instructions="Help the shop's customer. Use the tools, and never guess.",
    model_settings={"timeout": 30},
)


def escalate(session, summary):
    if known := store.recall(session, "ticket"):
        return known
    try:
        response = httpx2.post(
            os.environ["HELPDESK_URL"] + "/tickets",
            json={"customer_id": session.customer, "summary": summary},
        )
    except httpx2.TransportError:
        return None
    if response.status_code != 201:
        return None
    store.remember(session, "ticket", response.json()["ticket"])
    return response.json()["ticket"]


@agent.tool
def my_purchases(ctx: RunContext[Session]) -> str:
    """Everything that the customer has bought."""
    return "\n".join(
        f"#{id}: {item}, ${total}, {status}" for id, item, total, status in store.orders(ctx.deps)
    )


@agent.tool
def send_back(ctx: RunContext[Session], number: int, reason: str = "") -> str:
    """Arrange for a purchase to be collected."""
    if not store.mark_returning(ctx.deps, number):
        raise ModelRetry("That cannot be sent back.")
    return "It will be collected."


@agent.tool
def make_good(ctx: RunContext[Session], number: int) -> str:
    """Give the customer their money back for a purchase."""
    if refund := store.refund(ctx.deps, number):
        return f"The refund of ${refund[0]} is {refund[1]}."
    return "That purchase gets no refund."


@agent.tool_plain
def consult(question: str, top_k: int = 4) -> list[dict]:
    """Find passages in the help centre.

    Args:
        question: What to look for.
        top_k: How many passages to give.
    """
    return library.search(question, min(top_k, 4))


@agent.tool
def escalate_to_colleague(ctx: RunContext[Session], reason: str, order_id: int | None = None) -> str:
    """Use this when you cannot help."""
    ticket = escalate(ctx.deps, reason if order_id is None else f"{reason} (order {order_id})")
    return f"Opened {ticket}." if ticket else "Nobody can be reached just now."
