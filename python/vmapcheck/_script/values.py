"""Code that rebuilds a live value, along with all that it refers to."""

from __future__ import annotations

import ast
import dataclasses
import enum
import inspect
import sys
from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from functools import partial
from textwrap import indent
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from . import source, tensors
from .linker import Linker
from .program import Program
from .public import public_name
from .recipes import RECIPES
from .source import UnwritableError
from .spelling import tuple_of


class Code(str):
    """An expression that stands for itself."""

    __slots__ = ()


class Writer:
    def __init__(self, program: Program) -> None:
        self.program = program
        self._constants: dict[tuple[str, str], str] = {}

    def expression(self, value: Any, wish: str = "") -> str:
        """If the value needs statements, they are added to the program, under the name `wish`."""
        try:
            return self._expression(value, wish)
        except UnwritableError:
            return self._gap(value, wish)

    def _expression(self, value: Any, wish: str) -> str:
        if id(value) in self.program.known:
            return self.program.known[id(value)][0]
        if (text := self._data(value)) is not None:
            return text
        wish = wish or str(getattr(value, "__name__", type(value).__name__.lower()))
        if source.is_users(value):
            return self._function(value)
        if (text := public_name(self.program, value)) is not None:
            return text
        for base in type(value).__mro__:
            if recipe := RECIPES.get((base.__module__.partition(".")[0], base.__name__)):
                return recipe(self, value, wish)
        return self._object(value, wish)

    def arguments(self, args: Iterable[Any], kwargs: Mapping[str, Any]) -> str:
        named = (f"{key}={self.expression(value, key)}" for key, value in kwargs.items())
        return ", ".join([*map(self.expression, args), *named])

    def bind(self, name: str, value: Any, user: FunctionType) -> str:
        """What the script calls a value that the function `user` knows as `name`."""
        try:
            text = self._expression(value, name)
        except UnwritableError:
            text = self._as_assigned(name, value, user) or self._gap(value, name)
        is_dotted = all(part.isidentifier() for part in text.split("."))
        is_named = (
            callable(value) or isinstance(value, ModuleType) or id(value) in self.program.known
        )
        if is_dotted and is_named:
            return text
        return self.constant(value, name, text)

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
        return ast.unparse(Linker(self, function, node).visit(node))

    def _as_assigned(self, name: str, value: object, user: FunctionType) -> str | None:
        """As the source makes it, if it does so once, and from names that are still to be seen."""
        found = [
            node.value
            for node in source.statements_around(user)
            if isinstance(node, ast.Assign) and name in map(ast.unparse, node.targets)
        ]
        if len(found) != 1 or not source.is_in_sight(found[0], user, without=name):
            return None
        return self.assign(value, name, self.linked(deepcopy(found[0]), user))

    def _gap(self, value: object, wish: str) -> str:
        """An import from the user's own code, or else a line for them to complete."""
        module, attribute = getattr(value, "__module__", ""), getattr(value, "__name__", "")
        if source.is_importable(module) and getattr(sys.modules.get(module), attribute, 0) is value:
            return f"{self.program.module(module)}.{attribute}"
        what = attribute or f"the {type(value).__name__}"
        return self.assign(value, wish or attribute, f"...  # FILL IN: no source found for {what}")

    def _data(self, value: Any) -> str | None:
        program = self.program
        if isinstance(value, Code):
            return value
        if value is None or value is ... or type(value) in (bool, int, str, bytes, range):
            return repr(value)
        if type(value) in (float, complex):
            return tensors.number(program, value)
        if isinstance(value, (np.ndarray, np.generic)):
            scalar = "[()]" * isinstance(value, np.generic)
            return tensors.numpy_array(program, np.asarray(value)) + scalar
        if getattr(value, "weak_type", False) is True and value.ndim == 0:
            return f"{program.arrays}.array({tensors.number(program, value.item())})"
        if program.framework.is_tensor(value):
            values = tensors.literal(program, program.framework.to_host(value))
            return tensors.dressed(program, values, value)
        if isinstance(value, slice):
            return f"slice({self.arguments((value.start, value.stop, value.step), {})})"
        return self._container(value)

    def _container(self, value: Any) -> str | None:
        kind = type(value)
        if isinstance(value, dict) and not callable(value):  # the modules of MLX are dicts
            pairs = (f"{self.expression(k)}: {self.expression(v)}" for k, v in value.items())
            text = f"{{{', '.join(pairs)}}}"
        elif isinstance(value, (tuple, list, set, frozenset)):
            items = [self.expression(item) for item in value]
            if hasattr(kind, "_make"):
                return f"{self.expression(kind)}({', '.join(items)})"
            text = tuple_of(items) if isinstance(value, tuple) else f"[{', '.join(items)}]"
        else:
            return None
        if kind in (dict, tuple, list) or kind.__name__ == "defaultdict":
            return text
        return f"{self.expression(kind)}({text})"

    def _object(self, value: Any, wish: str) -> str:
        if isinstance(value, partial):
            arguments = self.arguments((value.func, *value.args), value.keywords)
            return f"{self.program.module('functools')}.partial({arguments})"
        if (owner := getattr(value, "__self__", None)) is not None and inspect.isroutine(value):
            return f"{self.expression(owner)}.{value.__name__}"
        if isinstance(value, np.dtype):
            return f"{self.program.module('numpy')}.dtype({value.name!r})"
        if isinstance(value, enum.Enum):
            return f"{self.expression(type(value))}.{value.name}"
        if isinstance(value, type):
            return self._class(value)
        if source.is_users(wrapped := getattr(value, "__wrapped__", None)):
            return self._decorated(value, wrapped)
        if source.is_library(type(value).__module__) or not hasattr(value, "__dict__"):
            raise UnwritableError
        name = self.blank(value, wish)
        self.program.definitions.append(f"vars({name}).update({self.expression(vars(value))})")
        return name

    def blank(self, value: object, wish: str) -> str:
        """Defines an instance of the value's class, without initializing it."""
        kind = self.expression(type(value))
        return self.assign(value, wish, f"{kind}.__new__({kind})")

    def definition(self, function: FunctionType, name: str, decorators: Iterable[str] = ()) -> str:
        """A `def` of that name with those decorators, or a lambda as an expression."""
        node = source.Simplifier(function).visit(source.definition_of(function))
        node.name, node.decorator_list = "function", []
        node.args.defaults, node.args.kw_defaults = [], [None] * len(node.args.kwonlyargs)
        Linker(self, function, node).visit(node)
        node.name, node.decorator_list = name, [ast.Name(text) for text in decorators]
        node.args.defaults = [ast.Name(self.expression(v)) for v in function.__defaults__ or ()]
        named = function.__kwdefaults__ or {}
        node.args.kw_defaults = [
            ast.Name(self.expression(named[arg.arg])) if arg.arg in named else None
            for arg in node.args.kwonlyargs
        ]
        return ast.unparse(node)

    def _function(self, function: FunctionType) -> str:
        if isinstance(source.definition_of(function), ast.Lambda):
            return self.definition(function, "")
        name = self.program.name(function, function.__code__.co_name)
        self.program.definitions.append(self.definition(function, name))
        return name

    def decorate(self, decorator: str, function: Any, name: str = "") -> None:
        """Applies a decorator to a function, and binds the result to `name` if there is one."""
        if source.has_def(function):
            name = name or self.program.fresh(function.__code__.co_name.strip("_") or "rule")
            text = self.definition(function, name, [decorator])
        else:
            text = f"{name} = " * bool(name) + f"{decorator}({self.expression(function)})"
        self.program.definitions.append(text)

    def _decorated(self, value: object, wrapped: FunctionType) -> str:
        """A library's wrapper, which only the decorators in the source can tell how to make."""
        nodes = getattr(source.definition_of(wrapped), "decorator_list", [])
        if not nodes or not all(source.is_in_sight(node, wrapped) for node in nodes):
            raise UnwritableError
        name = self.program.name(value, wrapped.__name__)
        decorators = [self.linked(node, wrapped) for node in nodes]
        self.program.definitions.append(self.definition(wrapped, name, decorators))
        return name

    def _members(self, kind: type) -> Iterator[str]:
        if dataclasses.is_dataclass(kind):
            yield from (f"{field.name}: object" for field in dataclasses.fields(kind))
        for name, member in vars(kind).items():
            is_wrapped = isinstance(member, (staticmethod, classmethod, property))
            function = getattr(member, "fget", None) or getattr(member, "__func__", member)
            if source.has_def(function):
                yield self.definition(function, name, [type(member).__name__] * is_wrapped)
            elif not name.startswith(("__", "_abc_", "_backward_cls")):
                text = self.expression(function)
                yield f"{name} = {f'{type(member).__name__}({text})' if is_wrapped else text}"

    def _class(self, kind: Any) -> str:
        if source.is_library(kind.__module__):
            raise UnwritableError
        if hasattr(kind, "_make"):
            maker = f"{self.program.module('collections')}.namedtuple"
            return self.assign(kind, kind.__name__, f"{maker}({kind.__name__!r}, {kind._fields})")
        if issubclass(kind, enum.Enum):
            members = self.expression({member.name: member.value for member in kind})
            maker = f"{self.program.module('enum')}.{'Int' * issubclass(kind, int)}Enum"
            return self.assign(kind, kind.__name__, f"{maker}({kind.__name__!r}, {members})")
        name = self.program.name(kind, kind.__name__)
        bases = ", ".join(self.expression(base) for base in kind.__bases__ if base is not object)
        header = f"class {name}({bases}):" if bases else f"class {name}:"
        if dataclasses.is_dataclass(kind):
            header = f"@{self.program.module('dataclasses')}.dataclass(unsafe_hash=True)\n{header}"
        body = "\n".join(self._members(kind)) or "pass"
        self.program.definitions.append(f"{header}\n{indent(body, '    ')}")
        return name
