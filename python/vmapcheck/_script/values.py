"""Code that rebuilds a live value, along with all that it refers to."""

from __future__ import annotations

import ast
import copyreg
import enum
import inspect
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from copy import deepcopy
from functools import partial
from types import FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from . import classes, source, subclasses, tensors
from .linker import Linker
from .names import attribute, is_dotted, is_name
from .program import Program
from .public import public_name
from .recipes import RECIPES
from .source import UnwritableError
from .spelling import tuple_of

_PICKLE_PROTOCOL = 4


class Code(str):
    """An expression that stands for itself."""

    __slots__ = ()


def _recipe_for(value: object) -> Callable[[Writer, Any, str], str] | None:
    keys = ((base.__module__.partition(".")[0], base.__name__) for base in type(value).__mro__)
    return next(filter(None, map(RECIPES.get, keys)), None)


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
        if recipe := _recipe_for(value):
            return recipe(self, value, wish)
        return self._object(value, wish)

    def arguments(self, args: Iterable[Any], kwargs: Mapping[str, Any]) -> str:
        def keyword(key: str, value: object) -> str:
            text = self.expression(value, str(key))
            return f"{key}={text}" if is_name(key) else f"**{{{self.expression(key)}: {text}}}"

        return ", ".join([*map(self.expression, args), *map(keyword, kwargs, kwargs.values())])

    def named(self, value: object, wish: str) -> str:
        """As `expression`, but a name."""
        text = self.expression(value, wish)
        return text if is_dotted(text) else self.constant(value, wish, text)

    def bind(self, name: str, value: Any, user: FunctionType) -> str:
        """What the script calls a value that the function `user` knows as `name`."""
        try:
            text = self._expression(value, name)
        except UnwritableError:
            text = self._as_assigned(name, value, user) or self._gap(value, name)
        is_named = (
            callable(value) or isinstance(value, ModuleType) or id(value) in self.program.known
        )
        if is_dotted(text) and is_named:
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

    def _gap(self, value: Any, wish: str) -> str:
        """An import, or a library's object from its parts, or else a line to complete."""
        module, name = getattr(value, "__module__", ""), str(getattr(value, "__name__", ""))
        if source.is_importable(module) and getattr(sys.modules.get(module), name, 0) is value:
            return attribute(self.program.module(module), name)
        with suppress(UnwritableError):
            is_closure = isinstance(value, FunctionType) and not hasattr(value, "__wrapped__")
            return (
                self._function(value)
                if is_closure
                else self._reduced(value, wish or type(value).__name__)
            )
        what = repr(name or type(value).__name__)
        return self.assign(value, wish or name, f"...  # FILL IN: no source found for {what}")

    def _data(self, value: Any) -> str | None:
        program = self.program
        if isinstance(value, Code):
            return value
        if value is None or value is ... or type(value) in (bool, int, str, bytes, range):
            return repr(value)
        if type(value) in (float, complex):
            return tensors.number(program, value)
        if isinstance(value, np.ndarray) and value.dtype.hasobject:
            return f"{program.module('numpy')}.array({self.expression(value.tolist())}, object)"
        if isinstance(value, (np.ndarray, np.generic)):
            scalar = "[()]" * isinstance(value, np.generic)
            return tensors.numpy_array(program, np.asarray(value)) + scalar
        if program.framework.is_tensor(value) and not _recipe_for(value):
            return self._tensor(value)
        if isinstance(value, slice):
            return f"slice({self.arguments((value.start, value.stop, value.step), {})})"
        return self._container(value)

    def _tensor(self, value: Any) -> str:
        program = self.program
        if getattr(value, "weak_type", False) is True and value.ndim == 0:
            return f"{program.arrays}.array({tensors.number(program, value.item())})"
        text = tensors.as_it_lies(program, program.framework.to_host(value))
        return subclasses.wrapped(self, tensors.dressed(program, text, value), value)

    def _container(self, value: Any) -> str | None:
        kind = type(value)
        if getattr(value, "__dict__", None):  # it is more than its items
            return None
        if isinstance(value, dict):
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
            return f"{self.expression(type(value))}({arguments})"
        if (owner := getattr(value, "__self__", None)) is not None and inspect.isroutine(value):
            if getattr(owner, value.__name__, None) == value:
                return attribute(self.expression(owner), value.__name__)
            if isinstance(value, MethodType):
                arguments = self.arguments((value.__func__, owner), {})
                return f"{self.program.module('types')}.MethodType({arguments})"
        if isinstance(value, np.dtype):
            return f"{self.program.module('numpy')}.dtype({value.name!r})"
        if isinstance(value, enum.Enum):
            return f"{self.expression(type(value))}({self.expression(value.value)})"
        if isinstance(value, type):
            return classes.define(self, value)
        if source.is_users(wrapped := getattr(value, "__wrapped__", None)):
            return self._decorated(value, wrapped)
        if source.is_library(type(value).__module__):
            raise UnwritableError
        return self._reduced(value, wish)

    def _reduced(self, value: Any, wish: str) -> str:
        """As pickle would rebuild it."""
        try:
            reducer = copyreg.dispatch_table.get(type(value))
            parts = reducer(value) if reducer else value.__reduce_ex__(_PICKLE_PROTOCOL)
        except Exception as error:
            raise UnwritableError from error
        if isinstance(parts, str):
            raise UnwritableError
        make, arguments = parts[:2]
        state, items, pairs = (*parts, None, None, None)[2:5]
        if make.__name__ == "__newobj__":
            maker = f"{self._expression(arguments[0], '')}.__new__"
        else:
            maker = self._expression(make, "")
        text = f"{maker}({self.arguments(arguments, {})})"
        if state is None and items is None and pairs is None and not hasattr(value, "__dict__"):
            return text
        name = self.program.name(value, wish)
        self.program.definitions.append(f"{name} = {text}")
        lines = self._restoring(name, value, state)
        if items is not None:
            lines.append(f"{name}.extend({self.expression(list(items))})")
        if pairs is not None:
            lines += [f"{name}[{self.expression(k)}] = {self.expression(v)}" for k, v in pairs]
        self.program.definitions += lines
        return name

    def _restoring(self, name: str, value: object, state: Any) -> list[str]:
        if state is None:
            return []
        if hasattr(type(value), "__setstate__"):
            return [f"{name}.__setstate__({self.expression(state)})"]
        own, slots = state if isinstance(state, tuple) else (state, {})
        lines = [f"vars({name}).update({self.expression(own)})"] if own else []
        return lines + [
            f"object.__setattr__({name}, {self.arguments(s, {})})" for s in slots.items()
        ]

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
