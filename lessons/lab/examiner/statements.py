"""Where a program's statements run over several lines."""

import ast
from collections.abc import Iterator

from lessons.lab.values.timeline import Span


def long_statements(tree: ast.Module) -> Iterator[Span]:
    """Of a block, only its heading counts."""
    for node in ast.walk(tree):
        if isinstance(node, ast.stmt) and not isinstance(node, ast.Match):
            first, body = _first_line(node), getattr(node, "body", None)
            last = _end_of_heading(node, body[0]) if body else node.end_lineno or first
            if last > first:
                yield first, last


def _first_line(node: ast.stmt) -> int:
    return min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])


def _end_of_heading(node: ast.stmt, first_inside: ast.stmt) -> int:
    ends = (getattr(part, "end_lineno", 0) for each in _heading(node) for part in ast.walk(each))
    return max(min(max(ends, default=0), _first_line(first_inside) - 1), node.lineno)


def _heading(node: ast.stmt) -> Iterator[ast.AST]:
    blocks = ast.stmt | ast.ExceptHandler
    return (part for part in ast.iter_child_nodes(node) if not isinstance(part, blocks))
