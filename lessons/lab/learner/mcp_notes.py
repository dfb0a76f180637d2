"""Puts the messages of a program's own MCP servers in its trace. They never leave its process."""

import socket
from contextlib import suppress
from functools import wraps
from typing import Any

from pydantic import BaseModel

from lessons.lab.values.mcp import NOTES_PATH, McpMessage
from lessons.sandbox.connections import ADDRESS


def note_every_server() -> None:
    from mcp.server import Server

    usual = Server.__init__

    @wraps(usual)
    def init(server: Any, *args: Any, **kwargs: Any) -> None:
        usual(server, *args, **kwargs)
        server.middleware.insert(0, _Noting(server))

    setattr(Server, "__init__", init)  # noqa: B010 - mypy refuses the assignment


class _Noting:
    def __init__(self, server: Any) -> None:
        self._server = server

    async def __call__(self, context: Any, call_next: Any) -> object:
        if context.request_id is None:
            return await call_next(context)
        try:
            result = await call_next(context)
        except Exception as error:
            self._note(context, error={"message": str(getattr(error, "message", error))})
            raise
        is_typed = isinstance(result, BaseModel)
        dumped = (
            result.model_dump(mode="json", by_alias=True, exclude_none=True) if is_typed else result
        )
        self._note(context, result=dumped or {})
        return result

    def _note(self, context: Any, **answer: Any) -> None:
        """It waits for the examiner, which then sees the world as this request left it."""
        with suppress(OSError, ValueError), socket.socket() as examiner:
            asked = {"server": self._server.name, "method": context.method}
            body = McpMessage(**asked, params=context.params or {}, **answer).model_dump_json()
            head = f"POST {NOTES_PATH} HTTP/1.1\r\nHost: h\r\nContent-Length: {len(body.encode())}"
            examiner.settimeout(None)
            examiner.connect(ADDRESS)
            examiner.sendall(f"{head}\r\n\r\n{body}".encode())
            examiner.recv(1024)
