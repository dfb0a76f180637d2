"""A function in the lesson, which the examiner serves to the program over HTTP."""

import json
import string
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl, quote, unquote

from pydantic_core import from_json

from lessons.lab.examiner import stops
from lessons.lab.examiner.http import HttpRequest
from lessons.lab.examiner.text_budget import TextBudget
from lessons.lab.examiner.worlds.part import Folders
from lessons.lab.values.changes import ServiceCallStep
from lessons.lab.values.events import McpStep
from lessons.lab.values.mcp import McpMessage
from lessons.lab.values.views import ServiceView
from lessons.sandbox.config import KIB

_MOST_BODY_KIB = 256
_IN_A_HEADER = f"{string.punctuation} "
_LINE_CHARS = 300
_SHOWN_CALLS = 100
_SHOWN_CHARS = 64 * KIB


@dataclass(frozen=True)
class Request:
    method: str
    # After the service's address, and with its query.
    target: str
    headers: Mapping[str, str]
    text: str
    # In seconds on the simulated clock.
    at: float = 0

    @property
    def path(self) -> str:
        return "/" + unquote(self.target.partition("?")[0]).lstrip("/")

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(self.target.partition("?")[2], keep_blank_values=True))

    @cached_property
    def json(self) -> Any:
        """None if the body is not JSON."""
        try:
            return from_json(self.text, allow_inf_nan=False)
        except ValueError:
            return None


class Response:
    """Text goes as it is, and any other data as JSON."""

    def __init__(
        self,
        data: object = "",
        status: int = 200,
        headers: Mapping[str, str] | None = None,
        seconds: float = 0,
    ) -> None:
        """It takes `seconds` on the simulated clock. With `math.inf`, it never arrives."""
        self.seconds = seconds
        self.mcp: McpMessage | None = None
        kind = "text/plain; charset=utf-8" if isinstance(data, str) else "application/json"
        self.data = deepcopy(data)
        self.text = data if isinstance(data, str) else json.dumps(data, ensure_ascii=False)
        self.body = self.text.encode(errors="replace")
        self.status = status
        # A header may repeat what the program sent, and HTTP allows few characters there.
        own = {k.lower(): quote(str(v).strip(), _IN_A_HEADER) for k, v in (headers or {}).items()}
        self.headers = {"content-type": kind} | own


@dataclass(frozen=True)
class RunTests:
    """A service's answer that stands for the result of the tests in this folder of the world."""

    folder: str = "."


@dataclass(frozen=True)
class ServiceCall:
    request: Request
    response: Response


@dataclass(frozen=True)
class Service:
    """What it has been asked by one moment, and what it then holds."""

    name: str
    calls: tuple[ServiceCall, ...] = ()
    state: Mapping[str, Any] = field(default_factory=dict)

    def changes_since(self, earlier: "Service") -> list[ServiceCall]:
        return list(self.calls[len(earlier.calls) :])

    def steps_since(
        self, earlier: "Service", budget: TextBudget
    ) -> Iterator[ServiceCallStep | McpStep]:
        for call in self.changes_since(earlier):
            message = call.response.mcp
            yield mcp_step(message, budget) if message else self.shown(call, budget)

    def shown(self, call: ServiceCall, budget: TextBudget) -> ServiceCallStep:
        return ServiceCallStep(
            service=self.name,
            method=budget.clip(call.request.method, _LINE_CHARS),
            target=budget.clip(call.request.target, _LINE_CHARS),
            body=budget.clip(call.request.text),
            status=call.response.status,
            answer=budget.clip(call.response.text),
        )


def mcp_step(message: McpMessage, budget: TextBudget) -> McpStep:
    def shown(data: Mapping[str, object]) -> str:
        """Without what every message repeats."""
        return budget.clip(
            json.dumps({k: v for k, v in data.items() if k != "_meta"}, ensure_ascii=False)
        )

    return McpStep(
        server=budget.clip(message.server, _LINE_CHARS),
        method=budget.clip(message.method, _LINE_CHARS),
        name=budget.clip(message.name, _LINE_CHARS),
        params=shown(message.params),
        result=shown(message.error or message.result or {}),
        is_error=message.is_error,
    )


Answer = Callable[[Request, dict[str, Any]], object]


class ServicePart:
    def __init__(self, name: str, answer: Answer, most_calls: int) -> None:
        self.name = name
        self.answer = answer
        self.most_calls = most_calls
        self.state: dict[str, Any] = {}

    def initial(self) -> Service:
        return Service(self.name, state=deepcopy(self.state))

    def build(self, folders: Folders) -> "RunningService":
        return RunningService(self)

    def view(self, after: Service, said: str, tried: Sequence[Service]) -> ServiceView:
        budget = TextBudget(_SHOWN_CHARS)
        calls = [after.shown(call, budget) for call in after.calls[:_SHOWN_CALLS]]
        return ServiceView(name=self.name, calls=calls, left_out=len(after.calls) - len(calls))


class RunningService:
    """One start's. Calling it is looking at it."""

    def __init__(self, part: ServicePart) -> None:
        self._part = part
        self._last = part.initial()
        self.name = part.name

    def __call__(self) -> Service:
        return self._last

    def update(self, state: Mapping[str, Any]) -> None:
        self._last = replace(self._last, state={**self._last.state, **deepcopy(dict(state))})

    def serve(
        self, sent: HttpRequest, target: str, at: float, run_tests: Callable[[str], object]
    ) -> Response:
        if len(self._last.calls) >= self._part.most_calls:
            raise stops.service_calls(self._part.most_calls)
        body = sent.body[: _MOST_BODY_KIB * KIB]
        request = Request(sent.method, target, sent.headers, body.decode(errors="replace"), at)
        state = deepcopy(dict(self._last.state))
        if body == sent.body:
            answer = self._part.answer(request, state)
        else:
            answer = Response({"error": f"A request is at most {_MOST_BODY_KIB} KiB."}, 413)
        if isinstance(answer, RunTests):
            answer = run_tests(answer.folder)
        if answer is None:
            answer = Response({"error": f"There is no {request.method} {request.path}."}, 404)
        response = answer if isinstance(answer, Response) else Response(answer)
        calls = (*self._last.calls, ServiceCall(request, response))
        self._last = Service(self._part.name, calls, state)
        return response
