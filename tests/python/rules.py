"""One way to give an op a rule in every framework, and to hold a check to a pair of such ops."""

import importlib
import os

import numpy as np
import pytest

import twins
import vmapcheck

FRAMEWORKS = {"torch": "torch", "jax": "jax.numpy", "mlx": "mlx.core"}
SEEDS = range(1, 1 + int(os.environ.get("VMAPCHECK_TEST_SEEDS", "1")))


def arrays_of(framework):
    return importlib.import_module(FRAMEWORKS[framework])


def example(xp, *shape, dtype="float32"):
    values = np.random.default_rng(sum(shape)).normal(size=shape).astype(dtype)
    return xp.array(values) if xp.__name__ == "mlx.core" else xp.asarray(values)


def with_rule(xp, plain, rule):
    """`rule(dims, *tensors)` gives the result and its dims, where None is for no batch axis."""
    if xp.__name__ == "torch":

        class Op(xp.autograd.Function):
            @staticmethod
            def forward(*tensors):
                return plain(*tensors)

            @staticmethod
            def setup_context(ctx, inputs, output):
                pass

            @staticmethod
            def vmap(info, dims, *tensors):
                return rule(dims, *tensors)

        return Op.apply
    if xp.__name__ == "mlx.core":
        op = xp.custom_function(plain)

        @op.vmap
        def mlx_rule(tensors, dims):
            return rule(dims, *tensors) if isinstance(tensors, tuple) else rule((dims,), tensors)

        return op
    import jax

    op = jax.custom_batching.custom_vmap(plain)

    @op.def_vmap
    def jax_rule(size, batched, *tensors):
        result, dims = rule([0 if flag else None for flag in batched], *tensors)
        return result, tuple(dim == 0 for dim in dims) if isinstance(dims, tuple) else dims == 0

    return op


def in_front(xp, dims, *tensors):
    """Each with its lanes on the first axis, or with an axis of 1 there, and all of one rank."""
    move = getattr(xp, "movedim", xp.moveaxis)  # PyTorch has no rule for the other name
    moved = [x[None] if dim is None else move(x, dim, 0) for x, dim in zip(tensors, dims)]
    rank = max(x.ndim for x in moved)
    return [x[(slice(None), *[None] * (rank - x.ndim))] if x.ndim < rank else x for x in moved]


def only(*axes):
    return set(vmapcheck.AXES) - {"positions", *axes}


def assert_only_shown_by(axis, make, *args, **options):
    """`make(wrong)` gives the function. Gives a failure of the wrong one."""
    options = {"skip": only(axis), "isolate": False, **options}
    for seed in SEEDS:
        right = vmapcheck.assert_batches(
            make(wrong=False), *args, seed=seed, strict=True, **options
        )
        assert axis not in right.left_out
        wrong = vmapcheck.check(make(wrong=True), *args, seed=seed, **options)
        assert wrong.failures, wrong
        for failure in wrong.failures:
            assert (failure.axes, failure.owner) == ((axis,), "user"), wrong
            assert failure.op and failure.script, wrong
    return wrong.failures[0]


def assert_mendable(failure):
    """Its script fails, and passes once the rule no longer takes itself for broken."""
    assert twins.run(failure.script.replace("BROKEN = True", "BROKEN = False")), failure.script
    with pytest.raises((AssertionError, ValueError, RuntimeError, TypeError)) as raised:
        exec(failure.script, {"__name__": "__main__"})
    assert raised.type is AssertionError or raised.typename in failure.details, failure
