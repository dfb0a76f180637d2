"""The tutor: one pydantic-ai agent, with the built-in coach standing in when no model is set."""

import asyncio
import re
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager
from functools import cache

import pydantic_ai
from django.conf import settings
from pydantic_ai import Agent, RunContext
from pydantic_ai.exceptions import ModelHTTPError, UserError
from pydantic_ai.messages import ModelMessage, ModelRequest, ModelResponse, TextPart
from pydantic_ai.models import Model, infer_model
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.usage import RunUsage

from tutor.chat import coach, prompts
from tutor.chat.context import Context

pydantic_ai.BANNER_ENABLED = False

_REPLY_TOKENS = 1024

tutor = Agent(
    name="tutor",
    deps_type=Context,
    instructions=prompts.ROLE,
    model_settings={"max_tokens": _REPLY_TOKENS},
)


@tutor.instructions
async def lesson_and_work(run: RunContext[Context]) -> str:
    return f"{prompts.lesson(run.deps)}\n\n{prompts.work(run.deps)}"


class ReplyFailed(Exception):
    """`reason` is safe to log: it holds no key and nothing of the chat."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


async def answer(question: str, context: Context, send: Callable[[str], None]) -> RunUsage:
    """Pass each piece of the reply to `send` as it arrives."""
    with _as_reply_failure():
        async with (
            asyncio.timeout(settings.TUTOR_TIMEOUT_SECONDS),
            tutor.run_stream(
                question, deps=context, model=_model(context), message_history=_history(context)
            ) as run,
        ):
            async for piece in run.stream_text(delta=True, debounce_by=None):
                send(piece)
            return run.usage if settings.TUTOR_MODEL else RunUsage()


async def say_hello() -> None:
    with _as_reply_failure():
        async with asyncio.timeout(settings.TUTOR_TIMEOUT_SECONDS):
            await Agent(_configured_model(settings.TUTOR_MODEL)).run("Say hello in one word.")


@contextmanager
def _as_reply_failure() -> Iterator[None]:
    try:
        yield
    except ModelHTTPError as error:
        raise ReplyFailed(f"HTTP {error.status_code}") from error
    except UserError as error:
        raise ReplyFailed(str(error)) from error
    except Exception as error:  # Each provider's SDK has its own errors, with no common base.
        raise ReplyFailed(type(error).__name__) from error


def _model(context: Context) -> Model:
    if settings.TUTOR_MODEL:
        return _configured_model(settings.TUTOR_MODEL)

    async def speak(*_: object) -> AsyncIterator[str]:
        for line in re.findall(r".*\n*", coach.reply(context)):
            yield line

    return FunctionModel(stream_function=speak, model_name="built-in coach")


@cache
def _configured_model(name: str) -> Model:
    return infer_model(name)


def _history(context: Context) -> list[ModelMessage]:
    history: list[ModelMessage] = []
    for message in context.history:
        history.append(ModelRequest.user_text_prompt(message.question))
        history.append(ModelResponse([TextPart(message.reply)]))
    return history
