"""Being the model. A turn is a run that starts afresh with the replies so far, and halts at the
next request. So nothing is held between turns, and any of them can be gone back to."""

import json

from pydantic import JsonValue

from lessons.lab.values.replies import HALT, LIST_KIB, WrittenReply
from lessons.runs.models import Run
from lessons.runs.replies import as_stored, replies_in, replies_of
from lessons.runs.submitting import submit_again
from lessons.sandbox.config import KIB


class CannotPlay(Exception):
    """Says what to do instead."""


def begin(run: Run, number: int = 1) -> Run:
    """The turn at which that reply of the run's is asked for."""
    if not run.report:
        raise CannotPlay("That run has not ended yet. Wait for its result.")
    if number > 1 and not reply_of(run, number):
        raise CannotPlay(
            "That run is old, so its trace has been removed. Run the program again."
            if run.is_pruned
            else f"That run has no reply {number}."
        )
    earlier = replies_of(run)[: number - 1]
    return _submit(run, [*earlier, *[None] * (number - 1 - len(earlier)), HALT])


def answer(turn: Run, reply: WrittenReply | None, *, plays_on: bool) -> Run:
    """With None, the practice model answers this turn. Unless the learner plays on, it also
    answers all that follow."""
    halt: list[JsonValue] = [HALT] if plays_on else []
    return _submit(_original_of(turn), [*turn.replies[:-1], *as_stored([reply]), *halt])


def go_back(turn: Run) -> Run:
    return _submit(_original_of(turn), [*turn.replies[:-2], HALT])


def try_again(turn: Run) -> Run:
    return _submit(_original_of(turn), turn.replies)


def reply_of(run: Run, number: int) -> WrittenReply | None:
    """As it was. The trace cuts very long texts, so one that the learner wrote is from the run."""
    shown = replies_in(run.report.trace) if run.report else []
    if number > len(shown):
        return None
    given = run.replies[number - 1] if number <= len(run.replies) else None
    is_written = isinstance(given, dict) and "text" in given
    return WrittenReply.model_validate(given) if is_written else shown[number - 1]


def _original_of(turn: Run) -> Run:
    """A turn has all that is needed to repeat it, so a play outlives the run that it began at."""
    return turn.original or turn


def _submit(original: Run, replies: list[JsonValue]) -> Run:
    if original.lesson and not (original.lesson.is_listed or original.is_trial):
        raise CannotPlay("This lesson has been withdrawn, so its programs can no longer be run.")
    if len(json.dumps(replies)) > LIST_KIB * KIB:
        raise CannotPlay(f"Together the replies are over the limit of {LIST_KIB:,} KiB.")
    kind = Run.Kind.TURN if replies[-1] == HALT else Run.Kind.WHAT_IF
    return submit_again(original, kind, replies)
