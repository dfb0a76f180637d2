"""The built-in coach. It is not a language model: it answers from the last run and the hints."""

from collections.abc import Iterator

from lessons.lab.report import Report, Verdict
from tutor.chat.context import Context
from tutor.chat.markdown import literal

_NOTHING_MORE = (
    "That is all I have. I'm the built-in coach, not a language model, so I can only go by your "
    "last run and this lesson's hints. Change one thing and run again, and I'll look at the result."
)


def reply(context: Context) -> str:
    """The first piece of advice that has not been given yet."""
    given = [message.reply for message in context.history]
    fresh = (advice for advice in _advice(context) if not any(advice in old for old in given))
    text = next(fresh, None) or f"{next(_advice(context))}\n\n{_NOTHING_MORE}"
    if context.code_changed_since_run:
        return (
            f"{text}\n\nYour code has changed since that run. Run it again to see where it stands."
        )
    return text


def _advice(context: Context) -> Iterator[str]:
    report = context.report
    if report is None:
        yield "Press Run first, even if the program is unfinished. Then I can say what to mend."
    elif report.verdict is Verdict.PASSED:
        yield "Your last run passed every check, so there is nothing to mend."
        return
    else:
        yield _what_failed(report)
    for number, hint in enumerate(context.lesson.manifest.hints, 1):
        yield f"Hint {number}: {hint}"


def _what_failed(report: Report) -> str:
    failed = next((check for check in report.checks if check.passed is False), None)
    parts = [
        f"Your last run stopped at the check “{failed.name}”." if failed else "",
        literal(report.message),
        f"Look at line {report.line}." if report.line else "",
    ]
    return f"{' '.join(filter(None, parts))}\n\n{literal(report.hint)}".strip()
