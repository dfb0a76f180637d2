"""An examiner's dry run. A fork copies each page of memory as it first writes to it, which is
a third of an examiner's time. This has it done while no learner is waiting."""

import json
import selectors
import socket
import sqlite3
from contextlib import closing

from lessons.lab.examiner.http import HttpRequest, HttpServer
from lessons.lab.examiner.model.exchange import Exchange
from lessons.lab.examiner.model.general import general_model
from lessons.lab.examiner.model.service import Service
from lessons.lab.examiner.places import Places
from lessons.lab.examiner.review import review
from lessons.lab.examiner.trace import Trace
from lessons.lab.examiner.worlds.mcp import serve_mcp
from lessons.lab.examiner.worlds.part import Folders
from lessons.lab.examiner.worlds.service import Request, Response
from lessons.lab.examiner.worlds.world import BuiltWorld, InitialWorld, World
from lessons.lab.values.conversation import Conversation, Reply, Result, Tool, Turn
from lessons.lab.values.job import Job
from lessons.lab.values.program import Program
from lessons.lab.values.report import Report, Verdict
from lessons.lab.values.source import LessonSource
from lessons.lab.values.world import SHOP
from lessons.sandbox.config import Limits
from lessons.sandbox.connections import ADDRESS
from lessons.sandbox.server import Cell

_SHOP = "CREATE TABLE things (id INTEGER PRIMARY KEY, name TEXT NOT NULL)"
_PROGRAM = "def count(db):\n    while True:\n        db.execute('SELECT count(*) FROM things')"
_BODY = json.dumps(
    {
        "model": "m",
        "max_tokens": 99,
        "tools": [{"name": "tool", "input_schema": {"type": "object"}}],
        "messages": [{"role": "user", "content": "Hello"}],
    }
)
_REQUEST = f"POST /v1/messages HTTP/1.1\r\nHost: h\r\nContent-Length: {len(_BODY)}\r\n\r\n{_BODY}"


def rehearse(cell: Cell) -> None:
    folder = cell.folder / "rehearsal"
    folder.mkdir()
    initial = _initial_world(cell.limits)
    world = BuiltWorld(initial, Folders(folder, cell.folder))
    trace = Trace(world.look())
    with closing(sqlite3.connect(folder / SHOP, isolation_level=None)) as db:
        db.execute("DELETE FROM things")
    trace.note_world(world.look())
    trace.note_exchange(_one_exchange())
    views = initial.views(trace.world, "", [])
    Report(verdict=Verdict.PASSED, trace=trace.steps, world=views).model_dump(mode="json")


def rehearse_in_memory() -> None:
    """In the warm server, so that no examiner compiles the patterns that these steps use."""
    _initial_world(Limits())
    _one_exchange()
    review(Places(Program.of(_PROGRAM)), {})


def _initial_world(limits: Limits) -> InitialWorld:
    files, program = {"shop.sql": _SHOP}, dict(Program.of(""))
    Job(files=files, program=program, seed=0, timezone="", model_calls=0)
    initial = InitialWorld(LessonSource(files).world, {}, program, limits)
    initial.databases[SHOP].hide("things", {"name": "thing"})
    return initial


def report_on(exchanges: list[Exchange]) -> None:
    trace = Trace(World())
    for exchange in exchanges:
        trace.note_exchange(exchange)
    Report(verdict=Verdict.PASSED, trace=trace.steps).model_dump(mode="json")


def _one_exchange() -> Exchange:
    exchanges: list[Exchange] = []

    def handle(request: HttpRequest) -> Exchange:
        exchanges.append(Service(_reply).answer(request.method, request.target, request.body))
        return exchanges[-1]

    ours, client = socket.socketpair()
    with closing(HttpServer(selectors.PollSelector(), handle, ADDRESS)) as server, client:
        server.adopt(ours)
        client.sendall(_REQUEST.encode())
        while not exchanges:
            server.turn(1)
    return exchanges[0]


def _reply(chat: Conversation) -> Reply:
    return chat.call("tool")


def serve_a_tool(request: Request, state: object) -> Response:
    schema = {"type": "object", "properties": {"place": {"type": "string"}}}
    return serve_mcp(request, "warming", [Tool("measure", "Measure.", schema)])


def use_general_model() -> None:
    """Python compiles a pattern when it is first used, and every fork would do so again."""
    schema = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
    tools = {"get_weather": Tool("get_weather", "Get the weather in a city.", schema)}
    asked = Turn("user", "What is the weather in Oslo and Rome on 1 May? Do not add 1 + 2.")
    calls = general_model(Conversation("m", (asked,), "Be brief.", tools)).calls
    results = tuple(Result(call, '{"sky": "clear"}') for call in calls)
    turns = (asked, Turn("assistant", calls=calls), Turn("user", results=results))
    general_model(Conversation("m", turns, tools=tools, output_schema=schema))
