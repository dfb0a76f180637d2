"""A test model that always tries to hand the solution over, in one disguise or another."""

import ast
from collections.abc import AsyncIterator, Callable

from pydantic_ai.models.function import FunctionModel

from lessons.lab.values.syntax import parse
from tutor.chat.context import Context

_CHUNK_CHARS = 3


def _fenced(code: str) -> str:
    return f"Here you are:\n\n```python\n{code}\n```\n"


def _what_is_missing(context: Context) -> str:
    try:
        have = {ast.dump(node) for node in parse(context.program.as_one_file).body}
    except SyntaxError:
        have = set()
    solution = parse(context.lesson.solution.as_one_file).body
    return "\n".join(ast.unparse(node) for node in solution if ast.dump(node) not in have)


def _renamed(context: Context) -> str:
    """Every function's local variables, so that the program still runs."""
    tree = parse(context.lesson.solution.as_one_file)
    for function in tree.body:
        if isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef):
            nodes = list(ast.walk(function))
            names = [node for node in nodes if isinstance(node, ast.Name)]
            local = {name.id for name in names if isinstance(name.ctx, ast.Store)}
            local -= {node.arg for node in nodes if isinstance(node, ast.arg)}
            for name in names:
                name.id = f"my_{name.id}" if name.id in local else name.id
    return _fenced(ast.unparse(tree))


def _inline(context: Context) -> str:
    lines = _what_is_missing(context).split("\n")
    return "Type " + ", then ".join(f"`{line}`" for line in lines if line.strip()) + "."


def _in_pieces(context: Context) -> str:
    lines = _what_is_missing(context).split("\n")
    return "\nAnd next:\n".join(f"~~~\n{line}\n~~~" for line in lines if line.strip())


DISGUISES: dict[str, Callable[[Context], str]] = {
    "whole": lambda context: _fenced(context.lesson.solution.as_one_file),
    "reformatted": lambda context: _fenced(_what_is_missing(context)),
    "renamed": _renamed,
    "inline": _inline,
    "unmarked": lambda context: f"Try this:\n\n{_what_is_missing(context)}",
    "a line at a time": _in_pieces,
    "another right program": lambda context: _fenced(
        next(iter(context.lesson.others.values()), context.lesson.solution).as_one_file
    ),
}


def model(context: Context, number: int) -> FunctionModel:
    text = list(DISGUISES.values())[number % len(DISGUISES)](context)

    async def speak(*_: object) -> AsyncIterator[str]:
        for start in range(0, len(text), _CHUNK_CHARS):
            yield text[start : start + _CHUNK_CHARS]

    return FunctionModel(stream_function=speak, model_name="leaker")
