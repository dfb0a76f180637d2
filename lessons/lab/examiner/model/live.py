"""A real model in the practice model's place. Only the worker can reach it."""

from collections.abc import Callable

from lessons.lab.values.conversation import (
    CONVERSATION_JSON,
    REPLY_JSON,
    Conversation,
    LessonModel,
    Refusal,
    Reply,
)
from lessons.sandbox.frames import Frame


def relayed_model(ask_worker: Callable[[Frame], Frame]) -> LessonModel:
    def reply(chat: Conversation) -> Reply:
        answer = ask_worker(CONVERSATION_JSON.dump_python(chat, mode="json"))
        if "refused" in answer:
            raise Refusal(
                answer["refused"], "Look at that request in the trace, or try the practice model."
            )
        return REPLY_JSON.validate_python(answer["reply"])

    return reply
