from model import ONE_SENTENCE, reply
from track.checks import expect_a_request, expect_answer_printed, start_with, unguessable
from track.model import CITIES, mentions

from lessons.lab.api import check, expect, explain, fail, summary


@check
def asks_the_model(lab):
    """The program runs an agent"""
    expect_a_request(lab)


@check
def prints_the_answer(lab):
    """It prints the model's answer"""
    expect_answer_printed(lab.program)


@check
def has_instructions(lab):
    """The agent is told its job, and to answer in one sentence"""
    expect(lab.program.requests, "The API refused every request. The trace says why.")
    chat = lab.program.requests[-1]
    hint = "Step 3 gives them to the agent itself, apart from any question."
    expect(
        chat.system or not mentions(ONE_SENTENCE, chat.question),
        "Your instructions were sent inside the user's message, so the model cannot tell your "
        "words from the user's.",
        hint=hint,
        at="agent",
    )
    expect(chat.system, "The request had no instructions.", hint=hint, at="agent")
    seen = f"The instructions, “{chat.system:.200}”,"
    expect(
        mentions("trip|travel", chat.system),
        f"{seen} do not say what the agent is for. Expected the word “trip” or “travel”.",
        at="agent",
    )
    expect(
        mentions(ONE_SENTENCE, chat.system),
        f"{seen} do not ask for one sentence.",
        hint="The practice model follows rules, and looks for the words “one sentence”.",
        at="agent",
    )


@check
def answers_another_message(lab):
    """It answers whichever message it is given"""
    message = f"What is worth a visit in {lab.random.choice(list(CITIES))}?"
    expect_answer_printed(start_with(lab, message, model=unguessable(lab, reply)))


@summary
def what_was_sent(lab):
    yield f"Model calls: {lab.program.model_calls}"
    for chat in lab.program.requests[-1:]:
        yield f"Instructions sent: {chat.system or 'none'}"


@explain
def first_slips(lab, crash):
    if "'coroutine' object" in crash.message:
        fail(
            "`run` gave you a coroutine and not a result: it is the `async` way to run an agent, "
            "and must be awaited.",
            hint="The page's example uses the method that waits for the answer.",
            at=".run(",
        )
    if "Unknown model" in crash.message:
        fail(
            "Pydantic AI cannot tell which provider serves that model.",
            hint="The name has two parts, with a colon between them. Compare it with step 1.",
        )
