import re

from model import reply
from track.checks import AGENT_RUN, expect_a_request, expect_answer_printed, start_with, unguessable
from track.model import CITIES

from lessons.lab.api import check, expect, explain, fail, summary

USAGE = r"Usage: *requests=(\d+),? +in=(\d+),? +out=(\d+)"
USAGE_PRINT = ("Usage:", ".usage", *AGENT_RUN)
HISTORY_UPDATE = (".all_messages", ".new_messages", *AGENT_RUN, "history")


def expect_usage(program, model):
    printed = re.findall(USAGE, program.output)
    expect(
        len(printed) >= len(program.requests),
        f"Your program made {len(program.requests)} runs and printed {len(printed)} usage lines "
        "of the form `Usage: requests=1 in=24 out=18`.",
        hint="Step 1 prints one after each run, inside the loop.",
        at=USAGE_PRINT,
    )
    for number, chat in enumerate(program.requests, 1):
        used = ("1", str(chat.tokens), str(model(chat).tokens))
        expect(
            used in printed,
            "For run {}, your program printed `requests={} in={} out={}`, where "
            "`requests={} in={} out={}` was expected.".format(number, *printed[number - 1], *used),
            hint="Take all three from that run's usage. Input is what the model read.",
            at=USAGE_PRINT,
        )


def expect_history(program, model):
    said = []
    for number, chat in enumerate(program.requests, 1):
        sent = [(turn.role, turn.text) for turn in chat.turns[:-1]]
        expect(
            sent or not said,
            f"Request {number} carried no earlier messages, so the model could not know where "
            "the traveller is going.",
            hint="The history must be passed to each run, and brought up to date after it.",
            at=(*AGENT_RUN, "history"),
        )
        for role, text in said:
            expect(
                (role, text) in sent,
                f"Request {number} left out the {role}'s message “{text:.100}”, where the "
                "whole conversation was expected.",
                hint="Does your history hold all the messages, or only the latest run's?",
                at=HISTORY_UPDATE,
            )
        expect(
            len(sent) <= len(said),
            f"Request {number} carried {len(sent)} earlier messages, where {len(said)} were "
            "expected. Each must be sent, but none more than once.",
            hint="Look at what your history held already, before you added to it.",
            at=HISTORY_UPDATE,
        )
        said += [("user", chat.question), ("assistant", model(chat).text)]


@check
def makes_three_runs(lab):
    """Each of the three messages has a run of its own"""
    expect_a_request(lab)
    expect(
        len(lab.program.requests) >= 3,
        f"The model answered {len(lab.program.requests)} of the three messages.",
        hint="Keep the starter's loop, with one run for each message.",
        at="messages",
    )


@check
def prints_usage(lab):
    """Each run's usage is printed"""
    expect_usage(lab.program, reply)


@check
def carries_the_history(lab):
    """Each request carries the conversation so far, once"""
    expect_history(lab.program, reply)


@check
def holds_another_conversation(lab):
    """The answers and the usage follow another opening message"""
    model = unguessable(lab, reply)
    city, days = lab.random.choice(list(CITIES)), lab.random.randint(2, 20)
    program = start_with(lab, f"In {days} days I am off to {city}.", model=model)
    expect_history(program, model)
    expect_usage(program, model)
    for chat in program.requests:
        expect_answer_printed(program, model(chat).text)


@summary
def sizes(lab):
    counts = ", ".join(str(len(chat.turns)) for chat in lab.program.requests)
    yield f"Messages in each request: {counts or 'none'}"


@explain
def mistakes_with_the_result(lab, crash):
    is_in_library = "pydantic_ai" in crash.packages and crash.kind != "ModelHTTPError"
    if is_in_library and lab.program.model_calls and re.search(r"\b(str|method)\b", crash.message):
        fail(
            "The history must be a list of Pydantic AI's message objects, and yours is not.",
            hint="A method of the result gives you that list. Remember its parentheses.",
        )
