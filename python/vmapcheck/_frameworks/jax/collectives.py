"""A loop whose lanes exchange values, as `jax.lax.psum` and its kin ask.

The function is traced once, and each lane then runs that program until it reaches a collective.
When all have, NumPy performs it. So neither vmap nor any of its rules takes part.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Hashable, Mapping, Sequence
from functools import partial
from typing import Any

import jax
import numpy as np
from jax.extend.core import ClosedJaxpr, Literal
from numpy.typing import NDArray

from ..base import Flat, Tensor
from .release import bind, jaxprs_in_params

Equation = Any
# It yields each collective with its operands, is sent the results, and returns its outputs.
Lane = Generator[tuple[Equation, list[Tensor]], list[Tensor], list[Tensor]]
Lanes = NDArray[Any]  # an operand or a result of all the lanes, which are its first axis


class UndefinedError(NotImplementedError):
    """No loop can say what such a batch gives, so the case is not judged."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"the lanes of this batch cannot be run in step: {reason}")


def _to_all(value: NDArray[Any], count: int) -> Lanes:
    return np.broadcast_to(value, (count, *value.shape))


def _reduce(how: Callable[..., Any], x: Lanes, axes: Sequence[Any], **_: Any) -> Lanes:
    """A number among the axes is one of a lane's own."""
    own = [axis + 1 for axis in axes if isinstance(axis, int)]
    return _to_all(np.asarray(how(x, axis=(0, *own))), len(x))


def _gather(x: Lanes, all_gather_dimension: int, *, tiled: bool, **_: Any) -> Lanes:
    return _to_all((np.concatenate if tiled else np.stack)(list(x), all_gather_dimension), len(x))


def _scatter(x: Lanes, scatter_dimension: int, *, tiled: bool, **_: Any) -> Lanes:
    pieces = np.stack(np.split(x.sum(0), len(x), scatter_dimension))
    return pieces if tiled else pieces.squeeze(scatter_dimension + 1)


def _exchange(x: Lanes, split_axis: int, concat_axis: int, **_: Any) -> Lanes:
    sent = [np.split(lane, len(x), split_axis) for lane in x]
    return np.stack([np.concatenate(received, concat_axis) for received in zip(*sent)])


def _permute(x: Lanes, perm: Sequence[tuple[int, int]], **_: Any) -> Lanes:
    sources = {target: source for source, target in perm}
    if not {*sources} == {*sources.values()} == {*range(len(x))}:
        raise UndefinedError("under vmap, a permutation must name every lane")
    return x[[sources[target] for target in range(len(x))]]


_COLLECTIVES: dict[str, Callable[..., Lanes]] = {
    "psum": partial(_reduce, np.sum),
    "pmax": partial(_reduce, np.max),
    "pmin": partial(_reduce, np.min),
    "all_gather": _gather,
    "all_gather_invariant": _gather,
    "reduce_scatter": _scatter,
    "all_to_all": _exchange,
    "ppermute": _permute,
    "pbroadcast": lambda x, source, **_: _to_all(x[source], len(x)),
}


def _perform(equation: Equation, operands: Sequence[Sequence[Tensor]]) -> list[list[Tensor]]:
    """From the operands of each lane to its results."""
    name = equation.primitive.name
    if name == "axis_index":
        results = [np.arange(len(operands))]
    elif name in _COLLECTIVES and not equation.params.get("axis_index_groups"):
        stacks = (np.stack(operand) for operand in zip(*operands))
        # A sum of 16-bit floats is taken in 32 bits.
        wide = (x.astype("f4") if x.dtype.name.endswith("float16") else x for x in stacks)
        results = [_COLLECTIVES[name](x, **equation.params) for x in wide]
    else:
        raise UndefinedError(f"the loop does not know this form of {name}")
    typed = [x.astype(variable.aval.dtype) for x, variable in zip(results, equation.outvars)]
    return [jax.device_put(list(lane)) for lane in zip(*typed)]


def _names_axis(params: Mapping[str, Any], axis_name: Hashable) -> bool:
    names = params.get("axis_name", params.get("axes"))
    return names == axis_name or (isinstance(names, tuple) and axis_name in names)


def involves_axis(params: Mapping[str, Any], axis_name: Hashable) -> bool:
    """Whether a primitive with these parameters is a collective, or has one inside."""
    inner = (inner.params for body in jaxprs_in_params(params) for inner in body.eqns)
    return _names_axis(params, axis_name) or any(involves_axis(x, axis_name) for x in inner)


def _scan(equation: Equation, operands: list[Tensor], axis_name: Hashable) -> Lane:
    """What is scanned or stacked has one more axis outside the body than in it."""
    body, order = equation.params["jaxpr"], -1 if equation.params["reverse"] else 1
    carried = sum(a.ndim == b.aval.ndim for a, b in zip(body.out_avals, equation.outvars))
    whole = sum(a.ndim == b.aval.ndim for a, b in zip(body.in_avals, equation.invars))
    fixed, carry, steps = operands[: whole - carried], operands[whole - carried : whole], []
    for step in range(equation.params["length"])[::order]:
        items = [x[step] for x in operands[whole:]]
        results = yield from _run(body, [*fixed, *carry, *items], axis_name)
        carry = results[:carried]
        steps.append(results[carried:])
    return [*carry, *map(jax.numpy.stack, zip(*steps[::order]))]


def _while(equation: Equation, operands: list[Tensor], axis_name: Hashable) -> Lane:
    params = equation.params
    first, second = params["cond_nconsts"], params["cond_nconsts"] + params["body_nconsts"]
    carry = operands[second:]
    while (yield from _run(params["cond_jaxpr"], operands[:first] + carry, axis_name))[0]:
        carry = yield from _run(params["body_jaxpr"], operands[first:second] + carry, axis_name)
    return carry


def _cond(equation: Equation, operands: list[Tensor], axis_name: Hashable) -> Lane:
    return _run(equation.params["branches"][int(operands[0])], operands[1:], axis_name)


def _call(equation: Equation, operands: list[Tensor], axis_name: Hashable) -> Lane:
    """As of `jit`, `checkpoint`, or a function with a custom rule."""
    keys = equation.params.keys() & {"jaxpr", "call_jaxpr", "fun_jaxpr", "call"}
    if len(keys) != 1:
        raise UndefinedError(f"there is a collective inside {equation.primitive.name}")
    return _run(equation.params[keys.pop()], operands, axis_name)


_CONTROL_FLOW = {"scan": _scan, "while": _while, "cond": _cond}


def _run(program: Any, arguments: Sequence[Tensor], axis_name: Hashable) -> Lane:
    jaxpr, constants = (
        (program.jaxpr, program.consts) if isinstance(program, ClosedJaxpr) else (program, ())
    )
    values = dict(zip([*jaxpr.constvars, *jaxpr.invars], [*constants, *arguments], strict=True))

    def read(variables: Sequence[Any]) -> list[Tensor]:
        return [v.val if isinstance(v, Literal) else values[v] for v in variables]

    for equation in jaxpr.eqns:
        operands = read(equation.invars)
        if _names_axis(equation.params, axis_name):
            results = yield equation, operands
        elif involves_axis(equation.params, axis_name):
            enter = _CONTROL_FLOW.get(equation.primitive.name, _call)
            results = yield from enter(equation, operands, axis_name)
        else:
            results = bind(equation, operands)
        values.update(zip(equation.outvars, results))
    return read(jaxpr.outvars)


def _advance(lane: Lane, results: Any) -> tuple[Equation | None, list[Tensor]]:
    """To its next collective, or to its end and its outputs."""
    try:
        return lane.send(results)
    except StopIteration as end:
        return None, end.value


def run_in_step(
    function: Flat, axis_name: Hashable, lanes: Sequence[Sequence[Tensor]]
) -> list[list[Tensor]]:
    """From the inputs of each lane to its outputs."""
    program = jax.make_jaxpr(function, axis_env=[(axis_name, len(lanes))])(*lanes[0])
    running = [_run(program, inputs, axis_name) for inputs in lanes]
    results: Sequence[Any] = [None] * len(lanes)
    while True:
        equations, values = zip(*map(_advance, running, results))
        if any(equation is not equations[0] for equation in equations):
            raise UndefinedError("they reach different collectives")
        if equations[0] is None:
            return [list(map(jax.numpy.asarray, outputs)) for outputs in values]
        results = _perform(equations[0], values)


def is_axis_bound(axis_name: Hashable) -> bool:
    try:
        jax.lax.psum(1, axis_name)  # type: ignore[no-untyped-call]
    except NameError:
        return False
    return True
