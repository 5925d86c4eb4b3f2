"""Wrong batching rules and their right twins, for any framework that is spelled like NumPy.

Each takes that module and whether to be wrong, and gives an op and its rule. A rule takes each
argument followed by its in-dim, and gives the result and its position.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from vmapcheck import AXES

# By default each test tries few axes of the plan, since JAX takes minutes to compile for all.
WHOLE_PLAN = bool(os.environ.get("VMAPCHECK_WHOLE_PLAN"))

MATRIX = np.float32([[0.5, -1.5, 2.25], [1.75, 0.3, -0.6]])
VECTOR = np.float32([1.3, -2.1, 0.7])
SCALAR = np.float32(-1.7)
INDEX = np.int32([0, 2])
MASK = np.array([True, False, True])


@dataclass(frozen=True)
class Fault:
    make: Callable
    axis: str  # of the plan, which is enough to expose it
    kinds: set[str]  # it is reported as one of these
    example: tuple

    def __str__(self):
        return self.make.__name__


FAULTS = []


def fault(axis, kinds, *example):
    return lambda make: FAULTS.append(Fault(make, axis, set(kinds.split(" or ")), example))


def only(axis):
    """The options that add just this axis to the positions."""
    return {"skip": () if WHOLE_PLAN else set(AXES) - {"positions", axis}}


def kinds(result):
    return {failure.kind for failure in result.failures}


def front(xp, x, dim):
    """With the batch axis first; of extent 1 if it is unbatched."""
    return x[None] if dim is None else xp.moveaxis(x, dim, 0)


def lanes(xp, x, x_dim, y, y_dim):
    """Two operands with every lane spelled out, along their first axes."""
    size = y.shape[y_dim] if x_dim is None else x.shape[x_dim]
    pair = front(xp, x, x_dim), front(xp, y, y_dim)
    return [xp.broadcast_to(operand, (size, *operand.shape[1:])) for operand in pair]


def unary(xp, op, on_lanes):
    """An op whose rule starts by moving the batch axis to the front."""
    return op, lambda x, dim: (on_lanes(front(xp, x, dim)), 0)


def binary(xp, op, on_lanes):
    return op, lambda *arguments: (on_lanes(*lanes(xp, *arguments)), 0)


@fault("positions", "values", VECTOR)
def assumes_the_batch_axis_is_first(xp, wrong):
    return lambda x: x[::-1], lambda x, dim: (x[:, ::-1] if wrong or dim == 0 else x[::-1], dim)


@fault("positions", "shape", MATRIX)
def assumes_the_batch_axis_is_first_or_last(xp, wrong):
    return lambda x: -x, lambda x, dim: (-front(xp, x, -1 if wrong and dim else dim), 0)


@fault("positions", "shape", MATRIX)
def keeps_a_stale_position(xp, wrong):
    return lambda x: x[None], lambda x, dim: (x[None], dim if wrong else dim + 1)


@fault("positions", "values", VECTOR)
def shifts_a_negative_axis(xp, wrong):
    def on_lanes(x):
        return xp.cumsum(x, axis + 1 if wrong else axis % (x.ndim - 1) + 1)

    axis = -1
    return unary(xp, lambda x: xp.cumsum(x, axis), on_lanes)


@fault("positions", "shape", VECTOR)
def reports_the_wrong_position(xp, wrong):
    return lambda x: -x, lambda x, dim: (-x, 0 if wrong else dim)


@fault("positions", "values", VECTOR)
def gets_a_later_output_wrong(xp, wrong):
    return lambda x: (-x, x * x), lambda x, dim: ((-x, x if wrong else x * x), (dim, dim))


@fault("positions", "error mismatch", VECTOR, VECTOR)
def fails_on_an_unbatched_operand(xp, wrong):
    def rule(x, x_dim, y, y_dim):
        return front(xp, x, x_dim) * (xp.moveaxis(y, y_dim, 0) if wrong else front(xp, y, y_dim)), 0

    return lambda x, y: x * y, rule


@fault("idle_level", "shape", VECTOR, VECTOR)
def does_not_repeat_an_output_of_no_batched_input(xp, wrong):
    def rule(x, x_dim, y, y_dim):
        x_lanes, y_lanes = lanes(xp, x, x_dim, y, y_dim)
        return (-x_lanes, -front(xp, y, y_dim) if wrong else -y_lanes), (0, 0)

    return lambda x, y: (-x, -y), rule


@fault("nesting", "cannot be batched", VECTOR)
def cannot_itself_be_batched(xp, wrong):
    return unary(xp, lambda x: -x, lambda x: xp.array(-np.array(x)) if wrong else -x)


@fault("positions", "error mismatch", SCALAR)
def fails_on_lanes_of_rank_0(xp, wrong):
    return unary(xp, lambda x: -x, lambda x: -x[:, :] if wrong else -x)


@fault("positions", "error mismatch", VECTOR, SCALAR)
def does_not_align_unequal_ranks(xp, wrong):
    return binary(xp, lambda x, y: x * y, lambda x, y: x * (y if wrong else y[:, None]))


@fault("empty_batch", "error mismatch", MATRIX)
def infers_an_extent_of_an_empty_batch(xp, wrong):
    def on_lanes(x):
        return x.reshape(len(x), -1 if wrong else x.shape[1] * x.shape[2])

    return unary(xp, lambda x: x.reshape(x.shape[0] * x.shape[1]), on_lanes)


@fault("batch_sizes", "shape or error mismatch", SCALAR)
def squeezes_a_batch_of_one(xp, wrong):
    return unary(xp, lambda x: -x, lambda x: -x[:, None].squeeze(None if wrong else 1))


@fault("batch_sizes", "values", VECTOR)
def takes_an_axis_for_the_batch(xp, wrong):
    def rule(x, dim):
        return -x, x.shape.index(x.shape[dim]) if wrong else dim

    return lambda x: -x, rule


@fault("wide_batch", "values", VECTOR)
def numbers_lanes_in_8_bits(xp, wrong):
    dtype = xp.uint8 if wrong else xp.int32
    return unary(xp, lambda x: -x, lambda x: -x[xp.arange(len(x)).astype(dtype).astype(xp.int32)])


@fault("wide_batch", "values", VECTOR)
def skips_the_tail_of_a_vector_loop(xp, wrong):
    def on_lanes(x):
        done = len(x) - len(x) % 8 if wrong and len(x) > 8 else len(x)
        return xp.concatenate([-x[:done], x[done:]])

    return unary(xp, lambda x: -x, on_lanes)


@fault("positions", "values", VECTOR)
def reorders_the_lanes(xp, wrong):
    return unary(xp, lambda x: -x, lambda x: -x[::-1] if wrong else -x)


@fault("positions", "values", VECTOR)
def reduces_the_lanes_together(xp, wrong):
    axis = None if wrong else 1
    return unary(xp, lambda x: x - x.max(0), lambda x: x - x.max(axis, keepdims=True))


@fault("poison", "values", VECTOR)
def shares_a_maximum(xp, wrong):
    def softmax(x, shift_axis, axis):
        weights = xp.exp(x - x.max(shift_axis, keepdims=True))
        return weights / weights.sum(axis, keepdims=True)

    return unary(xp, lambda x: softmax(x, 0, 0), lambda x: softmax(x, None if wrong else 1, 1))


@fault("bad_indices", "values", VECTOR, INDEX)
def lets_an_index_spill_into_the_next_lane(xp, wrong):
    def on_lanes(x, index):
        lane = xp.arange(len(x))[:, None]
        return x.flatten()[lane * x.shape[1] + index] if wrong and len(x) else x[lane, index]

    return binary(xp, lambda x, index: x[index], on_lanes)


@fault("ranks", "error mismatch", VECTOR)
def accepts_a_rank_that_the_op_rejects(xp, wrong):
    axis = -1 if wrong else 1
    return unary(xp, lambda x: xp.swapaxes(x, 0, 0), lambda x: xp.swapaxes(x, axis, axis))


@fault("positions", "values", VECTOR)
def drops_an_attribute(xp, wrong):
    attributes = {} if wrong else {"decimals": 1}
    return unary(xp, lambda x: xp.round(x, decimals=1), lambda x: xp.round(x, **attributes))


@fault("positions", "dtype", VECTOR.astype(np.float16))
def changes_the_dtype(xp, wrong):
    return unary(xp, lambda x: -x, lambda x: -x.astype(xp.float32 if wrong else x.dtype))


@fault("positions", "values", VECTOR)
def loses_precision(xp, wrong):
    dtype = xp.float16 if wrong else xp.float32
    return unary(xp, lambda x: -x, lambda x: -x.astype(dtype).astype(x.dtype))


@fault("masking", "values", VECTOR, VECTOR)
def skips_work_that_would_carry_a_nan(xp, wrong):
    return binary(
        xp, lambda x, y: x * y, lambda x, y: xp.where(y == 0, 0, x * y) if wrong else x * y
    )


@fault("masking", "values", VECTOR, MASK)
def lets_a_masked_nan_through(xp, wrong):
    def op(x, mask):
        return xp.where(mask, x, 0)

    return binary(xp, op, lambda x, mask: x * mask.astype(x.dtype) if wrong else op(x, mask))


@fault("large", "values", VECTOR)
def is_wrong_only_on_its_tuned_path(xp, wrong):
    return unary(xp, lambda x: -x, lambda x: x if wrong and x.size > 3000 else -x)
