from functools import cache

from model import amount_in
from track.checks import (
    HOTELS,
    ask_as,
    expect_a_request,
    expect_answer_printed,
    expect_answer_returned,
    expect_names,
    expect_tool,
    start_with,
    traffic,
)

from lessons.lab.api import Raised, check, expect, explain, fail, say, summary, together

DOLLARS_PER_EURO = 1.1
REQUEST_LIMIT = 6
GAVE_UP = "Sorry, I could not finish that."
FORECAST_CITIES = ("Madrid", "Seville", "Rome", "Lisbon")
RETRY_HINT = "Step 2 names the one exception that goes back to the model."
LIMIT_HINT = "Step 3 sets a limit on requests, and the run must be given it."


@cache
def briefing(lab):
    """The price, the trace and the answer for a hidden booking, whose town is spelt locally."""
    euros = lab.random.randint(101, 899)
    booking = {"hotel": lab.random.choice(HOTELS), "town": "Roma", "euros": euros}
    returned = ask_as(lab, "Brief me on my stay in Rome.", {"Rome": booking})
    expect(
        returned != GAVE_UP,
        f"A briefing was stopped after {lab.program.last_call.model_calls} requests, before the "
        f"model had finished. A run may send {REQUEST_LIMIT}.",
        hint=LIMIT_HINT,
        at="respond",
    )
    expect_answer_returned(lab, returned)
    return euros, lab.program.last_call


def first_use(trace, name):
    uses = [use for use in trace.uses_of(name) if use.answered]
    expect(
        uses,
        f"In a briefing for another traveller, the model got no result from `{name}`.",
        hint="Keep `find_booking` as it was, and hand the run the message and the traveller.",
        at="respond",
    )
    return uses[0]


@check
def offers_three_tools(lab):
    """The model is offered all three tools"""
    expect_a_request(lab)
    expect_names(lab, "Traveller", "respond")
    for name in ("find_booking", "get_forecast"):
        expect_tool(lab, name, "city", hint="Keep the starter's two tools.")
    expect_tool(lab, "to_dollars", "euros", hint="Step 1 writes the tool and registers it.")


@check
def converts_the_price(lab):
    """`to_dollars` converts any price"""
    euros, trace = briefing(lab)
    text = first_use(trace, "to_dollars").text
    dollars, expected = amount_in(text), euros * DOLLARS_PER_EURO
    expect(
        dollars is not None and abs(dollars - expected) < 0.01,
        f"For {euros} euros, `to_dollars` returned `{text:.80}`, where {expected:.2f} dollars was "
        "expected.",
        hint="One euro buys `DOLLARS_PER_EURO` dollars. Keep the cents.",
        at="to_dollars",
    )


@check
def lets_the_model_retry(lab):
    """An unknown city makes the model try again, with a list to choose from"""
    _, trace = briefing(lab)
    use = first_use(trace, "get_forecast")
    expect(
        use.is_error or (isinstance(use.value, dict) and "error" in use.value),
        f"For the unknown city “Roma”, `get_forecast` returned `{use.text:.100}` as an ordinary "
        "result, so the model did not try again.",
        hint=RETRY_HINT,
        at="get_forecast",
    )
    missing = [city for city in FORECAST_CITIES if city not in use.text]
    expect(
        not missing,
        f"The model was told `{use.text:.150}`, which does not name {', '.join(missing)}. It "
        "needs the known cities to correct itself.",
        hint="The keys of `FORECASTS` are those cities.",
        at="get_forecast",
    )
    expect(
        "showers" in trace.answer,
        f"After the retry, Rome's forecast should be in the answer, which was “{trace.answer}”",
        hint="For a known city, the tool returns its entry in `FORECASTS`.",
        at="get_forecast",
    )


@check
def stops_a_runaway(lab):
    """A run stops after 6 requests, and `respond` returns `GAVE_UP`"""
    seen = "Asked about Lisbon, whose forecast is never ready,"
    catch_hint = "Step 4 turns the exception into an answer."
    try:
        returned = ask_as(lab, "What's the weather in Lisbon?", {})
    except Raised as raised:
        expect(
            raised.crash.kind != "UsageLimitExceeded",
            f"{seen} the run raised `UsageLimitExceeded`, and nothing caught it.",
            hint=catch_hint,
            at="respond",
        )
        raise
    sent = lab.program.last_call.model_calls
    expect(
        sent == REQUEST_LIMIT,
        f"{seen} the run sent {sent} requests, where {REQUEST_LIMIT} were expected.",
        hint=LIMIT_HINT,
        at="respond",
    )
    expect(
        isinstance(returned, str) and GAVE_UP in returned,
        f"{seen} `respond` returned `{returned!r:.120}`, where `GAVE_UP` was expected.",
        hint=catch_hint,
        at="respond",
    )


def thorough_model(chat):
    """Needs every request that a run may send, and makes two calls in its first reply."""
    rounds = sum(bool(turn.calls) for turn in chat.turns)
    if rounds >= REQUEST_LIMIT - 1:
        return say("Seville will be the warmest.")
    cities = ["Seville"] if rounds else ["Madrid", "Rome"]
    return together(*(chat.call("get_forecast", city=city) for city in cities))


@check
def allows_six_requests(lab):
    """A run that needs exactly 6 requests gets its answer"""
    program = start_with(lab, "Which city will be the warmest?", model=thorough_model)
    expect(
        program.answer and GAVE_UP not in program.output,
        f"In another start, the model needed {REQUEST_LIMIT} requests, and made two calls in one "
        f"reply. Your program gave up after {program.model_calls} requests, where the model's "
        "answer was expected.",
        hint="Step 3 limits requests. A limit on tool calls counts something else.",
        at="respond",
    )


@check
def prints_the_answer(lab):
    """The program prints the answer"""
    expect_answer_printed(lab.program, lab.program.answer or GAVE_UP)


@summary
def requests_and_tools(lab):
    yield from traffic(lab)


@explain
def mistakes_with_the_retry(lab, crash):
    if "ModelRetry" in crash.message and crash.kind != "NameError":
        fail(
            "A tool returned a `ModelRetry`. It is an exception, and must be raised.",
            at="get_forecast",
        )
    if crash.kind in ("ValueError", "KeyError", "Exception") and "get_forecast" in crash.traceback:
        fail(
            f"`get_forecast` raised `{crash.kind}`, which ends the whole run. The model never "
            "hears of it.",
            hint=RETRY_HINT,
        )
