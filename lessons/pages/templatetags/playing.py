from django import template

from lessons.lab.values.report import ReplyStep, Step
from lessons.runs.models import Run
from lessons.users import UserOrVisitor

register = template.Library()


@register.filter
def is_playable_by(run: Run, user: UserOrVisitor | str) -> bool:
    return run.user_id == getattr(user, "pk", None)


@register.filter
def replies_up_to(steps: list[Step], count: int) -> int:
    return sum(isinstance(step, ReplyStep) for step in steps[:count])


@register.filter
def written_replies(steps: list[Step]) -> list[int]:
    """The numbers of their steps."""
    return [
        number
        for number, step in enumerate(steps, 1)
        if isinstance(step, ReplyStep) and step.written_by == "learner"
    ]
