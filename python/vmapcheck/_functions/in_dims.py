"""The option `in_dims`: a prefix of the arguments' tree, as vmap takes it."""

from __future__ import annotations

from collections.abc import Iterator

from .._objects.tree import Node, Tree
from .function import Function


def _parts(prefix: Tree, given: Tree) -> Iterator[tuple[Tree, bool]]:
    name = f"`{given.path}`" if given.path else "the arguments"
    if prefix.node is None:
        if prefix.value is not None and type(prefix.value) is not int:
            raise TypeError(f"in_dims has {prefix.value!r} for {name}; it takes a number or None")
        yield given, prefix.value is not None
    elif given.node is None:
        raise ValueError(f"in_dims has a container for {name}, which is none")
    elif isinstance(prefix.value, (tuple, list)) and len(prefix.branches) != len(given.branches):
        raise ValueError(
            f"in_dims has a length of {len(prefix.branches)} for {name}, "
            f"and not {len(given.branches)}"
        )
    elif list(prefix.node.steps) != list(given.node.steps):
        ours, theirs = (", ".join(tree.steps) for tree in (prefix.node, given.node))
        raise ValueError(f"in_dims has the parts {ours or 'none'} for {name}, and not {theirs}")
    else:
        for pair in zip(prefix.branches, given.branches):
            yield from _parts(*pair)


def parts_of(function: Function, in_dims: object) -> dict[str, bool]:
    """The path of each part that it has a leaf for, and whether that part may be batched."""
    steps = [f"[{place}]" for place in range(len(function.args))]
    arguments = Tree("", function.args, Node(steps, function.args, tuple), function.arguments)
    parts = _parts(function.framework.tree(in_dims), arguments)
    return {part.path: is_batched for part, is_batched in parts}
