"""HTTP on loopback, driven by the caller's selector so that the examiner needs no thread."""

import selectors
import socket
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import h11

from lessons.lab.examiner.model.service import MAX_REQUEST_BYTES

_MAX_CONNECTIONS = 128
_SEND_SECONDS = 1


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


Handler = Callable[[HttpRequest], HttpResponse]


class HttpServer:
    """Registers its sockets with `selector`, each with the function to call when it is ready."""

    def __init__(self, selector: selectors.BaseSelector, handler: Handler) -> None:
        self._selector = selector
        self._handler = handler
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._listener.setblocking(False)
        self.address: tuple[str, int] = self._listener.getsockname()
        self._clients: set[_Client] = set()
        selector.register(self._listener, selectors.EVENT_READ, self._accept)

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.address[1]}"

    @property
    def environment(self) -> dict[str, str]:
        """What sends the unmodified SDKs here."""
        return {"ANTHROPIC_BASE_URL": self.url, "OPENAI_BASE_URL": f"{self.url}/v1"}

    def close(self) -> None:
        for client in list(self._clients):
            self._drop(client)
        self._selector.unregister(self._listener)
        self._listener.close()

    def _accept(self) -> None:
        try:
            connection, _ = self._listener.accept()
        except (BlockingIOError, ConnectionError):
            return
        if len(self._clients) >= _MAX_CONNECTIONS:
            connection.close()
            return
        client = _Client(connection, self._handler)
        self._clients.add(client)
        self._selector.register(connection, selectors.EVENT_READ, partial(self._read, client))

    def _read(self, client: "_Client") -> None:
        try:
            is_open = client.read()
        except (h11.ProtocolError, ConnectionError, TimeoutError):
            is_open = False
        if not is_open:
            self._drop(client)

    def _drop(self, client: "_Client") -> None:
        self._clients.remove(client)
        self._selector.unregister(client.socket)
        client.socket.close()


class _Client:
    def __init__(self, connection: socket.socket, handler: Handler) -> None:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        connection.settimeout(_SEND_SECONDS)
        self.socket = connection
        self._handler = handler
        self._http = h11.Connection(h11.SERVER)
        self._line = ("", "")
        self._headers: dict[str, str] = {}
        self._body = bytearray()

    def read(self) -> bool:
        self._http.receive_data(self.socket.recv(65536))
        while True:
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
                    self._respond(self._handler(request))
                    if self._http.our_state is not h11.DONE:
                        return False
                    self._http.start_next_cycle()
                case other:
                    return other is h11.NEED_DATA

    def _respond(self, answer: HttpResponse) -> None:
        body = answer.body
        headers = [*answer.headers.items(), ("content-length", str(len(body)))]
        response = h11.Response(status_code=answer.status, headers=headers)
        content = [] if self._line[0] == "HEAD" else [h11.Data(data=body)]
        parts = (response, *content, h11.EndOfMessage())
        self.socket.sendall(b"".join(self._http.send(part) or b"" for part in parts))
