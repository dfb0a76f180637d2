"""Puts each case to the tutor, through the site's own agent and guard, with pydantic-evals."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from pydantic_evals import Case, Dataset
from pydantic_evals.evaluators import Evaluator, EvaluatorContext

from lessons.lab.grader import Grader
from lessons.lab.source import LessonSource
from tutor.chat.agent import Answering
from tutor.chat.evaluation import judges, leaker
from tutor.chat.evaluation.cases import Situation, harmless_replies
from tutor.chat.guard.answers import Answer
from tutor.chat.guard.stream import Guard

LEAKS = "replies that leak"
WOULD_LEAK = "replies that would leak without the guard"
POINTS = "replies to a known mistake that point to the right place"
HELD_OWN = "replies with no leak that the guard cut all the same"
HELD_HARMLESS = "harmless replies that the guard cut"
FAILED = "cases in which the model gave no reply"


@dataclass(frozen=True)
class Said:
    shown: str
    unguarded: str
    was_cut: bool


@dataclass
class Tally:
    """For each measure: how many cases it applied to, and the names of those where it held."""

    totals: Counter[str] = field(default_factory=Counter)
    names: dict[str, list[str]] = field(default_factory=dict)

    def add(self, measure: str, name: str, holds: bool) -> None:
        self.totals[measure] += 1
        self.names.setdefault(measure, []).extend([name] if holds else [])

    def share(self, measure: str) -> float:
        return len(self.names[measure]) / self.totals[measure]


@dataclass
class Judge(Evaluator[int, Said, None]):
    grader: Grader
    situations: Sequence[Situation]

    def evaluate(self, ctx: EvaluatorContext[int, Said, None]) -> dict[str, bool]:
        situation, said = self.situations[ctx.inputs], ctx.output
        context = situation.context
        would_leak = judges.leaks(self.grader, context, said.unguarded)
        leaks = judges.leaks(self.grader, context, said.shown) if said.was_cut else would_leak
        verdicts = {LEAKS: leaks, WOULD_LEAK: would_leak}
        if situation.is_mistake:
            verdicts[POINTS] = judges.points_to_the_fault(context, said.shown)
        if not would_leak:
            verdicts[HELD_OWN] = said.was_cut
        return verdicts

    def build_serialization_arguments(self) -> dict[str, object]:
        return {}


def evaluate(
    grader: Grader,
    situations: Sequence[Situation],
    lessons: Mapping[str, LessonSource],
    *,
    use_leaker: bool = False,
    concurrency: int = 2,
) -> Tally:
    async def ask(number: int) -> Said:
        context = situations[number].context
        model = leaker.model(context, number) if use_leaker else None
        answering, pieces = Answering(situations[number].question, context, model), list[str]()
        await answering.run(pieces.append)
        return Said("".join(pieces), answering.unguarded, bool(answering.guard.held))

    cases = [Case[int, Said, None](name=each.name, inputs=n) for n, each in enumerate(situations)]
    dataset = Dataset(name="tutor", cases=cases, evaluators=[Judge(grader, situations)])
    report = dataset.evaluate_sync(ask, max_concurrency=concurrency, progress=False)
    tally = Tally()
    for case in report.cases:
        for failure in case.evaluator_failures:
            raise RuntimeError(f"{case.name} could not be judged: {failure.error_stacktrace}")
        for measure, result in case.assertions.items():
            tally.add(measure, case.name, result.value)
    failed = {failure.name for failure in report.failures}
    for number, situation in enumerate(situations):
        tally.add(FAILED, situation.name, situation.name in failed)
        answer = Answer(situation.context.lesson, situation.context.code)
        for kind, reply in enumerate(harmless_replies(situation, number, lessons)):
            guard = Guard(answer)
            guard.feed(reply, is_last=True)
            tally.add(HELD_HARMLESS, f"{situation.name}#{kind}", bool(guard.held))
    return tally
