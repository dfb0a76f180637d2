"""Plays callers against an app, with no network: it speaks ASGI to it, as uvicorn does."""

import asyncio
import json
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field

import accounts

# As in a server, one event loop lasts for all requests, and an app is started once.
runner = asyncio.Runner()
started = {}


@dataclass
class Caller:
    token: str | None
    chat_id: str
    body: object
    # In seconds: when it sends its request, and how long after that it hangs up.
    at: float = 0
    patience: float | None = None

    status: int | None = None
    headers: dict = field(default_factory=dict)
    # Each part of the response's body, with the seconds after the request at which it came.
    parts: list = field(default_factory=list)
    crash: Exception | None = None

    def events(self):
        """The data of each whole event, with the seconds at which it came."""
        events, rest = [], ""
        for seconds, text in self.parts:
            *whole, rest = (rest + text).replace("\r\n", "\n").split("\n\n")
            for event in whole:
                data = [line[5:] for line in event.split("\n") if line.startswith("data:")]
                with suppress(ValueError):
                    events.append([seconds, json.loads("\n".join(data))])
        return events

    async def call(self, app, state):
        await asyncio.sleep(self.at)
        began, gone = time.monotonic(), asyncio.Event()
        unsent = [{"type": "http.request", "body": json.dumps(self.body).encode()}]

        async def receive():
            if unsent:
                return unsent.pop()
            await gone.wait()
            return {"type": "http.disconnect"}

        async def send(message):
            if gone.is_set():
                return
            if message["type"] == "http.response.start":
                self.status = message["status"]
                self.headers = {k.decode().lower(): v.decode() for k, v in message["headers"]}
                return
            self.parts.append([time.monotonic() - began, bytes(message.get("body", b"")).decode()])
            if not message.get("more_body"):
                gone.set()

        headers = [(b"host", b"shop.example"), (b"content-type", b"application/json")]
        if self.token is not None:
            headers.append((b"authorization", f"Bearer {self.token}".encode()))
        scope = {
            "type": "http",
            "asgi": {"version": "3.0", "spec_version": "2.3"},
            "http_version": "1.1",
            "method": "POST",
            "scheme": "http",
            "path": f"/chats/{self.chat_id}/messages",
            "query_string": b"",
            "headers": headers,
            "client": ("192.0.2.1", 50000),
            "state": dict(state or {}),
        }
        if self.patience is not None:
            asyncio.get_running_loop().call_later(self.patience, gone.set)
        try:
            await app(scope, receive, send)
        except Exception as error:  # noqa: BLE001 - a server logs it, and serves the others
            while isinstance(error, ExceptionGroup):
                error = error.exceptions[0]
            self.crash = error


def play(app, callers):
    """Sends every caller's request at its time, and returns when all have ended."""

    async def serve():
        if app not in started:
            lifespan = app.router.lifespan_context(app)
            started[app] = lifespan, await lifespan.__aenter__()
        await asyncio.gather(*(caller.call(app, started[app][1]) for caller in callers))

    runner.run(serve())


def demo(app):
    ana, ben = accounts.sign_in(1), accounts.sign_in(2)
    question = sys.argv[1] if len(sys.argv) > 1 else "Where is order 4?"
    recall = {"message": "What did I just ask?"}
    callers = {
        "Ana": Caller(ana, "help", {"message": question}),
        "Ana, clicking twice": Caller(ana, "help", {"message": question}, at=0.1),
        "Ben": Caller(ben, "help", recall, at=10),
        "A stranger": Caller(None, "help", recall, at=20),
    }
    play(app, callers.values())
    for name, caller in callers.items():
        if caller.crash:
            raise caller.crash
        events = [data for _, data in caller.events() if isinstance(data, dict)]
        pieces = [str(data["text"]) for data in events if "text" in data]
        reply = f" {''.join(pieces)} (pieces: {len(pieces)})" if pieces else ""
        print(f"{name}: {caller.status}{reply}")
