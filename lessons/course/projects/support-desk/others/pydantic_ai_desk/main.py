"""A support desk on Pydantic AI, which keeps its chats in the database."""

import logging
import sys

import store
from agent import Session, agent, escalate
from pydantic_ai import ModelMessagesTypeAdapter, UsageLimits
from store import approve_refund  # noqa: F401

log = logging.getLogger("desk")


def handle(customer_id: int, chat_id: str, message: str) -> str:
    session = Session(customer_id, chat_id)
    history = ModelMessagesTypeAdapter.validate_json(store.recall(session, "history") or "[]")
    try:
        result = agent.run_sync(
            message,
            deps=session,
            message_history=history,
            usage_limits=UsageLimits(request_limit=6),
        )
    except Exception:
        log.exception("The agent failed")
        ticket = escalate(session, f"The assistant failed on: {message}")
        if ticket is None:
            return "We are having trouble. Please write again later."
        return f"A colleague will write to you. Quote {ticket}."
    store.remember(session, "history", result.all_messages_json())
    return result.output.text


if __name__ == "__main__":
    print(handle(1, "demo", sys.argv[1] if len(sys.argv) > 1 else "How long is a gift card valid?"))
