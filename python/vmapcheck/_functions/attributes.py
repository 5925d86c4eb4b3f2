"""The arguments of a call that are no tensors, with the role of each and what else it could be.

These are only guesses. The engine asks the plain call which of them it takes.
"""

from __future__ import annotations

import math
import re
import typing
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from inspect import Parameter
from numbers import Integral, Real
from types import UnionType
from typing import Any, Literal

import numpy as np

from .._arrays.host import Host
from .._objects.tree import Tree
from .function import Function, is_within
from .parameters import parameters_of

ROLES = ("other", "axis", "extent")  # in the order of the engine's `vc_role`

_AXIS = re.compile(r"(\b|_)(dims?|axis|axes|dimensions?)\d?(\b|_)", re.IGNORECASE)
_EXTENT = re.compile(r"(\b|_)(n|num|size|sizes|shape|len|length|features|channels)(\b|_)")
# Another value of such an argument would print, wait for input or write a file.
_ACTS_OUTSIDE = re.compile(
    r"(\b|_)(verbos\w*|debug|progress|quiet|silent|print|show|plot|logging|save|dump|overwrite"
    r"|delete|remove|download|path|file|filename|dir|directory|folder|url|name|device)(\b|_)"
)
_WORD = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,31}")
_MOST_ATTRIBUTES = 16
_LARGEST_INT = 2**31 - 2


@dataclass(frozen=True)
class Argument:
    """An argument or a part of one, or a keyword that the call leaves at its default."""

    path: str
    place: int  # of the whole argument
    value: Any
    parameter: Parameter | None = None  # if it is a whole argument, and is declared
    is_left_out: bool = False

    @property
    def name(self) -> str:
        return self.parameter.name if self.parameter else self.path


def _is_int(value: object) -> bool:
    is_plain = isinstance(value, Integral) and not isinstance(value, (bool, Enum))
    return is_plain and abs(int(typing.cast("int", value))) <= _LARGEST_INT


def _is_ints(value: object) -> bool:
    is_plain = isinstance(value, (tuple, list)) and not hasattr(value, "_fields")
    return is_plain and bool(value) and all(map(_is_int, typing.cast("list[object]", value)))


def _parts(tree: Tree) -> Iterator[Tree]:
    """Its leaves, except that a list of ints is one."""
    if tree.node is None or _is_ints(tree.value):
        yield tree
    else:
        yield from (part for branch in tree.branches for part in _parts(branch))


def arguments_of(function: Function) -> list[Argument]:
    """All but the tensors that may be batched."""
    given, by_name = parameters_of(function.framework, function.fn, function.args, function.kwargs)
    declared = dict(zip(function.parameters, given)) | by_name
    left = {n: p.default for n, p in by_name.items() if n not in function.kwargs}
    left = {name: value for name, value in left.items() if name not in function.parameters}
    trees = [*function.arguments, *function.keywords.values(), *map(Tree, left, left.values())]
    return [
        Argument(part.path, place, part.value, declared.get(part.path), part.path in left)
        for place, tree in enumerate(trees)
        for part in _parts(tree)
        if place >= len(function.args) or not function.is_varied(part)
    ]


def _as_number(value: Any) -> object:
    """As the engine takes it, or None if that has no such kind."""
    if isinstance(value, (bool, np.bool_)):
        return bool(value)
    if _is_ints(value):
        return tuple(map(int, value))
    if isinstance(value, Real) and not isinstance(value, (Integral, Enum)):
        return None if math.isnan(value) else float(value)
    return int(value) if _is_int(value) else None


def _label(value: object) -> str:
    """A word that a case's id can hold."""
    text = value.name if isinstance(value, Enum) else str(getattr(value, "__name__", value))
    label = re.sub(r"[^A-Za-z0-9_.-]+", "_", text)[:64]
    return f"{label}_" if label in ("", "default") else label


@dataclass(frozen=True)
class Attribute:
    """An argument that the engine varies. One that is no number goes there as a label."""

    argument: Argument
    role: str = "other"
    choices: Mapping[str, Any] = field(default_factory=dict)  # by label

    @property
    def given(self) -> object:
        return self.for_engine(self.argument.value)

    def for_engine(self, value: object) -> object:
        if value is None or not self.choices:
            return _as_number(value)
        return next((label for label, x in self.choices.items() if is_same(x, value)), None)

    def from_engine(self, value: Any) -> object:
        """A word that is no label is a text in its own right, as one from an error message is."""
        if isinstance(value, str):
            return self.choices.get(value, value)
        return None if value is None else type(self.argument.value)(value)

    def takes(self, value: object) -> bool:
        """Only a text may be a word that is none of its choices."""
        is_text = isinstance(self.argument.value, str) and not isinstance(self.argument.value, Enum)
        return is_text or not isinstance(value, str) or value in self.choices

    def record(self) -> dict[str, object]:
        argument = self.argument
        record = {
            "name": argument.name.encode("unicode_escape").decode(),
            "argument": argument.place,
            "role": ROLES.index(self.role),
            "value": self.given,
            "choices": tuple(label for label, x in self.choices.items() if x is not None),
        }
        default = argument.parameter.default if argument.parameter else Parameter.empty
        known = self.for_engine(default)
        # A default such as a number of steps may cost far more than the example's.
        is_costly = _is_int(known) and _is_int(argument.value) and default > 4 * argument.value + 16
        is_alike = type(known) is type(self.given) or bool(self.choices)
        if default is None or (known is not None and is_alike and not is_costly):
            record["default"] = known
        return record


def is_same(first: object, second: object) -> bool:
    is_plain = isinstance(first, str) or _as_number(first) is not None
    return first is second or (is_plain and type(first) is type(second) and bool(first == second))


def _annotated(annotation: Any) -> Iterator[object]:
    """The values that a type lists, or one of its kind."""
    parts = typing.get_args(annotation)
    if typing.get_origin(annotation) is Literal:
        yield from parts
    elif isinstance(annotation, type) and issubclass(annotation, Enum):
        yield from annotation
    elif isinstance(annotation, type) and not parts:
        yield from {bool: (True, False), int: (2,), float: (0.625,)}.get(annotation, ())
    elif typing.get_origin(annotation) in (typing.Union, UnionType):
        yield from (value for part in parts for value in _annotated(part))


def _dtypes(function: Function) -> Iterator[object]:
    framework = function.framework
    for name in ("f32", "f64" if framework.takes_f64 else "f16"):
        yield framework.from_host(Host.of(name, 0)).dtype


def _choices(function: Function, argument: Argument, words: str) -> Iterator[object]:
    """For an argument that is no number."""
    value, parameter = argument.value, argument.parameter
    if isinstance(value, Enum):
        yield from type(value)
    elif value is None and _AXIS.search(words):
        yield from (0, -1)
    elif re.search(r"dtype\b", words):
        yield from _dtypes(function)
    elif parameter:
        yield from _annotated(parameter.annotation)
    if parameter and type(parameter.default) is type(value):
        yield parameter.default


def _role(function: Function, value: Any, words: str) -> str:
    items = value if _is_ints(value) else [value] if _is_int(value) else []
    shapes = [example.data.shape for example in function.examples]
    rank = max(map(len, shapes))
    if items and _AXIS.search(words) and all(-rank - 1 <= item <= rank for item in items):
        return "axis"
    is_extent = any(item > 1 and item in shape for item in items for shape in shapes)
    is_named = _is_ints(value) or _EXTENT.search(words) or _AXIS.search(words)
    return "extent" if is_extent and is_named else "other"


def _attribute(function: Function, argument: Argument, shown: Iterable[object]) -> Attribute | None:
    value, parameter = argument.value, argument.parameter
    words = f"{argument.name} {getattr(parameter and parameter.annotation, '__name__', '')}"
    is_plain = value is None or isinstance(value, (str, Enum)) or _as_number(value) is not None
    if _ACTS_OUTSIDE.search(argument.name) or not (is_plain or "dtype" in argument.name):
        return None
    is_listed = parameter and typing.get_origin(parameter.annotation) is Literal
    if _as_number(value) is not None and not is_listed:
        return Attribute(argument, _role(function, value, words))
    others = [*_choices(function, argument, words), *shown]
    choices = {_label(choice): choice for choice in (*others, value)}
    is_word = isinstance(value, str) and _WORD.fullmatch(value)
    return Attribute(argument, choices=choices) if len(choices) > 1 or is_word else None


def attributes_of(
    function: Function, pinned_paths: Sequence[str], calls: Sequence[Function]
) -> list[Attribute]:
    """A text also takes those that the other calls give in its place."""
    others = (a for call in calls if call is not function for a in arguments_of(call))
    texts = [argument for argument in others if isinstance(argument.value, str)]
    found = (
        _attribute(function, argument, (a.value for a in texts if a.path == argument.path))
        for argument in arguments_of(function)
        if not any(is_within(argument.path, path) for path in pinned_paths)
    )
    return list(filter(None, found))[:_MOST_ATTRIBUTES]
