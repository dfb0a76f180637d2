from functools import cache
from itertools import count, pairwise
from types import SimpleNamespace

from track.order_cases import (
    asking,
    call,
    code_word,
    expect_function,
    hide_order,
    script,
    slow_down_the_lookup,
)

from lessons.lab.api import (
    Fault,
    Refusal,
    Span,
    Waterfall,
    check,
    expect,
    picture,
    prepare,
    say,
    summary,
)

MAX_TRIES, TRY_SECONDS, DEADLINE = 5, 10, 30
FIRST_RETRY_AFTER = 6
SORRY = "Sorry, I cannot answer just now. Please try again in a few minutes."
# The clock rounds each wait up to a millisecond.
SLACK = 0.02
LOOP = ("ask_model", "run_agent")
WAIT = ("seconds_to_wait", *LOOP)
SORTING = ("is_temporary", *LOOP)


@prepare
def overload_the_provider(lab):
    hide_order(lab)
    lab.set_first_start(
        faults=[
            Fault(kind="overload", times=3),
            Fault(kind="rate_limit", after=1, retry_after=FIRST_RETRY_AFTER),
        ]
    )


def ask(lab, model, *faults):
    """One call of `run_agent`, with its times counted from the call."""
    program = lab.program
    program.change(model, faults)
    began, question = program.seconds, f"Is there any news of my parcel {code_word(lab)}?"
    returned = program.call("run_agent", question)
    attempts = program.last_call.attempts
    expect(
        attempts,
        f"Called {began:.0f} s after the program began, `run_agent` sent no request.",
        hint="Each question has its own tries and its own deadline.",
        at="run_agent",
    )
    expect(
        attempts[0].chat and question in attempts[0].chat.question,
        f"`run_agent` was given “{question}”, and its first request did not ask that.",
        hint="Keep the starter's messages.",
        at="run_agent",
    )
    times = [each.at - began for each in attempts]
    return SimpleNamespace(
        returned=returned, attempts=attempts, times=times, seconds=program.seconds - began
    )


def gaps(attempts):
    return [later.at - earlier.at for earlier, later in pairwise(attempts)]


def doubles_exactly(attempts):
    return all(abs(later - 2 * wait) < 0.003 for wait, later in pairwise(gaps(attempts)))


def lookup(lab):
    return asking(call("lookup_order", lab.hidden("orders")[0]))


def expect_sorry(run, when):
    expect(
        run.returned == SORRY,
        f"{when}, `run_agent` returned `{run.returned!r:.150}`, where `SORRY` alone was expected.",
        hint="An error's own text is for your log. It can name your account.",
        at="run_agent",
    )


def expect_backoff(attempts):
    for failures, wait in enumerate(gaps(attempts), 1):
        step = 2 ** (failures - 1)
        expect(
            step / 2 - SLACK <= wait <= step + SLACK,
            f"After failure {failures} of a request, your program waited {wait:.2f} s. A wait of "
            f"{step / 2:g} to {step} s was expected.",
            hint="The step is 1 s after a request's first failure, and doubles with each further "
            "one. The wait is from half of the step to all of it.",
            at=WAIT,
        )


def expect_retry_after(wait, asked):
    expect(
        asked - SLACK <= wait <= asked + 1 + SLACK,
        f"A request's first failure was a 429 whose `retry-after` was {asked}. Your program waited "
        f"{wait:.2f} s, where {asked} to {asked + 1} s was expected.",
        hint="The provider's figure is the least that you wait, however large it is. The step "
        "begins again at 1 s for each new request.",
        at=WAIT,
    )


@cache
def outage(lab):
    return ask(lab, script(say("Hello.")), Fault(kind="overload", times=None))


@check
def outlasts_the_overload(lab):
    """The agent answers in spite of three overloads and a rate limit"""
    program = lab.program
    for earlier, later in pairwise(program.attempts):
        expect(
            earlier.reply or not (earlier.chat and later.chat) or earlier.chat == later.chat,
            "A request failed, and the next one was not the same request. The work that had been "
            "done was lost or changed.",
            hint="Repeat the one request, not the whole run: that would run its tools again.",
            at=LOOP,
        )
    expect(
        program.answer and program.uses_of("lookup_order"),
        f"Your program gave up after {len(program.attempts)} of the 6 requests that it takes to "
        "get the answer here. Each failure was temporary.",
        hint="Steps 2 and 3 try a request again after an overload (529) or a rate limit (429).",
        at=LOOP,
    )
    expect(
        program.answer in program.output,
        f"The model answered “{program.answer}”, and your program did not print that.",
        hint="A try that succeeds ends the loop, and its response goes back to `run_agent`.",
        at=LOOP,
    )
    expect_function(lab, "run_agent")


@check
def stops_after_five_tries(lab):
    """In an outage, a request is tried five times"""
    run = outage(lab)
    expect(
        len(run.attempts) == MAX_TRIES,
        f"The provider stayed overloaded, and your program sent the request {len(run.attempts)} "
        f"times, where {MAX_TRIES} were expected.",
        hint="Count the first try too. Unless it is told not to, the SDK turns each of your tries "
        "into three.",
        at=("client", *LOOP) if len(run.attempts) > MAX_TRIES + 1 else LOOP,
    )
    expect_sorry(run, "After the last try")
    expect(
        run.seconds - run.times[-1] <= SLACK,
        f"After its last try had failed, your program waited {run.seconds - run.times[-1]:.1f} s "
        "more before it said so.",
        hint="A wait is of use only if a try follows it.",
        at=LOOP,
    )


@check
def backs_off_with_jitter(lab):
    """The waits double, and differ from one question to the next"""
    first, second = lab.program.attempts[:4], outage(lab).attempts
    expect_backoff(first)
    expect_backoff(second)
    expect(
        any(abs(a - b) > 0.0015 for a, b in zip(gaps(first), gaps(second), strict=False)),
        "Two questions met the same overload, and both had the same waits: "
        f"{', '.join(f'{wait:.2f} s' for wait in gaps(first))}. Callers who fail together would "
        "all come back together.",
        hint="Draw each wait at random, at the time that you need it.",
        at=WAIT,
    )
    expect(
        not (doubles_exactly(first) and doubles_exactly(second)),
        "Each of a request's waits was exactly twice the one before: "
        f"{', '.join(f'{wait:.2f} s' for wait in gaps(second))}. Two callers who draw alike once "
        "would come back together at every try.",
        hint="It is the step that doubles. Each wait is a new draw.",
        at=WAIT,
    )


@check
def obeys_retry_after(lab):
    """After a 429, it waits as long as `retry-after` says"""
    for attempt, wait in zip(lab.program.attempts, gaps(lab.program.attempts), strict=False):
        if attempt.status == 429:
            expect_retry_after(wait, FIRST_RETRY_AFTER)


@check
def counts_every_failure(lab):
    """Failures of different kinds share the five tries and the doubling step"""
    asked, overload = lab.random.randint(5, 7), Fault(kind="overload")
    limit = Fault(kind="rate_limit", retry_after=asked)
    run = ask(lab, script(Refusal("Slow down.", status=429)), overload, limit, overload)
    failures = [
        ("a 529", 0.5, 1),
        (f"a 429 whose `retry-after` was {asked}", asked, asked + 2),
        ("another 529", 2, 4),
        ("a 429 with no `retry-after`", 4, 8),
    ]
    met = []
    for (failure, least, most), wait in zip(failures, gaps(run.attempts), strict=False):
        met.append(failure)
        expect(
            least - SLACK <= wait <= most + SLACK,
            f"One request met {', then '.join(met)}. Your program then waited {wait:.2f} s, where "
            f"{least} to {most} s was expected.",
            hint="The step doubles with every failure, of whatever kind. A `retry-after` is "
            "about the next wait alone.",
            at=WAIT,
        )
    expect(
        len(run.attempts) == MAX_TRIES,
        "A request kept failing, with 529s and with 429s, not all of which had a `retry-after`. "
        f"Your program sent it {len(run.attempts)} times, where {MAX_TRIES} were expected.",
        hint="Every 429 is temporary, and every try counts, however it fails.",
        at=SORTING,
    )
    expect_sorry(run, "After the last try")


@check
def leaves_a_bad_request(lab):
    """A 400, a 401 and their like are never sent again"""
    for status in (400, 401, lab.random.choice([402, 403, 404, 413, 422])):
        refusal = Refusal(f"Refused for the account {code_word(lab)}.", status=status)
        run = ask(lab, script(refusal))
        expect(
            len(run.attempts) == 1 and run.seconds <= SLACK,
            f"The provider answered {status}, which no wait will mend. Your program took "
            f"{run.seconds:.1f} s and {len(run.attempts)} tries, where it should give up at once.",
            hint="Of the statuses below 500, only 429 is temporary.",
            at=SORTING,
        )
        expect_sorry(run, f"After a {status}")


@check
def retries_other_failures(lab):
    """A timeout, a lost connection and a server's error are tried again"""
    answer, replies = f"Your reference is {code_word(lab)}.", count()
    status = lab.random.choice([502, 503, 504])
    # The first of these is the reply that breaks on its way.
    refusals = [None, Refusal("Something broke.", status=500), Refusal("No route.", status=status)]

    def model(chat):
        number = next(replies)
        if number < len(refusals) and refusals[number]:
            raise refusals[number]
        return say(answer)

    run = ask(lab, model, Fault(kind="timeout"), Fault(kind="broken_stream"))
    failures = ["a timeout", "a lost connection", "a 500", f"a {status}"]
    waited = run.times[1] if len(run.times) > 1 else TRY_SECONDS + 1
    expect(
        TRY_SECONDS + 0.5 - SLACK <= waited <= TRY_SECONDS + 1 + SLACK,
        f"The first try got no answer, and the second was sent after {waited:.1f} s. A timeout of "
        f"{TRY_SECONDS} s and then a wait of 0.5 to 1 s were expected.",
        hint="One try gets `TRY_SECONDS`, so that a lost request does not use up the deadline.",
        at=LOOP,
    )
    expect(
        len(run.attempts) > len(failures),
        f"Your program gave up after {failures[min(len(run.attempts), len(failures)) - 1]}, "
        f"{run.seconds:.1f} s into the question. That failure is temporary, and time was left.",
        hint="Every status from 500 up is temporary. So is an `APIConnectionError`, which has no "
        "status, and of which a timeout is one kind.",
        at=SORTING,
    )
    expect(
        run.returned == answer,
        f"The fifth try was answered with “{answer}”, and `run_agent` returned "
        f"`{run.returned!r:.150}`.",
        hint="The last try can succeed like any other.",
        at=LOOP,
    )


@check
def keeps_the_deadline(lab):
    """The whole question takes 30 s at most, however many requests it needs"""
    asked = lab.random.randint(11, 13)
    limit = Fault(kind="rate_limit", retry_after=asked)
    run = ask(lab, script(lookup(lab)), limit, Fault(kind="timeout", after=1, times=None))
    if len(run.attempts) > 1:
        expect_retry_after(gaps(run.attempts)[0], asked)
    when = "The first request met a rate limit, and the second never got an answer."
    expect(
        run.seconds <= DEADLINE + SLACK,
        f"{when} `run_agent` took {run.seconds:.1f} s, which is past the deadline of {DEADLINE} s.",
        hint="One deadline covers all of a question's requests, and a try's timeout must not "
        "reach past it.",
        at=LOOP,
    )
    expect(
        run.seconds >= DEADLINE - 1,
        f"{when} `run_agent` gave up after {run.seconds:.1f} s, with some of its {DEADLINE} s "
        "unused.",
        hint="When less than `TRY_SECONDS` is left, a try gets what is left.",
        at=LOOP,
    )
    expect_sorry(run, "At the deadline")
    for gap in gaps(run.attempts)[2:3]:
        expect(
            0.5 - SLACK <= gap - TRY_SECONDS <= 1 + SLACK,
            f"{when} Its second try was sent {gap:.2f} s after its first. A timeout of "
            f"{TRY_SECONDS} s and then a wait of 0.5 to 1 s were expected.",
            hint="The step begins again at 1 s for each new request.",
            at=WAIT,
        )


@check
def skips_a_useless_wait(lab):
    """It gives up at once if the wait would end after the deadline"""
    asked = lab.random.randint(20, 27)
    limit = Fault(kind="rate_limit", retry_after=asked)
    run = ask(lab, script(say("Hello.")), Fault(kind="timeout"), limit)
    refused = run.times[:2][-1]
    expect(
        len(run.attempts) == 2 and run.seconds - refused <= SLACK,
        f"With {DEADLINE - refused:.0f} s left, the provider asked for a wait of {asked} s. Your "
        f"program went on for {run.seconds - refused:.1f} s, where it should give up at once.",
        hint="Before you sleep, work out when the sleep would end.",
        at=LOOP,
    )
    expect_sorry(run, "With no time for another try")


@check
def sends_nothing_late(lab):
    """If a tool has used up the time, no further request is sent"""
    lab.program.probe(slow_down_the_lookup, DEADLINE)
    run = ask(lab, script(lookup(lab), say("It has shipped.")))
    expect(
        run.times[-1] <= DEADLINE,
        f"The check made `lookup_order` take {DEADLINE} s. Your program then sent a request "
        f"{run.times[-1]:.1f} s into the question, after its deadline.",
        hint="Look at the time that is left before every try, the first one too.",
        at=LOOP,
    )
    if run.seconds > DEADLINE:
        expect_sorry(run, "When a tool had used up the time")


def end_of_first_start(lab):
    return (lab.program.ended - lab.program.began).total_seconds()


@summary
def requests_and_time(lab):
    attempts = lab.program.attempts
    failed = sum(each.status != 200 for each in attempts)
    yield f"Requests: {len(attempts)}, of which {failed} failed, in {end_of_first_start(lab):.1f} s"


@picture
def tries(lab):
    attempts = lab.program.attempts
    ends = [*(each.at for each in attempts[1:]), end_of_first_start(lab)]
    spans = [
        Span(
            name=f"request {number}: {each.status}",
            start=each.at,
            end=end,
            is_error=each.status != 200,
        )
        for number, (each, end) in enumerate(zip(attempts, ends, strict=False), 1)
    ]
    if spans:
        yield Waterfall(title="Each request, with the wait that followed it", spans=spans)
