"""The ways in which a model can be made to misbehave."""

from enum import StrEnum
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

Provider = Literal["anthropic", "openai"]


class FaultKind(StrEnum):
    RATE_LIMIT = "rate_limit"
    OVERLOAD = "overload"
    TIMEOUT = "timeout"
    BROKEN_STREAM = "broken_stream"
    BAD_ARGUMENTS = "bad_arguments"
    UNKNOWN_TOOL = "unknown_tool"

    @property
    def label(self) -> str:
        return _WORDS[self][0]

    @property
    def meaning(self) -> str:
        return _WORDS[self][1]

    @property
    def spoils_a_call(self) -> bool:
        """The others make a request fail."""
        return self in (FaultKind.BAD_ARGUMENTS, FaultKind.UNKNOWN_TOOL)


_WORDS = {
    FaultKind.RATE_LIMIT: ("Rate limit", "The provider answers 429: too many requests."),
    FaultKind.OVERLOAD: ("Overload", "The provider answers that it is too busy."),
    FaultKind.TIMEOUT: ("Timeout", "No answer comes, so the client's timeout runs out."),
    FaultKind.BROKEN_STREAM: ("Broken stream", "The connection drops halfway through the reply."),
    FaultKind.BAD_ARGUMENTS: ("Bad arguments", "A call's arguments do not fit the tool's schema."),
    FaultKind.UNKNOWN_TOOL: ("Unknown tool", "The model asks for a tool that it was not offered."),
}


class Fault(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    kind: FaultKind
    # It strikes this many of the first requests that it can apply to. None: all of them.
    times: int | None = Field(default=1, ge=1)
    # It first lets this many of them pass.
    after: int = Field(default=0, ge=0, exclude_if=lambda after: not after)
    # None: it strikes both.
    provider: Provider | None = Field(default=None, exclude_if=lambda name: not name)
    # The seconds that a rate limit's header asks for.
    retry_after: int = Field(default=1, ge=0, exclude_if=lambda seconds: seconds == 1)


class Kill(BaseModel):
    """The program dies as it waits for one request's answer, and is started again."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    # Counted from 1, since the program was last started.
    request: int = Field(default=1, ge=1)
    # Which requests count: those to "model", to the service of this name, or all.
    to: str | None = None
    # Whether the other side acts on it. The answer never arrives either way.
    is_carried_out: bool = True
