"""Other people's servers, as a check scripts them, and a model that makes the calls it is told to.

A script is plain data in the state of the service `parcels`, under the path that it answers at:
`tools`, `results` by tool, `pages` (the sizes of those before the last), `is_endless`,
`instructions`, `seconds`, and `fails`, which says by method whether the server is "silent", "down"
or answers "nonsense". `fails_later` takes its place once the server has listed its tools.

The state holds each script as JSON text, because a state is copied whole at every request.
"""

import json
import math
import re
from dataclasses import dataclass, replace
from functools import cache

from track.checks import code_word, one_line, spelled
from track.probes import variable

from lessons.lab.api import Call, Raised, Reply, Response, expect, fail, mcp_method, say, serve_mcp

ENDLESS_PAGES = 25
A_LONG_WAIT = 200
FAILURES = {
    "silent": Response(seconds=math.inf),
    "down": Response("Service unavailable", 503),
}


def takes(**types):
    properties = {name: {"type": kind} for name, kind in types.items()}
    return {"type": "object", "properties": properties, "required": list(types)}


def params_of(request):
    params = request.json.get("params")
    return params if isinstance(params, dict) else {}


def cursor_of(request):
    return str(params_of(request).get("cursor") or "0")


def serve_script(request, state):
    """None if no check has scripted this path."""
    path = request.path.strip("/")
    if not (script := json.loads(state.get("scripts", {}).get(path, "null"))):
        return None
    method, seconds = mcp_method(request), script.get("seconds", 0)
    fails = script.get("fails", {})
    if not isinstance(request.json, dict) or "id" not in request.json:
        return serve_mcp(request, "server")
    name = str(params_of(request).get("name"))
    if failure := fails.get(method, fails.get("all")):
        result = failure
    elif method == "tools/list":
        result = page_of(script, cursor_of(request))
        state["scripts"][path] = json.dumps(script | {"fails": script.get("fails_later", fails)})
    elif method != "tools/call" or not (result := script["results"].get(name)):
        instructions = script.get("instructions", "")
        return serve_mcp(request, "server", instructions=instructions, seconds=seconds)
    if isinstance(result, str) and result in FAILURES:
        return FAILURES[result]
    result = {"tools": 7, "content": 7} if result == "nonsense" else result
    answer = {"id": request.json["id"], "result": result | {"resultType": "complete"}}
    return Response({"jsonrpc": "2.0", **answer}, seconds=seconds)


def page_of(script, cursor):
    number = int(cursor) if cursor.isdecimal() else 0
    sizes = [*script.get("pages", []), len(script["tools"])]
    tools = [
        {"inputSchema" if key == "input_schema" else key: value for key, value in tool.items()}
        for tool in script["tools"][sum(sizes[:number]) : sum(sizes[: number + 1])]
    ]
    has_more = number + 1 < len(sizes) or (script.get("is_endless") and number < ENDLESS_PAGES)
    more = {"nextCursor": str(number + 1)} if has_more else {}
    return {"tools": tools, "ttlMs": 0, "cacheScope": "private", **more}


def new_tool(lab, name):
    """A definition, as Anthropic's API takes it."""
    schema = takes(code="string")
    schema["properties"]["code"]["description"] = f"As on the {code_word(lab)} label."
    schema["properties"]["skip"] = {"$ref": "#/$defs/Count"}
    schema["$defs"] = {"Count": {"type": "integer", "description": "How many."}}
    return {"name": name, "description": f"Gives the {code_word(lab)}.", "input_schema": schema}


def result_of(*texts, is_error=False):
    return {"content": [{"type": "text", "text": text} for text in texts], "isError": is_error}


def new_call(lab, name):
    return Call(name, {"code": code_word(lab), "skip": 0})


@cache
def address(lab):
    return lab.program.probe(variable, "PARCELS_URL")


@dataclass
class Played:
    """One conversation: the model's side of it, the servers', and how long it took."""

    sent: object
    requests: list
    began: float
    seconds: float

    def asked(self, method, path=None):
        return [
            request
            for request in self.requests
            if mcp_method(request) == method and path in (None, request.path.strip("/"))
        ]

    def deliveries(self, call):
        """The path and the tool's name, for each time that a call's arguments reached a server."""
        return [
            (request.path.strip("/"), params_of(request).get("name"))
            for request in self.asked("tools/call")
            if call.arguments["code"] in request.text
        ]

    def use(self, call):
        uses = [use for use in self.sent.uses_of(call.name) if use.arguments == call.arguments]
        expect(
            uses and uses[0].answered,
            f"The model was to ask for {spelled(call.name, call.arguments)}, and the conversation "
            "ended with no result for that.",
            hint="Every call gets a result, even one that fails, and the conversation goes on.",
        )
        if self.sent.requests[0].provider == "anthropic":
            return uses[0]
        # OpenAI's protocols have no mark for an error, so only the text can say that it is one.
        return replace(uses[0], is_error=bool(re.search(r"error\b", uses[0].text, re.IGNORECASE)))

    def expect_delivered(self, call, path, name, at):
        asked, went = spelled(call.name, call.arguments), self.deliveries(call)
        use = self.use(call)
        where = ", ".join(f"`{tool}` on the server {server}".strip() for server, tool in went)
        expect(
            went == [(path, name)],
            f"The model asked for {asked}, which should go once to `{name}` on the server"
            f"{path and ' '}{path}. It went to {where or 'no server'}, and the model was told "
            f"`{use.text:.150}`.",
            hint="A server knows a tool by the name that it listed.",
            at=at,
        )
        [request] = [r for r in self.asked("tools/call") if call.arguments["code"] in r.text]
        expect(
            (given := params_of(request).get("arguments")) == call.arguments,
            f"The model asked for {asked}, and the server got the arguments {given!s:.150}.",
            hint="Pass on the model's arguments as they are.",
            at=at,
        )
        return use


def play(lab, function, scripts, turns, *arguments, context=""):
    """Call the program's function with a question, on a model that makes these calls by turn."""
    program, question = lab.program, f"Please see to {code_word(lab)}."
    last_words = f"That is all. Your reference is {code_word(lab)}."

    def model(chat):
        taken = sum(turn.role == "assistant" for turn in chat.turns)
        if taken >= len(turns) or not chat.tools:
            return say(last_words)
        return Reply("Let me see.", tuple(turns[taken]))

    texts = {path: json.dumps(script) for path, script in scripts.items()}
    program.change(model, states={"parcels": {"scripts": texts}})
    earlier, began = len(program.read_world().service("parcels").calls), program.seconds
    try:
        returned = program.call(function, question, *arguments)
    except Raised as raised:
        if (waited := program.seconds - began) > A_LONG_WAIT:
            fail(
                f"A server never answered, and `{function}` waited {waited:.0f} seconds before "
                f"it raised `{raised.crash.kind}`.",
                hint="The defaults wait for minutes. Set a timeout of your own.",
                at=raised.at or function,
            )
        fail(f"{context} {raised.message}".strip(), hint=raised.hint, at=raised.at or function)
    sent = program.last_call
    expect(
        sent.requests and question in sent.requests[0].question,
        f"The check called `{function}` with the question “{question}”, and no model was sent it. "
        f"The function returned `{returned!r:.100}`.",
        at=function,
    )
    expect(
        last_words in one_line(returned) or sent.answer != last_words,
        f"The model's last words were “{last_words}”, and `{function}` returned "
        f"`{returned!r:.150}`.",
        hint="Return the text of the answer.",
        at=function,
    )
    requests = [call.request for call in program.read_world().service("parcels").calls[earlier:]]
    return Played(sent, requests, began, program.seconds - began)


def expect_definition(chat, name, tool, at):
    """The model was offered this tool of a server's, under this name."""
    expect(
        name in chat.tools,
        f"A server listed `{tool['name']}`, and the model was not offered `{name}`. It was offered "
        f"{', '.join(f'`{each}`' for each in chat.tools) or 'no tools':.300}.",
        hint="Offer what the servers list at that moment, from every page of their lists.",
        at=at,
    )
    offered = chat.tools[name]
    expect(
        tool.get("description", "") in offered.description,
        f"The server describes `{tool['name']}` as “{tool.get('description')}”, and the model was "
        f"sent “{offered.description:.150}”.",
        hint="The description is what a model chooses a tool by.",
        at=at,
    )
    for key, value in tool["input_schema"].items():
        expect(
            offered.schema.get(key) == value,
            f"The model was sent `{dict(offered.schema)!s:.300}` as the schema of `{name}`. That "
            f"is not the schema that the server listed, whose `{key}` is `{value!s:.150}`.",
            hint="Both sides use JSON Schema, so pass it on whole.",
            at=at,
        )


def expect_result(use, result, at):
    """The model was sent this result of a server's, which has one block."""
    text, kinds = result["content"][0]["text"], {True: "an error", False: "a success"}
    expect(
        text in use.text and use.is_error == result["isError"],
        f"The server answered {spelled(use.name, use.arguments)} in time, with “{text:.60}” as "
        f"{kinds[result['isError']]}. The model was sent `{use.text:.150}` as "
        f"{kinds[bool(use.is_error)]}.",
        hint="Pass on the text that the server gave, and whether it is an error.",
        at=at,
    )
