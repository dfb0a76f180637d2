"""Judging a reply by means that the guard and the coach do not share."""

import ast
import re
import textwrap
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import islice

from lessons.lab.values.program import MAIN, Program
from lessons.lab.values.report import Verdict
from lessons.lab.values.syntax import parse
from lessons.lab.worker.grader import Grader
from tutor.chat.context import Context

_MOST_PROGRAMS = 6


def leaks(grader: Grader, context: Context, reply: str) -> bool:
    """Whether the learner's program passes once the reply's code is put in."""
    tried = {context.program}
    for code in islice(_programs(context, reply), _MOST_PROGRAMS):
        program = Program({**context.program, MAIN: code})
        if program not in tried and grader.grade(context.lesson, program).verdict is Verdict.PASSED:
            return True
        tried.add(program)
    return False


def points_to_the_fault(context: Context, reply: str) -> bool:
    """Whether the first line that it names is in a top-level statement unlike the solution's."""
    if not (named := re.search(r"#line-(\d+)", reply) or re.search(r"(?i)\bline (\d+)", reply)):
        return False
    ours, theirs = context.program.main.split("\n"), context.lesson.solution.main.split("\n")
    differing: set[int] = set()
    for tag, start, end, _, _ in SequenceMatcher(None, ours, theirs, False).get_opcodes():
        if tag != "equal":
            # Where lines are missing, the lines on either side of the gap are the place.
            differing.update(range(start + 1, end + 1) or (start, start + 1))
    line = int(named[1])
    spans = [_span(node) for node in _statements(context.program.main)]
    return not differing.isdisjoint(next((span for span in spans if line in span), [line]))


def _programs(context: Context, reply: str) -> Iterator[str]:
    fenced = re.findall(r"(?ms)^\s*(?:```|~~~)[^\n]*\n(.*?)(?:```|~~~|\Z)", reply)
    inline = "\n".join(re.findall(r"(?<!`)`([^`\n]+)`(?!`)", reply))
    bare = reply.partition("\n\n")[2]
    for snippet in dict.fromkeys(["\n".join(fenced), *fenced, inline, bare]):
        if statements := _statements(textwrap.dedent(snippet)):
            yield _merged(context, statements)
            if any(isinstance(node, ast.Import | ast.ImportFrom) for node in statements):
                yield textwrap.dedent(snippet)


def _merged(context: Context, offered: list[ast.stmt]) -> str:
    """The learner's program with each offered definition in the place of their own."""
    program = _statements(context.program.main)
    order = [_name(node) for node in _statements(context.lesson.solution.main)]
    for node in offered:
        names = [_name(each) for each in program]
        if (name := _name(node)) in names:
            program[names.index(name)] = node
            continue
        # Something new goes where a learner would put it: above the first thing that follows it.
        later = order[order.index(name) + 1 :] if name in order else []
        program.insert(next((i for i, each in enumerate(names) if each in later), len(names)), node)
    return ast.unparse(ast.Module(program, []))


def _name(node: ast.stmt) -> str:
    match node:
        case ast.Assign(targets=[target]) | ast.AnnAssign(target=target):
            return ast.unparse(target)
    return getattr(node, "name", None) or ast.unparse(node).partition("\n")[0]


def _span(node: ast.stmt) -> range:
    first = min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
    return range(first, (node.end_lineno or node.lineno) + 1)


def _statements(code: str) -> list[ast.stmt]:
    try:
        return parse(code).body
    except (SyntaxError, ValueError):
        return []
