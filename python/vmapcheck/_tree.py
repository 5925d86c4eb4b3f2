"""Nested tuples, lists and dicts."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from copy import copy
from typing import Any

Path = tuple[Any, ...]


def _children(node: Any) -> Iterable[tuple[Any, Any]] | None:
    if isinstance(node, dict):
        return node.items()
    return enumerate(node) if isinstance(node, (tuple, list)) else None


def leaves(tree: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Each leaf, after the keys and indices that lead to it."""
    children = _children(tree)
    if children is None:
        yield path, tree
    else:
        for key, child in children:
            yield from leaves(child, (*path, key))


def map_leaves(function: Callable[[Any], Any], tree: Any) -> Any:
    """A tree of new containers of the same types, visited in the order of `leaves`."""
    if isinstance(tree, dict):
        mapped = copy(tree)
        for key, child in tree.items():
            mapped[key] = map_leaves(function, child)
        return mapped
    if not isinstance(tree, (tuple, list)):
        return function(tree)
    items = [map_leaves(function, child) for child in tree]
    if all(item is child for item, child in zip(items, tree)) and isinstance(tree, tuple):
        return tree
    make = getattr(tree, "_make", type(tree))  # a named tuple takes its fields one by one
    return make(items)


def replace_leaves(tree: Any, chosen: Callable[[Any], bool], replacements: Iterable[Any]) -> Any:
    remaining = iter(replacements)
    return map_leaves(lambda leaf: next(remaining) if chosen(leaf) else leaf, tree)
