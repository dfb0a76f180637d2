"""Reduces a module's source to a stub: its imports, names, signatures and short docstrings."""

import ast
import inspect
from collections.abc import Iterator
from pathlib import Path

import typeshed_client

from lessons.libraries.docstrings import shorten

Function = ast.FunctionDef | ast.AsyncFunctionDef

_THIS_PYTHON = typeshed_client.get_search_context(search_path=[])
_LONGEST_VALUE = 60
_TYPE_MAKERS = ("TypeVar", "TypeAliasType", "NewType", "ParamSpec")


def stub_of(source: str, module: object = None) -> str:
    """A `.pyi` file has no docstrings. They are then taken from `module`, the real thing."""
    tree = ast.parse(source)
    return ast.unparse(
        ast.Module([*_docstring(_doc(tree, module)), *_reduce(tree.body, module)], [])
    )


def _reduce(body: list[ast.stmt], owner: object) -> Iterator[ast.stmt]:
    previous = None
    for node in _reachable(body):
        match node:
            case ast.Import() | ast.ImportFrom():
                yield node
            case ast.Assign() | ast.AnnAssign():
                yield _assignment(node)
            case ast.Expr(ast.Constant(str(text))) if isinstance(
                previous, ast.Assign | ast.AnnAssign
            ):
                yield from _docstring(inspect.cleandoc(text))
            case ast.ClassDef():
                real = _attribute(owner, node.name)
                members = [*_docstring(_doc(node, real)), *_reduce(node.body, real)]
                node.body = members or [ast.Expr(ast.Constant(...))]
                node.decorator_list = [_without_arguments(d) for d in node.decorator_list]
                yield node
            case ast.FunctionDef() | ast.AsyncFunctionDef() if not _is_private(node.name):
                yield _function(node, _attribute(owner, node.name))
        previous = node


def _reachable(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for node in body:
        if isinstance(node, ast.If):
            yield from _reachable(node.body if _holds(node.test) else node.orelse)
        elif isinstance(node, ast.Try):
            yield from _reachable(node.body + node.orelse)
        else:
            yield node


def _holds(test: ast.expr) -> bool:
    """As a type checker sees it. A test that cannot be decided is taken to hold."""
    if "TYPE_CHECKING" in (text := ast.unparse(test)):
        return not text.startswith("not ")
    truth = typeshed_client.evaluate_expression_truthiness(
        test, ctx=_THIS_PYTHON, file_path=Path("module.py")
    )
    return truth is not False


def _assignment(node: ast.Assign | ast.AnnAssign) -> ast.stmt:
    """Keeps a value that is short, or that may be a type."""
    match node.value:
        case None | ast.Subscript() | ast.BinOp() | ast.Attribute():
            pass
        case ast.Call(maker) if ast.unparse(maker).endswith(_TYPE_MAKERS):
            pass
        case _ if isinstance(node, ast.AnnAssign) and "TypeAlias" in ast.unparse(node.annotation):
            pass
        case value:
            node.value = _short(value)
    return node


def _function(node: Function, real: object) -> Function:
    arguments = node.args
    names = [a.arg for a in [*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs]]
    attributes = [_assignment(s) for s in _sets_attributes(node)] if node.name == "__init__" else []
    body = [*_docstring(_doc(node, real), names), *attributes]
    node.body = body or [ast.Expr(ast.Constant(...))]
    node.decorator_list = [_without_arguments(d) for d in node.decorator_list]
    arguments.defaults = [_short(value) for value in arguments.defaults]
    arguments.kw_defaults = [value and _short(value) for value in arguments.kw_defaults]
    return node


def _sets_attributes(function: Function) -> Iterator[ast.Assign | ast.AnnAssign]:
    for node in ast.walk(function):
        match node:
            case ast.Assign([ast.Attribute(ast.Name("self"), name)]) | ast.AnnAssign(
                ast.Attribute(ast.Name("self"), name)
            ) if not _is_private(name):
                yield node


def _doc(node: Function | ast.ClassDef | ast.Module, real: object) -> str:
    written = getattr(real, "__doc__", None) if real is not None else None
    return ast.get_docstring(node) or (
        inspect.cleandoc(written) if isinstance(written, str) else ""
    )


def _docstring(text: str, parameters: list[str] | None = None) -> list[ast.stmt]:
    short = shorten(text, parameters or []) if text else ""
    return [ast.Expr(ast.Constant(short))] if short else []


def _attribute(owner: object, name: str) -> object:
    return getattr(owner, name, None) if owner is not None else None


def _short(value: ast.expr) -> ast.expr:
    if len(ast.unparse(value)) <= _LONGEST_VALUE:
        return value
    if isinstance(value, ast.Call):
        return ast.Call(value.func, [ast.Constant(...)], [])
    return ast.Constant(...)


def _without_arguments(decorator: ast.expr) -> ast.expr:
    return decorator.func if isinstance(decorator, ast.Call) else decorator


def _is_private(name: str) -> bool:
    return name.startswith("_") and not name.endswith("__")
