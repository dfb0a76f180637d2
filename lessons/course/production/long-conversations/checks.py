from dataclasses import replace
from functools import cache
from itertools import count
from types import SimpleNamespace

from model import is_for_a_summary
from track.markers import marker, text_of

from lessons.lab.api import (
    Call,
    Reply,
    Result,
    Turn,
    check,
    expect,
    explain,
    fail,
    prepare,
    say,
    summary,
)

LIMIT, KEEP, SUMMARY_TOKENS = 1500, 800, 200
SCANS = 36
CALL_NUMBERS = count(1)


@prepare
def hide_a_long_journey(lab):
    order = lab.hide(
        "orders", id=lab.random.randint(100, 999), customer_id=1, item="Vase", shipped="2026-05-01"
    )
    for minute in range(SCANS):
        time = f"2026-05-01 10:{minute:02}:00"
        lab.hide("scans", order_id=order["id"], time=time, place=marker(lab), event="Sorted " * 3)


@explain
def overflow(lab, crash):
    refused = lab.program.attempts[-1].chat if lab.program.attempts else None
    if "prompt is too long" in crash.message and refused:
        whose = "The request for a summary" if is_for_a_summary(refused) else "The agent's request"
        fail(
            f"{whose} had {refused.tokens:,} tokens, and the model's window holds 2,000. The API "
            "refused it.",
            hint="The picture shows each request's size. The history must be shortened before "
            "any request that would be over `LIMIT`, and that includes one with a tool's result.",
            at="send",
        )


def agent_requests(trace):
    return [chat for chat in trace.requests if not is_for_a_summary(chat)]


def size_of(lab, turns):
    """With the program's own system prompt and tools."""
    return replace(agent_requests(lab.program)[0], turns=tuple(turns)).tokens


def exchange(lab, rounds=0, filler=0):
    """A question, rounds of two calls and their results, and an answer."""
    turns = [Turn("user", f"About {marker(lab)}.")]
    for _ in range(rounds):
        calls = tuple(
            Call("track_parcel", {"order_id": id}, f"toolu_{next(CALL_NUMBERS)}") for id in (1, 4)
        )
        results = tuple(Result(call, f"Scan {marker(lab)}.") for call in calls)
        turns += [Turn("assistant", "One moment.", calls), Turn("user", results=results)]
    return [*turns, Turn("assistant", "So: " * filler + f"Noted {marker(lab)}.")]


def padded(lab, turns, tokens):
    """The first turn grows until a request of these turns has so many tokens."""
    more = "So: " * (tokens - size_of(lab, turns))
    return [replace(turns[0], text=more + turns[0].text), *turns[1:]]


def as_message(turn):
    if turn.role == "user" and not turn.results:
        return {"role": "user", "content": turn.text}
    blocks = [{"type": "text", "text": turn.text}] if turn.text else []
    blocks += [
        {"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments}
        for call in turn.calls
    ]
    blocks += [
        {"type": "tool_result", "tool_use_id": result.call.id, "content": result.text}
        for result in turn.results
    ]
    return {"role": turn.role, "content": blocks}


def markers_in(turns):
    """Each planted word, and what it is part of."""
    found = {}
    for turn in turns:
        found |= {result.text[-9:-1]: "a tool's result" for result in turn.results}
        if turn.text and not turn.calls:
            whose = "a customer's message" if turn.role == "user" else "an answer"
            found[turn.text[-9:-1]] = whose
    return found


def send(lab, history, question, order_id=None):
    """One call of `send`, with a model that first tracks that order, if one is given."""
    gists, answer = [], f"Noted {marker(lab)}."

    def model(chat):
        if is_for_a_summary(chat):
            gists.append(marker(lab))
            return say("They wrote about parcels.\n" + "So: " * 20 + f"Reference {gists[-1]}.")
        if order_id and not chat.results:
            return Reply(calls=(Call("track_parcel", {"order_id": order_id}),))
        return say(answer)

    lab.program.change(model)
    returned = lab.program.call("send", history, question)
    if isinstance(returned, dict):  # A named tuple arrives as one.
        returned = list(returned.values())
    expect(
        isinstance(returned, list) and len(returned) == 2 and isinstance(returned[1], list),
        f"`send` returned `{returned!r:.100}`, where an answer and a history were expected.",
        hint="Every `return` in it gives both.",
        at="send",
    )
    trace = lab.program.last_call
    expect_within_the_limit(trace)
    return SimpleNamespace(
        answer=returned[0],
        history=returned[1],
        was_answered=returned[0] == answer,
        gists=gists,
        agent=agent_requests(trace),
        summaries=[chat for chat in trace.requests if is_for_a_summary(chat)],
    )


def send_turns(lab, turns, order_id=None):
    return send(lab, [as_message(turn) for turn in turns[:-1]], turns[-1].text, order_id)


def expect_within_the_limit(trace):
    for chat in agent_requests(trace):
        expect(
            chat.tokens <= LIMIT,
            f"A request of the agent's had {chat.tokens:,} tokens. The most allowed is {LIMIT:,}.",
            hint="The system prompt and the tools count, and so does a summary. Measure before "
            "every request.",
            at="fit",
        )


def expect_an_answer(sent):
    expect(
        sent.was_answered,
        f"`send` gave the answer `{sent.answer!r:.100}`, and not the model's, in a conversation "
        "that can be made to fit.",
        hint="Give up only if the summary, as it was written, and the last exchange together are "
        "over `LIMIT`.",
        at="fit",
    )


def expect_a_summary_of(sent, old, times=1):
    """`old` says what each word that the last summary should have replaced was part of."""
    expect_an_answer(sent)
    expect(
        len(sent.summaries) == times,
        f"The history went over `LIMIT` {'once' if times == 1 else 'twice'}, and "
        f"{len(sent.summaries)} requests asked for a summary, where one was expected each time.",
        hint="The practice model knows such a request by the word “summarise” in it.",
        at="summarise",
    )
    asked, after = sent.summaries[-1], text_of(sent.agent[-1])
    for word, what in old.items():
        expect(
            word not in after,
            f"After the summary, the agent's request still held {what} from before the cut.",
            hint=f"Whole exchanges stay only while their size is at most {KEEP} tokens. The "
            "summary replaces everything older.",
            at="find_cut",
        )
        expect(
            word in text_of(asked),
            f"The history lost {what} that was never sent to be summarised.",
            hint="The summary can hold only what its request held: all that comes before the cut.",
            at="summarise",
        )
    expect(
        (asked.max_tokens or SUMMARY_TOKENS + 1) <= SUMMARY_TOKENS,
        f"The summary may be {asked.max_tokens} tokens long. The most allowed is {SUMMARY_TOKENS}.",
        hint="A long summary takes the room that it was meant to make.",
        at="summarise",
    )
    expect(
        sent.gists[-1] in after,
        "The model wrote a summary, and the agent's next request did not hold all of it.",
        hint="It goes in front of the messages that are kept.",
        at="fit",
    )
    expect(
        sent.gists[-1] not in sent.agent[-1].system,
        "The summary was sent in the system prompt, where the customer's words count as yours.",
        hint="Send it as a user's message.",
        at="fit",
    )


@check
def finishes_the_conversation(lab):
    """The conversation stays within the limit, and the agent still knows about the shed"""
    requests = agent_requests(lab.program)
    expect(
        requests and "Where will you leave" in requests[-1].question,
        "The model was never asked the last of the starter's `QUESTIONS`.",
        hint="Keep the starter's questions and the loop that sends them. All five can be made "
        "to fit.",
        at="fit",
    )
    expect_within_the_limit(lab.program)
    expect(
        "shed" in lab.program.answer,
        f"Asked where the parcels go, the model said “{lab.program.answer:.100}” The customer's "
        "first message was about the shed.",
        hint="The model knows only what the request holds. A summary must carry what is cut.",
        at="fit",
    )


@check
def leaves_a_short_history_alone(lab):
    """A conversation of exactly `LIMIT` tokens is sent whole"""
    turns = padded(lab, [*exchange(lab, rounds=1), *exchange(lab), exchange(lab)[0]], LIMIT)
    sent = send_turns(lab, turns)
    expect(
        not sent.summaries and [list(chat.turns) for chat in sent.agent] == [turns],
        f"A new conversation of exactly {LIMIT:,} tokens fits, and it did not reach the model as "
        "it was, in one request.",
        hint="Summarise only above `LIMIT`, and carry nothing over from another conversation.",
        at="fit",
    )


@cache
def one_token_over(lab):
    """The latest exchanges come to exactly KEEP, and the one before them is tiny."""
    recent = [*exchange(lab, rounds=2), *exchange(lab), *exchange(lab), exchange(lab)[0]]
    recent = padded(lab, recent, KEEP)
    old = [*exchange(lab, rounds=2), *exchange(lab)]
    old = padded(lab, [*old, *recent], LIMIT + 1)[: len(old)]
    return old, recent, send_turns(lab, [*old, *recent])


@check
def keeps_the_latest_exchanges(lab):
    """With one token more, the latest exchanges stay and the older ones are summarised"""
    old, recent, sent = one_token_over(lab)
    expect_an_answer(sent)
    first, *rest = sent.agent[-1].turns[-len(recent) :]
    expect(
        first.text.endswith(recent[0].text) and rest == recent[1:],
        f"The last four exchanges had a size of exactly {KEEP} tokens, and the agent's request "
        "did not end with them, word for word.",
        hint="Keep as many whole exchanges as `KEEP` allows, in order, and after the summary.",
        at="find_cut",
    )
    expect_a_summary_of(sent, markers_in(old))
    expect(
        not any(word in text_of(sent.summaries[0]) for word in markers_in(recent)),
        "The request for a summary also held messages that are kept.",
        hint="Send only what comes before the cut. The whole history may not fit in the window.",
        at="fit",
    )


@check
def fits_after_a_tool_result(lab):
    """A long result in mid-answer brings a second summary, which takes in the first"""
    old, recent, before = one_token_over(lab)
    kept = str(before.history)
    expect(
        before.gists[0] in kept and not any(word in kept for word in markers_in(old)),
        "The history that `send` returned is not the shortened one, so every later message would "
        "pay for a new summary.",
        hint="Go on from what `fit` returns.",
        at="send",
    )
    [order], question = lab.hidden("orders"), exchange(lab)[0]
    sent = send(lab, before.history, question.text, order["id"])
    expect_an_answer(sent)
    held = text_of(sent.agent[-1])
    expect(
        question.text in held and all(scan["place"] in held for scan in lab.hidden("scans")),
        f"The last exchange was over {KEEP} tokens by itself, and the model did not get all of it.",
        hint="The last exchange always stays whole: the model is in the middle of answering it.",
        at="find_cut",
    )
    expect_a_summary_of(sent, {before.gists[0]: "the first summary"} | markers_in(recent))


@check
def fits_twice_in_one_answer(lab):
    """One call of `send` may need two summaries"""
    old, recent, _ = one_token_over(lab)
    sent = send_turns(lab, [*old, *recent], lab.hidden("orders")[0]["id"])
    expect(
        sent.was_answered,
        "A message needed a summary, and then its tool's result needed another, after which it "
        f"would fit. `send` gave the answer `{sent.answer!r:.100}`, and not the model's.",
        hint="Any request may be over `LIMIT`, even if an earlier one was shortened.",
        at="send",
    )
    replaced = dict.fromkeys(sent.gists[:1], "the first summary") | markers_in(recent[:-1])
    expect_a_summary_of(sent, replaced, times=2)


@check
def cuts_only_between_exchanges(lab):
    """An exchange is kept or summarised whole"""
    # All of it but its question would fit in KEEP.
    turns = padded(lab, [*exchange(lab, rounds=2), exchange(lab)[0]], LIMIT + 20)
    expect_a_summary_of(send_turns(lab, turns), markers_in(turns[:-1]))


@check
def answers_what_just_fits(lab):
    """A long message is answered if it fits beside the summary"""
    summary_size = one_token_over(lab)[2].agent[-1].tokens - KEEP
    earlier = exchange(lab, filler=100)
    question = exchange(lab)[:1]

    def send_long(tokens):
        return send_turns(lab, [*earlier, *padded(lab, question, tokens)])

    room = LIMIT - summary_size
    if not (sent := send_long(room)).was_answered:
        # A program's summary may take a little more room this time. A shorter message measures it.
        expect_an_answer(shorter := send_long(room - 10))
        sent = send_long(room - 10 + LIMIT - shorter.agent[-1].tokens)
    expect_a_summary_of(sent, markers_in(earlier))


@check
def gives_up_on_too_much(lab):
    """A message that cannot fit gets `TOO_LONG`, and the history stays as it was"""
    refusal = lab.program.probe(read_too_long)
    [order] = lab.hidden("orders")
    for earlier, tokens, order_id in (
        ([], LIMIT + 1, None),
        # It would fit alone, and does not with a summary before it.
        (exchange(lab, filler=50), LIMIT - 5, None),
        # It fits after a summary, until its tool's result comes.
        (exchange(lab, filler=400), LIMIT - 300, order["id"]),
    ):
        turns = [*earlier, *padded(lab, exchange(lab)[:1], tokens)]
        sent = send_turns(lab, turns, order_id)
        what = f"A message of {tokens:,} tokens{' with a long result' if order_id else ''}"
        expect(
            sent.answer == refusal and len(sent.agent) <= bool(order_id),
            f"{what} cannot be made to fit, and `send` gave "
            f"`{sent.answer!r:.100}`, where `TOO_LONG` was expected.",
            hint="Cut nothing from the last exchange, and drop nothing that has no summary.",
            at="send",
        )
        expect(
            sent.history == [as_message(turn) for turn in earlier],
            "With `TOO_LONG`, `send` returned another history than the one that it was given.",
            hint="Leave nothing of the failed message in it, not even a summary made on the way.",
            at="send",
        )


def read_too_long(program):
    return getattr(program, "TOO_LONG", "")


@summary
def sizes(lab):
    requests = agent_requests(lab.program)
    yield f"Summaries: {len(lab.program.requests) - len(requests)}"
    yield f"The agent's largest request: {max((c.tokens for c in requests), default=0):,} tokens"
