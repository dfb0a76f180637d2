import re

from model import offer_plan, was_corrected
from track.checks import expect_a_request, start_with
from track.model import CITIES, sights_of

from lessons.lab.api import check, expect, explain, fail, summary

DAILY_BUDGET = 120
SOUND_PLAN = {"city": "Rome", "days": 3, "sights": ["the Pantheon"]}
LIMITS_HINT = "`days` is a whole number. Both 1 and 14 are allowed, and nothing beyond them."


def field_names(program):
    return list(getattr(getattr(program, "TripPlan", None), "model_fields", ()))


def refused_fields(program, values):
    from pydantic import ValidationError

    try:
        program.TripPlan(**values)
    except ValidationError as refusal:
        # A validator of the whole model names no field.
        return [error["loc"][0] if error["loc"] else "days" for error in refusal.errors()]
    return []


def names_from(lab, probe, *arguments):
    names = lab.program.probe(probe, *arguments)
    return names if isinstance(names, list) else []


def expect_fields(lab):
    fields = names_from(lab, field_names)
    expect(
        fields,
        "Your program has no Pydantic model named `TripPlan` with fields in it.",
        hint="Begin with step 1. The class goes at the top level, and inherits from `BaseModel`.",
        at="TripPlan",
    )
    for name in SOUND_PLAN:
        expect(name in fields, f"`TripPlan` has no field `{name}`.", at="TripPlan")
    refused = names_from(lab, refused_fields, SOUND_PLAN)
    for name, kind in (("city", "a text"), ("sights", "a list of texts")):
        expect(
            name not in refused,
            f"`TripPlan` refuses {SOUND_PLAN[name]!r} as its `{name}`, which should be {kind}.",
            hint="Look at that field's type.",
            at="TripPlan",
        )


def expect_limits(lab):
    for days, is_allowed in ((1, True), (14, True), (0, False), (15, False)):
        is_refused = "days" in names_from(lab, refused_fields, SOUND_PLAN | {"days": days})
        expect(
            is_refused != is_allowed,
            f"`TripPlan` {'refuses' if is_refused else 'accepts'} `days={days}`. A plan may have "
            "from 1 to 14 days.",
            hint=LIMITS_HINT,
            at="TripPlan",
        )


@check
def has_the_fields(lab):
    """`TripPlan` has a city, a number of days and a list of sights"""
    expect_fields(lab)


@check
def limits_the_days(lab):
    """It allows 1 to 14 days"""
    expect_limits(lab)


@check
def asks_for_a_plan(lab):
    """The model is asked for a `TripPlan`"""
    expect_a_request(lab)
    expect(
        any(chat.answer_schema for chat in lab.program.requests),
        "The request carried no schema, so the model was asked for prose.",
        hint="Defining the class is not enough. Step 2 tells the agent about it.",
        at="agent",
    )


@check
def prints_from_the_plan(lab):
    """The city, the sights and the budget come from the validated plan"""
    city = lab.random.choice(list(CITIES))
    asked, days = lab.random.randint(20, 60), lab.random.randint(4, 13)
    sights = [*sights_of(city)[:2], f"Pier {lab.random.randint(10, 99)}"]

    def overshoots_once(chat):
        return offer_plan(chat, city, days if was_corrected(chat) else asked, sights)

    output = start_with(lab, f"Plan {asked} days in {city}.", model=overshoots_once).output
    seen = f"In another start, the validated plan was for {days} days in {city}."
    budget = days * DAILY_BUDGET
    for line, pattern in (
        (f"City: {city}", rf"City: +{city}"),
        (f"Budget: {budget} euros", rf"Budget: +{budget}\b"),
    ):
        expect(
            re.search(pattern, output.replace(",", "")),
            f"{seen} Your program did not print `{line}`.",
            hint="Step 3 takes each value from a field of the run's output.",
            at=(line.split()[0], "Answer:", ".output"),
        )
    listed = output.partition("Sights:")[2]
    expect(
        all(sight in listed for sight in sights),
        f"{seen} Your program did not print `Sights:` followed by {', '.join(sights)}.",
        hint="Print every item of the plan's list.",
        at=("Sights:", ".output"),
    )


@summary
def what_was_asked(lab):
    yield f"Model calls: {lab.program.model_calls}"
    is_typed = any(chat.answer_schema for chat in lab.program.requests)
    yield f"Schema sent: {'yes' if is_typed else 'no'}"


@explain
def mistakes_with_the_plan(lab, crash):
    if re.match(r"'str' object has no attribute '(city|days|sights)'", crash.message):
        fail(
            "The run's output is still text, so it has no fields.",
            hint="Step 2 tells the agent which type to answer with.",
            at="agent",
        )
    if "'TripPlan' object is not subscriptable" in crash.message:
        fail(
            "A `TripPlan` is not a dictionary, so square brackets cannot read it.",
            hint="See how the example reads the fields of its `Recipe`.",
        )
    if crash.kind == "OutputRetriesExceeded":
        expect_fields(lab)
        expect_limits(lab)
