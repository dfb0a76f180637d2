"""Live runs: the worker relays a program's requests to a real model. No key enters the sandbox."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from pydantic_ai import messages
from pydantic_ai.direct import model_request
from pydantic_ai.models import ModelRequestParameters, infer_model
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.tools import ToolDefinition

from lessons.lab.model.conversation import Call, Conversation, Metered, Reply, parse_text
from lessons.lab.model.protocol import Refusal
from lessons.lab.relay import Relay, RelayFailed
from lessons.runs.live import LiveRefused
from lessons.runs.models import Run
from tutor.accounts import allowance
from tutor.accounts.models import Budget, Usage
from tutor.chat.providers import ModelFailed, as_model_failure

logger = logging.getLogger(__name__)

_CALL_SECONDS = 60
_BAD_REQUEST = (400, 413, 422)


def reserve(run: Run) -> None:
    try:
        allowance.reserve_live_run(run)
    except allowance.Refused as refused:
        raise LiveRefused(str(refused), refused.status) from refused


@contextmanager
def relay(run: Run) -> Iterator[Relay]:
    """Charged if the model answered and never failed. What it cost is recorded either way."""
    with asyncio.Runner() as loop:
        model = _RealModel(loop, run)
        relay = Relay(
            model.answer,
            seconds=settings.LIVE_RUN_SECONDS,
            calls=settings.LIVE_MODEL_CALLS,
            tokens=settings.LIVE_RUN_TOKENS,
            reply_tokens=settings.LIVE_REPLY_TOKENS,
        )
        if Budget.current().is_spent():  # It may have waited in the queue since it was allowed.
            relay.failure = "This site has reached today's spending cap for real models."
        try:
            yield relay
        finally:
            model.close()
            for usage in Usage.objects.filter(run=run):
                counts = relay.was_answered and not relay.failure
                tokens = relay.input_tokens, relay.output_tokens
                usage.settle(counts, settings.LIVE_MODEL, *tokens, relay.failure)


class _RealModel:
    def __init__(self, loop: asyncio.Runner, run: Run) -> None:
        self._run = run
        self._loop = loop
        self._model: Any = None

    def answer(self, chat: Conversation) -> Reply:
        try:
            with as_model_failure():
                return self._loop.run(asyncio.wait_for(self._request(chat), _CALL_SECONDS))
        except ModelFailed as failure:
            logger.error("%s: the live model %s %s", self._run, settings.LIVE_MODEL, failure)
            if failure.status in _BAD_REQUEST:
                # The program's own doing, so the run still counts.
                raise Refusal(
                    f"The real model refused this request ({failure.status})."
                ) from failure
            raise RelayFailed(f"The real model {failure.what}.") from failure

    def close(self) -> None:
        if self._model:
            self._loop.run(self._model.__aexit__(None, None, None))

    async def _request(self, chat: Conversation) -> Reply:
        self._model = self._model or await infer_model(settings.LIVE_MODEL).__aenter__()
        began = self._loop.get_loop().time()
        response = await model_request(
            self._model,
            _messages(chat),
            model_settings={"max_tokens": chat.max_tokens or settings.LIVE_REPLY_TOKENS},
            model_request_parameters=_parameters(chat),
        )
        calls = [Call(c.tool_name, parse_text(c.args_as_json_str())) for c in response.tool_calls]
        metered = Metered(
            model=self._model.model_name,
            input_tokens=response.usage.input_tokens,
            output_tokens=response.usage.output_tokens,
            milliseconds=round((self._loop.get_loop().time() - began) * 1000),
        )
        cut_short = response.finish_reason == "length"
        return Reply(response.text or "", tuple(calls), cut_short, metered)


def _messages(chat: Conversation) -> list[messages.ModelMessage]:
    history: list[messages.ModelMessage] = []
    if chat.system:
        history.append(messages.ModelRequest([messages.SystemPromptPart(chat.system)]))
    for turn in chat.turns:
        if turn.role == "assistant":
            said = [messages.TextPart(turn.text)] if turn.text else []
            calls = [messages.ToolCallPart(c.name, c.arguments, c.id) for c in turn.calls]
            history.append(messages.ModelResponse([*said, *calls]))
        else:
            asked = [messages.UserPromptPart(turn.text)] if turn.text else []
            results = [
                messages.ToolReturnPart(r.call.name, r.text, r.call.id) for r in turn.results
            ]
            history.append(messages.ModelRequest([*results, *asked]))
    return history


def _parameters(chat: Conversation) -> ModelRequestParameters:
    offered = [
        ToolDefinition(
            name=tool.name,
            description=tool.description,
            parameters_json_schema={"type": "object", **tool.schema},
        )
        for tool in chat.tools.values()
        if chat.tool_choice in ("auto", "any", "none", tool.name)
    ]
    if chat.output_schema is not None:
        form = OutputObjectDefinition(dict(chat.output_schema))
        return ModelRequestParameters(
            function_tools=offered, output_mode="prompted", output_object=form
        )
    if chat.tool_choice in ("auto", "none"):
        return ModelRequestParameters(function_tools=offered)
    return ModelRequestParameters(output_tools=offered, output_mode="tool", allow_text_output=False)
