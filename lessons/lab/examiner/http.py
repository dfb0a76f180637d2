"""HTTP, driven by the caller's selector so that the examiner needs no thread."""

import selectors
import socket
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import h11

from lessons.lab.examiner.model.service import MAX_REQUEST_BYTES

_MAX_CONNECTIONS = 128


@dataclass(frozen=True)
class HttpRequest:
    method: str
    target: str
    # By their names in small letters.
    headers: dict[str, str]
    body: bytes


class HttpResponse(Protocol):
    @property
    def status(self) -> int: ...

    @property
    def headers(self) -> dict[str, str]: ...

    @property
    def body(self) -> bytes: ...


@dataclass(frozen=True)
class Hold:
    """A pause until the simulated clock shows `due`, in milliseconds. None: for ever."""

    due: int | None
    now: Callable[[], int]


# A number is a pause of at most that many seconds: anything that happens meanwhile ends it.
Part = bytes | float | Hold


@dataclass(frozen=True)
class Gradual:
    """A response whose body is sent as it is made."""

    headers: dict[str, str]
    parts: Iterator[Part]
    # The connection is closed after the last part, with the body unfinished.
    is_broken: bool = False


@dataclass(frozen=True)
class Delayed:
    hold: Hold
    answer: HttpResponse | Gradual
    # Called if the client leaves before it has had all of it.
    on_abandoned: Callable[[], None] = lambda: None


Answer = HttpResponse | Gradual | Delayed
Handler = Callable[[HttpRequest], Answer]


class HttpServer:
    """Registers its sockets with `selector`, each with the function to call when it is ready."""

    def __init__(
        self, selector: selectors.BaseSelector, handler: Handler, address: tuple[str, int]
    ) -> None:
        """It listens nowhere. Its caller gets the connections to `address`, for it to `adopt`."""
        self._selector = selector
        self._handler = handler
        self._clients: set[_Client] = set()
        # How many times something was ready.
        self.events = 0
        # How many times a client was sent something.
        self.writes = 0
        self.url = f"http://{address[0]}:{address[1]}"

    @property
    def environment(self) -> dict[str, str]:
        """What sends the unmodified SDKs here."""
        return {"ANTHROPIC_BASE_URL": self.url, "OPENAI_BASE_URL": f"{self.url}/v1"}

    def turn(self, seconds: float) -> float:
        """Wait at most this long, then attend to all that is ready in the selector, or paused.

        Returns how long it waited.
        """
        pauses = [client.pause for client in self._clients if client.pause is not None]
        began = time.monotonic()
        ready = self._selector.select(min([seconds, *pauses]))
        waited = time.monotonic() - began
        self.events += len(ready)
        for key, _ in ready:
            key.data()
        for client in [client for client in self._clients if client.may_go_on]:
            self._attend(client, client.go_on)
        return waited

    @property
    def is_awaited(self) -> bool:
        ready = {key.fileobj for key, _ in self._selector.select(0)}
        return any(client.socket in ready for client in self._clients)

    @property
    def is_quiet(self) -> bool:
        """Nothing will happen here until the program acts, or the simulated clock moves."""
        return not (self._selector.select(0) or any(each.may_go_on for each in self._clients))

    @property
    def has_an_answer_due(self) -> bool:
        return any(client.hold and client.may_go_on for client in self._clients)

    @property
    def holds_a_request(self) -> bool:
        return any(client.hold for client in self._clients)

    @property
    def next_due(self) -> int | None:
        holds = (client.hold for client in self._clients if client.hold)
        return min((hold.due for hold in holds if hold.due is not None), default=None)

    def close(self) -> None:
        for client in list(self._clients):
            self._drop(client)

    def adopt(self, connection: socket.socket) -> None:
        if len(self._clients) >= _MAX_CONNECTIONS:
            connection.close()
            return
        client = _Client(connection, self._handler)
        self._clients.add(client)
        on_ready = partial(self._attend, client, client.on_ready)
        self._selector.register(connection, client.events, on_ready)

    def _attend(self, client: "_Client", work: Callable[[], bool]) -> None:
        writes = client.writes
        try:
            is_open = work()
        except (h11.ProtocolError, ConnectionError):
            is_open = False
        self.writes += client.writes - writes
        if is_open:
            key = self._selector.get_key(client.socket)
            self._selector.modify(client.socket, client.events, key.data)
        else:
            self._drop(client)

    def _drop(self, client: "_Client") -> None:
        self._clients.remove(client)
        self._selector.unregister(client.socket)
        client.socket.close()
        if client.hold:
            client.on_abandoned()


class _Client:
    """One connection. No method waits, and each says whether it is to stay open."""

    def __init__(self, connection: socket.socket, handler: Handler) -> None:
        connection.setblocking(False)
        self.socket = connection
        # While a response pauses: within how many seconds it wants to go on.
        self.pause: float | None = None
        self.hold: Hold | None = None
        self.writes = 0
        self.on_abandoned: Callable[[], None] = lambda: None
        self._handler = handler
        self._http = h11.Connection(h11.SERVER)
        self._line = ("", "")
        self._headers: dict[str, str] = {}
        self._body = bytearray()
        self._response: Iterator[Part] | None = None
        self._unsent = memoryview(b"")

    @property
    def events(self) -> int:
        return selectors.EVENT_WRITE if self._unsent else selectors.EVENT_READ

    @property
    def may_go_on(self) -> bool:
        if self.hold:
            return self.hold.due is not None and self.hold.due <= self.hold.now()
        return self.pause is not None

    def on_ready(self) -> bool:
        if not self._unsent:
            try:
                data = self.socket.recv(65536)
            except BlockingIOError:
                return True
            self._http.receive_data(data)
            if self._response:
                return bool(data) and len(self._http.trailing_data[0]) <= MAX_REQUEST_BYTES
        return self.go_on()

    def go_on(self) -> bool:
        while True:
            if self._response:
                if not self._send(self._response):
                    return True
                self._response = None
                if self._http.our_state is not h11.DONE:
                    return False
                self._http.start_next_cycle()
            match self._http.next_event():
                case h11.Request(method=method, target=target, headers=headers):
                    self._line = (method.decode(), target.decode())
                    self._headers = {k.decode(): v.decode("latin-1") for k, v in headers}
                    self._body.clear()
                case h11.Data(data=data):
                    # One byte over the limit is enough for the service to refuse it.
                    self._body += data[: MAX_REQUEST_BYTES + 1 - len(self._body)]
                case h11.EndOfMessage():
                    request = HttpRequest(*self._line, self._headers, bytes(self._body))
                    self._response = self._on_the_wire(self._handler(request))
                case other:
                    return other is h11.NEED_DATA

    def _send(self, response: Iterator[Part]) -> bool:
        """Whether all of it has gone."""
        self.pause = self.hold = None
        while True:
            try:
                while self._unsent:
                    self._unsent = self._unsent[self.socket.send(self._unsent) :]
                    self.writes += 1
            except BlockingIOError:
                return False
            match next(response, None):
                case None:
                    return True
                case bytes(data):
                    self._unsent = memoryview(data)
                case Hold() as hold:
                    self.hold = hold
                    return False
                case seconds:
                    self.pause = seconds
                    return False

    def _on_the_wire(self, answer: Answer) -> Iterator[Part]:
        match answer:
            case Delayed():
                self.on_abandoned = answer.on_abandoned
                yield answer.hold
                yield from self._on_the_wire(answer.answer)
            case Gradual():
                # The chunks between two pauses go in one write, which wakes the client once.
                ready: list[h11.Event] = [self._head(200, answer.headers)]
                for part in answer.parts:
                    if isinstance(part, bytes):
                        ready.append(h11.Data(data=part))
                    else:
                        yield self._encode(*ready)
                        ready.clear()
                        yield part
                yield self._encode(*ready, *([] if answer.is_broken else [h11.EndOfMessage()]))
            case _:
                body = answer.body
                head = self._head(
                    answer.status, answer.headers | {"content-length": str(len(body))}
                )
                content = [] if self._line[0] == "HEAD" else [h11.Data(data=body)]
                yield self._encode(head, *content, h11.EndOfMessage())

    def _head(self, status: int, headers: dict[str, str]) -> h11.Response:
        # An async client's connection dies with its event loop, and a check's call has another.
        if self._headers.get("x-stainless-async") != "false":
            headers = headers | {"connection": "close"}
        return h11.Response(status_code=status, headers=[*headers.items()])

    def _encode(self, *events: h11.Event) -> bytes:
        return b"".join(self._http.send(event) or b"" for event in events)
