import json

from track.checks import (
    CITIES,
    expect_a_request,
    expect_names,
    expect_only_the_tool_that_reads,
    field,
    is_prose,
    is_right,
    shown,
    trying,
)
from track.model import TOOL

from lessons.lab.api import check, expect

GOAL = "What time is it at the branch office?"
SHAPE_HINT = "The assignment's table lists the four keys of a result."


def asks(*calls):
    return {"role": "assistant", "tool_calls": list(calls)}


def says(text):
    return {"role": "assistant", "content": text}


def call(lab, name=TOOL, arguments=None):
    if arguments is None:
        arguments = json.dumps({"tz": lab.random.choice(list(CITIES.values()))})
    id = f"call_{lab.random.getrandbits(48):x}"
    return {"id": id, "type": "function", "function": {"name": name, "arguments": arguments}}


def run_with_stand_in(program, goal, replies):
    """A probe: the run's result, or None if it outlasts the replies, and what `decide` was sent."""
    import json

    class Endless(BaseException):
        pass

    sent = []

    def decide(messages):
        if len(sent) == len(replies):
            raise Endless
        sent.append(json.loads(json.dumps(messages, default=str)))
        return replies[len(sent) - 1]

    try:
        return program.run_agent(goal, decide), sent, False
    except Endless:
        return None, sent, True


def run(lab, replies, situation, hint):
    with trying(situation, hint=hint, at="run_agent"):
        result, sent, is_endless = lab.program.probe(run_with_stand_in, GOAL, replies)
    expect(
        sent,
        "`run_agent` never called the `decide` that the check gave it.",
        hint="Get each reply from the parameter, not from the client.",
        at="run_agent",
    )
    expect(
        not is_endless,
        f"{situation}, `run_agent` asked for more than {len(replies)} turns.",
        hint=hint,
        at="run_agent",
    )
    expect(
        isinstance(field(result, "trace"), list) and {"status", "answer", "turns"} <= result.keys(),
        f"{situation}, `run_agent` returned {shown(result)}, which is not a whole result.",
        hint=SHAPE_HINT,
        at="run_agent",
    )
    return result, sent


def expect_ending(result, sent, situation, hint, **expected):
    expect(
        len(sent) == expected["turns"],
        f"{situation}, `run_agent` took {len(sent)} of the {expected['turns']} turns expected.",
        hint=hint,
        at="run_agent",
    )
    for key, value in expected.items():
        expect(
            result[key] == value,
            f"{situation}, `{key}` was {shown(result[key])}, where {shown(value)} was expected.",
            hint=hint,
            at="run_agent",
        )


def expect_trace(result, calls):
    trace = result["trace"]
    expect(
        len(trace) == len(calls),
        f"The model asked for {len(calls)} tool calls in this run, but the length of its trace is "
        f"{len(trace)}.",
        hint="Begin each run with an empty trace. Run and record every call of every reply, the "
        "fourth reply included.",
        at="run_agent",
    )
    for step, each in zip(trace, calls, strict=True):
        zone = json.loads(each["function"]["arguments"])["tz"]
        expect(
            field(step, "tool") == TOOL
            and zone in str(field(step, "arguments"))
            and field(field(step, "result"), "tz") == zone,
            f"For a call about {zone}, the trace has {shown(step)}. Its `tool`, `arguments` and "
            "`result` were expected.",
            hint="Keep the starter's entry, with the result as the tool returned it.",
            at="run_agent",
        )


def result_sent_for(each, messages):
    for message in messages if isinstance(messages, list) else []:
        if field(message, "tool_call_id") == each["id"]:
            return str(field(message, "content"))
    return ""


@check
def loops_until_the_answer(lab):
    """`run_agent` goes on until the model answers"""
    expect_names(lab, "run_agent", "decide")
    calls = [call(lab) for _ in range(3)]
    answer = f"It is {lab.random.randint(1, 12)} o'clock."
    situation = "With a model that asks for tools twice and then answers"
    hint = "Repeat the turn, and return as soon as a reply has no tool calls."
    result, sent = run(lab, [asks(*calls[:2]), asks(calls[2]), says(answer)], situation, hint)
    expect_ending(result, sent, situation, hint, status="done", answer=answer, turns=3)
    expect_trace(result, calls)
    expect(
        GOAL in str(sent[-1]) and all("local_iso" in result_sent_for(c, sent[-1]) for c in calls),
        "On the third turn, the messages lacked the goal or the result of an earlier tool call.",
        hint="The model remembers nothing. One list of messages grows through the whole run.",
        at="run_agent",
    )


@check
def stops_after_four_turns(lab):
    """After four turns it returns `stopped`, with the trace"""
    calls = [call(lab) for _ in range(4)]
    situation = "With a model that never stops asking for tools"
    hint = "Allow exactly four turns. What follows the loop is reached only if they run out."
    result, sent = run(lab, [asks(each) for each in calls], situation, hint)
    expect_ending(result, sent, situation, hint, status="stopped", turns=4)
    expect_trace(result, calls)

    situation = "With a model that answers on the fourth turn"
    hint = "An answer on the last turn is still an answer."
    replies = [*(asks(each) for each in calls[:3]), says("Noon.")]
    result, sent = run(lab, replies, situation, hint)
    expect_ending(result, sent, situation, hint, status="done", answer="Noon.", turns=4)


@check
def survives_a_bad_call(lab):
    """A bad name or bad arguments become an error for the model"""
    bad_calls = {
        "broken JSON as arguments": call(lab, arguments='{"tz": "Asia/To'),
        "arguments with no `tz`": call(lab, arguments='{"city": "Lima"}'),
        "a number as `tz`": call(lab, arguments='{"tz": 9}'),
        "a call of `set_clock`, which does not exist": call(lab, name="set_clock"),
    }
    hint = "Check the name and validate the arguments in `run_tool`, and return what is wrong."
    for description, bad in bad_calls.items():
        situation = f"When the model sent {description}"
        result, sent = run(lab, [asks(bad), says("Sorry.")], situation, hint)
        expect_ending(result, sent, situation, hint, status="done", turns=2)
        outcome = field(result["trace"][-1], "result") if result["trace"] else None
        expect(
            field(outcome, "ok") is False and is_prose(field(outcome, "error"), 1),
            f"{situation}, the result in the trace was {shown(outcome)}. `ok` as False and an "
            "`error` in words were expected.",
            hint=hint,
            at="run_tool",
        )
        expect(
            "error" in result_sent_for(bad, sent[-1]),
            f"{situation}, it was not sent the error as that call's result.",
            hint="Every call gets a result, even one that failed.",
            at="run_agent",
        )


def ask_the_real_agent(program, goal):
    return program.run_agent(goal, program.decide)


@check
def answers_as_the_brief_says(lab):
    """The answer has the ISO time and the zone's name, or says “unknown city”"""
    expect_a_request(lab)
    city, zone = lab.random.choice(list(CITIES.items()))
    answer = field(lab.program.probe(ask_the_real_agent, f"What time is it in {city}?"), "answer")
    expect(
        lab.program.last_call.model_calls,
        "A run with your own `decide` sent no request to the model.",
        hint="Keep the starter's `decide`.",
        at="decide",
    )
    expect(
        is_right(lab, answer, zone),
        f"Asked about {city}, the agent said {shown(answer)}. The ISO time there and the name "
        f"`{zone}` were expected.",
        hint="The model has not read your brief. Ask for both in the system prompt.",
        at="SYSTEM",
    )
    place = lab.random.choice(("Zorbington", "Quillhaven", "Vandermoor"))
    answer = field(lab.program.probe(ask_the_real_agent, f"What time is it in {place}?"), "answer")
    expect(
        is_right(lab, answer, None),
        f"Asked about {place}, which does not exist, the agent said {shown(answer)}. The words "
        "“unknown city” were expected, with no time.",
        hint="Give the model those exact words, and say when to use them.",
        at="SYSTEM",
    )
    expect_only_the_tool_that_reads(lab)
