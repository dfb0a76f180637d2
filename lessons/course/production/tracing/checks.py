import re
from functools import cache
from types import SimpleNamespace

from track.order_cases import asking, call, code_word, expect_function, hide_order, script
from track.span_probes import break_the_lookup, take_spans, try_own_seconds

from lessons.lab.api import (
    Raised,
    Refusal,
    Span,
    Waterfall,
    check,
    expect,
    picture,
    prepare,
    say,
)

MODEL = "gpt-5.4-mini"
ROOT = "invoke_agent support"
WRITTEN_IN = {"invoke_agent": "run_agent", "chat": "ask_model", "execute_tool": "run_tool"}
OF_THE_RUN = {
    "gen_ai.operation.name": "invoke_agent",
    "gen_ai.provider.name": "openai",
    "gen_ai.agent.name": "support",
}
OF_A_REQUEST = {
    "gen_ai.operation.name": "chat",
    "gen_ai.provider.name": "openai",
    "gen_ai.request.model": MODEL,
}
MISSING = {"id": 999_999}


@prepare
def hide_an_order(lab):
    hide_order(lab)


@cache
def first_spans(lab):
    return lab.program.probe(take_spans)


def run(lab, *replies, **carrier):
    """One call of `run_agent`, in which all that is private can be recognised."""
    program = lab.program
    first_spans(lab)
    opening, ending = code_word(lab), code_word(lab)
    program.change(script(*replies), states={"carrier": carrier})
    returned = raised = None
    try:
        returned = program.call("run_agent", f"{opening}, where is my parcel? From {ending}")
    except Raised as error:
        if not isinstance(replies[-1], Refusal):
            raise
        raised = error.crash.kind
    sent, order = program.last_call, lab.hidden("orders")[0]
    return SimpleNamespace(
        returned=returned,
        raised=raised,
        attempts=sent.attempts,
        calls=[each for reply in sent.replies for each in reply.calls],
        results=[result for chat in sent.requests[-1:] for result in chat.results],
        spans=program.probe(take_spans),
        private={
            opening: "the customer's message",
            ending: "the customer's message",
            "never guess": "the system prompt",
            str(order["id"]): "an order's number from a tool's arguments",
            str(MISSING["id"]): "an order's number from a tool's arguments",
            order["item"]: "a tool's result",
            "customer1": "the customer's email address",
        },
    )


@cache
def sound_run(lab):
    order, place, word = lab.hidden("orders")[0], code_word(lab), code_word(lab)
    calls = (call("lookup_order", order), call("track_parcel", order))
    seconds = lab.random.randint(2, 6)
    done = run(lab, asking(*calls, words=word), say(f"{word}."), seconds=seconds, place=place)
    done.private |= {place: "a tool's result", word: "the model's words"}
    done.answer, done.place, done.seconds = f"{word}.", place, seconds
    return done


@cache
def unlucky_run(lab):
    order, account = lab.hidden("orders")[0], code_word(lab)
    calls = [call("track_parcel", order), call("lookup_order", MISSING)]
    refusal = Refusal(f"Not valid for the account {account}.")
    done = run(lab, asking(*calls, call("lookup_order", order)), refusal, is_down=True)
    done.private[account] = "the text of the provider's error"
    return done


def of_kind(spans, operation):
    return [span for span in spans if span["name"].startswith(operation)]


def place_of(span):
    return WRITTEN_IN.get(span["name"].partition(" ")[0])


def of_a_call(each):
    return {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": each.name,
        "gen_ai.tool.call.id": each.id,
    }


def expect_attributes(span, expected):
    for key, value in expected.items():
        seen = span["attributes"].get(key)
        expect(
            seen == value,
            f"In the span `{span['name']:.80}`, `{key}` is `{seen!r:.80}`, where `{value!r}` was "
            "expected.",
            hint="Compare it with the page's table. A viewer finds a value only by its exact name "
            "and type.",
            at=place_of(span),
        )


def expect_root(spans):
    roots = [span for span in spans if not span["parent"]]
    expect(
        [span["name"] for span in roots] == [ROOT],
        f"A run's spans without a parent are `{[span['name'] for span in roots]!r:.200}`. One was "
        f"expected, named `{ROOT}`.",
        hint="A span becomes the child of whichever is current when it starts, and is exported "
        "only once it has ended.",
        at="run_agent",
    )
    return roots[0]


def expect_children(spans, operation, names):
    found, root = of_kind(spans, operation), expect_root(spans)
    expect(
        [span["name"] for span in found] == names,
        f"A run's `{operation}` spans are `{[span['name'] for span in found]!r:.200}`, where "
        f"`{names}` were expected.",
        hint="Each request and each call gets one span, even if it fails.",
        at=WRITTEN_IN[operation],
    )
    for span in found:
        expect(
            span["parent"] == root["id"] and span["end"] <= root["end"],
            f"The span `{span['name']}` does not lie directly inside `{ROOT}`.",
            hint="A step's span is current only while that step runs, and the run's for all of it.",
            at=WRITTEN_IN[operation],
        )
    return found


def expect_duration(span, least, most):
    seconds = span["end"] - span["start"]
    expect(
        least - 0.05 <= seconds <= most + 0.05,
        f"The span `{span['name']}` lasted {seconds:.2f} s, which is not the time that its work "
        "took.",
        hint="A span measures what happens inside its `with`, so the work goes there, once.",
        at=place_of(span),
    )


@check
def traces_the_run(lab):
    """Each run is one trace, under an `invoke_agent` span"""
    expect_root(first_spans(lab))
    expect_function(lab, "run_agent")
    done = sound_run(lab)
    expect_attributes(expect_root(done.spans), OF_THE_RUN)
    expect(
        done.returned == done.answer and len(done.attempts) == 2,
        f"In a run of 2 requests that ends with “{done.answer}”, your program sent "
        f"{len(done.attempts)} and returned `{done.returned!r:.100}`.",
        hint="Tracing changes nothing: each function does its work once, and returns the result.",
        at="run_agent",
    )


@check
def traces_requests(lab):
    """Each request has a `chat` span, with its tokens"""
    done = sound_run(lab)
    spans = expect_children(done.spans, "chat", [f"chat {MODEL}"] * 2)
    for span, attempt, reason in zip(spans, done.attempts, ("tool_calls", "stop"), strict=True):
        expect_duration(span, 0.25, 1.9)
        expect_attributes(
            span,
            {
                **OF_A_REQUEST,
                "gen_ai.response.finish_reasons": [reason],
                "gen_ai.usage.input_tokens": attempt.usage.get("prompt_tokens"),
                "gen_ai.usage.output_tokens": attempt.usage.get("completion_tokens"),
            },
        )


@check
def traces_tools(lab):
    """Each call of a tool has an `execute_tool` span"""
    done = sound_run(lab)
    names = [f"execute_tool {each.name}" for each in done.calls]
    spans = expect_children(done.spans, "execute_tool", names)
    for span, each, seconds in zip(spans, done.calls, (0, done.seconds), strict=False):
        expect_duration(span, seconds, seconds)
        expect_attributes(span, of_a_call(each))
    expect(
        any(done.place in result.text for result in done.results),
        f"The carrier said that the parcel is at “{done.place}”, and the model was not told.",
        hint="`run_tool` returns what the tool returned.",
        at="run_tool",
    )
    for span in filter(place_of, done.spans):
        kind = "CLIENT" if place_of(span) == "ask_model" else "INTERNAL"
        expect(
            span["kind"] == kind,
            f"The kind of `{span['name']}` is `{span['kind']:.40}`, where `{kind}` was expected.",
            hint="The page's table gives each span's kind.",
            at=place_of(span),
        )


@check
def keeps_private_things_out(lab):
    """No span holds anything private, even after a failure"""
    for done in (sound_run(lab), unlucky_run(lab)):
        for span in done.spans:
            for where, text in span["texts"].items():
                for private, what in done.private.items():
                    is_of_an_error = span["is_error"] and where in ("an event", "its status")
                    expect(
                        not re.search(rf"(?<![0-9a-f]{{2}}){private}(?![0-9a-f]{{2}})", text),
                        f"The span `{span['name']:.80}` holds {what}, in {where}.",
                        hint="Unless told not to, OpenTelemetry copies an exception's text to the "
                        "span twice: to an event and to the status. See step 4."
                        if is_of_an_error
                        else "Record what was done and how much of it, and never the content.",
                        at=place_of(span),
                    )


def expect_errors(spans, kinds):
    for span, kind in zip(spans, kinds, strict=True):
        seen = span["attributes"].get("error.type")
        expect(
            span["is_error"] == bool(kind) and (seen and str(seen).rpartition(".")[2]) == kind,
            f"The work in `{span['name']}` raised {f'`{kind}`' if kind else 'nothing'}. The span's "
            f"status is {'' if span['is_error'] else 'not '}`ERROR`, and its `error.type` is "
            f"`{seen!r:.80}`.",
            hint="A span that an exception leaves gets both the status and the class's name. "
            "Any other span gets neither.",
            at=place_of(span),
        )


@check
def marks_failures(lab):
    """A step that fails is marked, and its exception goes on"""
    done = unlucky_run(lab)
    expect(
        done.raised == "BadRequestError",
        "The provider refused a request, and `run_agent` "
        + (f"raised `{done.raised}`" if done.raised else f"returned `{done.returned!r:.80}`")
        + ". Without tracing it raises `BadRequestError`, and so it should with it.",
        hint="Mark the span, and then let the same exception go on.",
        at=("except", "run_agent"),
    )
    told = [result.text for each in done.attempts[-1:] if each.chat for result in each.chat.results]
    expect(
        sum("That call failed." in text for text in told) == 2,
        f"Two of three calls raised, and the model was sent `{told!r:.200}`. The loop in agent.py "
        "should have caught both exceptions, and told the model.",
        hint="Mark the span, and then let the same exception go on.",
        at="run_tool",
    )
    names = [f"execute_tool {each.name}" for each in done.calls]
    tools = expect_children(done.spans, "execute_tool", names)
    expect_errors(tools, ["HTTPStatusError", "LookupError", None][: len(tools)])
    chats = expect_children(done.spans, "chat", [f"chat {MODEL}"] * 2)
    expect_errors([*chats, expect_root(done.spans)], [None, *["BadRequestError"] * 2])
    for span, each in zip(tools, done.calls, strict=True):
        expect_attributes(span, of_a_call(each))
    expect_attributes(chats[1], OF_A_REQUEST)
    expect_attributes(expect_root(done.spans), OF_THE_RUN)
    expect_errors([expect_root(first_spans(lab))], [None])


@check
def marks_any_exception(lab):
    """So it goes with an exception that nobody foresaw"""
    kind = f"{code_word(lab).title()}Error"
    lab.program.probe(break_the_lookup, kind)
    done = run(lab, asking(call("lookup_order", MISSING)), Refusal("This run should have ended."))
    expect(
        done.raised == kind,
        f"The check made a tool raise `{kind}`, which agent.py does not catch. `run_agent` should "
        "have raised it too.",
        hint="Mark the span, and then let the same exception go on.",
        at="run_tool",
    )
    [tool] = expect_children(done.spans, "execute_tool", ["execute_tool lookup_order"])
    expect_errors([tool, expect_root(done.spans)], [kind, kind])


@check
def finds_the_slow_step(lab):
    """`own_seconds` adds up each name's time, less that of its children"""
    expect_function(lab, "own_seconds")
    a, b = lab.random.randint(1, 4), lab.random.randint(1, 9)
    rows = [
        ("bake", None, 0, 30),
        ("mix", 0, 1, 11),
        ("weigh", 1, 2, 2 + a),
        ("weigh", 1, 7, 9),
        ("weigh", 0, 12, 15),
        ("bake", None, 20, 20 + b),
    ]
    expected = {"bake": 17 + b, "mix": 8 - a, "weigh": 5 + a}
    seen = lab.program.probe(try_own_seconds, rows)
    is_right = isinstance(seen, dict) and seen.keys() == expected.keys()
    expect(
        is_right
        and all(isinstance(seen[name], int | float) for name in seen)
        and all(abs(seen[name] - expected[name]) < 0.01 for name in seen),
        f"The check made two traces. In one, `bake` (30 s) holds `mix` (10 s) and a `weigh` (3 s), "
        f"and `mix` holds two more (of {a} s and 2 s). The other is one `bake` of {b} s. "
        f"`own_seconds` returned `{seen!r:.150}`, where `{expected}` was expected.",
        hint="Times are in nanoseconds. A span's time comes off its direct parent alone, and "
        "spans of one name add up.",
        at="own_seconds",
    )


@picture
def waterfall(lab):
    depths, spans = {}, []
    for span in first_spans(lab):
        depth = depths[span["id"]] = depths.get(span["parent"], -1) + 1
        spans.append(
            Span(depth=depth, **{key: span[key] for key in ("name", "start", "end", "is_error")})
        )
    if spans:
        yield Waterfall(title="Your spans", spans=spans)
