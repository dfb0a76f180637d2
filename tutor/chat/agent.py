"""The tutor: one pydantic-ai agent, with the built-in coach standing in when no model is set."""

import asyncio
from collections.abc import AsyncIterator, Callable

from django.conf import settings
from pydantic_ai import Agent, RunContext, UsageLimits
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
from pydantic_ai.usage import RunUsage

from lessons.lab.model.conversation import count_tokens
from tutor.chat import coach, prompts, tools
from tutor.chat.context import Context
from tutor.chat.guard.answers import Answer
from tutor.chat.guard.stream import Guard
from tutor.chat.providers import ModelFailed, as_model_failure, shared_model

_REQUESTS_PER_REPLY = 5

tutor = Agent(name="tutor", deps_type=Context, instructions=prompts.ROLE)


@tutor.instructions
async def situation(run: RunContext[Context]) -> str:
    return prompts.situation(run.deps)


class Answering:
    """One reply. `send` is given each piece of it that the guard lets through."""

    def __init__(self, question: str, context: Context, model: Model | None = None) -> None:
        self._question = question
        self._context = context
        self._model = model
        self._usage = RunUsage()
        answer = None if context.may_see_solution else Answer(context.lesson, context.code)
        self.guard = Guard(answer)
        self.unguarded = ""

    async def run(self, send: Callable[[str], None]) -> None:
        with as_model_failure():
            async with asyncio.timeout(settings.TUTOR_TIMEOUT_SECONDS):
                await self._ask_the_model(send)
        if not self.unguarded.strip():
            raise ModelFailed("sent an empty reply")
        send(self.guard.feed("", is_last=True))

    def tokens(self) -> tuple[int, int]:
        """Read and written. A provider counts at a stream's end, so a cut one is estimated."""
        if not settings.TUTOR_MODEL:
            return 0, 0
        if self._usage.output_tokens or not self.unguarded:
            return self._usage.input_tokens, self._usage.output_tokens
        return count_tokens(prompts.situation(self._context)), count_tokens(self.unguarded)

    async def _ask_the_model(self, send: Callable[[str], None]) -> None:
        async with tutor.run_stream_events(
            self._question,
            deps=self._context,
            model=self._model or self._configured_model(),
            message_history=self._history(),
            toolsets=[tools.toolset] if settings.TUTOR_TOOLS else [],
            model_settings={"max_tokens": settings.TUTOR_REPLY_TOKENS},
            usage_limits=UsageLimits(request_limit=_REQUESTS_PER_REPLY),
            usage=self._usage,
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

        async def speak(*_: object) -> AsyncIterator[str]:
            for line in coach.reply(self._question, self._context).splitlines(keepends=True):
                yield line

        return FunctionModel(stream_function=speak, model_name="built-in coach")

    def _history(self) -> list[ModelMessage]:
        history: list[ModelMessage] = []
        for message in prompts.within_budget(self._context.history):
            history.append(ModelRequest.user_text_prompt(message.question))
            history.append(ModelResponse([TextPart(message.reply)]))
        return history
