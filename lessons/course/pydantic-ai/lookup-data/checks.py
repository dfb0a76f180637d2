from functools import cache

from track.checks import (
    HOTELS,
    ask_as,
    expect_a_request,
    expect_answer_printed,
    expect_answer_returned,
    expect_names,
    expect_tool,
    traffic,
)
from track.model import CITIES

from lessons.lab.api import Raised, check, expect, explain, fail, summary

TOOL = "find_booking"


@cache
def hidden_bookings(lab):
    cities = lab.random.sample([city for city in CITIES if city not in ("Madrid", "Seville")], 2)
    return {
        city: {"hotel": hotel, "nights": lab.random.randint(2, 9)}
        for city, hotel in zip(cities, lab.random.sample(HOTELS, 2), strict=True)
    }


def lookup(lab, city):
    """What the tool told the model about the hidden traveller's booking in a city."""
    returned = ask_as(lab, f"Where am I staying in {city}?", hidden_bookings(lab))
    uses = [use for use in lab.program.last_call.uses_of(TOOL) if use.answered]
    expect(
        uses,
        f"The check asked `respond` about a hotel in {city}, and `{TOOL}` did not run.",
        hint="Run the agent on the message that the function is given.",
        at="respond",
    )
    expect_answer_returned(lab, returned)
    return uses[0].text


@check
def offers_the_tool(lab):
    """The model is offered `find_booking`, and chooses only the city"""
    expect_a_request(lab)
    expect_names(lab, "Traveller", "respond")
    expect_tool(lab, TOOL, "city", hint="Step 3 writes the tool and registers it.")


@check
def finds_the_booking(lab):
    """It returns the given traveller's booking in that city, and no other"""
    (city, booking), (_, other) = hidden_bookings(lab).items()
    text = lookup(lab, city)
    first = lab.program.last_call.requests[0]
    expect(
        other["hotel"] not in first.system + first.question,
        "The traveller's bookings were in the first request, before the model had asked for any.",
        hint="Dependencies stay in your program. Only a tool's result should carry a booking.",
        at="respond",
    )
    expect(
        booking["hotel"] in text and str(booking["nights"]) in text,
        f"A traveller has {booking['nights']} nights at {booking['hotel']} in {city}, but `{TOOL}` "
        f"returned `{text:.150}`. Expected that booking, from the traveller that `respond` was "
        "given.",
        hint="Follow that argument into the run, and from the context into your lookup.",
        at=TOOL if "deps=traveller" in lab.code.replace(" ", "") else "respond",
    )
    expect(
        other["hotel"] not in text,
        f"Asked about {city}, `{TOOL}` also returned a booking in another city.",
        hint="Use the tool's argument to pick one.",
        at=TOOL,
    )


@check
def reports_a_missing_booking(lab):
    """It says so when there is no booking"""
    hint = "Return a sentence that tells the model that there is no such booking."
    try:
        text = lookup(lab, "Madrid")
    except Raised as raised:
        fail(
            f"For a traveller with no booking in Madrid, the run raised `{raised.crash.kind}`, "
            "and they got no answer.",
            hint=hint,
            at=raised.at or TOOL,
        )
    expect(
        text not in ("", "null", "None", "{}"),
        f"For a traveller with no booking in Madrid, `{TOOL}` returned nothing, which leaves the "
        "model to guess why.",
        hint=hint,
        at=TOOL,
    )
    expect(
        not any(hotel in text for hotel in (*HOTELS, "Hotel Olmo")),
        f"For a traveller with no booking in Madrid, `{TOOL}` returned `{text:.150}`. That "
        "gives away a booking that was not asked for.",
        hint="Say only that there is no such booking, and name no hotel.",
        at=TOOL,
    )


@check
def prints_the_answer(lab):
    """The program prints the answer"""
    expect_answer_printed(lab.program)


@summary
def requests_and_tools(lab):
    yield from traffic(lab)


@explain
def mistakes_with_the_context(lab, crash):
    if "'NoneType' object has no attribute 'bookings'" in crash.message:
        fail(
            "`ctx.deps` is None, because the run was given no dependencies.",
            hint="`deps_type` only declares the type. Step 2 hands over the traveller itself.",
            at="respond",
        )
    if crash.kind == "UserError" and "RunContext" in crash.message:
        fail(
            f"The decorator of `{TOOL}` and its first parameter do not fit each other.",
            hint="Compare both with the page's example, the parameter's annotation included.",
            at=TOOL,
        )
