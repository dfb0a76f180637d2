"""How a program's own MCP server tells the examiner what it was asked."""

from typing import Any

from pydantic import BaseModel

NOTES_PATH = "/mcp-notes"


class McpMessage(BaseModel):
    """One request, with its `result` or its `error`."""

    server: str
    method: str
    params: dict[str, Any] = {}
    result: dict[str, Any] | None = None
    error: dict[str, Any] | None = None

    @property
    def name(self) -> str:
        """Of the tool, prompt or resource."""
        return str(self.params.get("name") or self.params.get("uri") or "")

    @property
    def is_error(self) -> bool:
        return self.error is not None or bool((self.result or {}).get("isError"))
