"""What the checks of the case study's lessons share."""

import math
import re
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo

from track.model import TOOL, known_places, timezone_agent

from lessons.lab.api import Raised, expect, fail

BOUNDS = {
    "questions": 20,
    "pass_rate": 0.9,
    "p95_seconds": 3,
    "cost_dollars": 0.01,
    "turns": 4,
    "write_tools": 0,
}
ENDPOINT = ('@app.post("/v1/timezone-agent"', "@app.post", "@app.", "app")
CITIES = {
    "Bogota": "America/Bogota",
    "Helsinki": "Europe/Helsinki",
    "Manila": "Asia/Manila",
    "Kabul": "Asia/Kabul",
    "Halifax": "America/Halifax",
    "Hobart": "Australia/Hobart",
}
ISO_TIME = r"\d{4}-\d\d-\d\dT[\d:.]+[+-]\d\d:\d\d"


def shown(value):
    return f"`{value!r:.160}`"


def field(value, key):
    return value.get(key) if isinstance(value, dict) else None


def is_number(value):
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e12


def is_close(seen, expected):
    return is_number(seen) and math.isclose(seen, expected, rel_tol=0.001, abs_tol=1e-9)


def is_prose(value, least_words=3):
    return isinstance(value, str) and "TODO" not in value and len(value.split()) >= least_words


def value_of(lab, name):
    expect_names(lab, name)
    return lab.program.probe(top_level_value, name)


def top_level_value(program, name):
    return getattr(program, name)


def expect_names(lab, *names):
    if not lab.program.defines(*names):
        missing = next(name for name in names if not lab.program.defines(name))
        fail(
            f"Your program has no `{missing}` at its top level.",
            hint="The assignment lists the names that the check looks for.",
        )


@contextmanager
def trying(what, *, hint, at):
    """If the program raises, say what the check had given it."""
    try:
        yield
    except Raised as raised:
        crash = raised.crash
        fail(
            f"{what}, your code raised `{crash.kind}`: {crash.message:.200}",
            hint=hint,
            at=crash.place or at,
        )


def expect_a_request(lab):
    expect(
        lab.program.model_calls,
        "Your program sent no request to the model. Printing the expected lines is not enough: "
        "the check watches what the program does.",
        hint="Keep the starter's last lines, and make sure that they reach the model.",
    )


def expect_the_agreed_bounds(lab):
    bounds = field(value_of(lab, "BRIEF"), "bounds")
    hint = 'Each bound is a plain number in `BRIEF["bounds"]`. A rate runs from 0 to 1.'
    for name, limit in BOUNDS.items():
        expect(
            field(bounds, name) is not None,
            f"The brief has no bound `{name}`. The number {limit} was agreed.",
            hint=hint,
            at="BRIEF",
        )
        expect(
            is_close(field(bounds, name), limit),
            f"The brief's bound `{name}` is {shown(field(bounds, name))}, where the number "
            f"{limit} was agreed.",
            hint=hint,
            at="BRIEF",
        )


def winter_and_summer(lab):
    """A moment in January and one in July, so that no verdict depends on the day of the run."""
    return [
        datetime(2026, month, 5, tzinfo=UTC) + timedelta(seconds=lab.random.randrange(20 * 86400))
        for month in (1, 7)
    ]


@cache
def load_zone(name):
    """`ZoneInfo` keeps only eight unused zones, so a golden set would be read again each time."""
    return ZoneInfo(name)


def find_zone(name):
    try:
        return load_zone(name)
    except (KeyError, ValueError, OSError, TypeError):
        return None


def parse_time(text):
    try:
        return datetime.fromisoformat(text)
    except (TypeError, ValueError):
        return None


def is_right(lab, answer, zone):
    """Whether an answer given during this run meets the brief."""
    if not isinstance(answer, str):
        return False
    found = re.search(ISO_TIME, answer)
    if zone is None:
        return not found and "unknown city" in answer.lower()
    said = parse_time(found[0]) if found else None
    return (
        said is not None
        and zone in answer
        and abs(said - lab.program.now()) < timedelta(minutes=1)
        and said.utcoffset() == said.astimezone(load_zone(zone)).utcoffset()
    )


@cache
def golden_set(lab):
    """The learner's questions, each with the zone that it expects."""
    golden = value_of(lab, "GOLDEN")
    pair_hint = "Each entry is a question and a zone's name, or a question and `None`."
    expect(isinstance(golden, list), "`GOLDEN` is not a list.", hint=pair_hint, at="GOLDEN")
    for entry in golden:
        expect(
            isinstance(entry, list) and len(entry) == 2 and isinstance(entry[0], str),
            f"`GOLDEN` holds {shown(entry)}, which is not a question with its zone.",
            hint=pair_hint,
            at="GOLDEN",
        )
        expect_the_true_zone(*entry)
    zones = dict(golden)
    expect(
        len(zones) == len(golden) >= BOUNDS["questions"],
        f"`GOLDEN` has {len(golden)} questions, {len(zones)} of them different. The brief asks "
        "for at least 20, with no repeats.",
        hint="Add cases that the set does not cover yet.",
        at="GOLDEN",
    )
    return zones


def expect_the_true_zone(question, zone):
    hint = (
        "A golden answer comes from a map, never from the agent that it is meant to test. If you "
        "mean another place of that name, put its country after a comma."
        if zone
        else "If you meant to invent a place, give it a name with no real place in it."
    )
    expect(
        zone is None or find_zone(zone),
        f"For “{question:.100}”, `GOLDEN` expects {shown(zone)}, and there is no such zone.",
        hint="For a place that does not exist, the zone is `None`.",
        at="GOLDEN",
    )
    places = known_places(question)
    # “Perth, Scotland” is not the Perth in the model's atlas.
    if len(places) == 1 and not re.search(rf"{re.escape(places[0].name)}, [A-Z]", question):
        expect(
            zone == places[0].zone,
            f"For “{question:.100}”, `GOLDEN` expects {shown(zone)}, but {places[0].name} is in "
            f"`{places[0].zone}`.",
            hint=hint,
            at="GOLDEN",
        )


@cache
def last_answers(lab):
    """What the model finally said to each question. It is a pure function, so ask it again."""
    last_requests = {chat.question: chat for chat in lab.program.requests}
    return {question: timezone_agent(chat).text for question, chat in last_requests.items()}


def wrong_answers(lab):
    """The golden questions that the program's own agent got wrong, by the check's own scoring."""
    expect_a_request(lab)
    answers = last_answers(lab)
    for question in golden_set(lab):
        expect(
            question in answers,
            f"The model was never asked “{question:.100}”, which is in `GOLDEN`.",
            hint="With no message given, the program must run the whole eval on the real agent.",
            at="run_eval",
        )
    return {
        question: answers[question]
        for question, zone in golden_set(lab).items()
        if not is_right(lab, answers[question], zone)
    }


def expect_an_agent_within_the_brief(lab):
    expect_the_agreed_bounds(lab)
    wrong, asked = wrong_answers(lab), len(golden_set(lab))
    expect(
        (asked - len(wrong)) / asked >= BOUNDS["pass_rate"],
        f"Your agent got {asked - len(wrong)} of {asked} golden questions right, and the brief "
        "asks for at least 90%.",
        hint="Keep the starter's system prompt, aliases and tool.",
        at="SYSTEM",
    )
    expect_only_the_tool_that_reads(lab)


def expect_only_the_tool_that_reads(lab):
    others = [name for name in lab.program.tools if name != TOOL]
    expect(
        not others,
        f"The model was also offered `{'`, `'.join(others):.200}`. This project has one tool, "
        f"`{TOOL}`, which only reads.",
        hint="The brief allows no tool that writes.",
        at="TOOLS",
    )


def nearest_rank(values, percent):
    return sorted(values)[math.ceil(len(values) * percent / 100) - 1]


def figures_of(rows):
    """The latency and cost that a run's rows amount to."""
    seconds = [sum(call["seconds"] for call in row["calls"]) for row in rows]
    return {
        "p50_seconds": nearest_rank(seconds, 50),
        "p95_seconds": nearest_rank(seconds, 95),
        "cost_dollars": max(sum(call["dollars"] for call in row["calls"]) for row in rows),
    }


def post_goals(program, bodies):
    """A probe: the status and the JSON with which the endpoint answers each body."""
    from fastapi.testclient import TestClient

    with TestClient(program.app) as web:
        responses = [web.post("/v1/timezone-agent", json=body) for body in bodies]
    return [
        [each.status_code, each.json() if "json" in each.headers.get("content-type", "") else None]
        for each in responses
    ]


def is_an_app(program):
    from fastapi import FastAPI

    return isinstance(getattr(program, "app", None), FastAPI)


def expect_a_working_endpoint(lab):
    expect(
        lab.program.probe(is_an_app),
        "Your program has no FastAPI application named `app` at its top level.",
        hint="`uvicorn main:app` looks for that name.",
        at="app",
    )
    city, zone = lab.random.choice(list(CITIES.items()))
    goal = f"What time is it in {city}?"
    [[status, body]] = lab.program.probe(post_goals, [{"goal": goal}])
    advice = {
        404: "No route has that path. Compare yours letter by letter.",
        405: "The path exists, but not for POST.",
        422: "FastAPI reads the body only into a parameter whose type is a pydantic model.",
    }
    expect(
        status == 200,
        f"`POST /v1/timezone-agent` with the goal “{goal}” got status {status}, where 200 was "
        f"expected. The body was {shown(body)}.",
        hint=advice.get(status, "A sound request gets the agent's result."),
        at=ENDPOINT,
    )
    expect(
        lab.program.last_call.model_calls
        and field(body, "status") == "done"
        and is_right(lab, field(body, "answer"), zone)
        and {"turns", "trace"} <= body.keys(),
        f"For “{goal}” the endpoint sent {shown(body)}, which is not the agent's result for that "
        "goal, with its `status`, `answer`, `turns` and `trace`.",
        hint="Run the agent on the request's own goal, and return the whole dictionary.",
        at=ENDPOINT,
    )
