from track.checks import (
    ENDPOINT,
    expect_a_working_endpoint,
    expect_only_the_tool_that_reads,
    field,
    post_goals,
    shown,
    value_of,
)

from lessons.lab.api import check, expect


@check
def serves_the_agent(lab):
    """`POST /v1/timezone-agent` returns the agent's result"""
    expect_a_working_endpoint(lab)
    expect_only_the_tool_that_reads(lab)


@check
def refuses_a_bad_goal(lab):
    """A goal that is missing, empty or too long gets a 422"""
    bodies = {
        "no goal": {},
        "a number as its goal": {"goal": 7},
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
    goals = ["x", "x" * 200]
    responses = lab.program.probe(post_goals, [{"goal": goal} for goal in goals])
    for goal, (status, _) in zip(goals, responses, strict=True):
        expect(
            status == 200,
            f"A goal of length {len(goal)} got status {status}, where 200 was expected.",
            hint="Both 1 and 200 characters are allowed.",
            at="AgentRequest",
        )


@check
def passes_a_stop_on(lab):
    """A run that was stopped is still a 200, with its status"""
    [[status, body]] = lab.program.probe(post_goals, [{"goal": "Keep checking the time in Oslo."}])
    expect(
        status == 200 and field(body, "status") == "stopped",
        f"For a run that used up its turns, the endpoint sent status {status} and {shown(body)}. "
        "A 200 with the `stopped` result was expected.",
        hint="Return whatever `run_agent` returns. The caller reads its `status`.",
        at=ENDPOINT,
    )


def post_to_a_bad_provider(program, timeout, hang_seconds, kind):
    """A probe: the client hangs, then fails. Gives the status, and whether it came in mid-hang."""
    import threading

    import httpx2
    import openai
    from fastapi.testclient import TestClient

    released, gave_up = threading.Event(), threading.Event()

    def bad_request(*args, **kwargs):
        released.wait(hang_seconds)
        gave_up.set()
        request = httpx2.Request("POST", "/chat/completions")
        if kind == "RateLimitError":
            refusal = httpx2.Response(429, request=request)
            raise openai.RateLimitError("Too many requests.", response=refusal, body=None)
        raise openai.APIConnectionError(request=request)

    saved = program.TIMEOUT_SECONDS, openai.OpenAI.request
    program.TIMEOUT_SECONDS, openai.OpenAI.request = timeout, bad_request
    try:
        with TestClient(program.app, raise_server_exceptions=False) as web:
            response = web.post("/v1/timezone-agent", json={"goal": "What time is it in Oslo?"})
            was_prompt = not gave_up.is_set()
            released.set()
    finally:
        program.TIMEOUT_SECONDS, openai.OpenAI.request = saved
    return response.status_code, was_prompt


@check
def gives_up_in_time(lab):
    """A run that outlasts `TIMEOUT_SECONDS` gets a 504"""
    timeout = value_of(lab, "TIMEOUT_SECONDS")
    expect(
        timeout == 8,
        f"`TIMEOUT_SECONDS` is {shown(timeout)}, where 8 was expected.",
        hint="The check shortens it by itself.",
        at="TIMEOUT_SECONDS",
    )
    status, was_prompt = lab.program.probe(post_to_a_bad_provider, 0.005, 1, "APIConnectionError")
    situation = "The check set `TIMEOUT_SECONDS` to a fraction of a second and made the model hang."
    expect(
        was_prompt,
        f"{situation} Your endpoint waited for the model all the same.",
        hint="Does the agent run in another thread, and does the wait read that constant?",
        at=ENDPOINT,
    )
    expect(
        status == 504,
        f"{situation} Your endpoint gave up in time, but with status {status}, where 504 was "
        "expected.",
        hint="Catch the `TimeoutError`. An `HTTPException` sets the status only if it is raised.",
        at=ENDPOINT,
    )


@check
def reports_a_failed_provider(lab):
    """A provider's failure gets a 502"""
    for kind in ("APIConnectionError", "RateLimitError"):
        status, _ = lab.program.probe(post_to_a_bad_provider, 8, 0, kind)
        expect(
            status == 502,
            f"The check made the OpenAI client raise `{kind}`, one kind of `APIError`. Your "
            f"endpoint sent status {status}, where 502 was expected.",
            hint="An error in the thread comes out at the `await`. It needs an `except` of its "
            "own, which covers every kind of `APIError`.",
            at=ENDPOINT,
        )
