"""Writing statements into a script, with their free names pointed at the values there."""

from __future__ import annotations

import ast
import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from copy import deepcopy
from types import FunctionType, ModuleType
from typing import Any

from . import source
from .names import is_dotted, is_name
from .program import Program

_BUILT_IN = ("aten", "prim", "prims", "quantized", "mkldnn")  # namespaces of `torch.ops`


class Code(str):
    """An expression that stands for itself."""

    __slots__ = ()


class Writer(ABC):
    """Values hold functions, and functions name values. `Values` completes this with the first."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self._constants: dict[tuple[str, str], str] = {}

    @abstractmethod
    def expression(self, value: Any, wish: str = "") -> str:
        """If the value needs statements, they are added to the program, under the name `wish`."""

    @abstractmethod
    def bind(self, name: str, value: Any, user: FunctionType) -> str:
        """What the script calls a value that the function `user` knows as `name`."""

    def arguments(self, args: Iterable[Any], kwargs: Mapping[str, Any]) -> str:
        def keyword(key: str, value: object) -> str:
            text = self.expression(value, str(key))
            return f"{key}={text}" if is_name(key) else f"**{{{self.expression(key)}: {text}}}"

        return ", ".join([*map(self.expression, args), *map(keyword, kwargs, kwargs.values())])

    def named(self, value: object, wish: str) -> str:
        """As `expression`, but a name."""
        text = self.expression(value, wish)
        return text if is_dotted(text) else self.constant(value, wish, text)

    def constant(self, value: object, name: str, text: str) -> str:
        """As `assign`, but only once."""
        if (name, text) not in self._constants:
            self._constants[name, text] = self.assign(value, name, text)
        return self._constants[name, text]

    def assign(self, value: object, wish: str, text: str) -> str:
        # Python shares these between uses that have nothing to do with each other.
        is_shared = value is None or isinstance(value, (int, float, str, tuple))
        name = self.program.fresh(wish) if is_shared else self.program.name(value, wish)
        self.program.definitions.append(f"{name} = {text}")
        return name

    def linked(self, node: ast.AST, function: FunctionType) -> str:
        """A piece of the file that `function` is in."""
        return ast.unparse(_Linker(self, function, node).visit(node))

    def blank(self, value: object, wish: str) -> str:
        """Defines an instance of the value's class, without initializing it."""
        kind = self.expression(type(value))
        return self.assign(value, wish, f"{kind}.__new__({kind})")

    def definition(self, function: FunctionType, name: str, decorators: Iterable[str] = ()) -> str:
        """A `def` of that name with those decorators, or a lambda as an expression."""
        node = source.Simplifier(function).visit(source.definition_of(function))
        node.name, node.decorator_list = "function", []
        node.args.defaults, node.args.kw_defaults = [], [None] * len(node.args.kwonlyargs)
        _Linker(self, function, node).visit(node)
        node.name, node.decorator_list = name, [ast.Name(text) for text in decorators]
        node.args.defaults = [ast.Name(self.expression(v)) for v in function.__defaults__ or ()]
        named = function.__kwdefaults__ or {}
        node.args.kw_defaults = [
            ast.Name(self.expression(named[arg.arg])) if arg.arg in named else None
            for arg in node.args.kwonlyargs
        ]
        return ast.unparse(node)

    def decorate(self, decorator: str, function: Any, name: str = "") -> None:
        """Applies a decorator to a function, and binds the result to `name` if there is one."""
        if source.has_def(function):
            name = name or self.program.fresh(function.__code__.co_name.strip("_") or "rule")
            text = self.definition(function, name, [decorator])
        else:
            text = f"{name} = " * bool(name) + f"{decorator}({self.expression(function)})"
        self.program.definitions.append(text)


def _registrations(writer: Writer, qualified: str, user: FunctionType) -> None:
    """Copies the statements that name an op made with `torch.library.define`."""
    namespace, _, name = map(re.escape, qualified.partition("::"))
    naming = re.compile(
        rf"""['"]({namespace}::)?{name}['"(.]|\btorch\.ops\.{namespace}\.{name}\b"""
    )
    registering = re.compile(r"\.(define|impl|register_\w+)\(")
    for node in source.statements_around(user):
        heads = node.decorator_list if isinstance(node, ast.FunctionDef) else [node]
        head = "".join(map(ast.unparse, heads))
        is_simple = isinstance(node, (ast.FunctionDef, ast.Expr))
        if is_simple and naming.search(head) and registering.search(head):
            simple = source.Simplifier(user).visit(deepcopy(node))
            writer.program.definitions.append(writer.linked(simple, user))


def need_torch_op(writer: Writer, qualified: str, user: FunctionType | None = None) -> None:
    """Defines what `torch.ops` must have under this name, unless PyTorch brings it."""
    torch = sys.modules["torch"]
    custom = torch._library.custom_ops.OPDEFS.get(qualified)
    packet = sys.intern(qualified)
    namespace = qualified.partition("::")[0]
    is_native = namespace not in _BUILT_IN and qualified not in torch.library._defs
    if custom is not None:
        writer.expression(custom)
    elif source.is_library(namespace) or (is_native and source.is_importable(namespace)):
        writer.program.module(namespace)
        writer.program.imported_ops.add(qualified)
    elif namespace not in _BUILT_IN and id(packet) not in writer.program.known:
        writer.program.known[id(packet)] = repr(packet), packet
        writer.program.namespaces.add(namespace)
        if user:
            _registrations(writer, qualified, user)


class _Linker(ast.NodeTransformer):
    """For a piece of a function's file. Each value is defined as its name is met."""

    def __init__(self, writer: Writer, function: FunctionType, node: ast.AST) -> None:
        self._writer = writer
        self._function = function
        visible = source.surroundings(function)
        free = source.free_names(node) - {"__class__"}
        self._locals = source.bound_names(node)
        self._values = {name: visible[name] for name in free if name in visible}

    def _bind(self, name: str) -> str:
        return self._refer(name, self._values[name]) if name in self._values else name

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
