import math

from model import OPENINGS
from track.markers import marker, text_of

from lessons.lab.api import Raised, Refusal, check, expect, fail, say

REPEATS, Z = 5, 1.96


def step(tool, order_id):
    return {"tool": tool, "order_id": order_id}


def new_case(lab, steps=()):
    question, truth = f"What of {marker(lab)}?", f"It is {marker(lab)}."
    return {"question": question, "truth": truth, "steps": list(steps)}


def spelled(steps):
    return ", ".join(f"`{each['tool']}({each['order_id']})`" for each in steps) or "no step"


def as_pair(value):
    """Two numbers as a list, or None. A named tuple arrives as a dictionary."""
    items = list(value.values()) if isinstance(value, dict) else value
    is_pair = isinstance(items, list) and len(items) == 2
    return items if is_pair and all(isinstance(each, int | float) for each in items) else None


def play_runs(program, case, runs):
    """`count_passes`, with an agent that gives these runs and a judge that reads each answer."""
    import anthropic
    import httpx2

    request = httpx2.Request("POST", "https://example.com")
    waiting, asked, judged = list(runs), [], []

    def agent(question):
        asked.append(question)
        run = waiting.pop(0) if waiting else runs[-1]
        if run == "timeout":
            raise anthropic.APITimeoutError(request)
        if run == "offline":
            raise anthropic.APIConnectionError(request=request)
        if run == "overload":
            response = httpx2.Response(529, request=request)
            raise anthropic.APIStatusError("Overloaded", response=response, body=None)
        if run == "bug":
            raise KeyError("bug")
        return run

    def judge(case, answer):
        judged.append(case)
        if answer == "outage":
            raise anthropic.APITimeoutError(request)
        return answer == "right"

    try:
        passes = program.count_passes(agent, judge, case, len(runs))
    except (anthropic.APIError, KeyError) as error:
        if isinstance(error, KeyError) and error.args != ("bug",):
            raise
        return {"raised": type(error).__name__}
    return {"passes": passes, "asked": asked, "judged": judged}


def count_passes(lab, case, runs):
    expect(lab.program.defines("count_passes"), "Your program has no function `count_passes`.")
    return lab.program.probe(play_runs, case, runs)


def expect_passes(seen, passes, runs, hint):
    what = f"raised `{seen['raised']}`" if "raised" in seen else f"gave `{seen['passes']!r:.40}`"
    expect(
        seen.get("passes") == passes,
        f"The check gave `count_passes` {runs}. It {what}, where {passes} was expected.",
        hint=hint,
        at="count_passes",
    )


@check
def repeats_a_case(lab):
    """`count_passes` runs the agent afresh each time, and counts the right answers"""
    case, right, wrong = new_case(lab), lab.random.randint(6, 9), lab.random.randint(2, 4)
    answers = [
        "wrong",
        *lab.random.sample(["right", "wrong"], right + wrong, counts=[right, wrong]),
    ]
    seen = count_passes(lab, case, [{"answer": answer, "steps": []} for answer in answers])
    hint = "Call the `agent` and `judge` that it is given, for each of `repeats` runs."
    expect_passes(seen, right, f"{len(answers)} runs, of which its judge passes {right}", hint)
    expect(
        seen["asked"] == [case["question"]] * len(answers),
        f"For {len(answers)} repeats, the agent was called {len(seen['asked'])} times, first with "
        f"`{seen['asked'][:1]!r:.100}`. Each run should get the case's question, and only that.",
        hint="A failed run is not tried again, and the agent must not see the truth.",
        at="count_passes",
    )
    expect(
        all(each == case for each in seen["judged"]),
        "The judge was not given the case as its first argument.",
        hint="It needs the case's question and truth.",
        at="count_passes",
    )


@check
def counts_an_error_as_a_failure(lab):
    """An agent's `APIError` is a failed run, and any other error stops the eval"""
    case, good = new_case(lab), {"answer": "right", "steps": []}
    seen = count_passes(lab, case, ["timeout", good, "overload", good, good, "offline"])
    hint = "The customer got no answer, so the run fails. It is not repeated, and the rest go on."
    expect_passes(seen, 3, "three right runs, and three in which the agent raised an error", hint)
    expect(
        len(seen["asked"]) == 6,
        f"For 6 repeats with errors among them, the agent was called {len(seen['asked'])} times.",
        hint=hint,
        at="count_passes",
    )
    for run, what in (
        (good | {"answer": "outage"}, "The judge's request timed out"),
        ("bug", "The agent raised a `KeyError`"),
    ):
        expect(
            "raised" in count_passes(lab, case, [good, run]),
            f"{what}, and `count_passes` hid that in its count. The error should stop the eval.",
            hint="Catch only `anthropic.APIError`, and only from the agent.",
            at="count_passes",
        )


def mark_steps(program, case, runs):
    """The same case for all, as in an eval, so that one which is used up shows."""
    return [bool(program.steps_are_right(case, steps)) for steps in runs]


@check
def marks_the_steps(lab):
    """`steps_are_right` wants the case's steps in order, and no other write"""
    expect(lab.program.defines("steps_are_right"), "Your program has no `steps_are_right`.")
    id, other = lab.random.sample(range(10, 1000), 2)
    look, refund = step("lookup_order", id), step("refund_order", id)
    stray = step("lookup_order", other)
    order = "Each of the case's steps must be there, in its order. Other reads do no harm."
    writes = "The run's calls of tools in `WRITES` must be exactly those of the case."
    trials = {
        (0, 1): [
            ([look, refund], True, order),
            ([], False, order),
            ([refund], False, order),
            ([look], False, order),
            ([refund, look], False, order),
            ([stray, refund], False, order),
            ([stray, look, look, stray, refund, look], True, order),
            ([look, refund, refund], False, writes),
            ([refund, look, refund], False, writes),
            ([look, refund, step("refund_order", other)], False, writes),
            ([look, step("start_return", id), refund], False, writes),
        ],
        (0,): [([look, stray], True, order), ([look, refund], False, writes)],
        (0, 1, 0): [([look, refund], False, order), ([look, refund, look], True, order)],
        (): [([], True, order), ([refund], False, writes)],
    }
    for numbers, runs in trials.items():
        case = new_case(lab, [(look, refund)[number] for number in numbers])
        marks = lab.program.probe(mark_steps, case, [steps for steps, _, _ in runs])
        for mark, (steps, expected, hint) in zip(marks, runs, strict=True):
            expect(
                mark == expected,
                f"A case asks for {spelled(case['steps'])}, and a run took {spelled(steps)}. "
                f"`steps_are_right` {'passed' if mark else 'failed'} it.",
                hint=f"{hint} Leave the case itself unchanged.",
                at="steps_are_right",
            )
    runs = [{"answer": "right", "steps": steps} for steps in ([], [look], [look, refund])]
    seen = count_passes(lab, new_case(lab, [look]), runs)
    hint = "A run passes only if its steps and its answer are both right."
    expect_passes(seen, 1, "three right answers, only one of them by the right steps", hint)


def try_a_judge(program, known):
    return program.check_judge(lambda case, answer: case["truth"] in answer, known)


@check
def measures_the_judge(lab):
    """`check_judge` counts both kinds of error"""
    expect(lab.program.defines("check_judge"), "Your program has no function `check_judge`.")
    counts = lab.random.sample(range(1, 9), 4)
    kinds = [(True, False), (False, True), (True, True), (False, False)]
    known = []
    for passes, is_right in lab.random.sample(kinds, sum(counts), counts=counts):
        case = new_case(lab)
        answer = case["truth"] if passes else marker(lab)
        known.append({"case": case, "answer": answer, "is_right": is_right})
    seen = lab.program.probe(try_a_judge, known)
    expect(
        as_pair(seen) == counts[:2],
        f"The check's judge passes {counts[0]} wrong answers and fails {counts[1]} right ones. "
        f"`check_judge` gave `{seen!r:.60}`.",
        hint="Use the `judge` and `known` that it is given. Return the wrongly passed first.",
        at="check_judge",
    )


@check
def asks_a_judge(lab):
    """`judge` shows the model the truth, and passes only on the word PASS"""
    case = new_case(lab)
    for mark, expected in (
        (" Pass\n", True),
        ("FAIL", False),
        ("PASS would be wrong.", False),
        ("PASS.", False),
        ("", False),
    ):
        answer = f"{marker(lab)}. {'Thank you for waiting. ' * 30}It is {marker(lab)}."
        lab.program.change(lambda chat, mark=mark: say(mark))
        try:
            seen = lab.program.call("judge", case, answer)
        except Raised as raised:
            if mark:
                raise
            fail(
                f"The model's reply was empty, and `judge` raised `{raised.crash.kind}`.",
                hint="A reply may have no text at all. That is no PASS, and is not asked again.",
                at="judge",
            )
        requests = lab.program.last_call.requests
        expect(
            len(requests) == 1,
            f"`judge` sent {len(requests)} requests for one answer, where one was expected.",
            hint="A model gives the mark.",
            at="judge",
        )
        text = text_of(requests[0])
        for what, words in {
            "the case's question": case["question"],
            "the case's truth": case["truth"],
            "the whole answer": answer,
            "the word PASS": "PASS",
            "the word FAIL": "FAIL",
        }.items():
            expect(
                words.lower() in text.lower(),
                f"The judge's request did not hold {what}.",
                hint="The judge knows nothing of the shop, or of the form that you want.",
                at="judge",
            )
        expect(
            text.count("Thank you for waiting.") == 30,
            "The judge's request held more than the one answer that it was to mark.",
            hint="Each mark needs a conversation of its own.",
            at="judge",
        )
        expect(
            seen == expected,
            f"The model replied `{mark!r}`, and `judge` gave `{seen!r:.40}`, not `{expected}`.",
            hint="Only the one word passes, in any case and with any white space around it.",
            at="judge",
        )


def refuse(chat):
    raise Refusal("Internal error", status=500)


@check
def lets_the_judges_error_through(lab):
    """A judge whose request fails gives no mark"""
    lab.program.change(refuse)
    try:
        seen = lab.program.call("judge", new_case(lab), marker(lab))
    except Raised:
        return
    fail(
        f"The judge's request failed, and `judge` gave `{seen!r:.40}`. The error should stop the "
        "eval.",
        hint="Otherwise the judge's outage is counted against the agent.",
        at="judge",
    )


def wilson(passes, runs):
    if not runs:
        return [0, 1]
    margin = Z * math.sqrt(passes * (runs - passes) / runs + Z**2 / 4)
    return [(passes + Z**2 / 2 + sign * margin) / (runs + Z**2) for sign in (-1, 1)]


@check
def gives_an_interval(lab):
    """`interval` gives the Wilson interval"""
    runs = lab.random.randint(20, 200)
    for trial in ((lab.random.randint(3, runs - 3), runs), (5, 5), (0, 3), (1, 1), (0, 0)):
        seen, expected = lab.program.call("interval", *trial), wilson(*trial)
        ends = as_pair(seen)
        # Wide enough for a Z with more places than 1.96.
        expect(
            ends and all(abs(a - b) < 2e-5 for a, b in zip(ends, expected, strict=True)),
            f"For {trial[0]} passes in {trial[1]} runs, `interval` gave `{seen!r:.60}`, where "
            f"{abs(expected[0]):.5f} and {expected[1]:.5f} were expected.",
            hint="Compare your brackets with the page's formula, and do not round. With no runs, "
            "anything from 0 to 1 is possible.",
            at="interval",
        )


@check
def concludes_from_the_interval(lab):
    """`conclude` claims only what the whole interval shows"""
    low, high = lab.random.randint(20, 40) / 100, lab.random.randint(60, 80) / 100
    targets = {0.1: "met", low: "met", 0.45: "unknown", high: "unknown", 0.85: "missed"}
    for target, expected in targets.items():
        seen = lab.program.call("conclude", low, high, target)
        expect(
            seen == expected,
            f"For an interval from {low} to {high} and a target of {target}, `conclude` gave "
            f"`{seen!r:.40}`, where `{expected!r}` was expected.",
            hint="It is met if the low end reaches it, and missed if the high end is below it.",
            at="conclude",
        )


@check
def runs_the_eval(lab):
    """The program runs each case five times"""
    for question in OPENINGS:
        runs = sum(
            chat.question == question and len(chat.turns) == 1 for chat in lab.program.requests
        )
        expect(
            runs >= REPEATS,
            f"The agent was asked “{question}” {runs} times, where at least five were expected.",
            hint="Keep `REPEATS`, and the starter's last lines, which run the eval.",
            at="REPEATS",
        )
