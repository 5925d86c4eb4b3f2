"""Code for one recorded op call."""

from __future__ import annotations

from collections.abc import Sequence

from .._functions.applied import Applied
from .._functions.function import Function
from . import source, trees
from .spelling import tuple_of
from .writer import Code, Writer, need_torch_op


def callee(writer: Writer, applied: Applied) -> str:
    """An op of `torch.library.define` is defined by the statements around its rule."""
    call = applied.call
    for rule in call.rules if applied.framework.name == "torch" and "::" in call.op else ():
        need_torch_op(writer, call.op, rule.function if source.is_users(rule.function) else None)
    return writer.named(call.function, "op")


def call(writer: Writer, callee: str, function: Function, names: Sequence[str]) -> str:
    applied: Applied = function.fn  # type: ignore[assignment]
    text = f"{callee}({writer.arguments(*applied.arguments(list(map(Code, names))))})"
    if not (backward := applied.call.backward):
        return text
    result = applied.framework.tree(applied.forward(function.fresh_inputs()))
    outputs = [leaf for leaf in result.leaves() if function.is_output(leaf.value)]
    output = trees.picked(writer, result, outputs[backward.output], text)
    varied = [names[index] for index in applied.varied]
    return writer.program.spelling.derivatives["vjp"].format(
        function=f"lambda {', '.join(varied)}: {output}",
        primals=tuple_of(varied),
        vectors=names[-1],
    )
