"""The tutor: one pydantic-ai agent, with the built-in coach standing in when no model is set."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import suppress

from django.conf import settings
from pydantic_ai import Agent, UsageLimits
from pydantic_ai.exceptions import ContentFilterError, OutputTokenLimitExceeded
from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelResponse,
    PartDeltaEvent,
    PartStartEvent,
    TextPart,
    TextPartDelta,
)
from pydantic_ai.models import Model
from pydantic_ai.models.function import FunctionModel

from tutor.accounts.pricing import Tokens
from tutor.chat import prompts, tools
from tutor.chat.coach.replying import reply
from tutor.chat.context import Context
from tutor.chat.guard.stream import Guard
from tutor.chat.metering import MeteredModel
from tutor.chat.models import Ending
from tutor.chat.providers import ModelFailed, as_model_failure, shared_model

_REQUESTS_PER_REPLY = 5
_ENDINGS = {"length": Ending.CUT, "content_filter": Ending.REFUSED}

tutor = Agent(name="tutor", deps_type=Context, instructions=prompts.ROLE)


class Answering:
    """One reply. `send` is given each piece of it that the guard lets through."""

    def __init__(self, question: str, context: Context, model: Model | None = None) -> None:
        self._question = question
        self._context = context
        self._model = model
        self._metered: MeteredModel | None = None
        self.guard = Guard(context.answer)
        self.unguarded = ""
        self.is_free = False

    async def run(self, send: Callable[[str], None]) -> Ending:
        with as_model_failure():
            async with asyncio.timeout(settings.TUTOR_TIMEOUT_SECONDS):
                model = self._model or await asyncio.to_thread(self._configured_model)
                self._metered = MeteredModel(model)
                with suppress(ContentFilterError, OutputTokenLimitExceeded):  # Read below.
                    await self._ask(self._metered, send)
        response = self._metered.last_response
        ending = _ENDINGS.get(str(response and response.finish_reason), Ending.WHOLE)
        if not self.unguarded.strip() and ending is Ending.CUT:
            raise ModelFailed("used up its tokens before it answered", "see TUTOR_REPLY_TOKENS")
        if not self.unguarded.strip() and ending is Ending.WHOLE:
            raise ModelFailed("sent an empty reply")
        send(self.guard.feed("", is_last=True))
        return ending

    def tokens(self) -> Tokens:
        return self._metered.tokens if self._metered and settings.TUTOR_MODEL else Tokens()

    async def _ask(self, model: Model, send: Callable[[str], None]) -> None:
        prompt = prompts.prompt_for(self._question, self._context)
        history: list[ModelMessage] = []
        for message in prompt.history:
            history.append(ModelRequest.user_text_prompt(message.question))
            history.append(ModelResponse([TextPart(message.reply)]))
        async with tutor.run_stream_events(
            self._question,
            deps=self._context,
            model=model,
            instructions=prompt.situation,
            message_history=history,
            toolsets=[tools.toolset] if prompt.has_tools else [],
            model_settings={"max_tokens": prompt.reply_tokens},
            usage_limits=UsageLimits(request_limit=_REQUESTS_PER_REPLY),
        ) as events:
            async for event in events:
                match event:
                    case PartStartEvent(part=TextPart(content=text)):
                        text = f"\n\n{text}" if self.unguarded.strip() else text
                    case PartDeltaEvent(delta=TextPartDelta(content_delta=text)):
                        pass
                    case _:
                        continue
                text = text.replace("\0", "").encode(errors="replace").decode()
                self.unguarded += text
                send(self.guard.feed(text))

    def _configured_model(self) -> Model:
        if settings.TUTOR_MODEL:
            return shared_model(settings.TUTOR_MODEL)
        said = reply(self._question, self._context)
        self.is_free = said.is_free

        async def speak(*_: object) -> AsyncIterator[str]:
            yield said.text

        return FunctionModel(stream_function=speak, model_name="built-in coach")
