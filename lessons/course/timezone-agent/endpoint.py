"""What the endpoint must do, in the lesson that adds it and in the finished project."""

import re
from functools import cache
from itertools import product

from track.model import TOOL
from track.server import post_goals, post_to_a_bad_provider, serve
from track.times import CITIES, is_right
from track.values import TRACEBACK, field, is_number, parsed, shown, value_of

from lessons.lab.api import expect

ENDPOINT = ('@app.post("/v1/timezone-agent"', "@app.post", "@app.", "app")
CLIENT = ("OpenAI(", "client")
PUBLIC_KEYS = {"status", "answer", "turns"}
TIMEOUT_SECONDS = 8
# Only a wrong program waits this long.
HANG_SECONDS = 3
FAILURES = {
    "APIConnectionError": ("Riga", [[0, "connection"]]),
    "RateLimitError": ("Vilnius", [[0, 429]]),
    "AuthenticationError": ("Skopje", [[0, 401]]),
    "InternalServerError": ("Zagreb", [[0, None], [0, 500]]),
}


@cache
def has_an_app(lab):
    return lab.program.probe(serve)


def expect_a_working_endpoint(lab):
    """Returns the goal that it tried."""
    expect(
        has_an_app(lab),
        "When your file is imported, it has no FastAPI application named `app`.",
        hint="`uvicorn main:app` looks for that name at the top level, outside any `__main__` "
        "guard.",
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
        and field(body, "turns") == lab.program.last_call.model_calls,
        f"For “{goal}” the endpoint sent {shown(body)}, which is not the agent's result for that "
        "goal, with its `status`, `answer` and `turns`.",
        hint="Run the agent on the request's own goal, and answer with what it returns.",
        at=ENDPOINT,
    )
    return goal


def expect_bad_goals_refused(lab):
    bodies = {
        "no goal": {},
        "`null` as its goal": {"goal": None},
        "a number as its goal": {"goal": 7},
        "a list as its goal": {"goal": ["Oslo"]},
        "an empty goal": {"goal": ""},
        "a goal of 201 characters": {"goal": "x" * 201},
    }
    hint = "Put the limits on the field of the request's model, and FastAPI enforces them."
    responses = lab.program.probe(post_goals, list(bodies.values()))
    for description, (status, _) in zip(bodies, responses, strict=True):
        expect(
            status == 422,
            f"A request with {description} got status {status}, where 422 was expected.",
            hint=hint,
            at="AgentRequest",
        )
    expect(
        not lab.program.last_call.model_calls,
        "A request that was refused had already been sent to the model, which costs money.",
        hint=hint,
        at="AgentRequest",
    )


def post(lab, city, steps, *, timeout=TIMEOUT_SECONDS, goal="What time is it in {}?", other=None):
    """How the endpoint answers when the provider takes these steps, which must stay private."""
    secret = f"org-{lab.random.getrandbits(40):010x}"
    response = lab.program.probe(
        post_to_a_bad_provider, goal.format(city), city, steps, timeout, secret, other
    )
    is_a_bug = steps[-1][1] == "bug"
    error = "an unexpected exception's text" if is_a_bug else "the provider's own error"
    for part, (private, what) in product(
        ("text", "headers"), [(TRACEBACK, "a traceback"), (secret, error)]
    ):
        expect(
            private not in str(field(response, part)),
            f"Your endpoint's {field(response, 'status')} showed the caller {what}, in its {part}: "
            f"{shown(field(response, part))}. Words of your own were expected.",
            hint="An exception's text can name your account and your files. Log it if you like, "
            "and tell the caller only what kind of thing went wrong.",
            at=ENDPOINT,
        )
    return response


@cache
def a_sound_response(lab):
    return post(lab, "Ljubljana", [[0, None]])


def expect_nothing_internal(response, run):
    body = parsed(field(response, "text"))
    extra = sorted(body.keys() - PUBLIC_KEYS) if isinstance(body, dict) else []
    expect(
        not extra,
        f"For {run}, your endpoint showed the caller {shown(extra)}. Only `status`, `answer` and "
        "`turns` were expected: a run's trace and its costs are for you alone.",
        hint="Name the keys that may leave. Whatever a result gains later then stays inside.",
        at=ENDPOINT,
    )
    for part, internal in [
        ("text", rf"{TOOL}|local_iso"),
        ("headers", rf"(?i){TOOL}|local_iso|cost|dollar|tokens"),
    ]:
        found = re.search(internal, str(field(response, part)))
        expect(
            not found,
            f"For {run}, the response had {shown(found and found[0])} in its {part}. Nothing of "
            "the run's trace or its costs was expected there.",
            hint="A caller can read every part of a response. Only a log is yours alone.",
            at=ENDPOINT,
        )


def expect_a_timeout_on_the_model(lab):
    timeouts = field(a_sound_response(lab), "timeouts")
    timeouts = timeouts if isinstance(timeouts, list) else []
    if too_long := [each for each in timeouts if not is_number(each) or each > TIMEOUT_SECONDS]:
        wait = f"for {too_long[0]:g} s" if is_number(too_long[0]) else "for ever"
        # An async program can do without one, if its deadline cancels the request.
        hung = post(lab, "Bratislava", [[HANG_SECONDS, "connection"]], timeout=0.5)
        expect(
            field(hung, "was_cancelled"),
            f"After the caller's 504, a request to the model that hangs would go on waiting {wait}"
            f". A timeout of {TIMEOUT_SECONDS} s at most was expected on every request.",
            hint="The deadline ends your wait, and not the thread's. The client has a limit of its "
            "own, in seconds.",
            at=CLIENT,
        )
    elif timeouts:
        expect(
            timeouts[0] >= 1,
            f"A run's first request to the model had a timeout of {timeouts[0]:g} s, where one "
            "second or more was expected. A real model would seldom answer in that time.",
            hint="The client counts its timeout in seconds.",
            at=CLIENT,
        )


def expect_a_deadline(lab):
    timeout = value_of(lab, "TIMEOUT_SECONDS")
    expect(
        timeout == TIMEOUT_SECONDS,
        f"`TIMEOUT_SECONDS` is {shown(timeout)}, where {TIMEOUT_SECONDS} was expected.",
        hint="The check shortens it by itself.",
        at="TIMEOUT_SECONDS",
    )
    response = post(lab, "Tallinn", [[HANG_SECONDS, "connection"]], timeout=0.005)
    situation = "The check set `TIMEOUT_SECONDS` to a fraction of a second and made the model hang."
    expect(
        field(response, "was_prompt"),
        f"{situation} Your endpoint waited for the model all the same.",
        hint="Does the agent run in another thread, and does the wait read that constant?",
        at=ENDPOINT,
    )
    expect(
        field(response, "status") == 504,
        f"{situation} Your endpoint gave up in time, but with status {field(response, 'status')}, "
        "where 504 was expected.",
        hint="Catch the `TimeoutError`. An `HTTPException` sets the status only if it is raised.",
        at=ENDPOINT,
    )


def expect_a_502(lab, kind):
    status = field(post(lab, *FAILURES[kind]), "status")
    expect(
        status == 502,
        f"The check made the OpenAI client raise `{kind}`, one kind of `APIError`. Your "
        f"endpoint sent status {status}, where 502 was expected.",
        hint="An error in the thread comes out at the `await`. It needs an `except` of its "
        "own, which covers every kind of `APIError`.",
        at=ENDPOINT,
    )
