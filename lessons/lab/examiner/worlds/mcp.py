"""Makes a lesson's service an MCP server, on the Streamable HTTP transport.

It is not built on the `mcp` package, which needs an event loop and will not misbehave on demand.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from lessons.lab.examiner.worlds.service import Request, Response
from lessons.lab.values.conversation import Tool
from lessons.lab.values.mcp import McpMessage

Json = dict[str, Any]

_VERSION, _LAST_WITH_A_HANDSHAKE = "2026-07-28", "2025-11-25"
_BAD_REQUEST, _NO_METHOD, _BAD_PARAMS = -32600, -32601, -32602
_NOT_CACHED = {"ttlMs": 0, "cacheScope": "private"}


class ToolError(Exception):
    """Raised by a service's tool. The client gets a result that is marked as an error."""


class _Refused(Exception):
    def __init__(self, code: int, message: str) -> None:
        self.error = {"code": code, "message": message}


def serve_mcp(
    request: Request,
    name: str,
    tools: Sequence[Tool] = (),
    call: Callable[[str, Json], object] = lambda name, arguments: "Done.",
    *,
    resources: Mapping[str, str] | None = None,
    instructions: str = "",
    page_size: int | None = None,
    seconds: float = 0,
) -> Response:
    """`call` returns text or data. `resources` has each one's text by its URI."""
    if request.method != "POST":
        return Response({"error": "This server opens no stream, and keeps no session."}, 405)
    match request.json:
        case {"method": str(method), "id": int() | str() as id, **rest}:
            params = given if isinstance(given := rest.get("params"), dict) else {}
        case {"method": str()}:
            return Response(status=202)
        case _:
            error = {"code": _BAD_REQUEST, "message": "That is no JSON-RPC request."}
            return Response({"jsonrpc": "2.0", "id": None, "error": error}, 400)
    server = _Server(name, tools, call, resources or {}, instructions, page_size)
    try:
        answer = {"result": {**server.answer(method, params), "resultType": "complete"}}
    except _Refused as refused:
        answer = {"error": refused.error}
    response = Response({"jsonrpc": "2.0", "id": id, **answer}, seconds=seconds)
    response.mcp = McpMessage(server=name, method=method, params=params, **answer)
    return response


class _Server:
    def __init__(
        self,
        name: str,
        tools: Sequence[Tool],
        call: Callable[[str, Json], object],
        resources: Mapping[str, str],
        instructions: str,
        page_size: int | None,
    ) -> None:
        self._info = {"name": name, "version": "1"}
        self._tools, self._call, self._resources = tools, call, resources
        self._page_size = page_size or len(tools) or 1
        self._about = {
            "capabilities": {"tools": {}, **({"resources": {}} if resources else {})},
            **({"instructions": instructions} if instructions else {}),
        }

    def answer(self, method: str, params: Json) -> Json:
        match method:
            case "server/discover":
                meta = {"io.modelcontextprotocol/serverInfo": self._info}
                return {
                    "supportedVersions": [_VERSION],
                    "_meta": meta,
                    **self._about,
                    **_NOT_CACHED,
                }
            case "initialize":
                version = _LAST_WITH_A_HANDSHAKE
                return {"protocolVersion": version, "serverInfo": self._info, **self._about}
            case "ping":
                return {}
            case "tools/list":
                return {**self._page(str(params.get("cursor") or 0)), **_NOT_CACHED}
            case "tools/call":
                return self._use(params.get("name"), params.get("arguments") or {})
            case "resources/list":
                listed = [{"uri": uri, "name": uri.rpartition("/")[2]} for uri in self._resources]
                return {"resources": listed, **_NOT_CACHED}
            case "resources/templates/list":
                return {"resourceTemplates": [], **_NOT_CACHED}
            case "resources/read":
                if (text := self._resources.get(uri := str(params.get("uri")))) is None:
                    raise _Refused(_BAD_PARAMS, f"There is no resource {uri:.200}.")
                content = {"uri": uri, "mimeType": "text/plain", "text": text}
                return {"contents": [content], **_NOT_CACHED}
        raise _Refused(_NO_METHOD, f"This server has no method {method:.100}.")

    def _page(self, cursor: str) -> Json:
        if cursor not in map(str, range(len(self._tools) + 1)):
            raise _Refused(_BAD_PARAMS, "That cursor is not one of this server's.")
        end = (start := int(cursor)) + self._page_size
        listed = [
            {"name": tool.name, "description": tool.description, "inputSchema": dict(tool.schema)}
            for tool in self._tools[start:end]
        ]
        return {"tools": listed, **({"nextCursor": str(end)} if end < len(self._tools) else {})}

    def _use(self, name: object, arguments: object) -> Json:
        tool = next((each for each in self._tools if each.name == name), None)
        if not (tool and isinstance(arguments, dict)):
            raise _Refused(_BAD_PARAMS, f"Unknown tool, or arguments that are no object: {name}")
        try:
            if missing := [key for key in tool.required if key not in arguments]:
                raise ToolError(f"{tool.name} needs {', '.join(missing)}.")
            value, is_error = self._call(tool.name, arguments), False
        except ToolError as error:
            value, is_error = str(error), True
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        data = {"structuredContent": value} if isinstance(value, dict) else {}
        return {"content": [{"type": "text", "text": text}], "isError": is_error, **data}


def mcp_method(request: Request) -> str:
    """What an MCP client asks for, or nothing if it is no such request."""
    return str(request.json.get("method", "")) if isinstance(request.json, dict) else ""
