"""Code that fills an argument's containers with tensors, and takes a result's out of theirs."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from .._objects.tree import Node, Tree
from .names import is_name
from .writer import Code, Writer


def _template(writer: Writer, tree: Tree) -> str:
    """The name of a container like the example's, to be refilled."""
    return writer.named(tree.value, f"example_{tree.path}")


def _refilled(writer: Writer, tree: Tree, node: Node, children: list[Code]) -> str:
    program = writer.program
    if node.keys is None:
        refilled = program.helper("refilled", program.spelling.refilled)
        return f"{refilled}({_template(writer, tree)}, [{', '.join(children)}])"
    if isinstance(tree.value, dict) and getattr(tree.value, "__dict__", None):
        copy = f"result = {program.module('copy')}.copy(original)"
        body = copy, "dict.update(result, items)", "return result"
        updated = program.function("updated", ["original", "items"], body)
        items = writer.expression(dict(zip(node.keys, children)))
        return f"{updated}({_template(writer, tree)}, {items})"
    return writer.expression(node.rebuild(list(children)))


def filled(
    writer: Writer, tree: Tree, chosen: Callable[[Tree], bool], texts: Iterator[str]
) -> Code:
    """The tree, with the next of `texts` for each leaf that is chosen."""
    if not any(map(chosen, tree.leaves())):
        return Code(writer.expression(tree.value, tree.path if tree.node is None else ""))
    if tree.node is None:
        return Code(next(texts))
    children = [filled(writer, branch, chosen, texts) for branch in tree.branches]
    return Code(_refilled(writer, tree, tree.node, children))


def _child(writer: Writer, text: str, value: Any, node: Node, index: int) -> str:
    if node.keys is not None:
        return f"{text}[{writer.expression(node.keys[index])}]"
    name, child = node.steps[index].removeprefix("."), node.children[index]
    if is_name(name) and getattr(value, name, None) is child:
        return f"{text}.{name}"
    if isinstance(value, tuple) and len(value) > index and value[index] is child:
        return f"{text}[{index}]"
    children = writer.program.helper("children", writer.program.spelling.children)
    return f"{children}({text})[{index}]"


def picked(writer: Writer, tree: Tree, leaf: Tree, text: str) -> str:
    """Code for one leaf of the tree, for which `text` is the code."""
    while tree.node is not None:
        holds = [any(part is leaf for part in branch.walk()) for branch in tree.branches]
        index = holds.index(True)
        text, tree = _child(writer, text, tree.value, tree.node, index), tree.branches[index]
    return text
