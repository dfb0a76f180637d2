"""A local OpenAI-compatible server whose replies a test dictates."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

BREAK = object()
WAIT = object()


class Provider(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.go_on = threading.Event()
        self.reset()
        self.settings = {
            "TUTOR_MODEL": "openai-chat:stand-in",
            "OPENAI_API_KEY": "sk-test-key",
            "OPENAI_BASE_URL": f"http://127.0.0.1:{self.server_port}/v1",
        }

    def reset(self):
        self.go_on.set()
        self.go_on = threading.Event()
        self.requests = []
        self.status = 200
        # Texts to stream. WAIT holds the stream until `go_on` is set, and BREAK cuts it off.
        self.pieces = ["Which rows ", "does your **UPDATE** match?"]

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
        self.send_response(self.server.status)
        self.send_header("Transfer-Encoding", "chunked")
        self.send_header("Connection", "close")
        self.send_header("x-should-retry", "false")
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        if self.server.status == 200 and not self._stream():
            return
        self._chunk("")

    def _stream(self):
        go_on = self.server.go_on
        for piece in self.server.pieces:
            if piece is BREAK:
                return False
            if piece is WAIT:
                go_on.wait(60)
            else:
                self._event([{"index": 0, "delta": {"role": "assistant", "content": piece}}])
        self._event([{"index": 0, "delta": {}, "finish_reason": "stop"}])
        self._event([], usage={"prompt_tokens": 900, "completion_tokens": 9, "total_tokens": 909})
        self._chunk("data: [DONE]\n\n")
        return True

    def _event(self, choices, **more):
        chunk = {"id": "1", "object": "chat.completion.chunk", "created": 1, "model": "stand-in"}
        self._chunk(f"data: {json.dumps({**chunk, 'choices': choices, **more})}\n\n")

    def _chunk(self, text):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(text.encode()), text.encode()))
