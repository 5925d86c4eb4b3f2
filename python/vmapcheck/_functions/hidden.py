"""Tensors in places that a framework's vmap does not look into."""

from __future__ import annotations

from collections.abc import Container, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from .. import _frameworks
from .._frameworks.base import Framework
from .._objects import reach
from .._objects.origin import is_installed
from .._objects.tree import Tree


class Hidden(NamedTuple):
    path: str
    tensor: object
    holder: Tree  # the leaf or container that it is in

    def __str__(self) -> str:
        holder = type(self.holder.value).__name__
        if self.is_unreadable:
            return f"`{self.path}` is a {holder} that keeps its values in no single tensor"
        if self.path == self.holder.path:
            return f"`{self.path}` is a {holder} that holds a tensor where vmap does not look"
        return f"`{self.path}` is a tensor inside a {holder}, where vmap does not look"

    @property
    def is_unreadable(self) -> bool:
        return self.tensor is self.holder.value

    def remedy(self, verb: str) -> str:
        if self.is_unreadable:
            return f"{verb} the tensors that it is made of"
        return f"{verb} it in a tuple, a list, a dict or a field that a registered pytree flattens"


def _class_data(kind: type) -> Iterator[reach.Member]:
    for base in kind.__mro__:
        for name, member in vars(base).items():
            is_code = callable(member) or hasattr(type(member), "__get__")
            if not is_code and not name.startswith(("__", "_abc_")):
                yield f".{name}", member


def _members(value: Any) -> Iterator[reach.Member]:
    if _frameworks.name_of(value):  # its gradient and graph are no part of it
        return reach.attributes(value)
    if isinstance(value, type):
        return iter(()) if is_installed(value.__module__) else _class_data(value)
    return reach.members(value)


def held_by(path: str, value: object) -> Iterator[reach.Member]:
    return reach.reachable({path: value}, _members)


def _carried_over(framework: Framework, part: Tree) -> Iterator[reach.Member]:
    """What goes with a leaf or container just as it is, besides the values of a tensor."""
    if part.node is not None:
        return held_by(part.path, part.node.static)
    if framework.is_convertible(part.value):
        return iter(())
    if not framework.is_tensor(part.value):
        return held_by(part.path, part.value)
    extras = {f"{part.path}.{name}": item for name, item in framework.extras(part.value).items()}
    return reach.reachable(extras, _members)


def _is_array(framework: Framework, value: object) -> bool:
    return bool(_frameworks.name_of(value)) or framework.is_convertible(value)


def _is_cache(kind: type, name: str) -> bool:
    """A library's class is trusted to flatten all that matters of its private attributes."""
    is_private = name.startswith("_") and is_installed(kind.__module__)
    return is_private or isinstance(getattr(kind, name, None), cached_property)


def _in_attributes(
    framework: Framework, path: str, holder: object, known: Container[int]
) -> dict[str, object]:
    """The tensors by their paths, other than in what is `known`."""

    def unknown(members: Iterator[reach.Member]) -> Iterator[reach.Member]:
        return (member for member in members if id(member[1]) not in known)

    own = unknown(reach.attributes(holder))
    roots = {path + step: item for step, item in own if not _is_cache(type(holder), step[1:])}
    held = reach.reachable(roots, lambda value: unknown(_members(value)))
    return {path: value for path, value in held if _is_array(framework, value)}


def _is_remade(framework: Framework, original: object, remade: object) -> bool:
    a, b = framework.as_tensor(original), framework.as_tensor(remade)
    return a is not None and b is not None and framework.to_host(a).is_near(framework.to_host(b))


def _dropped(framework: Framework, part: Tree, known: Container[int]) -> Iterator[Hidden]:
    """What a registered class neither flattens, nor makes again when it is unflattened."""
    if part.node is None or part.node.keys is not None:
        return
    if left_out := _in_attributes(framework, part.path, part.value, known):
        rebuilt = part.node.rebuild(list(part.node.children))
        remade = _in_attributes(framework, part.path, rebuilt, known)
        for path, value in left_out.items():
            if not _is_remade(framework, value, remade.get(path)):
                yield Hidden(path, value, part)


def hidden_in(framework: Framework, tree: Tree) -> Iterator[Hidden]:
    known = {id(part.value) for part in tree.walk()}
    for part in tree.walk():
        for path, value in _carried_over(framework, part):
            if _is_array(framework, value):
                if part.node is not None:  # the path through its static part would mean nothing
                    paths = (p for p, held in held_by(part.path, part.value) if held is value)
                    path = next(paths, part.path)
                yield Hidden(path, value, part)
        yield from _dropped(framework, part, known)
