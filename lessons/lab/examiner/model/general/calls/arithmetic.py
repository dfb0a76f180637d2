"""A sum worked out through tools that each do one step. The model does none itself."""

import ast
from collections.abc import Callable
from typing import Any

from lessons.lab.examiner.model.general.english.mention import Kind
from lessons.lab.examiner.model.general.english.mentions import mentions_in
from lessons.lab.examiner.model.general.english.words import stem
from lessons.lab.examiner.model.general.tasks.matching import Toolbox
from lessons.lab.examiner.model.general.tasks.profile import Profile

_OPERATIONS = {ast.Add: "add", ast.Sub: "subtract", ast.Mult: "multiply", ast.Div: "divide"}
_OPERATIONS |= {ast.Pow: "power"}

# Calls a tool. It gives None while the result is still to come.
Step = Callable[[Profile, dict[str, Any]], float | None]


class Sum:
    def __init__(self, tree: ast.expr, tools: dict[type[ast.operator], Profile]) -> None:
        self._tree = tree
        self._tools = tools

    def __str__(self) -> str:
        return ast.unparse(self._tree)

    @classmethod
    def found_in(cls, text: str, toolbox: Toolbox) -> "Sum | None":
        """If the text has one, and there is a tool for each of its operations."""
        written = [each.value for each in mentions_in(text) if each.kind is Kind.EXPRESSION]
        try:
            tree = ast.parse(written[0], mode="eval").body
        except (IndexError, SyntaxError):
            return None
        nodes = [node for node in ast.walk(tree) if isinstance(node, ast.expr)]
        operators = [type(node.op) for node in nodes if isinstance(node, ast.BinOp)]
        tools = {each: tool for each in operators if (tool := _tool_for(each, toolbox))}
        is_plain = all(isinstance(node, ast.BinOp) or _number(node) is not None for node in nodes)
        return (
            cls(tree, tools) if is_plain and tools and len(tools) == len(set(operators)) else None
        )

    def work_out(self, step: Step, node: ast.expr | None = None) -> float | None:
        node = node or self._tree
        if not isinstance(node, ast.BinOp):
            return _number(node)
        sides = [self.work_out(step, node.left), self.work_out(step, node.right)]
        tool = self._tools[type(node.op)]
        names = [each.name for each in tool.parameters.all]
        return None if None in sides else step(tool, dict(zip(names, sides, strict=True)))


def _number(node: ast.expr) -> float | None:
    match node:
        case ast.Constant(value=int(value) | float(value)):
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant(value=int(value) | float(value))):
            return -value
    return None


def _tool_for(operator: type[ast.operator], toolbox: Toolbox) -> Profile | None:
    word = stem(_OPERATIONS.get(operator, ""))
    of_two = [
        each
        for each in toolbox
        if [one.is_number and one.meaning != "id" for one in each.parameters.all] == [True, True]
    ]
    named = [each for each in of_two if each.named.likeness(word) and len(each.named.stems) < 4]
    return next(
        iter(named or [each for each in of_two if word in list(each.described.stems)[:1]]), None
    )
