from functools import cache

from track.brief import expect_only_the_tool_that_reads
from track.endpoint import (
    ENDPOINT,
    FAILURES,
    HANG_SECONDS,
    a_sound_response,
    expect_a_502,
    expect_a_deadline,
    expect_a_timeout_on_the_model,
    expect_a_working_endpoint,
    expect_bad_goals_refused,
    expect_nothing_internal,
    post,
)
from track.server import post_goals
from track.times import CITIES, is_right
from track.values import field, is_number, parsed, shown

from lessons.lab.api import check, expect

ENDLESS_GOAL = "Keep checking the time in {}."


@check
def serves_the_agent(lab):
    """`POST /v1/timezone-agent` returns the agent's result, from a new run each time"""
    goal = expect_a_working_endpoint(lab)
    expect_only_the_tool_that_reads(lab)
    earlier = lab.program.last_call.requests
    lab.program.probe(post_goals, [{"goal": goal}])
    later = lab.program.last_call.requests
    expect(
        later,
        f"Asked “{goal}” a second time, the endpoint sent the model no request. A new run was "
        "expected, since the time moves on.",
        hint="An answer that was kept is out of date a second later.",
        at=ENDPOINT,
    )
    expect(
        earlier and len(later[0].turns) <= len(earlier[0].turns),
        "A second caller's request to the model still held the first caller's messages. Each run "
        "was expected to begin with its own goal.",
        hint="Does any list of messages outlive a run?",
        at="run_agent",
    )


@check
def refuses_a_bad_goal(lab):
    """A goal that is missing, empty or too long gets a 422"""
    expect_bad_goals_refused(lab)
    goals = ["x", "é" * 200]
    responses = lab.program.probe(post_goals, [{"goal": goal} for goal in goals])
    for goal, (status, _) in zip(goals, responses, strict=True):
        expect(
            status == 200,
            f"A goal of length {len(goal)} got status {status}, where 200 was expected.",
            hint="Both 1 and 200 characters are allowed, however many bytes they take.",
            at="AgentRequest",
        )
    expect(
        any(goals[-1] in chat.question for chat in lab.program.last_call.requests),
        "A goal of 200 characters was accepted, but the model was not sent the whole of it.",
        hint="The city may be its last word. Hand the goal to the agent as it came.",
        at=ENDPOINT,
    )


@cache
def a_stopped_response(lab):
    return post(lab, "Tirane", [[0, None]], goal=ENDLESS_GOAL)


@check
def passes_a_stop_on(lab):
    """A run that was stopped is still a 200, with its status"""
    response = a_stopped_response(lab)
    status, body = field(response, "status"), parsed(field(response, "text"))
    expect(
        status == 200
        and field(body, "status") == "stopped"
        and field(body, "turns") == field(response, "requests")
        and "answer" in body,
        f"For a run that used up its turns, the endpoint sent status {status} and {shown(body)}. "
        "A 200 was expected, with `status` as `stopped`, and the run's `answer` and `turns`.",
        hint="Answer in the same way however the run ended. The caller reads its `status`.",
        at=ENDPOINT,
    )


@check
def keeps_the_trace_inside(lab):
    """A caller is shown `status`, `answer` and `turns`, and nothing else"""
    expect_nothing_internal(a_sound_response(lab), "a run that was done")
    expect_nothing_internal(a_stopped_response(lab), "a run that was stopped")


@check
def gives_up_in_time(lab):
    """A run that outlasts `TIMEOUT_SECONDS` gets a 504"""
    expect_a_deadline(lab)
    # A busy machine can blur the short try. Unless that one is clearly right, the long one decides.
    for timeout, city in [(0.03, "Minsk"), (0.5, "Sofia")]:
        response = post(lab, city, [[0.4 * timeout, None]], timeout=timeout, goal=ENDLESS_GOAL)
        status, seconds = field(response, "status"), field(response, "seconds")
        share = seconds / timeout if is_number(seconds) else 0
        if status == 504 and 0.9 < share < 1.4 and field(response, "requests") != 1:
            return
    situation = (
        f"With `TIMEOUT_SECONDS` at {timeout} and a run of four requests that took "
        f"{0.4 * timeout} s each"
    )
    expect(
        status == 504,
        f"{situation}, the status was {status}, where 504 was expected for so long a run.",
        hint="One deadline of that length covers the whole run, however many requests it makes.",
        at=ENDPOINT,
    )
    expect(
        share > 0.9,
        f"{situation}, your endpoint gave up before its time was over.",
        hint="Wait for as many seconds as that constant says.",
        at=ENDPOINT,
    )


@check
def serves_callers_side_by_side(lab):
    """While one run waits for the model, another caller is answered"""
    city, zone = lab.random.choice(list(CITIES.items()))
    steps = [[HANG_SECONDS, None], [0, None]]
    slow = post(lab, "Belgrade", steps, other=f"What time is it in {city}?")
    quick = field(slow, "other")
    expect(
        field(quick, "was_prompt"),
        "The check held up one caller's request to the model. A second caller then had to wait "
        "too, where an answer at once was expected.",
        hint="In an `async def`, any wait without `await` stops every caller. So does a lock, or "
        "a pool of one thread.",
        at=ENDPOINT,
    )
    for response, own, other in [(slow, "Europe/Belgrade", city), (quick, zone, "Belgrade")]:
        body = parsed(field(response, "text"))
        expect(
            is_right(lab, field(body, "answer"), own) and other not in str(body),
            f"Of two callers at once, the one who asked about {own} got {shown(body)}. A result "
            "of their own was expected, with nothing of the other's.",
            hint="Runs overlap, so whatever is kept outside a function is shared by all callers.",
            at=ENDPOINT,
        )


@check
def reports_a_failed_provider(lab):
    """A provider's failure gets a 502, and no failure shows its details"""
    for kind in FAILURES:
        expect_a_502(lab, kind)
    post(lab, "Sarajevo", [[0, "bug"]])


@check
def ends_a_request_that_hangs(lab):
    """No request to the model waits longer than `TIMEOUT_SECONDS`"""
    expect_a_timeout_on_the_model(lab)
