"""The option `in_dims`: a prefix of the arguments' tree, as vmap takes it."""

from __future__ import annotations

from collections.abc import Container, Iterator

from .._frameworks.base import InDims
from .._objects.tree import Node, Tree
from .function import Function, Leaf, is_within


def _parts(prefix: Tree, given: Tree) -> Iterator[tuple[Tree, int | None]]:
    name = f"`{given.path}`" if given.path else "the arguments"
    if prefix.node is None:
        if prefix.value is not None and type(prefix.value) is not int:
            raise TypeError(f"in_dims has {prefix.value!r} for {name}; it takes a number or None")
        yield given, prefix.value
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


def _require_in_range(dim: int, leaf: Leaf) -> None:
    rank = leaf.example.ndim + 1
    if not -rank <= dim < rank:
        raise ValueError(
            f"in_dims has {dim} for `{leaf.name}`, but a batch of its example "
            f"has only the axes {-rank} to {rank - 1}"
        )


def parts_of(function: Function, in_dims: object) -> dict[str, int | None]:
    """The path of each part that it has a leaf for, and that leaf."""
    steps = [f"[{place}]" for place in range(len(function.args))]
    arguments = Tree("", function.args, Node(steps, function.args, tuple), function.arguments)
    dims = {part.path: dim for part, dim in _parts(function.framework.tree(in_dims), arguments)}
    for path, dim in dims.items():
        for leaf in function.leaves if dim else ():
            if not path or is_within(leaf.name, path):
                _require_in_range(dim or 0, leaf)
    return dims


def positions_of(function: Function, in_dims: object, batchable: Container[int]) -> InDims:
    """For each leaf, its batch axis counted from 0. Without `in_dims` that is the first."""
    parts = {"": 0} if in_dims is None else parts_of(function, in_dims)

    def position(leaf: Leaf) -> int:
        dim = next(parts[path] for path in parts if not path or is_within(leaf.name, path))
        return (dim or 0) % int(leaf.example.ndim + 1)

    return tuple(position(x) if i in batchable else None for i, x in enumerate(function.leaves))
