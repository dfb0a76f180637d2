"""Reaching a real model, and saying plainly what went wrong."""

import asyncio
import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

import pydantic_ai
from django.conf import settings
from pydantic_ai import exceptions as errors
from pydantic_ai.models import Model, infer_model

from tutor.accounts import faults
from tutor.accounts.pricing import Tokens, published_cost

logger = logging.getLogger(__name__)

pydantic_ai.BANNER_ENABLED = False

# In advice, this stands for TUTOR_MODEL or LIVE_MODEL.
SETTING = "<setting>"


class ModelFailed(Exception):
    """`what` ends the sentence "The model …". `detail` is for the log: no key, and no chat.
    With `mend`, the fault will last until the operator does that."""

    def __init__(self, what: str, detail: str = "", status: int | None = None, mend: str = ""):
        super().__init__(f"{what} ({detail})" if detail else what)
        self.what, self.status, self.mend = what, status, mend

    @property
    def next_step(self) -> str:
        """For the learner."""
        return " Whoever runs the site has been told." if self.mend else ""


@contextmanager
def as_model_failure() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Each provider's SDK has its own errors, with no common base.
        status = getattr(error, "status_code", None)
        detail = f"HTTP {status}" if status else type(error).__name__
        what, mend = _explain(error)
        raise ModelFailed(what, detail, status, mend) from error


def _explain(error: Exception) -> tuple[str, str]:
    match error:
        case ImportError():
            extra = re.search(r"pydantic-ai-slim\[[\w,-]+\]", str(error))
            package = f"{extra[0]}=={pydantic_ai.__version__}" if extra else error.name
            return "is not installed", f'Run: {sys.executable} -m pip install "{package}"'
        case errors.ModelQuotaExceededError():
            return "is out of credit", "Add credit, or raise the quota, with its provider."
        case errors.ModelAuthenticationError() | errors.ModelHTTPError(status_code=401 | 403):
            return "refused this site's key", f"Check the key of the provider in {SETTING}."
        case errors.ModelNotFoundError() | errors.ModelHTTPError(status_code=404):
            return "was not found", f"Check {SETTING}, and its provider's URL."
        case errors.ModelContextWindowExceededError():
            return "could not read that much", ""
        case errors.ModelRateLimitError() | errors.ModelOverloadedError():
            return "is too busy", ""
        case errors.ModelHTTPError():
            return "answered with an error", ""
        case TimeoutError() | errors.ModelTimeoutError():
            return "took too long", ""
        case errors.UserError():
            return "is not set up properly", f"Check {SETTING}. {error}"
        case errors.UnexpectedModelBehavior() | errors.UsageLimitExceeded():
            return "sent an empty or unusable reply", ""
    return "could not be reached, or broke off", ""


def note_outcome(setting: str, failure: ModelFailed | None) -> None:
    """A fault that only the operator can mend stays on Status until the model next answers."""
    if failure is None:
        faults.clear(setting)
    elif failure.mend:
        mend = failure.mend.replace(SETTING, setting)
        faults.report(setting, f"{getattr(settings, setting)} {failure}. {mend}")
    else:
        logger.error("%s: %s %s", setting, getattr(settings, setting), failure)


@cache
def shared_model(name: str) -> Model:
    """For the one event loop of a web process, whose connections it keeps. The first call imports
    the provider's SDK, which is slow: make it from a thread."""
    model = infer_model(name)
    published_cost(name, Tokens())  # pydantic-ai reads the same tables.
    return model


def load_tutor_model() -> None:
    """Before the first request. If it fails, the first question says why."""
    if settings.TUTOR_MODEL:
        with suppress(ModelFailed), as_model_failure():
            shared_model(settings.TUTOR_MODEL)


async def say_hello(name: str) -> None:
    with as_model_failure():
        async with (
            asyncio.timeout(settings.TUTOR_TIMEOUT_SECONDS),
            pydantic_ai.Agent(name, model_settings={"max_tokens": 200}) as agent,
            agent.run_stream("Say hello.") as run,
        ):
            await run.get_output()
