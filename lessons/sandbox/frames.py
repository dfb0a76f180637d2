"""Length-prefixed JSON: all that ever crosses between a sandbox's processes and the outside."""

import json
import socket
import time
from typing import Any

from pydantic_core import from_json

from lessons.sandbox.config import MIB

Frame = dict[str, Any]

MAX_BYTES = 8 * MIB
HEADER_BYTES = 4


class FrameError(Exception):
    """The other side sent something that is not a frame."""


def encode(frame: Frame) -> bytes:
    body = json.dumps(frame, ensure_ascii=False, allow_nan=False).encode(errors="replace")
    return len(body).to_bytes(HEADER_BYTES) + body


class Decoder:
    """Turns bytes, however they were split, back into frames."""

    def __init__(self, max_bytes: int = MAX_BYTES) -> None:
        self.max_bytes = max_bytes
        self._buffer = bytearray()

    def feed(self, data: bytes) -> None:
        self._buffer += data

    def pop(self) -> Frame | None:
        if len(self._buffer) < HEADER_BYTES:
            return None
        size = int.from_bytes(self._buffer[:HEADER_BYTES])
        if size > self.max_bytes:
            raise FrameError(f"a frame of {size} bytes is over the limit of {self.max_bytes}")
        end = HEADER_BYTES + size
        if len(self._buffer) < end:
            return None
        body = bytes(self._buffer[HEADER_BYTES:end])
        del self._buffer[:end]
        try:
            frame = from_json(body, allow_inf_nan=False)
        except ValueError as error:
            raise FrameError(f"a frame is not JSON: {error}") from error
        if not isinstance(frame, dict):
            raise FrameError("a frame is not a JSON object")
        return frame


class Channel:
    """Frames over a connected socket."""

    def __init__(self, connection: socket.socket, max_bytes: int = MAX_BYTES) -> None:
        self.socket = connection
        self.decoder = Decoder(max_bytes)

    def send(self, frame: Frame, timeout: float | None = None) -> None:
        self.socket.settimeout(timeout)
        self.socket.sendall(encode(frame))

    def receive(self, timeout: float | None = None) -> Frame:
        """Raises EOFError if the other side is gone. `timeout` covers the whole frame."""
        deadline = None if timeout is None else time.monotonic() + timeout
        while (frame := self.decoder.pop()) is None:
            left = None if deadline is None else deadline - time.monotonic()
            if left is not None and left <= 0:
                raise TimeoutError
            self.socket.settimeout(left)
            self.fill()
        return frame

    def fill(self) -> None:
        try:
            data = self.socket.recv(65536)
        except ConnectionResetError as error:
            raise EOFError from error
        if not data:
            raise EOFError
        self.decoder.feed(data)

    def close(self) -> None:
        self.socket.close()
