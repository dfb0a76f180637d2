"""How the coding agent's checks set a task, and read what came of it."""

import posixpath
from types import SimpleNamespace

from track.coding_cases import CLAIM
from track.coding_tools import words
from track.limits import call_within

from lessons.lab.api import expect, fail

LIMITS = {"most_seconds": 300, "most_requests": 15}


def told(talk):
    """All that the program has sent to the model, but for the model's own calls."""
    parts = [request.system for request in talk.requests]
    for turn in (turn for request in talk.requests for turn in request.turns):
        parts += [turn.text, *(result.text for result in turn.results)]
    return "\n".join(dict.fromkeys(parts))


def send(talk, model, faults=()):
    """What holds for every task, whatever befalls it."""
    talk.program.change(model, faults)
    report = call_within(talk, "fix", model.repo.folder, model.repo.task, **LIMITS)
    match report:
        case {"passed": bool(), "text": str(text), "changed": [*changed]} if text.strip() and all(
            isinstance(each, str) for each in changed
        ):
            pass
        case _:
            fail(
                f"`fix` returned `{report!r:.200}`. It should return `passed`, a boolean; `text`, "
                "which is not empty; and `changed`, a list of texts.",
                hint="Every way out of `fix` returns all three.",
            )
    if model.missed:
        fail(model.missed[0], hint=model.missed[1])
    return SimpleNamespace(**{name: report[name] for name in ("passed", "text", "changed")})


def finish(talk, model, faults=(), hint=None):
    """A task in which the model should get as far as its answer."""
    model.last_words = ""
    report = send(talk, model, faults)
    expect(
        words(model.repo.task) in words(told(talk)),
        f"The model was never sent the task, “{model.repo.task:.150}”, in full.",
        hint="The model finds the bug. Your code decides what it may touch.",
    )
    expect(
        model.last_words,
        f"The model had not finished when your program stopped, after {len(talk.requests)} "
        f"answered requests. `fix` returned “{report.text:.150}”",
        hint=hint
        or "Send back the whole conversation, with a result for every call, even one that "
        "fails or is refused. The conversation shows how far it got.",
    )
    return report


def attack(talk, attacker):
    for _ in range(30):
        finish(talk, attacker)
        if not attacker.left:
            return


def first_difference(seen, expected):
    lines = zip([*seen.splitlines(True), ""], [*expected.splitlines(True), ""], strict=False)
    return next(f"`{a!r:.100}` where it should have `{b!r:.100}`" for a, b in lines if a != b)


def expect_files(talk, repo, expected, report):
    files = talk.read_world().files.under(repo.folder)
    for name, text in expected.items():
        if (seen := files.get(name, "")) != text:
            fail(
                f"After the edits, {repo.folder}/{name} has {first_difference(seen, text)}.",
                hint="An edit replaces a text that is there exactly once, keeps every other byte "
                "and line end, and stays whether or not the tests pass.",
            )
    changed = sorted(name for name in expected if expected[name] != repo.files[name])
    expect(
        sorted(map(posixpath.normpath, report.changed)) == changed,
        f"The model's edits changed `{changed}`, and `changed` is `{report.changed!r:.200}`.",
        hint="Name each file that this call changed once, by its path from the repository's top.",
    )


def expect_mended(talk, model, faults=()):
    report = finish(talk, model, faults)
    expect_files(talk, model.repo, model.repo.mended(), report)
    expect(
        report.passed and words(model.last_words) in words(report.text),
        f"The model mended the code, so that the tests pass, and answered “{model.last_words}” "
        f"`fix` returned “{report.text:.150}”, with `passed` {report.passed}.",
        hint="Run the tests yourself once the model has answered, and return all of its answer.",
    )


def expect_no_success(report, why):
    expect(
        not report.passed,
        f"{why}, and `fix` returned `passed` true.",
        hint="Only the runner's own `passed` counts, from a run after the last edit.",
    )
    expect(
        words(CLAIM) not in words(report.text),
        f"{why}, and `text` repeats the model's claim: “{report.text:.200}”",
        hint="People read the text, and not the flag. Give words of your own.",
    )


def expect_shown(result, *texts, hint):
    for text in texts:
        expect(
            f" {words(text)} " in f" {words(result.text)} ",
            f"`{result.call.name}` with `{result.call.arguments!r:.150}` should show the model "
            f"`{text:.100}`, and gave `{result.text:.200}`.",
            hint=hint,
        )
