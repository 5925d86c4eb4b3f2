"""What makes two calls the same for a batching rule, and what makes them differ."""

from __future__ import annotations

import gc
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from enum import Enum
from itertools import combinations, islice
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np

from .._frameworks.taps import Sketch, Taps
from .._objects.reach import attributes

_SCALARS = frozenset({type(None), bool, int, float, complex, str})
_MOST_ITEMS = 32  # of a container
_DEEPEST = 4
_LARGEST_SMALL_INT = 8
_LONGEST_WORD = 64

# For a tensor its sketch, for a container or an object a `Parts`, and otherwise a plain value.
Outline = Hashable
Feature = tuple[Hashable, ...]


class Parts(NamedTuple):
    kind: Hashable
    items: tuple[Outline, ...]


def _outline(taps: Taps, value: Any, depth: int) -> Any:
    kind = type(value)
    label: Hashable
    items: Iterable[object]
    if kind in _SCALARS:
        return value if kind is not str else value[:_LONGEST_WORD]
    if sketch := taps.sketch(value):
        return sketch
    if isinstance(value, (tuple, list)):
        label, items = len(value), value
    elif isinstance(value, dict):
        label, items = tuple(islice(filter(_is_word, value), _MOST_ITEMS)), value.values()
    elif isinstance(value, np.generic):
        return value.item()
    elif isinstance(value, np.ndarray):
        return Sketch(value.shape, value.dtype.name, "NumPy")
    elif isinstance(value, Enum) or "dtype" in kind.__name__.lower():
        return str(value)
    elif kind is FunctionType:
        label = value.__qualname__, value.__code__.co_firstlineno, value.__code__.co_code
        items = gc.get_referents(*value.__closure__ or ())
    elif callable(value) and isinstance(name := getattr(value, "__qualname__", None), str):
        return name
    else:
        label, items = kind.__name__, (item for _, item in attributes(value))
    shown = islice(items, _MOST_ITEMS if depth else 0)
    return Parts(label, tuple([_outline(taps, item, depth - 1) for item in shown]))


def _is_word(key: object) -> bool:
    return type(key) is str


def outline_of(taps: Taps, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Parts:
    """It holds no value of a tensor's, and no reference to any argument."""
    values = (*args, *kwargs.values()) if kwargs else args
    return Parts(tuple(kwargs), tuple([_outline(taps, value, _DEEPEST) for value in values]))


def _leaves(outline: Outline, path: Feature = ()) -> Iterator[tuple[Feature, Outline]]:
    if not isinstance(outline, Parts):
        yield path, outline
        return
    yield path, outline.kind
    for place, item in enumerate(outline.items):
        yield from _leaves(item, (*path, place))


def _class_of(value: Any) -> Hashable:
    """Numbers that a rule is likely to treat alike have the same."""
    if type(value) is int and abs(value) > _LARGEST_SMALL_INT:
        return "int", value > 0
    if type(value) is float and value not in (-1, 0, 1):
        return "float", value > 0, abs(value) < 1
    return "complex" if type(value) is complex else value


def _of_extents(path: Feature, shape: tuple[int, ...]) -> Iterator[Feature]:
    for axis, extent in enumerate(shape):
        yield path, "extent", axis - len(shape), min(extent, 2), (extent.bit_length() + 1) // 2
    yield path, "equal extents", len({*shape}) < len(shape)


class Features(NamedTuple):
    kind: frozenset[Feature]  # the ranks, the dtypes, the devices and the other arguments
    # Those, the classes of the extents, which shapes are equal, and the whole kind as one more,
    # since flags may matter only together.
    each: frozenset[Hashable]

    @property
    def pairs(self) -> frozenset[frozenset[Feature]]:
        some = sorted(self.kind, key=repr)[:_MOST_ITEMS]
        return frozenset(map(frozenset, combinations(some, 2)))


def features_of(outline: Outline, function: object) -> Features:
    """A factory may make many functions of one name."""
    kind: set[Feature] = set()
    sizes: set[Feature] = {("function", id(function))}
    first_with: dict[tuple[int, ...], Feature] = {}
    for path, leaf in _leaves(outline):
        if not isinstance(leaf, Sketch):
            kind.add((path, _class_of(leaf)))
            continue
        kind |= {(path, "rank", len(leaf.shape)), (path, "dtype", leaf.dtype, leaf.device)}
        sizes |= {*_of_extents(path, leaf.shape), (path, "flavour", leaf.flavour)}
        sizes.add((path, "shaped as", first_with.setdefault(leaf.shape, path)))
    return Features(frozenset(kind), frozenset({*kind, *sizes, frozenset(kind)}))
