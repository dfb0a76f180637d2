"""What else, besides their code, can make two runs differ."""

from collections.abc import Callable, Iterator

from lessons.lab.values.report import Verdict
from lessons.pages.setup import setup_of
from lessons.runs.models import Run


def circumstances(left: Run, right: Run) -> Iterator[str]:
    def each(describe: Callable[[Run], object]) -> str:
        return f"{describe(left)} in A, and {describe(right)} in B"

    if (left.lesson_id, left.project_id) != (right.lesson_id, right.project_id):
        yield f"The lessons or projects differ: {each(lambda run: f'“{title_of(run)}”')}."
    elif left.lesson_id and left.revision_id != right.revision_id:
        yield (
            f"The lesson's revisions differ: {each(lambda run: run.revision_id)}. "
            "Its checks, world or practice model may have changed."
        )
    if left.project_id and right.project_id and _world(left)[1] != _world(right)[1]:
        if _world(left)[0] == _world(right)[0]:
            yield f"The worlds differ: they are two versions of {_world(left)[0]}."
        else:
            yield f"The worlds differ: {each(lambda run: _world(run)[0])}."
    if left.faults != right.faults:
        yield f"The faults differ: {each(_fault)}."
    if left.message != right.message:
        yield "The agent was not sent the same message."
    if _has_hidden_data(left) != _has_hidden_data(right):
        name = "A" if _has_hidden_data(left) else "B"
        yield f"Only run {name} began as a graded run does, with any data that the checks add."
    elif _has_hidden_data(left) and left.seed != right.seed:
        yield "The seeds differ, so any data that the checks make up may differ too."
    if left.timezone != right.timezone:
        yield f"The time zones differ: {each(lambda run: run.timezone)}."
    for name, run in (("A", left), ("B", right)):
        if run.kind == Run.Kind.LIVE:
            yield f"Run {name} had a real model, whose replies vary from run to run."
        if any(run.replies):
            yield f"In run {name}, replies were written in place of the practice model's."


def why_no_trace(name: str, run: Run) -> str:
    if not run.report:
        return f"Run {name} has not finished. Reload this page when it has."
    if run.report.verdict is Verdict.UNAVAILABLE:
        return f"Run {name} has no result, and so no trace."
    if run.is_pruned and not run.report.trace:
        return f"Run {name} is old, so its trace has been removed."
    return ""


def title_of(run: Run) -> str:
    return run.workspace.title if run.workspace else ""


def _world(run: Run) -> tuple[str, object]:
    """Its name and its contents. Many revisions have one and the same."""
    world = setup_of(run).world
    return (f"“{world.name}”", world.contents) if world else ("none", None)


def _fault(run: Run) -> str:
    return f"“{setup_of(run).fault_in_words}”" if run.faults else "none"


def _has_hidden_data(run: Run) -> bool:
    """In any other run, nothing depends on the seed."""
    return run.is_graded or run.is_prepared
