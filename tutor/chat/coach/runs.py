"""What the coach says about the learner's last run."""

from collections.abc import Iterator

from lessons.lab.values import report as reports
from lessons.lab.values.program import MAIN
from lessons.lab.values.report import Report, Verdict
from lessons.pages.links import link_to
from tutor.chat.coach import LIMITS
from tutor.chat.context import Context
from tutor.chat.markdown import literal


def about_the_run(context: Context) -> str:
    advice = list(_ladder(context))
    said = [message.reply for message in context.history]
    unsaid = (each for each in advice if not any(each in reply for reply in said))
    text = next(unsaid, None) or (
        f"{advice[0]}\n\nThat is all I have. {LIMITS}. Change one thing and run again, and I'll "
        "look at the result."
    )
    if context.code_changed_since_run:
        text += "\n\nYour code has changed since that run. Run it again to see where it stands."
    return text


def _ladder(context: Context) -> Iterator[str]:
    """Each rung helps more than the last."""
    report = context.report
    if report is None or (report.verdict is Verdict.PASSED and not context.is_graded):
        yield "Press Run first, even if the program is unfinished. Then I can say what to mend."
    elif report.verdict is Verdict.PASSED:
        yield "Your last run passed every check, so there is nothing to mend."
        return
    else:
        yield _what_failed(report)
        if story := _story(report):
            yield story
    for number, hint in enumerate(context.lesson.manifest.hints, 1):
        yield f"Hint {number}: {hint}"


def _what_failed(report: Report) -> str:
    failed = next((check for check in report.checks if check.passed is False), None)
    file = "your code" if report.file == MAIN else f"`{report.file}`"
    places = [
        f"[line {report.line}]({link_to(report.place)}) of {file}" if report.place else "",
        f"[step {report.step}](#step-{report.step}) of the trace" if report.step else "",
    ]
    parts = [
        f"Your last run stopped at the check “{failed.name}”." if failed else "",
        literal(report.message),
        f"Look at {' and '.join(filter(None, places))}." if any(places) else "",
    ]
    return f"{' '.join(filter(None, parts))}\n\n{literal(report.hint)}".strip()


def _story(report: Report) -> str:
    told = [
        f"- {_tell(number, step)}"
        for number, step in enumerate(report.trace, 1)
        if not isinstance(step, reports.RequestStep) or step.refused
        if not isinstance(step, reports.ReplyStep) or step.text
    ]
    opening = "Here is what your agent did. Where does it first differ from what you meant?"
    return "\n\n".join([opening, "\n".join(told[:10])]) if told else ""


def about_a_step(report: Report | None, number: int) -> str:
    if not (report and 1 <= number <= len(report.trace)):
        return f"Your last run has no step {number}."
    return _tell(number, report.trace[number - 1])


def _tell(number: int, step: reports.Step) -> str:
    match step:
        case reports.RequestStep(refused=reason) if reason:
            what = f"the API refused your program's request: {reason}"
        case reports.RequestStep():
            new = "; ".join(said.text[:80] for said in step.new) or "nothing"
            tools = ", ".join(step.tools) or "no tools"
            what = f"your program sent the whole history and offered {tools}. New in it: {new}"
        case reports.ReplyStep():
            what = f"the model answered: {step.text}" if step.text else "the model asked for a tool"
        case reports.ToolCallStep():
            what = f"the model asked your program to run {step.name} with {step.arguments}"
        case reports.ToolResultStep():
            what = f"your program told the model that {step.name} gave {step.result}"
        case _:
            what = step.summary
    return f"At [step {number}](#step-{number}), {literal(' '.join(what.split())[:400])}"
