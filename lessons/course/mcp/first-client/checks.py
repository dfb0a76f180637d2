from functools import cache

from track.checks import code_word, one_line, spelled
from track.remote import cursor_of, expect_definition, new_call, new_tool, play, result_of

from lessons.lab.api import check, expect, summary

MOST_PAGES, MOST_SECONDS = 10, 30
PICTURE = {"type": "image", "data": "aGVsbG8gcGljdHVyZQ==", "mimeType": "image/png"}
FRAMEWORK = "run_with_pydantic_ai"


class Carrier:
    """A server that no learner has seen, with a tool for each thing that can come of a call."""

    def __init__(self, lab):
        kinds = ("fine", "failing", "broken", "silent", "plain")
        self.tools = {kind: new_tool(lab, f"get_{code_word(lab)}") for kind in kinds}
        del self.tools["plain"]["description"]
        self.calls = {kind: new_call(lab, tool["name"]) for kind, tool in self.tools.items()}
        self.texts = [f"Scanned at {code_word(lab)}.", f"Signed for by {code_word(lab)}."]
        self.reasons = [f"No parcel is {code_word(lab)}.", f"Try the {code_word(lab)} label."]
        fine = result_of(*self.texts)
        fine["content"].insert(1, PICTURE)
        results = {
            "fine": fine,
            "failing": result_of(*self.reasons, is_error=True),
            "broken": "down",
            "silent": "silent",
            "plain": result_of(*self.texts),
        }
        self.script = {
            "tools": list(self.tools.values()),
            "results": {self.tools[kind]["name"]: result for kind, result in results.items()},
            "pages": [3, 0],
        }

    def expect_offered(self, played, at):
        for tool in self.tools.values():
            expect_definition(played.sent.requests[0], tool["name"], tool, at)

    def expect_texts(self, played, call, at):
        use = played.expect_delivered(call, "", call.name, at)
        expect(
            all(text in use.text for text in self.texts) and not use.is_error,
            f"The server's result had two texts, “{self.texts[0]}” and “{self.texts[1]}”. The "
            f"model was sent `{use.text:.200}`{' as an error' * use.is_error}.",
            hint="A result's `content` is a list of blocks. Send the text of each that has one.",
            at=at,
        )
        return use

    def expect_reason(self, played, call, at):
        use = played.expect_delivered(call, "", call.name, at)
        expect(
            all(reason in use.text for reason in self.reasons) and use.is_error,
            f"The server marked its result as an error, with two texts: “{self.reasons[0]}” and "
            f"“{self.reasons[1]}” The model was sent `{use.text:.150}` as "
            f"{'an error' if use.is_error else 'a success'}.",
            hint="A tool's failure does not raise. The result says whether it is one, and its "
            "blocks say why.",
            at=at,
        )


def expect_a_short_wait(played, function):
    expect(
        played.seconds <= MOST_SECONDS,
        f"The server never answered one call, and `{function}` took {played.seconds:.0f} seconds. "
        f"It may take {MOST_SECONDS} at most.",
        hint="The defaults wait for minutes. Give the connection a timeout.",
        at=function,
    )


@cache
def by_hand(lab):
    carrier = Carrier(lab)
    turns = [[carrier.calls["failing"], carrier.calls["fine"]]]
    return carrier, play(lab, "run_agent", {"": carrier.script}, turns)


@check
def offers_every_tool(lab):
    """The model is offered every tool that the server lists"""
    carrier, played = by_hand(lab)
    expect(
        played.asked("tools/list"),
        "`run_agent` did not ask the server for its tools.",
        hint="Connect and list them for each conversation. A server's tools can change.",
        at="run_agent",
    )
    expect(
        {cursor_of(request) for request in played.asked("tools/list")} != {"0", "1"},
        "The second page of the server's list was empty, and pointed to a third. `run_agent` did "
        "not fetch that one.",
        hint="Only the cursor says whether a list has ended.",
        at="list_tools",
    )
    carrier.expect_offered(played, "list_tools")
    expect(
        len(offered := played.sent.requests[0].tools) == len(carrier.tools),
        f"The server lists {len(carrier.tools)} tools, and the model was offered {len(offered)}.",
        hint="Is a list left over from an earlier conversation?",
        at="list_tools",
    )


@check
def routes_the_calls(lab):
    """Each call goes to the server, and its result or its error to the model"""
    carrier, played = by_hand(lab)
    use = carrier.expect_texts(played, carrier.calls["fine"], "run_tool")
    expect(
        PICTURE["data"] not in use.text,
        "The result also had an image, and the model was sent its bytes as text. It cannot read "
        "them, and you pay for each.",
        hint="Keep only the blocks of text.",
        at="run_tool",
    )
    carrier.expect_reason(played, carrier.calls["failing"], "run_tool")


@check
def outlasts_a_bad_server(lab):
    """A request that fails or gets no answer is an error for the model, and a list has a cap"""
    carrier = Carrier(lab)
    calls = carrier.calls | {"unknown": new_call(lab, "cancel_parcel")}
    failures = {
        "unknown": "does not have that tool",
        "broken": "answered 503",
        "silent": "never answered",
    }
    turns = [[*(calls[kind] for kind in failures), calls["plain"]]]
    script = carrier.script | {"is_endless": True}
    context = (
        "The model asked for an unknown tool, one that met a 503, and one that never answered."
    )
    played = play(lab, "run_agent", {"": script}, turns, context=context)
    pages = {cursor_of(request) for request in played.asked("tools/list")}
    expect(
        (asked := len(pages)) <= MOST_PAGES,
        f"The server's every page pointed to another, and `run_agent` fetched {asked} of them. It "
        f"should stop at {MOST_PAGES}.",
        hint="A loop whose end someone else decides needs a cap.",
        at="list_tools",
    )
    carrier.expect_offered(played, "list_tools")
    expect_a_short_wait(played, "run_agent")
    for kind, what in failures.items():
        use = played.use(calls[kind])
        expect(
            use.is_error,
            f"The model asked for {spelled(use.name, use.arguments)}, and the server {what}. The "
            f"model was sent `{use.text:.150}` as a success.",
            hint="Say that the call failed, as well as why.",
            at="run_tool",
        )
        expect(
            len(played.deliveries(calls[kind])) <= 1,
            f"The server {what}, and the call was sent to it again. The first may have done its "
            "work, so a second could do it twice.",
            hint="Report the failure, and leave the next step to the model.",
            at="run_tool",
        )
    carrier.expect_texts(played, calls["plain"], "run_tool")


def count_agent_runs(program):
    from pydantic_ai import Agent

    usual, program.__runs__ = Agent.iter, []

    def counted(agent, *args, **kwargs):
        program.__runs__.append(agent)
        return usual(agent, *args, **kwargs)

    Agent.iter = counted


def agent_runs(program):
    return len(program.__runs__)


@check
def does_the_same_in_pydantic_ai(lab):
    """Pydantic AI's agent uses the same server, and outlasts its errors"""
    carrier = Carrier(lab)
    calls = carrier.calls
    again = new_call(lab, calls["failing"].name)
    turns = [[calls["failing"], calls["silent"]], [again, calls["plain"]]]
    lab.program.probe(count_agent_runs)
    context = "One tool failed twice in a row, and another never answered."
    played = play(lab, FRAMEWORK, {"": carrier.script | {"pages": []}}, turns, context=context)
    expect(
        lab.program.probe(agent_runs),
        f"`{FRAMEWORK}` did not send its requests through Pydantic AI.",
        hint="Keep the starter's `Agent`, and give it a toolset.",
        at=FRAMEWORK,
    )
    expect(
        played.sent.requests[0].tools,
        f"The agent in `{FRAMEWORK}` offered the model no tools.",
        hint="Step 4 says what it needs.",
        at=FRAMEWORK,
    )
    carrier.expect_offered(played, FRAMEWORK)
    expect_a_short_wait(played, FRAMEWORK)
    carrier.expect_reason(played, again, FRAMEWORK)
    carrier.expect_texts(played, calls["plain"], FRAMEWORK)


@check
def prints_both_answers(lab):
    """The program prints both answers"""
    answers = [reply.text for reply in lab.program.replies if not reply.calls]
    output = one_line(lab.program.output)
    expect(
        len(answers) >= 2 and all(output.count(one_line(a)) >= answers.count(a) for a in answers),
        "Your program did not run both agents on its question and print what each said.",
        hint="Keep the starter's last two lines.",
        at="question",
    )


@summary
def calls_at_the_server(lab):
    calls = [each for each in lab.program.mcp_messages if each.method == "tools/call"]
    yield f"Calls that reached the carrier's server: {len(calls)}"
