"""Gets a run's timeline, with its true end and its true verdict."""

from collections.abc import Callable

from lessons.lab.values.job import Job
from lessons.lab.values.report import Remark, Report, Verdict
from lessons.lab.values.timeline import LAST_LINES, Recording


def with_timeline(job: Job, examine: Callable[[Job], Report]) -> Report:
    report = examine(job)
    if not (timeline := report.timeline):
        return report
    if report.verdict is Verdict.STOPPED:
        # Recording takes time and memory, which must not cost a program its pass.
        if job.graded:
            report = examine(job.model_copy(update={"recording": None}))
            report.timeline = timeline
    elif timeline.lines_left_out:
        # Only now is it known where the end begins.
        recording = Recording(end_from=max(timeline.lines_run - LAST_LINES, 0) + 1)
        again = examine(job.model_copy(update={"recording": recording}))
        report = again if again.verdict is report.verdict else report
    if report.timeline and (left_out := report.timeline.lines_left_out):
        message = (
            f"This run is long, so the steps keep its start and its end: {left_out:,} of its "
            f"{report.timeline.lines_run:,} lines are left out."
        )
        report.remarks.append(Remark(message=message))
    return report
