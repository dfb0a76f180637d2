from track.checks import (
    BOUNDS,
    expect_an_agent_within_the_brief,
    expect_names,
    field,
    figures_of,
    is_close,
    is_number,
    nearest_rank,
    shown,
    trying,
    value_of,
)

from lessons.lab.api import check, expect

PRACTICE = "practice-model"


def measure_a_response(program, fingerprint, headers, usage, prices, waited):
    """A probe: what `measure_call` makes of a real raw response with these contents."""
    import httpx2
    import openai

    body = {"system_fingerprint": fingerprint, "choices": [], "usage": usage}
    transport = httpx2.MockTransport(lambda _: httpx2.Response(200, json=body, headers=headers))
    client = openai.OpenAI(http_client=httpx2.Client(transport=transport))
    raw = client.chat.completions.with_raw_response.create(model="any", messages=[])
    saved = dict(program.PRICES)
    program.PRICES.update(prices)
    try:
        return program.measure_call(raw, waited)
    finally:
        program.PRICES.update(saved)


def measure(lab, fingerprint, milliseconds=None, waited=1, read=100, written=10, prices=None):
    headers = {"openai-processing-ms": str(milliseconds)} if milliseconds else {}
    usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    return lab.program.probe(measure_a_response, fingerprint, headers, usage, prices or {}, waited)


@check
def prices_a_request(lab):
    """`measure_call` prices a request from its usage"""
    expect_names(lab, "measure_call", "percentile", "summarise")
    expect(
        isinstance(value_of(lab, "PRICES"), dict),
        "`PRICES` is not a dictionary.",
        hint="Keep the starter's, with its keys `input` and `output`.",
        at="PRICES",
    )
    read, written = lab.random.randint(500, 900), lab.random.randint(20, 90)
    prices = {"input": lab.random.randint(1, 4), "output": lab.random.randint(8, 20)}
    seen = field(measure(lab, PRACTICE, 500, read=read, written=written, prices=prices), "dollars")
    dollars = (read * prices["input"] + written * prices["output"]) / 1_000_000
    expect(
        is_close(seen, dollars),
        f"For {read} tokens read and {written} written, with `PRICES` set to `{prices}`, `dollars` "
        f"was {shown(seen)}, where {dollars:.6f} was expected.",
        hint="Each count has its own price, and a price is for a million tokens. Do not round.",
        at="measure_call",
    )


def expect_timing(seen, situation, seconds, simulated, hint):
    expect(
        field(seen, "simulated") is simulated,
        f"{situation}, `simulated` was {shown(field(seen, 'simulated'))}, where `{simulated}` was "
        "expected.",
        hint="The parsed response's fingerprint says who answered. The header does not.",
        at="measure_call",
    )
    expect(
        is_close(field(seen, "seconds"), seconds),
        f"{situation}, `seconds` was {shown(field(seen, 'seconds'))}, where {seconds} was "
        "expected.",
        hint=hint,
        at="measure_call",
    )


@check
def times_a_request(lab):
    """It uses the header for the practice model, and the stopwatch for a live one"""
    milliseconds, waited = lab.random.randint(300, 900), lab.random.randint(110, 290) / 100
    expect_timing(
        measure(lab, PRACTICE, milliseconds, waited),
        f"For a response from the practice model with {milliseconds} in its header",
        milliseconds / 1000,
        True,
        "The header is text, and counts milliseconds.",
    )
    hint = "For a live model the stopwatch is the true figure, and the header is not needed."
    expect_timing(
        measure(lab, "fp_3c9a71", milliseconds, waited),
        f"For a live response that took {waited} s, with {milliseconds} in its header",
        waited,
        False,
        hint,
    )
    situation = "For a live response with no fingerprint and no such header"
    with trying(situation, hint=hint, at="measure_call"):
        expect_timing(measure(lab, None, waited=waited), situation, waited, False, hint)


@check
def finds_percentiles(lab):
    """`percentile` gives the value at the nearest rank"""
    for count, percent in [(4, 50), (5, 50), (20, 95), (12, 95), (6, 100), (7, 1), (1, 95)]:
        values = lab.random.sample(range(1, 100), count)
        if values == sorted(values):
            values.reverse()
        seen = lab.program.call("percentile", values, percent)
        expect(
            is_close(seen, nearest_rank(values, percent)),
            f"`percentile({values}, {percent})` returned {shown(seen)}, where "
            f"{nearest_rank(values, percent)} was expected.",
            hint="Sort first, and round the rank up. Ranks count from 1, and indexes from 0.",
            at="percentile",
        )


def made_up_rows(lab, simulated):
    def request():
        seconds, dollars = lab.random.uniform(0.4, 1.4), lab.random.uniform(0.001, 0.003)
        return {"seconds": seconds, "dollars": dollars, "simulated": simulated}

    return [
        {
            "question": f"Question {number}",
            "zone": None,
            "passed": number > 0,
            "status": "done",
            "answer": "",
            "turns": turns,
            "trace": [],
            "calls": [request() for _ in range(turns)],
        }
        for number, turns in enumerate([2, 3, 2, 1, 2] * 5)
    ]


@check
def summarises_whole_answers(lab):
    """`summarise` counts every request of an answer, and names its source"""
    for simulated, source in [(True, "practice model"), (False, "live model")]:
        rows = made_up_rows(lab, simulated)
        seen = lab.program.call("summarise", rows)
        for name, value in figures_of(rows).items():
            expect(
                is_close(field(seen, name), value),
                f"For {len(rows)} answers of one to three requests each, `{name}` was "
                f"{shown(field(seen, name))}, where {value:.4g} was expected.",
                hint="Make one total for each row. Then take the percentiles, or the largest.",
                at="summarise",
            )
        kept = {"source": source, "questions": 25, "pass_rate": 0.96, "turns": 3, "write_tools": 0}
        for name, value in kept.items():
            expect(
                is_close(seen.get(name), value) if is_number(value) else seen.get(name) == value,
                f"For rows from a {source}, `{name}` was {shown(field(seen, name))}, where "
                f"{shown(value)} was expected.",
                hint="Keep the starter's other figures as they were.",
                at="summarise",
            )


def measure_one_answer(program):
    golden, program.GOLDEN = program.GOLDEN, program.GOLDEN[:1]
    try:
        return program.summarise(program.run_eval(program.answer_goal))
    finally:
        program.GOLDEN = golden


@check
def stays_within_the_brief(lab):
    """The eval runs, and the agent is within the brief"""
    expect_an_agent_within_the_brief(lab)
    expect_names(lab, "answer_goal", "run_eval")
    figures = lab.program.probe(measure_one_answer)
    expect(
        field(figures, "source") == "practice model",
        f"For a real answer, the figures were {shown(figures)}, with no sign that the practice "
        "model gave them.",
        hint="Keep the starter's `answer_goal`, which hands every response to `measure_call`.",
        at="answer_goal",
    )
    for name in ("p95_seconds", "cost_dollars"):
        seen = field(figures, name)
        expect(
            is_number(seen) and 0 < seen < BOUNDS[name],
            f"The check measured one answer, and `{name}` was {shown(seen)}. The brief asks for "
            f"a figure under {BOUNDS[name]}, and a real one is above zero.",
            hint="Every request carries the whole system prompt. Look at its length, and `PRICES`.",
            at="SYSTEM",
        )
