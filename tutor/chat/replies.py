"""One reply from start to end: reserved, streamed, then charged or released."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator

from asgiref.sync import sync_to_async
from django.conf import settings
from django.db import transaction
from django.template.loader import render_to_string
from pydantic_ai.usage import RunUsage

from lessons.catalog.models import Lesson
from lessons.runs.connections import release_connection
from tutor.accounts.allowance import allowance_of, reserve_message
from tutor.accounts.models import User
from tutor.chat import agent, markdown
from tutor.chat.context import gather
from tutor.chat.models import Message

logger = logging.getLogger(__name__)

FAILED = "The tutor could not answer. That message was not counted, so try again."


class Reply:
    def __init__(self, user: User, lesson: Lesson, question: str, code: str) -> None:
        self._user = user
        self._lesson = lesson
        self._question = question
        self._context = gather(user, lesson, code)
        self._usage = reserve_message(user)
        self._text = ""

    async def events(self) -> AsyncIterator[str]:
        """Server-sent events: each piece of text, then `done` or `error`."""
        pieces: asyncio.Queue[str | None] = asyncio.Queue()
        # The agent has a task of its own, so that a disconnect cancels it at an await of its own.
        answering = asyncio.create_task(
            agent.answer(self._question, self._context, pieces.put_nowait)
        )
        answering.add_done_callback(lambda _: pieces.put_nowait(None))
        try:
            while (piece := await pieces.get()) is not None:
                if piece := piece.replace("\0", "").encode(errors="replace").decode():
                    self._text += piece
                    yield _event({"text": piece})
        except (asyncio.CancelledError, GeneratorExit):
            answering.cancel()
            # The learner stopped the reply. If it had begun, it counts.
            await asyncio.shield(sync_to_async(self._settle)(RunUsage()))
            raise
        try:
            tokens = answering.result()
        except agent.ReplyFailed as failure:
            logger.error("The tutor model %s failed: %s", settings.TUTOR_MODEL, failure.reason)
            self._text, tokens = "", RunUsage()
        yield await asyncio.shield(sync_to_async(self._settle)(tokens))

    def _settle(self, tokens: RunUsage) -> str:
        answered = bool(self._text.strip())
        if answered:
            self._keep(tokens)
        else:
            self._usage.release()
        allowance = render_to_string("chat/allowance.html", {"allowance": allowance_of(self._user)})
        release_connection()
        if answered:
            return _event({"html": markdown.to_html(self._text), "allowance": allowance}, "done")
        return _event({"error": FAILED, "allowance": allowance}, "error")

    @transaction.atomic
    def _keep(self, tokens: RunUsage) -> None:
        self._usage.charge(tokens.input_tokens, tokens.output_tokens)
        Message.objects.create(
            user=self._user,
            lesson=self._lesson,
            question=self._question,
            reply=self._text,
            model=settings.TUTOR_MODEL,
        )


def _event(data: dict[str, str], name: str = "") -> str:
    return (f"event: {name}\n" if name else "") + f"data: {json.dumps(data)}\n\n"
