"""Code that rebuilds a live value, along with all that it refers to."""

from __future__ import annotations

import ast
import copyreg
import enum
import inspect
import sys
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from functools import partial
from types import FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from . import classes, source, subclasses, tensors
from .names import attribute, is_dotted
from .public import public_name
from .recipes import RECIPES, kernel_function, torch_decorator
from .source import NoScriptError, UnwritableError
from .spelling import tuple_of
from .writer import Code, Writer

_PICKLE_PROTOCOL = 4


def _recipe_for(value: object) -> Callable[[Writer, Any, str], str] | None:
    keys = ((base.__module__.partition(".")[0], base.__name__) for base in type(value).__mro__)
    return next(filter(None, map(RECIPES.get, keys)), None)


class Values(Writer):
    def expression(self, value: Any, wish: str = "") -> str:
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

    def bind(self, name: str, value: Any, user: FunctionType) -> str:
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
        """An import, or a library's object from its parts."""
        module, name = getattr(value, "__module__", ""), str(getattr(value, "__name__", ""))
        if source.is_importable(module) and getattr(sys.modules.get(module), name, 0) is value:
            return attribute(self.program.module(module), name)
        with suppress(UnwritableError):
            if isinstance(value, FunctionType):
                return self._function(value)
            return self._reduced(value, wish or type(value).__name__)
        raise NoScriptError(f"no source was found for {name or type(value).__name__!r}")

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
        text = tensors.as_it_lies(program, program.framework.to_host(value), value)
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
        if source.is_users(kernel := kernel_function(value)):
            return self._kernel(value, kernel)
        wrapped = getattr(value, "__wrapped__", None)
        if wrapped and (decorator := torch_decorator(self, value)):
            return f"{decorator}({self.expression(wrapped)})"
        if source.is_users(wrapped):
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

    def _function(self, function: FunctionType) -> str:
        if isinstance(source.definition_of(function), ast.Lambda):
            return self.definition(function, "")
        name = self.program.name(function, function.__code__.co_name)
        self.program.definitions.append(self.definition(function, name))
        return name

    def _kernel(self, value: object, function: FunctionType) -> str:
        if self.program.framework.is_on_gpu:
            variables = f"{self.program.module('os')}.environ"
            self.program.settings.append(
                f'{variables}["TRITON_F32_DEFAULT"] = "ieee"  # and not TF32'
            )
        return self._decorated(value, function)

    def _decorated(self, value: object, wrapped: FunctionType) -> str:
        """A library's wrapper, which only the decorators in the source can tell how to make."""
        nodes = getattr(source.definition_of(wrapped), "decorator_list", [])
        if not nodes or not all(source.is_in_sight(node, wrapped) for node in nodes):
            raise UnwritableError
        name = self.program.name(value, wrapped.__name__)
        decorators = [self.linked(node, wrapped) for node in nodes]
        self.program.definitions.append(self.definition(wrapped, name, decorators))
        return name
