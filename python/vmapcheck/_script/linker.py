"""Pointing the free names in a piece of source at their values in the script."""

from __future__ import annotations

import ast
import sys
from types import FunctionType, ModuleType
from typing import TYPE_CHECKING, Any

from . import source
from .recipes import need_torch_op

if TYPE_CHECKING:
    from .values import Writer


class Linker(ast.NodeTransformer):
    """For a piece of a function's file. Each value is defined as its name is met."""

    def __init__(self, writer: Writer, function: FunctionType, node: ast.AST) -> None:
        self._writer = writer
        self._function = function
        visible = source.surroundings(function)
        free = source.free_names(node) - {"__class__"}
        self._locals = source.bound_names(node)
        self._values = {name: visible[name] for name in free if name in visible}

    def _bind(self, name: str) -> str:
        if name not in self._values:
            return name
        return self._refer(name, self._values[name])

    def _refer(self, name: str, value: object) -> str:
        text = self._writer.bind(name, value, self._function)
        is_hidden = text != name and text.partition(".")[0] in self._locals
        return self._writer.constant(None, name, text) if is_hidden else text

    def _resolve(self, node: ast.AST) -> Any:
        """The value of a dotted name that leads through modules only, or None."""
        if isinstance(node, ast.Name):
            return self._values.get(node.id)
        if not isinstance(node, ast.Attribute):
            return None
        owner = self._resolve(node.value)
        return getattr(owner, node.attr, None) if isinstance(owner, ModuleType) else None

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        owner, value = self._resolve(node.value), self._resolve(node)
        if value is None:
            return self.generic_visit(node)
        if type(owner).__name__ == "_OpNamespace":
            need_torch_op(self._writer, f"{owner.name}::{node.attr}", self._function)
        elif not source.is_library(owner.__name__):
            return ast.Name(self._refer(node.attr, value))
        elif "." in owner.__name__ and owner.__name__ in sys.modules:
            self._writer.program.module(owner.__name__)
        return self.generic_visit(node)

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Name(self._bind(node.id))

    def visit_Global(self, node: ast.Global) -> ast.AST:
        return ast.Global([self._bind(name) for name in node.names])

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.Lambda) -> ast.AST:
        outer = self._values
        free = source.free_names(node)
        self._values = {name: value for name, value in outer.items() if name in free}
        self.generic_visit(node)
        self._values = outer
        return node

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        return self.visit_FunctionDef(node)
