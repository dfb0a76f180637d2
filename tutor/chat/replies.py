"""One reply from start to end: reserved, streamed, then charged or released."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator

from asgiref.sync import sync_to_async
from django.conf import settings
from django.db import Error as DatabaseError
from django.db import transaction
from django.template.loader import render_to_string

from lessons.catalog.models import Lesson
from lessons.runs import storage
from lessons.runs.connections import first_line, in_turn, release_connection
from tutor.accounts.allowance import allowance_of, reserve_message
from tutor.accounts.models import User
from tutor.chat import markdown
from tutor.chat.agent import Answering
from tutor.chat.context import gather
from tutor.chat.models import Message
from tutor.chat.providers import ModelFailed

logger = logging.getLogger(__name__)


class Reply:
    def __init__(self, user: User, lesson: Lesson, question: str, code: str) -> None:
        self._user = user
        self._lesson = lesson
        self._question = question
        self._answering = Answering(question, gather(user, lesson, code))
        self._usage = reserve_message(user)
        self._text = ""

    async def events(self) -> AsyncIterator[str]:
        """Server-sent events: each piece of text, then `done` or `error`."""
        pieces: asyncio.Queue[str | None] = asyncio.Queue()
        # The agent has a task of its own, so that a disconnect cancels it at an await of its own.
        task = asyncio.create_task(self._answering.run(pieces.put_nowait))
        task.add_done_callback(lambda _: pieces.put_nowait(None))
        try:
            while (piece := await pieces.get()) is not None:
                if piece:
                    self._text += piece
                    yield _event({"text": piece})
            await task
        except (asyncio.CancelledError, GeneratorExit):
            task.cancel()
            # The learner stopped the reply. If it had begun, it counts.
            await self._settle(counts=bool(self._text.strip()))
            raise
        except ModelFailed as failure:
            logger.error("The tutor model %s %s", settings.TUTOR_MODEL, failure)
            error = f"The tutor's model {failure.what}. That message was not counted."
            allowance = await self._settle(counts=False, failure=f"The model {failure}")
            yield _event({"error": error, "allowance": allowance}, "error")
        else:
            allowance = await self._settle(counts=True)
            yield _event({"html": markdown.to_html(self._text), "allowance": allowance}, "done")

    async def _settle(self, *, counts: bool, failure: str = "") -> str:
        """Returns what is left of the allowance, as HTML."""
        try:
            return await asyncio.shield(sync_to_async(self._record)(counts, failure))
        except DatabaseError as error:
            logger.error("A reply was not stored, so it is not charged: %s", first_line(error))
            return ""

    @in_turn()
    def _record(self, counts: bool, failure: str) -> str:
        with transaction.atomic():
            self._usage.settle(counts, settings.TUTOR_MODEL, *self._answering.tokens(), failure)
            if counts:
                Message.objects.create(
                    user=self._user,
                    lesson=self._lesson,
                    question=self._question,
                    reply=self._text,
                    model=settings.TUTOR_MODEL,
                )
                size = storage.Bytes("question") + storage.Bytes("reply")
                storage.keep_newest(
                    self._user.chat_messages.all(), size, storage.limit(storage.CHAT)
                )
        allowance = allowance_of(self._user)
        release_connection()
        return render_to_string("chat/allowance.html", {"allowance": allowance})


def _event(data: dict[str, str], name: str = "") -> str:
    return (f"event: {name}\n" if name else "") + f"data: {json.dumps(data)}\n\n"
