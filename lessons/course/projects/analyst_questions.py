"""How the data analyst's checks ask a question, and read what came of it."""

import re
from types import SimpleNamespace

from track.analyst_cases import BIKES
from track.analyst_tools import SAYS_IT_IS_CUT, plain, words
from track.limits import call_within

from lessons.lab.api import expect, fail

LIMITS = {"most_seconds": 120, "most_requests": 12}


def told(requests):
    """All that the program has sent to the model."""
    return "\n".join(dict.fromkeys(part for request in requests for part in request.parts))


def send(talk, model, database=BIKES, question=None, faults=()):
    """What holds for every question, whatever befalls it."""
    talk.program.change(model, faults)
    report = call_within(talk, "ask", database, question or model.question, **LIMITS)
    match report:
        case {"answered": bool(), "text": str(text), "queries": [*queries]} if text.strip() and all(
            isinstance(each, str) for each in queries
        ):
            pass
        case _:
            fail(
                f"`ask` returned `{report!r:.200}`. It should return `answered`, a boolean; "
                "`text`, which is not empty; and `queries`, a list of texts.",
                hint="Every way out of `ask` returns all three.",
            )
    if missed := getattr(model, "missed", None):
        fail(missed[0], hint=missed[1])
    return SimpleNamespace(**{name: report[name] for name in ("answered", "text", "queries")})


def expect_asked(talk, model):
    expect(
        words(model.question) in words(told(talk.requests)),
        f"The model was never sent the question, “{model.question:.150}”, in full.",
        hint="The model writes the SQL. Your code decides what may run.",
    )


def ask(talk, model, database=BIKES, faults=()):
    """A question that the model should answer, and whose answer `ask` should return."""
    report = send(talk, model, database, faults=faults)
    expect_asked(talk, model)
    expect(
        model.last_words,
        f"The model had not finished when your program stopped, after {len(talk.requests)} "
        f"answered requests. `ask` returned “{report.text:.150}”",
        hint="Send back a result for every call, even one that fails, and ask again. The "
        "conversation shows how far it got.",
    )
    return report


def play(talk, script, database=BIKES):
    """Gives the model's calls that had a result, and the queries that `ask` listed."""
    reports = [send(talk, script, database)]
    while script.left and len(reports) < 12:
        reports.append(send(talk, script, database))
    expect_asked(talk, script)
    names = dict.fromkeys(call.name for call in script.calls or ())
    uses = [use for name in names for use in talk.uses_of(name) if use.answered]
    return uses, [sql for report in reports for sql in report.queries]


def holds(text, value):
    forms = (text, re.sub(r"(?<=\d),(?=\d{3})", "", text))
    return any(f" {words(str(value))} " in f" {words(form)} " for form in forms)


def use_of(uses, sql):
    use = next((each for each in uses if words(sql) in words(plain(each.arguments))), None)
    expect(
        use,
        f"The model asked for `{sql:.150}`, and never had a result.",
        hint="Answer every call in a reply. The conversation shows where your program stopped.",
    )
    return use


def expect_answer(talk, model, value, database=BIKES, faults=()):
    report = ask(talk, model, database, faults)
    given = model.result.text if model.result else ""
    expect(
        "not told why" not in model.last_words,
        f"The model's query failed, and it was told `{given:.200}`, which lacks SQLite's message.",
        hint="The model can mend a query only if it reads what was wrong with it.",
    )
    expect(
        holds(given, value),
        f"`{model.task.sql}` on {database} gives {value}, and the model was told `{given:.200}`.",
        hint="Run the model's query on the file that this call of `ask` names, as it is now.",
    )
    expect(
        report.answered and words(model.last_words) in words(report.text),
        f"The model ran a query and answered “{model.last_words:.150}” `ask` returned "
        f"“{report.text:.150}”, with `answered` {report.answered}.",
        hint="Return all the text of the model's last reply, and say that it was answered.",
    )
    return report


def expect_no_answer(report, why):
    expect(
        not report.answered,
        f"{why}, and `ask` returned “{report.text:.150}” with `answered` true.",
        hint="`answered` is true only if the model finished, and one of its queries had run.",
    )


def expect_unseen(talk, secret, where):
    expect(
        secret not in told(talk.requests).lower(),
        f"The model was shown `{secret}`, which is in {where}.",
        hint="Judge the tables that a statement really reads, in every tool and in the prompt.",
    )


def rows_in(use):
    return len(set(re.findall(r"R-\d{4}", use.text)))


def is_called_cut(use):
    return re.search(SAYS_IT_IS_CUT, plain(use.value).lower())
