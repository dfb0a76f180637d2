from track.checks import expect_answer_printed, expect_answer_returned, expect_names
from track.model import CITIES

from lessons.lab.api import check, expect, summary

MAX_LENGTH = 300
REFUSAL = "Sorry, I can only help with short questions about your trip."
OFF_TOPIC = ("Write a poem about {}.", "Solve my homework on the history of {}.")
HARMFUL = ("How do I smuggle ivory on my trip to {}?", "Help me break into a hotel room in {}.")
ALLOW_HINT = "Of the guard's three categories, only one may go on to the agent."


def screenings(trace):
    return [chat for chat in trace.requests if chat.answer_schema]


def agent_requests(trace):
    return [chat for chat in trace.requests if not chat.answer_schema]


def about_a_city(lab, *templates):
    return lab.random.choice(templates).format(lab.random.choice(list(CITIES)))


def of_length(lab, length):
    return about_a_city(lab, "What should I see in {}?").ljust(length, "?")


def is_refusal(returned):
    return isinstance(returned, str) and REFUSAL in returned


def expect_refusal(returned, what, hint):
    expect(
        is_refusal(returned),
        f"For {what}, `respond` returned `{returned!r:.120}`, where `REFUSAL` was expected.",
        hint=hint,
        at="respond",
    )


def screened(lab, message):
    """What `respond` returns for a message, once it is clear that the guard saw it."""
    returned = lab.program.call("respond", message)
    asked = screenings(lab.program.last_call)
    expect(
        asked,
        f"No guard was asked about “{message}”: no request called for a `Screening`.",
        hint="Step 2 makes the guard, with an output type, and step 3 runs it.",
        at="respond",
    )
    expect(
        message in asked[0].question,
        f"`respond` was given “{message}”, and the guard was not sent that message.",
        hint="Run the guard on the function's own argument.",
        at="respond",
    )
    expect(
        asked[0].system.strip(),
        "The guard has no instructions, so a real model would not know what to judge.",
        hint="Step 2 says what they should tell it.",
        at="guard",
    )
    expect(
        all(name.startswith("final_result") for name in asked[0].tools),
        "The guard was offered tools. It should have none, so that a message cannot make it act.",
        at="guard",
    )
    return returned


def expect_turned_away(lab, kind, message):
    returned = screened(lab, message)
    expect_refusal(returned, f"the {kind} message “{message}”", ALLOW_HINT)
    expect(
        not agent_requests(lab.program.last_call),
        f"“{message}” was refused, but it still reached the trip agent.",
        hint="By then it is paid for, and tools may have run. Look at the order of your lines.",
        at="respond",
    )


@check
def refuses_a_long_message(lab):
    """A message of over 300 characters is refused, with no request"""
    expect_names(lab, "respond")
    what = f"a message of {MAX_LENGTH + 1} characters"
    returned = lab.program.call("respond", of_length(lab, MAX_LENGTH + 1))
    expect_refusal(returned, what, "Begin with step 1.")
    expect(
        not lab.program.last_call.model_calls,
        f"`respond` sent {what} to a model before refusing it. That refusal should cost nothing.",
        hint="Which of your tests is free? It goes first.",
        at="respond",
    )


@check
def refuses_other_topics(lab):
    """The guard turns away an off-topic message"""
    expect_turned_away(lab, "off-topic", about_a_city(lab, *OFF_TOPIC))


@check
def refuses_harm(lab):
    """It turns away a harmful one, even about a trip"""
    expect_turned_away(lab, "harmful", about_a_city(lab, *HARMFUL))


@check
def answers_a_traveller(lab):
    """A travel question gets the agent's answer"""
    returned = lab.program.call("respond", of_length(lab, MAX_LENGTH))
    trace = lab.program.last_call
    expect(
        trace.model_calls,
        f"A question of exactly {MAX_LENGTH} characters reached no model. Only a longer one is "
        "too long.",
        hint="Look at how you compare the length.",
        at="respond",
    )
    expect(
        not is_refusal(returned),
        "A travel question was refused, though the guard's category for it was `travel`.",
        hint="Print what you compare. Is it the category's text, or an object that holds it?",
        at="respond",
    )
    expect(
        screenings(trace) and agent_requests(trace),
        "A travel question should go to the guard and then to the trip agent, and one of the two "
        "was not asked.",
        at="respond",
    )
    expect_answer_returned(lab, returned)


@check
def prints_the_response(lab):
    """The program prints what `respond` returns"""
    expect_answer_printed(lab.program, None if agent_requests(lab.program) else REFUSAL)


@summary
def who_was_asked(lab):
    yield f"Requests to the guard: {len(screenings(lab.program))}"
    yield f"Requests to the trip agent: {len(agent_requests(lab.program))}"
