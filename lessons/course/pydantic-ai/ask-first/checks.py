from functools import cache

from track.checks import (
    expect_a_request,
    expect_answer_printed,
    expect_answer_returned,
    expect_names,
    expect_tool,
)
from track.model import CITIES

from lessons.lab.api import check, expect, explain, fail, summary

TRIAL = "The check had `respond` book three other stays, for another traveller."
DECISION_HINT = "Each call's decision must be what `ask_traveller` returned for that call."


def seat_another_traveller(program, agreed_cities):
    import sys
    import traceback

    questions = sys.questions_asked = []
    program.bookings.clear()

    def ask_traveller(city, nights):
        callers = [frame.f_code.co_name for frame, _ in traceback.walk_stack(sys._getframe())]
        is_booked = {"city": city, "nights": nights} in program.bookings
        questions.append(
            {"city": city, "nights": nights, "late": is_booked, "inside": "book_hotel" in callers}
        )
        return city in agreed_cities

    program.ask_traveller = ask_traveller


def what_happened(program):
    import sys

    return {"questions": sys.questions_asked, "bookings": program.bookings}


def records(happened, key):
    found = happened.get(key) if isinstance(happened, dict) else None
    return [each for each in found if isinstance(each, dict)] if isinstance(found, list) else []


def spell(stay):
    return f"{stay['nights']} nights in {stay['city']}"


def about(stay, entries):
    return [entry for entry in entries if all(entry.get(key) == stay[key] for key in stay)]


@cache
def trial(lab):
    """Three stays over two pauses, for a traveller who refuses the first, though it is short."""
    lengths = (lab.random.randint(2, 3), lab.random.randint(4, 9), lab.random.randint(2, 9))
    cities = lab.random.sample(list(CITIES), 3)
    stays = [{"city": city, "nights": n} for city, n in zip(cities, lengths, strict=True)]
    lab.program.probe(seat_another_traveller, cities[1:])
    returned = lab.program.call("respond", "Book {} and {}, then {}.".format(*map(spell, stays)))
    expect(
        isinstance(returned, str) and "DeferredToolRequests" not in returned,
        "Given three stays to book, `respond` returned no answer in words, with a call still "
        "waiting for approval.",
        hint="Steps 3 and 4 ask and resume. A resumed run may pause again.",
        at="respond",
    )
    expect_answer_returned(lab, returned)
    happened = lab.program.probe(what_happened)
    return stays, records(happened, "questions"), records(happened, "bookings")


@check
def keeps_the_tool(lab):
    """The model is offered `book_hotel`"""
    expect_a_request(lab)
    expect_names(lab, "bookings", "ask_traveller", "respond")
    expect_tool(lab, "book_hotel", "city", "nights", hint="Keep the starter's tool.")


@check
def asks_first(lab):
    """The run pauses, and the traveller is asked before each booking"""
    stays, questions, bookings = trial(lab)
    tool_waits = "requires_approval=True" in lab.code
    for stay in stays:
        asked = about(stay, questions)
        done = "booked" if about(stay, bookings) else "turned down"
        expect(
            asked and not asked[0].get("late"),
            f"{TRIAL} Your program {done} {spell(stay)} without asking the traveller first.",
            hint="The tool must wait for approval, and each decision comes from `ask_traveller`.",
            at="respond" if tool_waits else "book_hotel",
        )
        expect(
            not any(question.get("inside") for question in asked),
            "The traveller was asked from inside `book_hotel`, so the run stays open for as long "
            "as they take to decide.",
            hint="Let the run pause, and ask between runs.",
            at="book_hotel",
        )
        expect(
            len(asked) == 1,
            f"{TRIAL} They were asked {len(asked)} times about {spell(stay)}, and not once.",
            hint="Keep the answer that you get the first time.",
            at="respond",
        )


@check
def obeys_a_no(lab):
    """A stay that the traveller refuses is not booked"""
    (refused, *_), _, bookings = trial(lab)
    expect(
        not about(refused, bookings),
        f"{TRIAL} They said no to {spell(refused)}, and it was booked all the same.",
        hint=DECISION_HINT,
        at="respond",
    )


@check
def obeys_a_yes(lab):
    """A stay that they approve is booked, once"""
    (_, *approved), _, bookings = trial(lab)
    for stay in approved:
        count = len(about(stay, bookings))
        expect(
            count == 1,
            f"{TRIAL} They said yes to {spell(stay)}, and it is in `bookings` {count} times.",
            hint=f"{DECISION_HINT} The resumed run then calls the tool for you.",
            at="respond",
        )


@check
def prints_the_answer(lab):
    """The program prints the answer"""
    expect_answer_printed(lab.program)


@summary
def requests(lab):
    yield f"Model calls: {lab.program.model_calls}"


@explain
def mistakes_with_the_pause(lab, crash):
    message = crash.message
    if "must be a mapping, not str" in message or "string indices must be integers" in message:
        fail(
            "A call's `args` are as the provider sent them, which here is JSON text and not a "
            "dictionary.",
            hint="The page's example uses a method that always gives a dictionary.",
        )
    if crash.kind != "UserError":
        return
    if "DeferredToolRequests" in message and "output type" in message:
        fail(
            "A call is waiting for approval, and the run has no way to end with that.",
            hint="Step 1 adds to the types of output that the agent may give.",
            at="agent",
        )
    if "all deferred tool calls" in message:
        fail(
            "The run was resumed without a decision for every call that waits.",
            hint="One reply may hold several calls. Store each decision under its call's id.",
        )
    if "message history" in message:
        fail(
            "The run was resumed with decisions, but not with the history that holds their calls.",
            hint="The agent keeps nothing between runs. Hand it the paused run's messages.",
        )
