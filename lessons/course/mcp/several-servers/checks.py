from functools import cache

from track.checks import code_word, one_line
from track.remote import (
    address,
    expect_definition,
    expect_result,
    new_call,
    new_tool,
    play,
    result_of,
)

from lessons.lab.api import Span, Waterfall, check, expect, picture, summary

TIMEOUT = 5
# Beyond the timeout, this allows for the time that the model takes to reply.
MOST_FOR_A_CALL = 8
ODD_NAME = "v2.Café__count-all"
FIND = ("find_tools", "run_agent")


class Servers:
    """Servers with names that no learner has seen."""

    def __init__(self, lab):
        self.lab, self.scripts, self.settings = lab, {}, {}

    def add(self, wanted, unwanted=(), ending="", **script):
        name = code_word(self.lab) + ending
        tools = [new_tool(self.lab, tool) for tool in (*unwanted, *wanted)]
        results = {tool["name"]: result_of(f"Found {code_word(self.lab)}.") for tool in tools}
        self.scripts[name] = {"tools": tools, "results": results} | script
        self.settings[name] = {"address": f"{address(self.lab)}/{name}", "tools": [*wanted]}
        return name

    def withdraw(self, server, name):
        script = self.scripts[server]
        script["tools"] = [tool for tool in script["tools"] if tool["name"] != name]

    def play(self, *turns, context, only=None):
        settings = {name: self.settings[name] for name in only or self.settings}
        return play(self.lab, "run_agent", self.scripts, turns, settings, context=context)

    def call(self, server, tool):
        return new_call(self.lab, offered_name(server, tool))

    def expect_offered(self, played, server):
        for tool in self.scripts[server]["tools"]:
            if tool["name"] in self.settings[server]["tools"]:
                name = offered_name(server, tool["name"])
                expect_definition(played.sent.requests[0], name, tool, FIND)

    def expect_routed(self, played, call, server, tool):
        use = played.expect_delivered(call, server, tool, "run_tool")
        expect_result(use, self.scripts[server]["results"][tool], "run_tool")


def offered_name(server, tool):
    return f"{server}__{tool}".replace(".", "_").replace("é", "_")


@cache
def all_up(lab):
    """Two servers have `lookup` and `erase`. Only the first one's `erase` is wanted."""
    servers = Servers(lab)
    first = servers.add(["lookup", "erase"], ["lookup_all"])
    second = servers.add(["lookup", ODD_NAME], ["erase", "look"], ending=".eu")
    servers.add([], ["lookup"])  # An empty allowlist allows nothing.
    servers.settings[second]["tools"].insert(0, "withdrawn")
    servers.scripts[second]["results"]["lookup"]["isError"] = True
    routes = [(first, "lookup"), (second, "lookup"), (second, ODD_NAME)]
    calls = [servers.call(*route) for route in routes]
    context = "Two servers had tools of the same name, and some names had a dot or an accent."
    return servers, routes, calls, servers.play(calls, context=context)


@check
def names_tools_by_server(lab):
    """Each tool is offered under its server's name, and each call goes to that server"""
    first = lab.program.requests[0].tools if lab.program.requests else {}
    expect(
        "lookup_order" not in first,
        "The shop and the carrier each have a `lookup_order`, and the model was offered one tool "
        "of that name. It has no way to ask for the other.",
        hint="Step 1 gives each a name of its own.",
        at=FIND,
    )
    servers, routes, calls, played = all_up(lab)
    for server in servers.scripts:
        servers.expect_offered(played, server)
    for call, route in zip(calls, routes, strict=True):
        servers.expect_routed(played, call, *route)


@check
def offers_only_what_is_wanted(lab):
    """Only the tools that a server's entry names are offered"""
    servers, _, _, played = all_up(lab)
    wanted = {
        offered_name(server, tool["name"])
        for server, script in servers.scripts.items()
        for tool in script["tools"]
        if tool["name"] in servers.settings[server]["tools"]
    }
    for name in played.sent.requests[0].tools:
        expect(
            name in wanted,
            f"The model was offered `{name}`, which is not a tool that its server both lists and "
            "has in its entry's `tools`.",
            hint="Each server has a list of its own, of whole names, and it may be empty. Start "
            "afresh for each conversation.",
            at=FIND,
        )


@check
def survives_bad_calls(lab):
    """A call that was not offered reaches no server, and one that fails is an error"""
    servers = all_up(lab)[0]
    sound = next(iter(servers.scripts))
    servers.withdraw(sound, "erase")
    down, silent = servers.add(["lookup"]), servers.add(["lookup"])
    servers.scripts[down]["fails_later"] = {"all": "down"}
    servers.scripts[silent]["fails_later"] = {"all": "silent"}
    refused = [servers.call(sound, "lookup_all"), new_call(lab, "lookup")]
    failing = [servers.call(down, "lookup"), servers.call(silent, "lookup")]
    last = servers.call(sound, "lookup")
    context = (
        "The model asked for tools that it was not offered, and for those of two servers that had "
        "gone down since they listed them."
    )
    played = servers.play([*refused, *failing, last], context=context, only=[sound, down, silent])
    expect(
        offered_name(sound, "erase") not in played.sent.requests[0].tools,
        "A server stopped listing `erase` between two conversations, and the model was still "
        "offered it in the second.",
        hint="Ask each server afresh for each conversation.",
        at=FIND,
    )
    for call in refused:
        expect(
            not played.deliveries(call),
            f"The model asked for `{call.name}`, which it was not offered, and a server ran it.",
            hint="Leaving a tool out of the request does not stop a model from naming it.",
            at="run_tool",
        )
    for call in (*refused, *failing):
        use = played.use(call)
        expect(
            use.is_error,
            f"`{call.name}` "
            + ("was not offered" if call in refused else "is on a server that had gone down")
            + f", and the model was sent `{use.text:.150}` as a success.",
            hint="Say that the call failed, as well as why.",
            at="run_tool",
        )
    servers.expect_routed(played, last, sound, "lookup")
    asked, answered = (attempt.at for attempt in played.sent.attempts[:2])
    expect(
        answered - asked <= MOST_FOR_A_CALL,
        f"A server fell silent, and a call of its tool held the conversation up for about "
        f"{answered - asked:.0f} seconds. It should be given up after {TIMEOUT}.",
        hint="A call needs the same deadline as a list, around the connecting too.",
        at="run_tool",
    )
    expect_no_address(lab, played)


def expect_no_address(lab, played):
    expect(
        not any(address(lab) in part for chat in played.sent.requests for part in chat.parts),
        "The model was sent a server's address. It may repeat that to the customer, and an "
        "address can hold a key.",
        hint="The model needs only the server's name.",
        at="run_agent",
    )


@cache
def outage(lab):
    servers = Servers(lab)
    down = {
        servers.add(["lookup"], fails={"all": "silent"}): "never answered",
        servers.add(["lookup"], fails={"all": "down"}): "answered 503",
        servers.add(["lookup"], fails={"tools/list": "nonsense"}): "listed nonsense",
        servers.add(["lookup"], ["a", "b"], pages=[1, 1], seconds=2): "took 2 seconds a page",
    }
    slow = servers.add(["lookup"], seconds=1.5)
    call = servers.call(slow, "lookup")
    context = "Four of five servers were down, each in its own way."
    return servers, down, slow, call, servers.play([call], context=context)


@check
def goes_on_without_a_server(lab):
    """However many servers are down, the model is asked after 5 seconds, with the others' tools"""
    servers, _, slow, call, played = outage(lab)
    waited = played.sent.attempts[0].at - played.began
    expect(
        waited <= TIMEOUT + 0.5,
        f"Of five servers, one was silent and two were slow. The model was first asked after "
        f"{waited:.1f} seconds, where {TIMEOUT} is the most.",
        hint="Ask them all at once. And the client's own timeout is for each request, of which a "
        "list takes several.",
        at=("tools_of", *FIND),
    )
    expect(
        offered_name(slow, "lookup") in played.sent.requests[0].tools,
        "The last of five servers listed its tool in 3 seconds, and the model was not offered it. "
        "The other four were down.",
        hint=f"Each server has {TIMEOUT} seconds, and one that fails must not affect the others.",
        at=FIND,
    )
    servers.expect_offered(played, slow)
    servers.expect_routed(played, call, slow, "lookup")


@check
def tells_the_model(lab):
    """The system prompt names the servers that are unavailable just now"""
    servers, down, slow, _, played = outage(lab)
    system = played.sent.requests[0].system
    expect(
        "never guess" in system,
        f"The system prompt is `{system:.150}`. It has lost `INSTRUCTIONS`.",
        at="run_agent",
    )
    for name, what in down.items():
        expect(
            name in system.lower(),
            f"The server `{name}` {what}, and the system prompt does not name it: `{system:.250}`",
            hint="A model cannot tell a tool that is down from one that never existed.",
            at="run_agent",
        )
    expect_no_address(lab, played)
    back = next(iter(down))
    servers.scripts[back]["fails"] = {}
    servers.withdraw(back, "lookup")
    later = servers.play(context="A server came back, and listed no tools.", only=[back])
    expect(
        later.asked("tools/list", back),
        f"The server `{back}` was down in one conversation, and was not asked for its tools in the "
        "next.",
        hint="Ask each server afresh for each conversation.",
        at=FIND,
    )
    for names, text in [([slow], system), (servers.scripts, later.sent.requests[0].system)]:
        for name in names:
            expect(
                name not in text.lower(),
                f"The system prompt names `{name}`, which was not down in that conversation.",
                hint="Name only those that failed, and find out afresh for each conversation. A "
                "server that lists none of the tools that you want has not failed.",
                at="run_agent",
            )


@check
def prints_the_answer(lab):
    """The program answers its question from the shop's four servers"""
    program = lab.program
    expect(
        {"shop__lookup_order", "parcels__lookup_order"} <= set(program.tools)
        and one_line(program.answer) in one_line(program.output),
        "Your program did not offer the model both kinds of `lookup_order`, and print its answer.",
        hint="Keep the starter's `SERVERS`, and its last line.",
        at=("SERVERS", "Answer:"),
    )


@summary
def what_the_first_request_cost(lab):
    for attempt in [each for each in lab.program.attempts if each.chat][:1]:
        yield f"First request: after {attempt.at:.1f} s, with {len(attempt.chat.tools)} tools"
        yield f"Tokens in it: {attempt.chat.tokens:,}"


@picture
def waiting_for_the_lists(lab):
    if not lab.program.attempts:
        return
    ready = lab.program.attempts[0].at
    calls = {
        name: [call for call in lab.program.world.service(name).calls if call.request.at < ready]
        for name in ("parcels", "reviews", "warehouse")
    }
    starts = {name: each[0].request.at for name, each in calls.items() if each}
    spans = []
    for name, start in starts.items():
        last = calls[name][-1]
        # A silent server is waited for until the program turns to something else.
        given_up = min([ready, *(at for at in starts.values() if at > last.request.at)])
        end = last.request.at + last.response.seconds
        has_failed = end > ready
        spans.append(
            Span(name=name, start=start, end=given_up if has_failed else end, is_error=has_failed)
        )
    if spans:
        yield Waterfall(title="Waiting for each server's tools, in simulated time", spans=spans)
