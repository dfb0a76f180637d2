"""A local OpenAI-compatible server whose replies a test dictates."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

BREAK = object()
WAIT = object()
USAGE = {"prompt_tokens": 900, "completion_tokens": 9, "total_tokens": 909}


class Call(NamedTuple):
    name: str
    arguments: dict


class Ends(NamedTuple):
    finish_reason: str


class Refuses(NamedTuple):
    text: str


class Provider(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.go_on = threading.Event()
        self.reset()
        self.settings = {
            "TUTOR_MODEL": "openai-chat:stand-in",
            "LIVE_MODEL": "openai-chat:stand-in",
            "LIVE_MODEL_CALLS": "50",
            "OPENAI_API_KEY": "sk-test-key",
            "OPENAI_BASE_URL": f"http://127.0.0.1:{self.server_port}/v1",
        }

    def reset(self):
        self.go_on.set()
        self.go_on = threading.Event()
        self.requests = []
        self.status, self.error, self.usage = 200, None, USAGE
        # Texts to stream. WAIT holds the stream until `go_on` is set, and BREAK cuts it off.
        self.pieces = ["Which rows ", "does your **UPDATE** match?"]
        # For each of the next requests, a status or a list of pieces. A Call asks for a tool.
        self.script = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.go_on.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client that hangs up is part of the tests."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        pieces = self.server.script.pop(0) if self.server.script else self.server.pieces
        status = pieces if isinstance(pieces, int) else self.server.status
        self.send_response(status)
        self.send_header("Transfer-Encoding", "chunked")
        self.send_header("Connection", "close")
        self.send_header("x-should-retry", "false")
        kind = "text/event-stream" if request.get("stream") else "application/json"
        self.send_header("Content-Type", kind)
        self.end_headers()
        answer = self._stream if request.get("stream") else self._whole
        if status == 200 and not answer(pieces):
            return
        if status != 200 and self.server.error:
            self._chunk(json.dumps({"error": self.server.error}))
        self._chunk("")

    def _whole(self, pieces):
        text = "".join(piece for piece in pieces if isinstance(piece, str))
        message = {"role": "assistant", "content": text, "tool_calls": _calls(pieces) or None}
        message["refusal"] = _value(pieces, Refuses, None)
        choice = {"index": 0, "message": message, "finish_reason": _value(pieces, Ends, "stop")}
        self._chunk(_completion("chat.completion", [choice], usage=self.server.usage))
        return True

    def _stream(self, pieces):
        go_on = self.server.go_on
        for piece in pieces:
            if piece is BREAK:
                return False
            if piece is WAIT:
                go_on.wait(600)
            elif isinstance(piece, str):
                self._event([{"index": 0, "delta": {"role": "assistant", "content": piece}}])
        delta = {"tool_calls": _calls(pieces), "refusal": _value(pieces, Refuses, None)}
        self._event([{"index": 0, "delta": delta, "finish_reason": _value(pieces, Ends, "stop")}])
        self._event([], usage=self.server.usage)
        self._chunk("data: [DONE]\n\n")
        return True

    def _event(self, choices, **more):
        self._chunk(f"data: {_completion('chat.completion.chunk', choices, **more)}\n\n")

    def _chunk(self, text):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(text.encode()), text.encode()))


def _completion(kind, choices, **more):
    fields = {"id": "1", "object": kind, "created": 1, "model": "stand-in"}
    return json.dumps({**fields, "choices": choices, **more})


def _value(pieces, kind, default):
    return next((piece[0] for piece in pieces if isinstance(piece, kind)), default)


def _calls(pieces):
    functions = [
        {"name": piece.name, "arguments": json.dumps(piece.arguments)}
        for piece in pieces
        if isinstance(piece, Call)
    ]
    return [
        {"index": index, "id": f"call_{index}", "type": "function", "function": function}
        for index, function in enumerate(functions)
    ]
