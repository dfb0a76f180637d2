"""Counting what a provider bills, even for a request that never ended."""

import json
from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any

from pydantic_ai import RunContext, exceptions
from pydantic_ai.messages import ModelMessage, ModelResponse
from pydantic_ai.models import ModelRequestParameters, StreamedResponse
from pydantic_ai.models.wrapper import WrapperModel
from pydantic_ai.settings import ModelSettings

from lessons.lab.values.conversation import count_tokens
from tutor.accounts.pricing import Tokens


class MeteredModel(WrapperModel):
    """Providers count at a reply's end, so what is missing from a cut one is estimated."""

    tokens = Tokens()
    last_response: ModelResponse | None = None

    async def request(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
    ) -> ModelResponse:
        response = None
        with self._counting(messages, model_request_parameters, lambda: response):
            response = await super().request(messages, model_settings, model_request_parameters)
        return response

    @asynccontextmanager
    async def request_stream(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
        run_context: RunContext[Any] | None = None,
    ) -> AsyncGenerator[StreamedResponse]:
        stream: StreamedResponse | None = None

        def so_far() -> ModelResponse | None:
            return stream.get() if stream else None

        with self._counting(messages, model_request_parameters, so_far):
            async with super().request_stream(
                messages, model_settings, model_request_parameters, run_context
            ) as stream:
                yield stream

    @contextmanager
    def _counting(
        self,
        messages: list[ModelMessage],
        parameters: ModelRequestParameters,
        so_far: Callable[[], ModelResponse | None],
    ) -> Iterator[None]:
        was_turned_away = False
        try:
            yield
        except Exception as error:
            was_turned_away = _was_turned_away(error)
            raise
        finally:
            response = self.last_response = so_far()
            if response or not was_turned_away:
                self.tokens += _billed(messages, parameters, response or ModelResponse([]))


def _was_turned_away(error: Exception) -> bool:
    if isinstance(error, exceptions.ModelConnectionError):
        return error.phase in ("pool", "connect")
    return isinstance(error, exceptions.ModelHTTPError | exceptions.UserError)


def _billed(
    messages: list[ModelMessage], parameters: ModelRequestParameters, response: ModelResponse
) -> Tokens:
    usage = response.usage
    written = usage.output_tokens
    if not (written and response.finish_reason):
        written = max(written, count_tokens(_text_of([response])))
    read = usage.input_tokens
    if not read:
        tools = [
            [t.name, t.description, t.parameters_json_schema] for t in parameters.function_tools
        ]
        instructions = getattr(messages[-1], "instructions", None) or ""
        read = count_tokens(instructions + json.dumps(tools) + _text_of(messages))
    return Tokens(read, written, usage.cache_read_tokens, usage.cache_write_tokens)


def _text_of(messages: list[ModelMessage]) -> str:
    parts = [part for message in messages for part in message.parts]
    return "".join(str(getattr(p, "content", None) or getattr(p, "args", "") or "") for p in parts)
