"""Nested arguments and results, taken apart as a framework's vmap takes them."""

from __future__ import annotations

from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from .reach import attributes

_BUILT_IN = (tuple, list, dict, OrderedDict, defaultdict)
_NEVER_NODES = (type(None), bool, int, float, complex, str)


class Node(NamedTuple):
    """One level of a container."""

    steps: Sequence[str]  # to each child, such as "[0]" or ".weight"
    children: Sequence[Any]
    rebuild: Callable[[list[Any]], Any]  # a new container like it, of other children
    static: object = None  # what else `rebuild` carries over
    keys: Sequence[Any] | None = None  # the children's subscripts, unless it is a registered class


# Gives None for a value whose class is not registered.
Registry = Callable[[Any], Node | None]


def _refilled_dict(original: dict[Any, Any], keys: list[Any], children: list[Any]) -> object:
    refilled = copy(original)
    for key, child in zip(keys, children):
        refilled[key] = child
    return refilled


def _refilled_sequence(original: Any, children: list[Any]) -> object:
    if isinstance(original, tuple) and all(new is old for new, old in zip(children, original)):
        return original
    make = getattr(original, "_make", type(original))  # a named tuple takes its fields one by one
    return make(children)


def _container(value: Any) -> Node | None:
    """The keys of a dict are sorted, so that equal dicts have their leaves in the same order."""
    keys: Sequence[Any]
    if isinstance(value, dict):
        keys = sorted(value, key=repr)
        rebuild = partial(_refilled_dict, value, keys)
    elif isinstance(value, (tuple, list)):
        keys = range(len(value))
        rebuild = partial(_refilled_sequence, value)
    else:
        return None
    steps, children = [f"[{key!r}]" for key in keys], [value[key] for key in keys]
    # The slots of a tuple are its items. That of a defaultdict is its factory.
    own = getattr(value, "__dict__", None) if isinstance(value, tuple) else dict(attributes(value))
    return Node(steps, children, rebuild, (keys, own), keys)


@dataclass(slots=True)
class Tree:
    """A value, with all the containers in it opened. A leaf has no `node`."""

    path: str
    value: Any
    node: Node | None = None
    branches: Sequence[Tree] = ()

    @staticmethod
    def of(value: Any, registry: Registry, path: str = "") -> Tree:
        if type(value) in _NEVER_NODES:
            return Tree(path, value)
        node = (type(value) not in _BUILT_IN and registry(value)) or _container(value)
        if node is None:
            return Tree(path, value)
        pairs = zip(node.steps, node.children)
        return Tree(path, value, node, [Tree.of(c, registry, path + step) for step, c in pairs])

    def walk(self) -> Iterator[Tree]:
        """Itself and all below it, each container before its children."""
        yield self
        for branch in self.branches:
            yield from branch.walk()

    def leaves(self) -> list[Tree]:
        return [leaf for part in self.branches for leaf in part.leaves()] if self.node else [self]

    def map(self, function: Callable[[Tree], Any]) -> Any:
        """New containers around what `function` gives for each leaf, in the order of `leaves`."""
        if self.node is None:
            return function(self)
        return self.node.rebuild([branch.map(function) for branch in self.branches])

    def filler(self, chosen: Callable[[Tree], bool]) -> Callable[[Iterator[Any]], Any]:
        """What makes new containers, with the next of some values in place of each chosen leaf."""
        if self.node is None:
            return next if chosen(self) else lambda _: self.value
        rebuild, fillers = self.node.rebuild, [branch.filler(chosen) for branch in self.branches]
        return lambda values: rebuild([fill(values) for fill in fillers])

    def replace(self, chosen: Callable[[Any], bool], replacements: Iterable[Any]) -> Any:
        return self.filler(lambda leaf: chosen(leaf.value))(iter(replacements))
