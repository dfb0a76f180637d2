"""Passing a live run's requests to the real model, and counting what they cost."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.conf import settings
from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import ModelFeatureUnsupportedError
from pydantic_ai.models import infer_model

from lessons.lab.values.conversation import Conversation, Refusal, Reply
from lessons.lab.worker.relay import Relay, RelayFailed
from tutor.accounts.models import Budget, Usage
from tutor.accounts.pricing import Tokens
from tutor.chat.live.translation import Translation
from tutor.chat.metering import MeteredModel
from tutor.chat.providers import ModelFailed, as_model_failure, note_outcome

_CALL_SECONDS = 60
_BAD_REQUEST = (400, 413, 422)


@contextmanager
def relay(run_id: UUID) -> Iterator[Relay]:
    """Charged if the model answered and never failed. What it cost is recorded either way."""
    with asyncio.Runner() as loop:
        model = _RealModel(loop)
        relay = Relay(
            model.answer,
            seconds=settings.LIVE_RUN_SECONDS,
            calls=settings.LIVE_MODEL_CALLS,
            tokens=settings.LIVE_RUN_TOKENS,
            reply_tokens=settings.LIVE_REPLY_TOKENS,
            changes=model.changes,
        )
        if Budget.current().is_spent():  # It may have waited in the queue since it was allowed.
            relay.failure = "This site has reached today's spending cap for real models."
        try:
            yield relay
        finally:
            tokens = model.close()
            for usage in Usage.objects.filter(run=run_id):
                counts = relay.was_answered and not relay.failure
                usage.settle(counts, settings.LIVE_MODEL, tokens, relay.failure)
            if model.failure or relay.was_answered:
                note_outcome("LIVE_MODEL", model.failure)


class _RealModel:
    def __init__(self, loop: asyncio.Runner) -> None:
        self._loop = loop
        self._model: MeteredModel | None = None
        self.changes: list[str] = []
        self.failure: ModelFailed | None = None

    def answer(self, chat: Conversation) -> Reply:
        if chat.tokens >= settings.LIVE_CONTEXT_TOKENS:
            raise Refusal(
                f"This request has about {chat.tokens:,} tokens, and the real model can read "
                f"{settings.LIVE_CONTEXT_TOKENS:,}."
            )
        try:
            with as_model_failure():
                return self._loop.run(asyncio.wait_for(self._request(chat), _CALL_SECONDS))
        except ModelFailed as failure:
            # These two are the program's own doing, so the run still counts.
            if isinstance(failure.__cause__, ModelFeatureUnsupportedError):
                raise Refusal(f"The real model cannot do that. {failure.__cause__}") from failure
            if failure.status in _BAD_REQUEST and not failure.mend:
                message = f"The real model refused this request ({failure.status})."
                raise Refusal(message) from failure
            self.failure = failure
            raise RelayFailed(f"The real model {failure.what}.{failure.next_step}") from failure

    def close(self) -> Tokens:
        if not self._model:
            return Tokens()
        self._loop.run(self._model.__aexit__(None, None, None))
        return self._model.tokens

    async def _request(self, chat: Conversation) -> Reply:
        if not self._model:
            self._model = MeteredModel(await infer_model(settings.LIVE_MODEL).__aenter__())
        request = Translation(chat, self._model.wrapped, self.changes.append)
        began = self._loop.get_loop().time()
        response = await model_request(
            self._model,
            request.history(),
            model_settings=request.settings(),
            model_request_parameters=request.parameters(),
        )
        return request.reply(response, seconds=self._loop.get_loop().time() - began)
