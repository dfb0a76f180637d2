from datetime import timedelta
from zoneinfo import ZoneInfo

from track.checks import (
    CITIES,
    expect_a_request,
    expect_names,
    expect_only_the_tool_that_reads,
    field,
    is_prose,
    parse_time,
    shown,
    trying,
    winter_and_summer,
)
from track.model import TOOL

from lessons.lab.api import check, expect

AWKWARD_ZONES = ("Europe/Berlin", "Asia/Kathmandu", "America/St_Johns", "Australia/Adelaide")


@check
def tells_the_time(lab):
    """`get_local_time` is right in several zones, in January and in July"""
    expect_names(lab, TOOL)
    zones = [lab.random.choice(list(CITIES.values())), *AWKWARD_ZONES]
    for moment in winter_and_summer(lab):
        results = lab.program.probe(read_clocks, zones, moment.timestamp())
        for zone, result in zip(zones, results, strict=True):
            expect_the_time(result, zone, moment.astimezone(ZoneInfo(zone)))


def read_clocks(program, zones, timestamp):
    import time_machine

    with time_machine.travel(timestamp, tick=False):
        return [program.get_local_time(zone) for zone in zones]


def expect_the_time(result, zone, local):
    call = f"`get_local_time({zone!r})`"
    expect(
        field(result, "ok") is True
        and field(result, "tz") == zone
        and {"local_iso", "utc_offset"} <= result.keys(),
        f"{call} returned {shown(result)}. A dictionary was expected, with `ok` as True, that "
        "`tz`, `local_iso` and `utc_offset`.",
        hint="The assignment's table describes each key.",
        at=TOOL,
    )
    said, true_iso = parse_time(result["local_iso"]), local.isoformat()
    expect(
        said and said.tzinfo,
        f"{call} gave `local_iso` as {shown(result['local_iso'])}, which is not ISO text with an "
        "offset.",
        hint="A time has an offset only if it was made with a zone.",
        at=TOOL,
    )
    expect(
        said.utcoffset() == local.utcoffset() and abs(said - local) < timedelta(minutes=1),
        f"The check set the clock so that it was {true_iso} in {zone}, but {call} gave "
        f"{shown(result['local_iso'])}.",
        hint="Ask for the present moment in that zone, each time that the function is called.",
        at=TOOL,
    )
    expect(
        result["utc_offset"] == true_iso[-6:],
        f"In {local:%B}, {call} gave `utc_offset` as {shown(result['utc_offset'])}, where "
        f"`{true_iso[-6:]}` was expected.",
        hint="An offset is text: a sign, two digits, a colon, and minutes that may not be zero.",
        at=TOOL,
    )


@check
def reports_a_bad_zone(lab):
    """A zone that does not exist gives `ok: False` and an `error`"""
    for name in (f"Mars/Crater_{lab.random.randint(10, 99)}", "", "../Tokyo", "Europe"):
        hint = "`ZoneInfo` has more than one way to refuse a name. The page lists them."
        with trying(f"Given the zone {name!r}", hint=hint, at=TOOL):
            result = lab.program.call(TOOL, name)
        expect(
            field(result, "ok") is False and is_prose(field(result, "error"), 1),
            f"There is no zone {name!r}, yet `get_local_time` returned {shown(result)}. `ok` as "
            "False and an `error` in words were expected.",
            hint="The model can act only on a failure that it is told about.",
            at=TOOL,
        )


@check
def validates_its_arguments(lab):
    """`GetLocalTimeArgs` requires `tz`, a string with a description"""
    expect_names(lab, "GetLocalTimeArgs")
    schema = lab.program.probe(schema_of_the_arguments)
    at = "GetLocalTimeArgs"
    expect(schema, f"`{at}` is not a pydantic model.", hint="Look at its base class.", at=at)
    tz, required = field(field(schema, "properties"), "tz"), field(schema, "required")
    expect(
        field(tz, "type") == "string",
        "`GetLocalTimeArgs` has no field `tz` of the type `str`.",
        hint="A field is a name with a type, in the body of the class.",
        at=at,
    )
    expect(
        required == ["tz"],
        f"`GetLocalTimeArgs` requires {shown(required or [])}, where `tz` alone was expected.",
        hint="A field with a default is optional, and `Field` takes an unnamed value as a default.",
        at=at,
    )
    expect(
        is_prose(field(tz, "description"), 1),
        "The field `tz` has no description, so a model may send a city in place of a zone.",
        hint="See how `LoanArgs` describes its field.",
        at=at,
    )


def schema_of_the_arguments(program):
    from pydantic import BaseModel

    arguments = program.GetLocalTimeArgs
    if isinstance(arguments, type) and issubclass(arguments, BaseModel):
        return arguments.model_json_schema()
    return None


@check
def offers_the_tool(lab):
    """The model is offered the tool, with a description and that schema"""
    expect_a_request(lab)
    tool = lab.program.tools.get(TOOL)
    expect(
        tool and tool.description.strip(),
        f"The model was sent no description of a tool named `{TOOL}`, so it did not use one.",
        hint="Say in a sentence what the tool does.",
        at="TOOLS",
    )
    expect(
        tool.parameters == field(lab.program.probe(schema_of_the_arguments), "properties"),
        f"The tool's parameters are {shown(tool.parameters)}, which is not the schema of "
        "`GetLocalTimeArgs`.",
        hint="Have the class write its own schema.",
        at="TOOLS",
    )
    expect_only_the_tool_that_reads(lab)


@check
def sends_the_result(lab):
    """The model is sent the tool's result"""
    expect(
        any(field(use.value, "local_iso") for use in lab.program.uses_of(TOOL)),
        f"The model never got a time from `{TOOL}`. Its last words were: "
        f"“{lab.program.answer or 'a request for a tool'}”",
        hint="Keep the starter's `ask`, and its question about a real city.",
        at="ask",
    )
