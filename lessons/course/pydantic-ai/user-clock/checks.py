import re
from datetime import UTC, datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo

from track.checks import expect_a_request, expect_answer_printed, expect_tool, listed, traffic

from lessons.lab.api import Raised, check, expect, explain, fail, summary

TOOL = "get_user_time"
# No zone in one list has the offset of a zone in the other, so no fixed zone can suit both.
EASTERN_ZONES = ("Asia/Tokyo", "Asia/Kolkata", "Asia/Kathmandu", "Australia/Adelaide")
WESTERN_ZONES = ("America/Denver", "America/St_Johns", "America/Lima", "Pacific/Honolulu")
MINUTES_A_DAY = 24 * 60
CLOCK_HINT = "Ask the machine that the program runs on for its time, and name no zone."
REGISTER_HINT = "Step 3 registers the function. That must happen before the agent runs."


@cache
def trips(lab):
    """The program started in a morning far to the east, and in an evening far to the west."""
    between = lab.random.randint
    # Zones differ by quarter hours and these minutes never do, so no fixed zone looks like a
    # fixed time. The morning's single digits show a missing zero.
    return [
        start_at(lab, EASTERN_ZONES, between(7, 9), between(1, 6), "Spain"),
        start_at(lab, WESTERN_ZONES, between(20, 22), between(37, 44), "France"),
    ]


def start_at(lab, zones, hour, minute, country):
    zone = lab.random.choice(zones)
    clock = datetime(2027, 1, 15, hour, minute, 5, tzinfo=ZoneInfo(zone))
    return lab.start(
        f"I'm in {country}. Which greeting should I use right now?",
        timezone=zone,
        clock=clock,
        context=f"The check started your program at {clock:%H:%M} in {zone}.",
    )


def every_start(lab):
    # The learner's own start comes last, so that no message depends on their hour or zone.
    return [*trips(lab), lab.program]


def times_during(program):
    """Every HH:MM that the program's clock showed. Counted in UTC, which has no daylight saving."""
    first = program.began.astimezone(UTC) - timedelta(seconds=1)
    seconds = int((program.ended.astimezone(UTC) - first).total_seconds()) + 1
    moments = [first + timedelta(seconds=second) for second in range(seconds + 1)]
    return {f"{moment.astimezone(program.began.tzinfo):%H:%M}" for moment in moments}


def reading(program):
    """What the tool told the model."""
    uses = [use for use in program.uses_of(TOOL) if use.answered]
    expect(
        uses,
        f"`{TOOL}` was offered, but the model never got a result from it.",
        hint="Keep the starter's question about a greeting, and let the run finish.",
        at="question",
    )
    return uses[-1].text


def when(program):
    return f"At {program.began:%H:%M} in {program.began.tzinfo}"


def minutes_from(moment, time):
    hour, minute = map(int, time.split(":"))
    return ((hour - moment.hour) * 60 + minute - moment.minute) % MINUTES_A_DAY


def expect_no_arguments(lab):
    tool = lab.program.tools.get(TOOL)
    if tool and tool.required:
        fail(
            f"`{TOOL}` asks the model for {listed(tool.required)}, and should need no argument. "
            "A table of places cannot tell what the user's own clock says.",
            hint=CLOCK_HINT,
            at=TOOL,
        )


@check
def asks_the_model(lab):
    """The program asks the model"""
    expect_a_request(lab)


@check
def has_a_body(lab):
    """`get_user_time` is written"""
    if TOOL in lab.program.tools or not lab.program.defines(TOOL):
        return
    try:
        lab.program.call(TOOL)
    except Raised as raised:
        expect(
            raised.crash.kind != "NotImplementedError",
            f"The model had to guess: `{TOOL}` still raises `NotImplementedError`, and the agent "
            "does not know that it exists.",
            hint="Begin with step 1, the function's body.",
            at=TOOL,
        )
        raise


@check
def offers_the_tool(lab):
    """The model is offered the tool, with a description and no arguments"""
    expect_no_arguments(lab)
    expect_tool(lab, TOOL, hint=REGISTER_HINT)


@check
def returns_hours_and_minutes(lab):
    """It returns the time as `HH:MM`"""
    for program in every_start(lab):
        time = reading(program)
        expect(
            time not in ("", "null", "None"),
            f"`{TOOL}` returned nothing, where the time was expected.",
            hint="What a tool prints is for you. The model gets only what it returns.",
            at=TOOL,
        )
        expect(
            re.fullmatch(r"[0-9]{2}:[0-9]{2}", time),
            f"{when(program)}, `{TOOL}` returned `{time:.80}`. Expected: two digits, a colon and "
            "two digits, and nothing else.",
            hint="Look at how you turn the time into text.",
            at=TOOL,
        )


@check
def reads_the_local_clock(lab):
    """It follows the user's clock, in any zone and at any hour"""
    morning, evening = trips(lab)
    seen = (
        f"{when(morning)}, `{TOOL}` returned {reading(morning)}. "
        f"{when(evening)}, it returned {reading(evening)}."
    )
    if any(reading(trip) not in times_during(trip) for trip in trips(lab)):
        cause, hint = diagnosis(morning, evening)
        fail(f"{seen} {cause}", hint=hint, at=TOOL)
    expect(
        reading(lab.program) in times_during(lab.program),
        f"{when(lab.program)}, your own zone, `{TOOL}` returned {reading(lab.program)}.",
        hint=CLOCK_HINT,
        at=TOOL,
    )


def diagnosis(morning, evening):
    """Why the readings are wrong, and a hint."""
    offsets = {minutes_from(t.began.astimezone(UTC), reading(t)) for t in (morning, evening)}
    errors = [minutes_from(trip.began, reading(trip)) for trip in (morning, evening)]
    if errors == [0, MINUTES_A_DAY // 2]:
        return (
            "That is the 12-hour clock, on which the model cannot tell evening from morning.",
            "The zone is right. Compare your code for the hour with the one in “Reading a clock”.",
        )
    if reading(morning) == reading(evening):
        return "The time is fixed, or taken from a table. It must come from the clock.", CLOCK_HINT
    if len(offsets) == 1:
        return "The zone is fixed: that is the time in one place, wherever the user is.", CLOCK_HINT
    return "The hour and the minute on the user's clock were expected.", CLOCK_HINT


@check
def logs_the_call(lab):
    """It logs `[tool fired] get_user_time() -> HH:MM`"""
    for program in every_start(lab):
        logged = re.findall(r"\[tool fired\] get_user_time\(\) -> +(\d\d:\d\d)", program.output)
        expect(
            times_during(program).intersection(logged),
            f"{when(program)}, the tool ran but did not log that time. Expected a line like "
            f"`[tool fired] get_user_time() -> {reading(program)}`.",
            hint="Compare your line with that one, sign by sign. It must come before the `return`.",
            at=TOOL,
        )


@check
def prints_the_answer(lab):
    """The program prints the model's greeting"""
    for program in every_start(lab):
        expect_answer_printed(program)


@summary
def requests_and_tools(lab):
    yield from traffic(lab)


@explain
def mistakes_with_the_tool(lab, crash):
    expect_no_arguments(lab)
    if crash.kind == "NotImplementedError" and lab.program.uses_of(TOOL):
        fail(
            f"`{TOOL}` is registered, but its body is not written. The model asked for it, and it "
            "raised `NotImplementedError`.",
            hint="Steps 1 and 2 take the place of the `raise`.",
        )
    if "RunContext" in crash.message or "takes 0 positional arguments" in crash.message:
        fail(
            f"`{TOOL}` takes no context, but is registered as a tool that does.",
            hint="An agent has two decorators for tools. See which one the page's example uses.",
            at=TOOL,
        )
