"""Conversations of a passing run, from which its download gets tests that need no key."""

from pydantic import AwareDatetime, BaseModel, JsonValue


class RecordedExchange(BaseModel):
    method: str
    target: str
    # Of the request's body, to tell apart requests that are sent at once.
    digest: str
    status: int
    headers: dict[str, str]
    # Its place in `Recordings.bodies`.
    body: int


class RecordedCall(BaseModel):
    function: str
    arguments: list[JsonValue]
    keywords: dict[str, JsonValue]
    returned: JsonValue


class Recording(BaseModel):
    name: str
    requirement: str
    title: str
    began: AwareDatetime
    calls: list[RecordedCall]
    exchanges: list[RecordedExchange]
    # What it left: the rows of each table that it changed, by database, and each changed file.
    tables: dict[str, dict[str, list[dict[str, JsonValue]]]]
    files: dict[str, str | None]


class Recordings(BaseModel):
    conversations: list[Recording]
    # Each only once, since every start may embed the same documents.
    bodies: list[str]
    # The world that each began with, hidden parts included. A database is zlib's, in base64.
    databases: dict[str, str]
    files: dict[str, str]
    services: list[str]
