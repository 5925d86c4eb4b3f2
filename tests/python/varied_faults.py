"""Rules that are right on their example and wrong on a variation of it, each with a right twin.

A fault is made from a library's arrays, and gives the function to check and its example.
"""

import enum
import importlib
from functools import partial
from typing import Literal

import numpy as np
import pytest

MODULES = {"torch": "torch", "jax": "jax.numpy", "mlx": "mlx.core"}


class Library:
    """What the faults need of a framework. A rule gets every operand batched at the front."""

    def __init__(self, name, seed=0):
        self.name, self.seed = name, seed
        self.xp = importlib.import_module(MODULES[name])
        self.op = {"torch": torch_op, "jax": jax_op, "mlx": mlx_op}[name]

    def array(self, *shape):
        values = np.asarray(np.random.default_rng(self.seed).normal(size=shape), np.float32)
        return self.xp.tensor(values) if self.name == "torch" else self.xp.array(values)


def moved(xp, x, source, target):
    """PyTorch can batch its `moveaxis` only by its other name."""
    return (x.movedim if hasattr(x, "movedim") else partial(xp.moveaxis, x))(source, target)


def in_front(xp, size, x, dim):
    return xp.broadcast_to(x, (size, *x.shape)) if dim is None else moved(xp, x, dim, 0)


def torch_op(plain, rule, *operands):
    import torch

    class Op(torch.autograd.Function):
        @staticmethod
        def forward(*operands):
            return plain(*operands)

        @staticmethod
        def setup_context(ctx, inputs, output):
            pass

        @staticmethod
        def vmap(info, dims, *operands):
            return rule(*[in_front(torch, info.batch_size, *x) for x in zip(operands, dims)]), 0

    return Op.apply(*operands)


def jax_op(plain, rule, *operands):
    import jax

    op = jax.custom_batching.custom_vmap(plain)

    @op.def_vmap
    def batched(size, flags, *operands):
        dims = [0 if flag else None for flag in flags]
        return rule(*[in_front(jax.numpy, size, *x) for x in zip(operands, dims)]), True

    return op(*operands)


def mlx_op(plain, rule, *operands):
    import mlx.core as mx

    op = mx.custom_function(plain)

    @op.vmap
    def batched(inputs, dims):
        inputs, dims = (inputs, dims) if len(operands) > 1 else ([inputs], [dims])
        size = next((x.shape[dim] for x, dim in zip(inputs, dims) if dim is not None), None)
        if size is None:
            return plain(*inputs), None
        return rule(*[in_front(mx, size, *x) for x in zip(inputs, dims)]), 0

    return op(*operands)


def cast(x, dtype):
    return x.to(dtype) if hasattr(x, "to") else x.astype(dtype)


def _along(library, shifted):
    xp, op = library.xp, library.op

    def fn(x, dim):
        if not -x.ndim <= dim < x.ndim:
            raise ValueError("no such axis")
        return op(lambda x: xp.cumsum(x, dim), lambda x: xp.cumsum(x, shifted(dim)), x)

    return fn


def negative_axis(library, wrong):
    fn = _along(library, lambda dim: dim + (wrong or dim >= 0))
    return fn, (library.array(3, 4), 1), {}


def negative_axis_by_keyword(library, wrong):
    return negative_axis(library, wrong)[0], (library.array(3, 4),), {"kwargs": {"dim": 0}}


def unnamed_axis(library, wrong):
    fn, example, _ = negative_axis(library, wrong)
    return lambda a, b: fn(a, dim=b), example, {}


def only_the_last_axis(library, wrong):
    fn = _along(library, lambda dim: -1 if wrong else dim + (dim >= 0))
    return fn, (library.array(3), -1), {}


def _scaling(library, factor, dropped):
    return lambda x: library.op(lambda x: x * factor, lambda x: x * (dropped or factor), x)


def flag(library, wrong):
    def fn(x, negate):
        return _scaling(library, -2 if negate else 2, wrong * 2)(x)

    return fn, (library.array(3), False), {}


def flag_at_its_default(library, wrong):
    def fn(x, *, negate=False):
        return _scaling(library, -2 if negate else 2, wrong * 2)(x)

    return fn, (library.array(3),), {}


def number(library, wrong):
    return lambda x, alpha: _scaling(library, alpha, wrong * 1.0)(x), (library.array(3), 1.0), {}


def number_in_a_dict(library, wrong):
    def fn(x, options):
        return _scaling(library, options["count"], wrong * 2)(x)

    return fn, (library.array(3), {"count": 2}), {}


def optional_number(library, wrong):
    def fn(x, scale: float | None = None):
        return _scaling(library, 2 if scale is None else scale, wrong * 2)(x)

    return fn, (library.array(3),), {}


def text_of_a_literal(library, wrong):
    def fn(x, mode: Literal["twice", "thrice"] = "twice"):
        return _scaling(library, 2 if mode == "twice" else 3, wrong * 2)(x)

    return fn, (library.array(3),), {}


class Mode(enum.Enum):
    TWICE = 2
    THRICE = 3


def member_of_an_enum(library, wrong):
    def fn(x, mode):
        return _scaling(library, mode.value, wrong * 2)(x)

    return fn, (library.array(3), Mode.TWICE), {}


def text_of_an_error(library, wrong):
    factors = {"twice": 2, "thrice": 3}

    def fn(x, mode):
        if mode not in factors:
            raise ValueError(f"unknown mode {mode}\nthere are {' and '.join(factors)}")
        return _scaling(library, factors[mode], wrong * 2)(x)

    return fn, (library.array(3), "twice"), {}


def text_of_an_assertion(library, wrong):
    def fn(x, mode="twice"):
        assert mode in ("twice", "thrice")
        return _scaling(library, 2 if mode == "twice" else 3, wrong * 2)(x)

    return fn, (library.array(3),), {}


def text_of_another_example(library, wrong):
    def fn(x, mode):
        return _scaling(library, 2 if mode == "twice" else 3, wrong * 2)(x)

    return fn, (library.array(3), "twice"), {"examples": [(library.array(2), "thrice")]}


def _unary(library, rule, *shape):
    return lambda x: library.op(lambda x: x + x, rule, x), (library.array(*shape),), {}


def rank_zero(library, wrong):
    def rule(x):
        return moved(library.xp, moved(library.xp, x, 1, -1) * 2, -1, 1) if wrong else x + x

    return _unary(library, rule, 3, 4)


def higher_rank(library, wrong):
    def rule(x):
        return library.xp.swapaxes(x + x, 1, -2) if wrong and x.ndim > 2 else x + x

    return _unary(library, rule, 3, 4)


def aligned(x, y):
    rank = max(x.ndim, y.ndim)
    return [z.reshape((z.shape[0], *[1] * (rank - z.ndim), *z.shape[1:])) for z in (x, y)]


def _binary(library, rule, *shapes):
    def fn(x, y):
        np.broadcast_shapes(x.shape, y.shape)
        return library.op(lambda x, y: x * y, rule, x, y)

    return fn, tuple(library.array(*shape) for shape in shapes), {}


def product(library, x, y):
    """In PyTorch a lane of rank 0 yields to the other's dtype, which its batch would not."""
    if library.name == "torch":
        ones = (library.xp.ones(z.shape[1:], dtype=z.dtype) for z in (x, y))
        dtype = library.xp.result_type(*ones)
        x, y = x.to(dtype), y.to(dtype)
    x, y = aligned(x, y)
    return x * y


def unequal_ranks(library, wrong):
    return _binary(library, lambda x, y: x * y if wrong else product(library, x, y), (3,), (3,))


def extent_of_one(library, wrong):
    def rule(x):
        return library.xp.flip(x + x, (1,)) if wrong and x.ndim > 2 else x + x

    def in_mlx(x):
        return (x + x)[:, ::-1] if wrong and x.ndim > 2 else x + x

    fn, example, _ = _unary(library, in_mlx if library.name == "mlx" else rule, 1, 4)
    return fn, example, {"skip": "ranks"}


def equal_extents(library, wrong):
    def rule(x):
        return (x + x).reshape((x.shape[0], *x.shape[:0:-1])) if wrong else x + x

    fn, example, _ = _unary(library, rule, 3, 3)
    return fn, example, {"skip": "ranks"}


def long_lanes(library, wrong):
    return _unary(
        library, lambda x: x * 3 if wrong and x.shape[-1] > 512 and x.ndim > 1 else x + x, 3
    )


def _in(library, wrong, name):
    def rule(x):
        return cast(x + x, library.xp.float32) if wrong and name in str(x.dtype) else x + x

    return _unary(library, rule, 3)


def in_f64(library, wrong):
    if library.name != "torch":
        pytest.skip("it computes in f64 only on request")
    return _in(library, wrong, "float64")


def in_f16(library, wrong):
    return _in(library, wrong, ".float16" if library.name != "jax" else "float16")


def in_bf16(library, wrong):
    return _in(library, wrong, "bfloat16")


def in_integers(library, wrong):
    return _unary(library, lambda x: x * 2.0 if wrong else x + x, 3)


def in_complex(library, wrong):
    return _unary(library, lambda x: library.xp.conj(x) + x if wrong else x + x, 3)


def one_input_in_another_dtype(library, wrong):
    def rule(x, y):
        return product(library, x, cast(y, x.dtype) if wrong else y)

    return _binary(library, rule, (3,), (3,))


# Each with the axis of the plan that shows it.
FAULTS = {
    negative_axis: "attributes",
    negative_axis_by_keyword: "attributes",
    unnamed_axis: "attributes",
    only_the_last_axis: "attributes",
    flag: "attributes",
    flag_at_its_default: "attributes",
    number: "attributes",
    number_in_a_dict: "attributes",
    optional_number: "attributes",
    text_of_a_literal: "attributes",
    member_of_an_enum: "attributes",
    text_of_an_error: "attributes",
    text_of_an_assertion: "attributes",
    text_of_another_example: "attributes",
    rank_zero: "ranks",
    higher_rank: "ranks",
    unequal_ranks: "ranks",
    extent_of_one: "extents",
    equal_extents: "extents",
    long_lanes: "large",
    in_f64: "dtypes",
    in_f16: "dtypes",
    in_bf16: "dtypes",
    in_integers: "dtypes",
    in_complex: "dtypes",
    one_input_in_another_dtype: "dtypes",
}
