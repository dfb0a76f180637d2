import math
from datetime import UTC
from functools import cache
from itertools import pairwise
from types import SimpleNamespace

from track.markers import marker, text_of

from lessons.lab.api import Call, Passage, Ranking, Reply, check, expect, picture, say, summary

PLAIN, WRITTEN, READ = "input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"
PRICES = {PLAIN: 3e-6, WRITTEN: 3.75e-6, READ: 0.3e-6, "output_tokens": 15e-6}
ROUNDS = 2
# The starter's cap on the requests of one run.
CAP = 10
# Less than the price of any one token.
MARGIN = 1e-7


def tokens(attempt, kind):
    return attempt.usage.get(kind) or 0


def cost(*attempts):
    return sum(tokens(each, kind) * price for each in attempts for kind, price in PRICES.items())


def worst_case(attempt):
    return attempt.chat.tokens * PRICES[WRITTEN] + attempt.chat.max_tokens * PRICES["output_tokens"]


def answered(trace):
    return [attempt for attempt in trace.attempts if attempt.reply]


def is_sum(value, dollars):
    return isinstance(value, int | float) and math.isclose(value, dollars, abs_tol=MARGIN)


def read_from(program, module, name):
    import sys

    return getattr(sys.modules.get(module, program), name, "")


def price_usage(program, figures):
    from anthropic.types import Usage

    return program.cost_of(Usage(**figures))


def wait(program, seconds):
    import time

    time.sleep(seconds)


def run(lab, budget, rounds=ROUNDS):
    """A new customer's run, in which the model makes so many lookups. All have the same sizes."""
    customer_id, words = lab.random.randint(100_000, 999_999), f"That is all: {marker(lab)}."

    def model(chat):
        if len(chat.results) >= rounds:
            return say(words)
        return Reply("Let me see. " * 30, (Call("lookup_order", {"order_id": len(chat.results)}),))

    lab.program.change(model)
    began = lab.program.now()
    returned = lab.program.call("run_agent", customer_id, f"About {marker(lab)}.", budget)
    if isinstance(returned, dict):  # A named tuple arrives as one.
        returned = list(returned.values())
    expect(
        isinstance(returned, list) and len(returned) == 2,
        f"`run_agent` returned `{returned!r:.100}`, where an answer and a sum were expected.",
        hint="Every `return` in it gives both.",
        at="run_agent",
    )
    attempts = answered(lab.program.last_call)
    expect(
        is_sum(returned[1], cost(*attempts)),
        f"A run's {len(attempts)} requests cost ${cost(*attempts):.6f}, and `run_agent` said that "
        f"it had spent `{returned[1]!r:.40}`.",
        hint="Add up the cost of each request, from 0 in every run, however the run ends.",
        at="run_agent",
    )
    return SimpleNamespace(
        customer_id=customer_id,
        began=began,
        answer=returned[0],
        is_finished=returned[0] == words,
        attempts=attempts,
    )


@cache
def ample_run(lab):
    """It goes on until the loop's cap ends it."""
    lab.program.probe(wait, 125)
    ample = run(lab, budget=1, rounds=CAP)
    expect(
        len(ample.attempts) >= CAP,
        f"With a budget of $1, a run ended with `{ample.answer!r:.100}` after "
        f"{len(ample.attempts)} requests. It could afford all ten that the starter's loop allows.",
        hint="Prices are for a million tokens, and the budget is in dollars.",
        at="worst_case",
    )
    return ample


@check
def prices_a_request(lab):
    """`cost_of` prices all four kinds of token"""
    expect(lab.program.defines("cost_of"), "Your program has no function named `cost_of`.")
    figures = {kind: lab.random.randint(10_000, 90_000) for kind in PRICES}
    for usage in (figures, figures | {WRITTEN: None, READ: None}):
        seen = lab.program.probe(price_usage, usage)
        dollars = sum((usage[kind] or 0) * price for kind, price in PRICES.items())
        shown = ", ".join(f"{kind}={count}" for kind, count in usage.items())
        expect(
            is_sum(seen, dollars),
            f"For a usage of `{shown}`, `cost_of` gave `{seen!r:.40}`, where {dollars:.7f} was "
            "expected.",
            hint="The four figures do not overlap, and each has its own price for a million. Do "
            "not round.",
            at="cost_of",
        )


@check
def shares_the_handbook(lab):
    """Minutes later, another customer's first request reads the handbook from the cache"""
    expect(
        len(answered(lab.program)) >= 2,
        "Your program sent fewer than two requests for the starter's `VISITS`.",
        hint="Keep them and their loop. Each has the budget to begin.",
        at="run_agent",
    )
    ample, handbook = ample_run(lab), str(lab.program.probe(read_from, "shop", "HANDBOOK"))
    moments = (ample.began, ample.began.astimezone(UTC), lab.program.now().astimezone(UTC))
    for attempt in ample.attempts:
        text = text_of(attempt.chat)
        for what, is_there in {
            "the whole handbook": handbook.strip() in attempt.chat.system,
            "the tool": attempt.chat.offers("lookup_order"),
            "who is signed in": str(ample.customer_id) in text,
            "the time of that run": any(f"{moment:%H:%M}" in text for moment in moments),
        }.items():
            expect(
                is_there,
                f"A request did not give the model {what}.",
                hint="Send all that the starter sent. Only its order and its breakpoints change.",
                at="prompt_for",
            )
    read = tokens(ample.attempts[0], READ)
    expect(
        read >= len(handbook.strip()) // 4,
        f"A new customer's first request read {read:,} of its {ample.attempts[0].chat.tokens:,} "
        "tokens from the cache. The handbook has been sent before, and should be read from there.",
        hint="The handbook's block needs a breakpoint, with nothing before it or in it that "
        "depends on the time or the customer.",
        at="prompt_for",
    )


@check
def caches_the_history(lab):
    """Within a run, each request reads the one before it from the cache"""
    for number, (earlier, later) in enumerate(pairwise(ample_run(lab).attempts), 2):
        # The lab counts a few tokens for each part that belong to no prefix.
        least = sum(map(len, earlier.chat.parts)) // 4 - len(earlier.chat.parts)
        expect(
            tokens(later, READ) >= least,
            f"Request {number} of a run read {tokens(later, READ):,} tokens from the cache. It "
            f"should read all of the request before it, which is about {least:,}.",
            hint="The end of the history needs a breakpoint too, and the time that the model is "
            "told must not change during a run.",
            at="prompt_for",
        )
    for attempt in [*answered(lab.program), *ample_run(lab).attempts]:
        expect(
            not attempt.usage.get("cache_creation", {}).get("ephemeral_1h_input_tokens"),
            "A request wrote to the cache for an hour, which costs more than `PRICES` says.",
            hint="Leave a breakpoint's lifetime at its default.",
            at="ttl",
        )


def needed_for(lab, number):
    """The least budget with which a run may send that request."""
    *earlier, attempt = ample_run(lab).attempts[:number]
    return cost(*earlier) + worst_case(attempt)


def expect_a_stop(lab, budget):
    short = run(lab, budget)
    for count, attempt in enumerate(short.attempts):
        spent = cost(*short.attempts[:count])
        expect(
            spent + worst_case(attempt) <= budget,
            f"A run had spent ${spent:.7f} of ${budget:.7f}, and sent a request that could have "
            f"cost ${worst_case(attempt):.7f}.",
            hint="Decide before each request. At worst, every input token is written to the "
            "cache, and the reply is as long as `max_tokens` allows.",
            at="worst_case",
        )
    expect(
        short.answer == lab.program.probe(read_from, "", "OVER_BUDGET"),
        f"A run that had too little budget gave the answer `{short.answer!r:.100}`, where "
        "`OVER_BUDGET` was expected.",
        hint="The customer gets those words, and no figures.",
        at="run_agent",
    )


@check
def stops_before_the_budget(lab):
    """No request is sent that could take a run over its budget"""
    expect_a_stop(lab, needed_for(lab, 1) - MARGIN)
    expect_a_stop(lab, needed_for(lab, ROUNDS + 1) - MARGIN)
    expect_a_stop(lab, 0)


@check
def uses_the_budget(lab):
    """A run whose budget is just enough is finished"""
    budget = needed_for(lab, ROUNDS + 1) + MARGIN
    enough = run(lab, budget)
    expect(
        len(enough.attempts) > ROUNDS,
        f"A budget of ${budget:.7f} covers the worst case of each of three requests in turn, and "
        f"the run stopped after {len(enough.attempts)}.",
        hint="Count earlier requests at what they really cost, and only the next at its worst.",
        at="worst_case",
    )
    expect(
        enough.is_finished,
        f"A run kept within its budget, and gave `{enough.answer!r:.100}` in the place of the "
        "model's answer.",
        hint="An answer that has been paid for goes to the customer.",
        at="run_agent",
    )


@check
def stops_the_endless_visit(lab):
    """The visit that would never end is stopped by its budget"""
    expect(
        str(lab.program.probe(read_from, "", "OVER_BUDGET")) in lab.program.output,
        "The third visit should run out of budget, and the program did not print `OVER_BUDGET`.",
        hint="Keep `VISITS` with their budgets, and the loop that prints each answer.",
        at="VISITS",
    )


@summary
def totals(lab):
    attempts = answered(lab.program)
    sent = sum(each.chat.tokens for each in attempts)
    read = sum(tokens(each, READ) for each in attempts)
    written = sum(tokens(each, "output_tokens") for each in attempts)
    uncached = sent * PRICES[PLAIN] + written * PRICES["output_tokens"]
    yield f"Requests: {len(attempts)}. Input read from the cache: {read / (sent or 1):.0%}"
    yield f"Cost: ${cost(*attempts):.4f}. The same requests with no cache: ${uncached:.4f}"


@picture
def costs(lab):
    passages = [
        Passage(
            name=f"Request {number}",
            score=100 * cost(each),
            text=f"Input tokens: {tokens(each, READ):,} read from the cache, "
            f"{tokens(each, WRITTEN):,} written to it, {tokens(each, PLAIN):,} neither.",
        )
        for number, each in enumerate(answered(lab.program), 1)
    ]
    yield Ranking(title="What each request cost, in cents", passages=passages)
