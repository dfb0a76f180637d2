"""Recognising a lesson's answer in a piece of code, however it is named or laid out."""

import ast
import builtins
import keyword
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from lessons.lab.values.page import examples
from lessons.lab.values.program import Program
from lessons.lab.values.source import LessonSource
from lessons.lab.values.syntax import parse
from tutor.chat.guard.lines import Lines
from tutor.chat.guard.tokens import ANY_NAME, TOKEN, Gram, Reading, grams, tokens

_SHORTEST_LINE = 6
_MOST_BEFORE = 6
_COMMON = {word.casefold() for word in [*keyword.kwlist, *dir(builtins), ANY_NAME]}


class Answer:
    """What must not be handed to one learner: the part of the right programs that they lack."""

    def __init__(self, lesson: LessonSource, program: Program) -> None:
        given = list(lesson.given.values())
        public = "\n".join([lesson.page, *lesson.manifest.hints, *given])
        solution, starter = lesson.solution.as_one_file, lesson.starter.as_one_file
        # A prompt or a table in a file of its own can be an answer too.
        data = [
            text
            for name, text in lesson.solution.items()
            if name not in lesson.solution.python and text != lesson.starter.get(name)
        ]
        programs = (solution, *(each.as_one_file for each in lesson.others.values()), *data)
        code = "\n".join(program.values())
        self._readings = _readings(programs, "\n".join([*lesson.starter.values(), public]))
        self.lines = Lines([*_shown_and_right(lesson.page, programs), code, *given], self._readings)
        self._assigned = _assigned_functions(solution, starter)
        own, page = tokens(code), tokens(public)
        self._quotable = f" {' '.join(own)} | {' '.join(page)} "
        # Where the learner has broken what the starter had right, the repair is secret too.
        self._repairs = self._readings[0].whole - set(grams(own))
        whole_and_by_line = [tokens(part) for text in data for part in (text, *text.split("\n"))]
        # The first token of a line is left out: unmarked code is noticed only from its second.
        self._missing_lines = [
            f" {' '.join(line[1:])} "
            for line in (*_statements(solution), *whole_and_by_line)
            if len(line) >= _SHORTEST_LINE and not self.is_quoted(line)
        ]
        right, theirs = _indents(solution), _indents(code)
        self._reindented = {
            pair: step for pair, step in right.items() if theirs.get(pair, step) != step
        }

    def is_quoted(self, words: Sequence[str]) -> bool:
        return f" {' '.join(words)} " in self._quotable

    def is_a_dressed_quotation(self, line: str) -> bool:
        """The line may not be whole yet."""
        for start in list(TOKEN.finditer(line))[:_MOST_BEFORE]:
            rest = line[start.start() :]
            if len(words := tokens(rest)) > 1 and self.is_quoted(words):
                if self.lines.is_only(line, rest):
                    return True
                break
        code = self.lines.code_in(line)
        if not code:
            return not re.search(r"[^\W\d]", re.sub(r"(?:```|~~~)\w*", "", line))
        return self.is_quoted(tokens(code)) and self.lines.is_only(line, code)

    def is_in(self, code: str) -> bool:
        if self._reindented.items() & _indents(code).items():
            return True
        if self.is_quoted(words := tokens(code)):
            return False
        spelled = f" {' '.join(words)} "
        return (
            any(line in spelled for line in self._missing_lines)
            or self._writes_an_assigned_function(words)
            or any(self._gives_away(reading, words) for reading in self._readings)
            or self._repairs_the_program(words)
        )

    def _gives_away(self, reading: Reading, words: Sequence[str]) -> bool:
        stretches = self._stretches(reading, words, reading.shortest)
        found = {gram for stretch in stretches for gram in stretch} & reading.secret
        return len(found) >= reading.enough

    def _repairs_the_program(self, words: Sequence[str]) -> bool:
        stretches = self._stretches(self._readings[0], words, shortest=16)
        return any(self._repairs.intersection(stretch) for stretch in stretches)

    def _stretches(
        self, reading: Reading, words: Sequence[str], shortest: int
    ) -> Iterator[list[Gram]]:
        """Each stretch that the right program has too, unless it merely quotes."""
        for start, end in reading.stretches(words):
            if end - start >= shortest and not self.is_quoted(words[start:end]):
                yield grams(words[start:end], reading.vocabulary)

    def _writes_an_assigned_function(self, words: Sequence[str]) -> bool:
        """However it is written. Its first line alone, or with a mere outline, gives nothing."""
        for place, pair in enumerate(pairwise(words)):
            if pair[0] in ("def", "class") and pair[1] in self._assigned:
                rest = words[place:]
                if "return" in rest and len(rest) > 12 and not self.is_quoted(rest):
                    return True
        return False


@lru_cache(maxsize=64)
def _readings(programs: tuple[str, ...], public: str) -> list[Reading]:
    """The solution as written comes first."""
    known = tokens(public)
    readings = []
    for number, program in enumerate(programs):
        words = tokens(_without_comments(program))
        fixed = frozenset(words) - _own_names(program)
        # Another right program has more in it than the answer, so it takes more to match one.
        more = 3 if number else 1
        for vocabulary, enough, shortest in ((None, 3 * more, 7), (fixed, 4 * more, 9)):
            whole = frozenset(grams(words, vocabulary))
            unseen = whole - set(grams(known, vocabulary))
            secret = frozenset(gram for gram in unseen if any(map(_is_telling, gram)))
            readings.append(Reading(vocabulary, whole, secret, enough, shortest))
    return readings


@lru_cache(maxsize=64)
def _shown_and_right(page: str, programs: tuple[str, ...]) -> list[str]:
    return [*(example.code for example in examples(page)), *map(_without_comments, programs)]


@lru_cache(maxsize=64)
def _statements(program: str) -> list[list[str]]:
    """The tokens of each statement that has no block of its own, but for imports and docstrings."""
    kinds = ast.Assign | ast.AnnAssign | ast.AugAssign | ast.Return | ast.Raise | ast.Expr
    lines = program.split("\n")
    return [
        tokens(_without_comments("\n".join(lines[node.lineno - 1 : node.end_lineno])))
        for node in ast.walk(_parsed(program))
        if isinstance(node, kinds) and not _is_docstring(node)
    ]


def _is_docstring(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _indents(code: str) -> dict[tuple[str, str], int]:
    """How far each line steps in or out, by the tokens on either side of the line break."""
    lines = [(tokens(line), len(line) - len(line.lstrip())) for line in code.split("\n")]
    return {
        (" ".join(above[-2:]), " ".join(below[:3])): indent - last_indent
        for (above, last_indent), (below, indent) in pairwise(line for line in lines if line[0])
    }


def _is_telling(word: str) -> bool:
    return word[0].isalnum() and word not in _COMMON


def _without_comments(program: str) -> str:
    return re.sub(r"(?m)(^\s*|  )# .*$", "", program)


def _own_names(program: str) -> set[str]:
    names = set()
    for node in ast.walk(_parsed(program)):
        match node:
            case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name):
                names.add(name.casefold())
            case (
                ast.FunctionDef(name=name)
                | ast.AsyncFunctionDef(name=name)
                | ast.ClassDef(name=name)
            ):
                names.add(name.casefold())
    return names


@lru_cache(maxsize=64)
def _assigned_functions(solution: str, starter: str) -> frozenset[str]:
    given = {ast.dump(node) for node in _parsed(starter).body}
    written = [node for node in _parsed(solution).body if ast.dump(node) not in given]
    return frozenset(getattr(node, "name", "").casefold() for node in written) - {"", "main"}


def _parsed(program: str) -> ast.Module:
    try:
        return parse(program)
    except SyntaxError:
        return ast.Module([], [])
