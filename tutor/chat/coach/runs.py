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
    if report and context.played_the_model:
        yield from _ladder_after_playing(report)
    elif report and context.is_playground:
        yield from _ladder_with_no_checks(report, context)
    elif report is None or (report.verdict is Verdict.PASSED and not context.is_graded):
        yield "Press Run first, even if the program is unfinished. Then I can say what to mend."
    elif report.verdict is Verdict.PASSED:
        yield "Your last run passed every check, so there is nothing to mend."
        return
    else:
        yield _what_failed(report, names_the_check=True)
        if story := _story(report):
            yield story
    for number, hint in enumerate(context.lesson.manifest.hints, 1):
        yield f"Hint {number}: {hint}"


def _ladder_after_playing(report: Report) -> Iterator[str]:
    played = "In your last run you played the model, so it was not graded."
    if report.verdict is Verdict.PASSED:
        yield f"{played} The program reached its end.\n\n{_story(report)}".strip()
    else:
        yield f"{played} {_what_failed(report, names_the_check=False)}"
        yield from filter(None, [_story(report)])


def _ladder_with_no_checks(report: Report, context: Context) -> Iterator[str]:
    fault = f" You had the model misbehave: {context.fault}." if context.fault else ""
    if report.verdict is Verdict.PASSED:
        ended = (
            "Your last run reached its end. There are no checks here, so only you can say whether "
            f"it did what you meant.{fault}"
        )
        yield f"{ended}\n\n{_story(report) or 'It sent no request to the model.'}"
    else:
        yield f"{_what_failed(report, names_the_check=False)}{fault}"
        yield from filter(None, [_story(report)])
    yield from filter(None, [_reasons(report)])
    for remark in report.remarks:
        place = f" See [line {remark.line or 1}]({link_to(remark.place)})." if remark.place else ""
        yield f"A remark on your run: {literal(remark.message)}{place}"


def about_the_choices(context: Context) -> str:
    return (context.report and _reasons(context.report)) or about_the_run(context)


def _reasons(report: Report) -> str:
    given = [
        f"- At [step {number}](#step-{number}): {literal(reason[:400])}"
        for number, step in enumerate(report.trace, 1)
        if isinstance(step, reports.ReplyStep)
        for reason in step.reasons
    ]
    advice = (
        "It goes by words. To have a tool chosen, or an argument filled, describe it in the words "
        "that the message uses."
    )
    parts = ["The practice model gave these reasons.", "\n".join(given[:10]), advice]
    return "\n\n".join(parts) if given else ""


def _what_failed(report: Report, *, names_the_check: bool) -> str:
    failed = next((check for check in report.checks if check.passed is False), None)
    file = "your code" if report.file == MAIN else f"`{report.file}`"
    places = [
        f"[line {report.line}]({link_to(report.place)}) of {file}" if report.place else "",
        f"[step {report.step}](#step-{report.step}) of the trace" if report.step else "",
    ]
    parts = [
        f"Your last run stopped at the check “{failed.name}”."
        if failed and names_the_check
        else "",
        literal(report.message),
        f"Look at {' and '.join(filter(None, places))}." if any(places) else "",
    ]
    return f"{' '.join(filter(None, parts))}\n\n{literal(report.hint)}".strip()


def _story(report: Report) -> str:
    told = [
        f"- {_tell(number, step)}"
        for number, step in enumerate(report.trace, 1)
        if not isinstance(step, reports.RequestStep) or step.refused or step.fault
        if not isinstance(step, reports.ReplyStep) or step.text or step.fault
    ]
    opening = "Here is what your agent did. Where does it first differ from what you meant?"
    return "\n\n".join([opening, "\n".join(told[:10])]) if told else ""


def about_a_step(report: Report | None, number: int) -> str:
    if not (report and 1 <= number <= len(report.trace)):
        return f"Your last run has no step {number}."
    step = report.trace[number - 1]
    reasons = step.reasons[:10] if isinstance(step, reports.ReplyStep) else []
    why = "".join(f"\n- {literal(reason[:400])}" for reason in reasons)
    return _tell(number, step) + (f"\n\nIts reasons:\n{why}" if why else "")


def _tell(number: int, step: reports.Step) -> str:
    match step:
        case reports.RequestStep(fault=fault) | reports.ReplyStep(fault=fault) if fault:
            what = f"the fault that was asked for struck. {fault.meaning}"
        case reports.RequestStep(refused=reason) if reason:
            what = f"the API refused your program's request: {reason}"
        case reports.RequestStep(summary=summary) if summary:
            what = f"your program made a request that is no model call. {summary}"
        case reports.RequestStep():
            new = "; ".join(said.text[:80] for said in step.new) or "nothing"
            tools = ", ".join(step.tools) or "no tools"
            what = f"your program sent the whole history and offered {tools}. New in it: {new}"
        case reports.ReplyStep(written_by="learner"):
            what = f"you replied in the model's place: {step.text or 'you asked for a tool'}"
        case reports.ReplyStep():
            what = f"the model answered: {step.text}" if step.text else "the model asked for a tool"
        case reports.ToolCallStep():
            what = f"the model asked your program to run {step.name} with {step.arguments}"
        case reports.ToolResultStep():
            what = f"your program told the model that {step.name} gave {step.result}"
        case _:
            what = step.summary
    return f"At [step {number}](#step-{number}), {literal(' '.join(what.split())[:400])}"
