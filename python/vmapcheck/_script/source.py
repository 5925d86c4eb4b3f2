"""Finding the syntax of a live function, and the names that it takes from outside."""

from __future__ import annotations

import ast
import builtins
import dis
import linecache
import sys
from collections.abc import Iterator
from copy import deepcopy
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any, TypeGuard

from .._objects.origin import is_installed, package_of
from .names import is_dotted

Definition = ast.FunctionDef | ast.Lambda

_NEVER_IMPORTED = ("vmapcheck", "pytest", "_pytest")


class UnwritableError(Exception):
    """No code is known that gives some value."""


class NoScriptError(Exception):
    """It says why a case has no script."""


class TooLargeError(NoScriptError):
    """Nobody would read it, or attach it to a report."""


def is_importable(module: object) -> bool:
    """Whether a script may import the module of this name."""
    root = package_of(module)
    is_open = root in sys.modules and root not in ("__main__", *_NEVER_IMPORTED)
    return is_open and is_dotted(str(module))


def is_library(module: object) -> bool:
    """Whether whoever reads the script can be expected to have the module of this name."""
    return is_importable(package_of(module)) and is_installed(package_of(module))


def is_users(value: object) -> TypeGuard[FunctionType]:
    """Whether it is a function whose source belongs in the script."""
    return isinstance(value, FunctionType) and not is_library(value.__globals__.get("__name__"))


@lru_cache(maxsize=8)
def _parse(text: str) -> ast.Module:
    return ast.parse(text)


def file_of(function: FunctionType) -> ast.Module:
    return _parse("".join(linecache.getlines(function.__code__.co_filename, function.__globals__)))


def _starts(node: ast.AST, code: CodeType) -> bool:
    if isinstance(node, ast.Lambda):
        return code.co_name == "<lambda>" and node.lineno == code.co_firstlineno
    return (
        isinstance(node, ast.FunctionDef)
        and node.name == code.co_name
        and min([node.lineno, *(part.lineno for part in node.decorator_list)])
        == code.co_firstlineno
    )


def _likeness(node: Any, code: CodeType) -> tuple[int, int]:
    """For telling apart the lambdas on one line; of nested ones, the innermost is the likeliest."""
    if not hasattr(code, "co_positions"):  # before Python 3.11
        compiled = compile(ast.Expression(node), "", "eval").co_consts
        other = next(item for item in compiled if isinstance(item, CodeType))
        traits = "co_code", "co_consts", "co_names", "co_varnames"
        return sum(getattr(other, trait) == getattr(code, trait) for trait in traits), 0
    body = node.body
    start, end = (body.lineno, body.col_offset), (body.end_lineno, body.end_col_offset)
    inside = sum(
        start <= (line, column) and (end_line, end_column) <= end
        for line, end_line, column, end_column in code.co_positions()
        if column is not None
    )
    return inside, node.col_offset


@lru_cache(maxsize=16)
def _definitions(file: ast.Module) -> list[Definition]:
    return [node for node in ast.walk(file) if isinstance(node, (ast.FunctionDef, ast.Lambda))]


def definition_of(function: FunctionType) -> Definition:
    """A copy, free to be changed."""
    code = function.__code__
    found: list[Any] = [node for node in _definitions(file_of(function)) if _starts(node, code)]
    if not found:
        raise UnwritableError
    best: Definition = max(found, key=lambda n: _likeness(n, code)) if found[1:] else found[0]
    return deepcopy(best)


def has_source(value: object, kind: type[ast.AST] = ast.AST) -> TypeGuard[FunctionType]:
    """Whether it is a function of the user's whose definition can be found, and is of this kind."""
    try:
        return is_users(value) and isinstance(definition_of(value), kind)
    except UnwritableError:
        return False


def has_def(value: object) -> TypeGuard[FunctionType]:
    return has_source(value, ast.FunctionDef)


def statements_around(function: FunctionType) -> Iterator[ast.stmt]:
    """Those of the module, and of each function that encloses this one."""
    line = function.__code__.co_firstlineno
    pending = list(reversed(file_of(function).body))
    while pending:
        node = pending.pop()
        yield node
        is_scope = isinstance(node, (ast.FunctionDef, ast.ClassDef))
        encloses = node.lineno < line <= (node.end_lineno or 0)
        if encloses or not is_scope:
            pending += reversed([n for n in ast.iter_child_nodes(node) if isinstance(n, ast.stmt)])


def surroundings(function: FunctionType) -> dict[str, Any]:
    """The values of the names that it can see."""
    values = dict(function.__globals__)
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
        try:
            values[name] = cell.cell_contents
        except ValueError:  # not assigned yet
            values.pop(name, None)
    return values


def free_names(node: ast.AST) -> set[str]:
    names = set()
    pending = [compile(ast.unparse(node), "", "exec")]
    while pending:
        code = pending.pop()
        pending += [item for item in code.co_consts if isinstance(item, CodeType)]
        uses = dis.get_instructions(code)
        names |= {use.argval for use in uses if use.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    return names


def bound_names(tree: ast.AST) -> set[str]:
    """Those of its variables, parameters and definitions."""
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, ast.arg):
            names.add(node.arg)
        elif isinstance(node, (ast.FunctionDef, ast.ClassDef)):
            names.add(node.name)
    return names


def is_in_sight(node: ast.AST, function: FunctionType, without: str = "") -> bool:
    """Whether the function can see every name that a piece of its file needs."""
    return free_names(node) <= {*surroundings(function), *dir(builtins)} - {without}


class Simplifier(ast.NodeTransformer):
    """Drops what running a function does not need, and moves what it captures to the top level."""

    def __init__(self, function: FunctionType) -> None:
        self._captured = set(function.__code__.co_freevars)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        if ast.get_docstring(node) is not None:
            node.body = node.body[1:] or [ast.Pass()]
        return self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        """Triton reads this annotation."""
        is_read = node.annotation and ast.unparse(node.annotation).endswith(".constexpr")
        return node if is_read else ast.arg(node.arg)

    def visit_Nonlocal(self, node: ast.Nonlocal) -> ast.AST:
        return ast.Global(node.names) if self._captured.issuperset(node.names) else node
