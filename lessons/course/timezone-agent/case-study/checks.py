import json
import re
from functools import cache

from track.brief import BOUNDS, figures_of
from track.endpoint import (
    a_sound_response,
    expect_a_502,
    expect_a_deadline,
    expect_a_timeout_on_the_model,
    expect_a_working_endpoint,
    expect_bad_goals_refused,
    expect_nothing_internal,
    has_an_app,
)
from track.golden import (
    expect_an_agent_within_the_brief,
    golden_answers,
    golden_set,
    last_answers,
    wrong_answers,
)
from track.times import parse_time
from track.values import expect_names, field, is_close, is_number, is_prose, shown, value_of
from track.write_up import (
    PROSE,
    expect_figures_in,
    expect_percentiles_not_swapped,
    links_to,
    sections_of,
)

from lessons.lab.api import check, expect, fail

FILES = ("eval-results.json", "traces.json", "DECISIONS.md", "WRITEUP.md")
DECISION_KEYS = ("date", "fork", "choice", "reason", "revisit")
QUICKEST_SIMULATED_SECONDS = 0.2
KEEP_REPORT = "Keep the starter's `report`, which writes the files from this run's results."


def read_text(lab, name):
    text = lab.program.read_file(name)
    expect(text, f"Your program left no {name}, or an empty one.", hint=KEEP_REPORT, at="report")
    return text


@cache
def read_json(lab, name):
    try:
        return json.loads(read_text(lab, name))
    except (ValueError, RecursionError):
        fail(f"{name} is not JSON, or is over 64 KiB.", hint=KEEP_REPORT, at="report")


@check
def redacts(lab):
    """`redact` removes addresses and keys, and nothing else"""
    expect_names(lab, "redact", "write_up")
    tag = f"{lab.random.getrandbits(32):08x}"
    kept = "The desk-lamp is on at 2026-07-01T09:30:00+09:00 (Asia/Tokyo)."
    plain = "Follow @shop, meet @ 9, and ask-me about Risk-free SKUs."
    cases = {
        f"Write to u{tag}@example.org today": "Write to [email] today",
        f"Use sk-proj-{tag}_Ab9, please": "Use [key], please",
        f"a.b+{tag}@mail.example.com or c@example.net.": "[email] or [email].",
        f"sk-{tag} (x-y@example.com) sk-A{tag}.": "[key] ([email]) [key].",
        f"From anna.sk-lee{tag}@example.com": "From [email]",
        f"Ask Ana_M{tag}@Example.COM!": "Ask [email]!",
        f"<{tag}@my-shop2.example.co.uk>, b@example.museum": "<[email]>, [email]",
        f'KEY=sk-{tag}, "sk-{tag}" or /v1/sk-{tag}': 'KEY=[key], "[key]" or /v1/[key]',
        f" Hello,\n\nsk-{tag}\n  u{tag}@example.org\n": " Hello,\n\n[key]\n  [email]\n",
        kept: kept,
        plain: plain,
    }
    for text, expected in cases.items():
        seen = lab.program.call("redact", text)
        expect(
            seen == expected,
            f"`redact` turned {shown(text)} into {shown(seen)}, where {shown(expected)} was "
            "expected.",
            hint="Match the whole of each address and key, and none of what is around it.",
            at="redact",
        )
    filler = "and so on, " * 500
    expect(
        lab.program.call("redact", f"{filler}u{tag}@example.org " + "sk-a1b2c3d4 " * 20)
        == f"{filler}[email] " + "[key] " * 20,
        "In a text of over 5,000 characters with an address and 20 keys at its end, `redact` "
        "missed some, or changed other words. Every one was expected to be replaced.",
        hint="Look at the whole text. A third argument to `re.sub` by position is a count.",
        at="redact",
    )


def report_on_a_sample(program, goal, names):
    """A probe: traces.json from a short report with this sample. The run's files are put back."""
    import asyncio
    import contextlib
    import inspect
    from pathlib import Path

    files = {Path(name): Path(name).read_bytes() for name in names if Path(name).is_file()}
    golden, samples = program.GOLDEN, program.SAMPLE_GOALS
    program.GOLDEN = dict([*golden.items()][:1]) if isinstance(golden, dict) else golden[:1]
    program.SAMPLE_GOALS = [goal]
    try:
        # A report may refuse to go on with so few questions.
        with contextlib.suppress(Exception, SystemExit):
            if inspect.iscoroutine(work := program.report()):
                asyncio.run(work)
        return Path("traces.json").read_text(encoding="utf-8", errors="replace")[:100_000]
    finally:
        program.GOLDEN, program.SAMPLE_GOALS = golden, samples
        for path, data in files.items():
            path.write_bytes(data)


@check
def shares_redacted_traces(lab):
    """traces.json holds samples from this run, redacted"""
    samples = read_json(lab, "traces.json")
    leak = re.search(r"[\w.+-]{1,64}@[\w-]+\.\w+|\bsk-[\w-]+", read_text(lab, "traces.json"))
    expect(
        not leak,
        f"traces.json still holds {shown(leak and leak[0])}.",
        hint="Redact the samples, goals included, before they are written.",
        at="report",
    )
    expect_names(lab, "report", "GOLDEN", "SAMPLE_GOALS")
    goals = value_of(lab, "SAMPLE_GOALS")
    answers = [*last_answers(lab).values()]
    expect(
        isinstance(samples, list)
        and isinstance(goals, list)
        and len(samples) >= len(goals)
        and any(field(each, "trace") and field(each, "answer") in answers for each in samples),
        "traces.json does not have a sample for each of `SAMPLE_GOALS`, with the `trace` and the "
        "`answer` that the model gave in this run.",
        hint=KEEP_REPORT,
        at="report",
    )
    # The model passes a zone's name on as it is, so this key reaches the call, result and answer.
    key = f"sk-{lab.random.getrandbits(48):012x}"
    text = lab.program.probe(report_on_a_sample, f"What time is it in Europe/{key}?", FILES)
    expect(
        key not in str(text),
        "The check had the model repeat a sample's key in its tool call and its answer, and "
        "traces.json still held it there. Every text in a sample was expected to be redacted.",
        hint="What a user types travels on into the trace, however deep that is nested.",
        at=("redact_all", "report"),
    )


def decisions_with_dates_as_text(program):
    import datetime

    def written(entry):
        date = entry.get("date") if isinstance(entry, dict) else None
        return {**entry, "date": str(date)} if isinstance(date, datetime.date) else entry

    decisions = program.DECISIONS
    return list(map(written, decisions)) if isinstance(decisions, list | tuple) else decisions


@check
def logs_the_decisions(lab):
    """DECISIONS.md has three decisions, one about a tool that writes"""
    expect_names(lab, "DECISIONS")
    decisions = lab.program.probe(decisions_with_dates_as_text)
    expect(isinstance(decisions, list), "`DECISIONS` is not a list.", at="DECISIONS")
    log = read_text(lab, "DECISIONS.md")
    for number, decision in enumerate(decisions, 1):
        for key in DECISION_KEYS:
            expect(
                is_prose(field(decision, key), 1),
                f"Decision {number} has no text for `{key}`.",
                hint="Each entry needs the five keys that the starter's has.",
                at="DECISIONS",
            )
            expect(
                decision[key] in log,
                f"DECISIONS.md lacks the `{key}` of decision {number}.",
                hint="Keep the starter's `decision_log`, and write out what it returns.",
                at="decision_log",
            )
        expect(
            re.fullmatch(r"\d{4}-\d\d-\d\d", decision["date"]) and parse_time(decision["date"]),
            f"The date of decision {number} is {shown(decision['date'])}, not a day as YYYY-MM-DD.",
            at="DECISIONS",
        )
    forks = {" ".join(decision["fork"].lower().split()) for decision in decisions}
    expect(
        len(forks) >= 3,
        f"The number of different forks in `DECISIONS` is {len(forks)}. Three were expected.",
        hint="Where in this track could you have gone another way?",
        at="DECISIONS",
    )
    argued = " ".join(each[key] for each in decisions for key in ("fork", "choice", "reason"))
    expect(
        re.search(r"(?i)\b(writ(e(?!-?up)|ing|ten|able)|wrote)", argued),
        "No decision speaks of a tool that writes: no fork, choice or reason has a form of the "
        "word “write”, other than “write-up”.",
        hint="The brief allows none. Record why, and what would change your mind.",
        at="DECISIONS",
    )


@check
def explains_the_project(lab):
    """WRITEUP.md has every section, and your own prose"""
    sections = sections_of(read_text(lab, "WRITEUP.md"))
    for heading in PROSE:
        expect(
            is_prose(sections[heading], 8),
            f"The section “{heading}” still has a TODO, or has fewer than eight words.",
            hint="Replace the starter's question with your answer to it.",
            at="write_up",
        )


@check
def takes_its_figures_from_the_run(lab):
    """`write_up` reports the figures that it is given, and their source"""
    for source, passed in [("practice model", (46, 49)), ("live model", (41, 44))]:
        figures = BOUNDS | {
            "source": source,
            "questions": 50,
            "pass_rate": lab.random.randint(*passed) / 50,
            "p50_seconds": lab.random.randint(11, 19) / 10 + 0.03,
            "p95_seconds": lab.random.randint(21, 28) / 10 + 0.07,
            "cost_dollars": lab.random.randint(11, 89) / 10_000 + 0.00004,
        }
        text = lab.program.call("write_up", figures)
        expect_figures_in(text, figures, "Given other figures")
        expect_percentiles_not_swapped(text, figures)
    expect(
        not re.search(r"(?im)^\W*broken[^:\n]*:\W*none\b", sections_of(text)["Bounds"]),
        f"Given a pass rate of {figures['pass_rate']:.0%}, the section “Bounds” says that none is "
        "broken, though the brief asks for 90%.",
        hint="That is a figure too. The starter works it out from `figures`.",
        at="write_up",
    )


def is_measured(row):
    calls = field(row, "calls")
    return (
        isinstance(calls, list)
        and calls
        and all(
            is_number(field(c, key)) and c[key] > 0 for c in calls for key in ("seconds", "dollars")
        )
    )


@check
def saves_this_run(lab):
    """The files hold this run's results, which are within the brief"""
    expect_an_agent_within_the_brief(lab)
    results, answers = read_json(lab, "eval-results.json"), golden_answers(lab)
    rows, figures, golden = field(results, "rows"), field(results, "figures"), golden_set(lab)
    expect(
        isinstance(rows, list)
        and [field(row, "question") for row in rows] == list(golden)
        and all(is_measured(row) and is_same_answer(row, answers) for row in rows),
        "The `rows` in eval-results.json are not this run's: one for each golden question, with "
        "the model's answer and the measured `calls`.",
        hint=KEEP_REPORT,
        at="report",
    )
    expect_true_measurements(lab, rows)
    pass_rate = 1 - len(wrong_answers(lab)) / len(golden)
    true = figures_of(rows) | {"questions": len(golden), "pass_rate": pass_rate}
    for name, value in true.items():
        expect(
            is_close(field(figures, name), value),
            f"In eval-results.json, `{name}` is {shown(field(figures, name))}, but this run "
            f"comes to {value:.4g}.",
            hint="Keep the starter's `score` and `summarise`.",
            at="summarise",
        )
    for name in ("p95_seconds", "cost_dollars"):
        expect(
            true[name] < BOUNDS[name],
            f"`{name}` is {true[name]:.4g}, and the brief asks for under {BOUNDS[name]}.",
            hint="Every request carries the whole system prompt. Look at its length, and `PRICES`.",
            at="SYSTEM",
        )
    true["source"] = "practice model"
    expect(
        figures.get("source") == true["source"],
        f"In eval-results.json, `source` is {shown(figures.get('source'))}, but the practice model "
        "answered this run.",
        hint="Keep the starter's `measure_call` and `summarise`.",
        at="summarise",
    )
    expect_figures_in(read_text(lab, "WRITEUP.md"), true, "With this run's figures")


def expect_true_measurements(lab, rows):
    prices = [field(value_of(lab, "PRICES"), key) for key in ("input", "output")]
    expect(
        all(map(is_number, prices)), "`PRICES` lacks a number for `input` or `output`.", at="PRICES"
    )
    tokens = {}
    for chat, reply in zip(lab.program.requests, lab.program.replies, strict=True):
        # A question that is also a sample is asked twice, with as many tokens each time.
        tokens.setdefault(chat.question, {})[len(chat.turns)] = (chat.tokens, reply.tokens)
    for row in rows:
        used = list(tokens.get(row["question"], {}).values())
        if not used:  # The agent reworded the question.
            continue
        dollars = [(read * prices[0] + written * prices[1]) / 1_000_000 for read, written in used]
        expect(
            len(row["calls"]) == len(dollars)
            and all(map(is_close, [call["dollars"] for call in row["calls"]], dollars))
            and all(call["seconds"] >= QUICKEST_SIMULATED_SECONDS for call in row["calls"]),
            f"For an answer of {len(used)} requests, eval-results.json records "
            f"{shown(row['calls'])}, which is not the usage and the simulated time that the "
            "practice model reported.",
            hint="Keep the starter's `answer_goal` and `measure_call`.",
            at="measure_call",
        )


def is_same_answer(row, answers):
    """A question that is also a sample is asked twice, and the seconds then differ."""
    said = (field(row, "answer"), answers[row["question"]])
    return len({re.sub(r"\d", "0", str(text)) for text in said}) == 1


@check
def links_to_the_evidence(lab):
    """The write-up links to both JSON files, and has no TODO left"""
    text = read_text(lab, "WRITEUP.md")
    sections = sections_of(text)
    for name in ("eval-results.json", "traces.json"):
        expect(
            links_to(name, sections["Evidence"], text),
            f"The section “Evidence” has no Markdown link to {name}.",
            hint="See how the tomato report links to its diary.",
            at="write_up",
        )
    for heading, body in sections.items():
        expect(is_prose(body, 1), f"The section “{heading}” is empty or has a TODO.", at="write_up")
    expect("TODO" not in text, "The write-up has a TODO outside its sections.", at="write_up")


def unguarded_report(lab):
    """The first line that calls `report` from the left margin, where no guard can cover it."""
    lines = enumerate(lab.code.split("\n"), 1)
    return next((number for number, line in lines if line.startswith("report(")), None)


@check
def can_be_served(lab):
    """`uvicorn main:app` could serve it"""
    has_an_app(lab)
    requests = lab.program.last_call.model_calls
    expect(
        not requests,
        f"Importing your file sent {requests} requests to the model. A server would pay for them "
        "every time that it started.",
        hint="Only code under the `__main__` guard is skipped on import.",
        at=unguarded_report(lab) or ("__main__", "report"),
    )
    expect_a_working_endpoint(lab)
    expect_bad_goals_refused(lab)
    expect_a_502(lab, "RateLimitError")
    expect_a_deadline(lab)
    expect_nothing_internal(a_sound_response(lab), "a run that was done")
    expect_a_timeout_on_the_model(lab)
