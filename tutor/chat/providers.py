"""Reaching a real model, and saying plainly what went wrong."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import pydantic_ai
from django.conf import settings
from pydantic_ai.exceptions import ModelHTTPError, UnexpectedModelBehavior, UserError
from pydantic_ai.models import Model, infer_model

pydantic_ai.BANNER_ENABLED = False

_BY_STATUS = {401: "refused this site's key", 403: "refused this site's key", 429: "is too busy"}


class ModelFailed(Exception):
    """`what` ends the sentence "The model …". `detail` is for the log: no key, and no chat."""

    def __init__(self, what: str, detail: str = "", status: int | None = None) -> None:
        super().__init__(f"{what} ({detail})" if detail else what)
        self.what = what
        self.status = status


@contextmanager
def as_model_failure() -> Iterator[None]:
    try:
        yield
    except ModelHTTPError as error:
        what = _BY_STATUS.get(error.status_code, "answered with an error")
        raise ModelFailed(what, f"HTTP {error.status_code}", error.status_code) from error
    except TimeoutError as error:
        raise ModelFailed("took too long") from error
    except UserError as error:
        raise ModelFailed("is not set up properly", str(error)) from error
    except UnexpectedModelBehavior as error:
        raise ModelFailed("sent an empty or unusable reply", type(error).__name__) from error
    except Exception as error:  # Each provider's SDK has its own errors, with no common base.
        raise ModelFailed("could not be reached, or broke off", type(error).__name__) from error


@cache
def shared_model(name: str) -> Model:
    """For the one event loop of a web process, whose connections it keeps."""
    return infer_model(name)


async def say_hello(name: str) -> None:
    with as_model_failure():
        async with (
            asyncio.timeout(settings.TUTOR_TIMEOUT_SECONDS),
            pydantic_ai.Agent(name, model_settings={"max_tokens": 200}) as agent,
            agent.run_stream("Say hello.") as run,
        ):
            await run.get_output()
