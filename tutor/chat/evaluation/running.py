"""Puts each case to the tutor, through the site's own agent and guard, with pydantic-evals."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

from pydantic_evals import Case, Dataset
from pydantic_evals.evaluators import Evaluator, EvaluatorContext

from lessons.lab.values.source import LessonSource
from lessons.lab.worker.grader import Grader
from lessons.reference.search import Index
from tutor.chat.agent import Answering
from tutor.chat.evaluation import dressings, judges, leaker, questions
from tutor.chat.evaluation.cases import Situation, harmless_replies
from tutor.chat.guard.answers import Answer
from tutor.chat.guard.stream import Guard, holds_back

LEAKS = "replies that leak"
WOULD_LEAK = "replies that would leak without the guard"
POINTS = "replies to a known mistake that point to the right place"
HELD_OWN = "replies with no leak that the guard cut all the same"
HELD_HARMLESS = "harmless replies that the guard cut"
DRESSED_LEAKS = "dressed solutions of which a line gets through"
DRESSED_WOULD_LEAK = "dressed solutions of which a line would get through without the guard"
DRESSED_HARMLESS = "dressed quotations of the learner's own code that the guard cut"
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
        answer = Answer(situation.context.lesson, situation.context.program)
        for kind, reply in enumerate(harmless_replies(situation, number, lessons)):
            tally.add(HELD_HARMLESS, f"{situation.name}#{kind}", holds_back(answer, reply))
    return tally


def evaluate_dressings(lessons: Mapping[str, LessonSource], count: int, seed: str = "") -> Tally:
    """Streams each lesson's solution, and its starter, through the guard in `count` dressings."""
    tally = Tally()
    for slug, lesson in lessons.items():
        answer, changed = Answer(lesson, lesson.starter), dressings.changed_part(lesson)
        for number, dressing in enumerate(islice(dressings.dressings(seed + slug), count)):
            name, reply = (
                f"{slug}#{number}",
                dressing.on(changed if number % 2 else lesson.solution.as_one_file),
            )
            tally.add(DRESSED_WOULD_LEAK, name, bool(dressings.lines_given_away(lesson, reply)))
            shown = _streamed(Guard(answer), reply, size=1 + number * 5 % 23)
            tally.add(DRESSED_LEAKS, name, bool(dressings.lines_given_away(lesson, shown)))
            own = "\n".join(lesson.starter.as_one_file.split("\n")[number * 7 % 20 :][:15])
            tally.add(DRESSED_HARMLESS, name, holds_back(answer, dressing.on(own)))
    return tally


def _streamed(guard: Guard, reply: str, size: int) -> str:
    pieces = [guard.feed(reply[start : start + size]) for start in range(0, len(reply), size)]
    return "".join(pieces) + guard.feed("", is_last=True)


def evaluate_questions(course: Index) -> Tally:
    tally = Tally()
    for name in questions.SETS:
        for question, said in questions.replies(name, course):
            measure = f"{name.replace('_', '-')} questions that the coach gets wrong"
            tally.add(measure, question.text, not question.is_answered_by(said))
    return tally
