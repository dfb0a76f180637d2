import json
import re
from functools import cache

from track.checks import (
    BOUNDS,
    expect_a_working_endpoint,
    expect_an_agent_within_the_brief,
    expect_names,
    field,
    figures_of,
    golden_set,
    is_close,
    is_number,
    is_prose,
    last_answers,
    parse_time,
    shown,
    value_of,
    wrong_answers,
)
from track.model import timezone_agent

from lessons.lab.api import check, expect, fail

PROSE = ("Problem", "Architecture", "Why a single agent", "Next step")
HEADINGS = (*PROSE, "Tools", "Bounds", "Eval", "Cost", "Latency", "Evidence")
DECISION_KEYS = ("date", "fork", "choice", "reason", "revisit")
QUICKEST_SIMULATED_SECONDS = 0.2
KEEP_REPORT = "Keep the starter's `report`, which writes the files from this run's results."
# For each figure: its section, what to multiply it by, and the decimals that it needs.
FIGURES = {
    "questions": ("Eval", 1, 0),
    "pass_rate": ("Eval", 100, 0),
    "cost_dollars": ("Cost", 1, 5),
    "p50_seconds": ("Latency", 1, 2),
    "p95_seconds": ("Latency", 1, 2),
}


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
    cases = {
        f"Write to u{tag}@example.org today": "Write to [email] today",
        f"Use sk-proj-{tag}_Ab9, please": "Use [key], please",
        f"a.b+{tag}@mail.example.com or c@example.net.": "[email] or [email].",
        f"sk-{tag} (x-y@example.com) sk-A{tag}.": "[key] ([email]) [key].",
        kept: kept,
    }
    for text, expected in cases.items():
        seen = lab.program.call("redact", text)
        expect(
            seen == expected,
            f"`redact` turned “{text}” into {shown(seen)}, where “{expected}” was expected.",
            hint="Match the whole of each address and key, and none of what is around it.",
            at="redact",
        )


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
    answers = list(last_answers(lab).values())
    expect(
        isinstance(samples, list)
        and any(field(each, "trace") and field(each, "answer") in answers for each in samples),
        "traces.json has no sample with a `trace` and an `answer` that the model gave in this run.",
        hint=KEEP_REPORT,
        at="report",
    )


@check
def logs_the_decisions(lab):
    """DECISIONS.md has three decisions, one about a tool that writes"""
    decisions = value_of(lab, "DECISIONS")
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
    forks = {decision["fork"] for decision in decisions}
    expect(
        len(forks) >= 3,
        f"The number of different forks in `DECISIONS` is {len(forks)}. Three were expected.",
        hint="Where in this track could you have gone another way?",
        at="DECISIONS",
    )
    argued = " ".join(each[key] for each in decisions for key in ("fork", "choice", "reason"))
    expect(
        re.search(r"(?i)\b(writ(e|ing|ten|able)|wrote)", argued),
        "No decision speaks of a tool that writes: no fork, choice or reason has a form of the "
        "word “write”.",
        hint="The brief allows none. Record why, and what would change your mind.",
        at="DECISIONS",
    )


def sections_of(text):
    parts = re.split(r"(?m)^ *#{1,6} +(.*)$", text if isinstance(text, str) else "")
    found = {
        title.strip().lower(): body for title, body in zip(parts[1::2], parts[2::2], strict=True)
    }
    for heading in HEADINGS:
        expect(
            heading.lower() in found,
            f"The write-up has no heading “{heading}”.",
            hint="`write_up` returns the whole text, with the starter's ten headings.",
            at="write_up",
        )
    return {heading: found[heading.lower()] for heading in HEADINGS}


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


def states(text, value, decimals):
    numbers = re.findall(r"\d{1,12}(?:\.\d{1,20})?", text)
    return any(abs(float(number) - value) <= 0.51 * 10**-decimals for number in numbers)


def number_after(label, text):
    found = re.search(rf"(?i)\b{label}\D*([\d.]+)", text)
    return found[1] if found else ""


def expect_percentiles_not_swapped(text, figures):
    """Wording is free, so this objects only when each name is followed by the other's figure."""
    latency = sections_of(text)["Latency"]
    p50, p95 = figures["p50_seconds"], figures["p95_seconds"]
    expect(
        not (
            states(number_after("p50", latency), p95, 2)
            and states(number_after("p95", latency), p50, 2)
        ),
        f"Given a p50 of {p50:.2f} and a p95 of {p95:.2f}, the section “Latency” has them swapped.",
        hint="Compare each name in the text with the key in the braces after it.",
        at="write_up",
    )


def expect_figures_in(text, figures, situation):
    sections, source = sections_of(text), figures["source"]
    for name, (heading, scale, decimals) in FIGURES.items():
        value = figures[name] * scale
        expect(
            states(sections[heading], value, decimals),
            f"{situation}, the section “{heading}” does not give `{name}` as "
            f"{value:.{decimals}f}{'%' if scale == 100 else ''}.",
            hint="Take each number from `figures`, with the decimals that the table asks for.",
            at="write_up",
        )
    expect(
        source in " ".join(sections["Eval"].lower().split()),
        f"{situation}, the section “Eval” does not say that they came from the {source}.",
        hint="The source is one of the figures.",
        at="write_up",
    )
    for heading in ("Cost", "Latency"):
        is_labelled = "simulated" in sections[heading].lower()
        expect(
            is_labelled == (source == "practice model"),
            f"{situation}, the section “{heading}” {'says' if is_labelled else 'does not say'} "
            f"“simulated”, though the source is the {source}.",
            hint="Choose the word by the source, as the tomato report does by its scales.",
            at="write_up",
        )


@check
def takes_its_figures_from_the_run(lab):
    """`write_up` reports the figures that it is given, and their source"""
    for source in ("practice model", "live model"):
        figures = BOUNDS | {
            "source": source,
            "questions": 50,
            "pass_rate": lab.random.randint(41, 49) / 50,
            "p50_seconds": lab.random.randint(11, 19) / 10 + 0.03,
            "p95_seconds": lab.random.randint(21, 28) / 10 + 0.07,
            "cost_dollars": lab.random.randint(11, 89) / 10_000 + 0.00004,
        }
        text = lab.program.call("write_up", figures)
        expect_figures_in(text, figures, "Given other figures")
        expect_percentiles_not_swapped(text, figures)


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
    results, answers = read_json(lab, "eval-results.json"), last_answers(lab)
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
    expect_figures_in(read_text(lab, "WRITEUP.md"), true, "With this run's figures")


def expect_true_measurements(lab, rows):
    prices = [field(value_of(lab, "PRICES"), key) for key in ("input", "output")]
    expect(
        all(map(is_number, prices)), "`PRICES` lacks a number for `input` or `output`.", at="PRICES"
    )
    row = lab.random.choice(rows)
    first = next(chat for chat in lab.program.requests if chat.question == row["question"])
    dollars = (first.tokens * prices[0] + timezone_agent(first).tokens * prices[1]) / 1_000_000
    call = row["calls"][0]
    expect(
        is_close(call["dollars"], dollars) and call["seconds"] >= QUICKEST_SIMULATED_SECONDS,
        f"eval-results.json records {shown(call)} for a request, which is not the usage and the "
        "simulated time that the practice model reported.",
        hint="Keep the starter's `measure_call`.",
        at="measure_call",
    )


def is_same_answer(row, answers):
    """A question that is also a sample is asked twice, and the seconds then differ."""
    said = (field(row, "answer"), answers[row["question"]])
    return len({re.sub(r"\d", "0", str(text)) for text in said}) == 1


@check
def links_to_the_evidence(lab):
    """The write-up links to both JSON files, and has no TODO left"""
    sections = sections_of(read_text(lab, "WRITEUP.md"))
    for name in ("eval-results.json", "traces.json"):
        expect(
            re.search(rf"\]\((\./)?{re.escape(name)}[ )]", sections["Evidence"]),
            f"The section “Evidence” has no Markdown link to {name}.",
            hint="See how the tomato report links to its diary.",
            at="write_up",
        )
    for heading, body in sections.items():
        expect(is_prose(body, 1), f"The section “{heading}” is empty or has a TODO.", at="write_up")


def import_as_a_server_would(program):
    import runpy

    return "app" in runpy.run_path(program.__file__, run_name="main")


def unguarded_report(lab):
    """The first line that calls `report` from the left margin, where no guard can cover it."""
    lines = enumerate(lab.code.split("\n"), 1)
    return next((number for number, line in lines if line.startswith("report(")), None)


@check
def can_be_served(lab):
    """`uvicorn main:app` could serve it"""
    expect_a_working_endpoint(lab)
    has_app = lab.program.probe(import_as_a_server_would)
    requests = lab.program.last_call.model_calls
    expect(
        not requests,
        f"Importing your file sent {requests} requests to the model. A server would pay for them "
        "every time that it started.",
        hint="Only code under the `__main__` guard is skipped on import.",
        at=unguarded_report(lab) or ("__main__", "report"),
    )
    expect(
        has_app,
        "When your file is imported, it has no `app`.",
        hint="Create it outside the `__main__` guard.",
        at="app",
    )
