"""Rules whose cache has too short a key, and their twins whose key is right."""

import os

import numpy as np
import pytest

import vmapcheck

SEEDS = range(1, 1 + int(os.environ.get("VMAPCHECK_TEST_SEEDS", "1")))
SIZES = {"skip": set(vmapcheck.AXES) - {"positions", "batch_sizes"}, "isolate": True}
EXAMPLE = np.array([1, -2, 3], np.float32)


def weights_by_size(arrays, wrong):
    """It keeps a tensor for the first batch size that it meets."""
    cache = {}

    def rule(x, dim):
        x = arrays.moveaxis(x, dim, 0)
        key = None if wrong else x.shape[0]
        if key not in cache:
            cache[key] = arrays.arange(x.shape[0])
        return x[cache[key]] * 2, 0

    return rule


def position_by_shape(arrays, wrong):
    cache = {}
    return lambda x, dim: (x * 2, cache.setdefault((*x.shape, None if wrong else dim), dim))


def in_torch(make_rule, wrong):
    torch = pytest.importorskip("torch")
    rule = make_rule(torch, wrong)

    class Double(torch.autograd.Function):
        @staticmethod
        def forward(x):
            return x * 2

        @staticmethod
        def setup_context(ctx, inputs, output):
            pass

        @staticmethod
        def vmap(info, in_dims, x):
            return rule(x, in_dims[0])

    return Double.apply, torch.tensor(EXAMPLE)


def in_jax(make_rule, wrong):
    jax = pytest.importorskip("jax")
    rule = make_rule(jax.numpy, wrong)
    op = jax.custom_batching.custom_vmap(lambda x: x * 2)
    op.def_vmap(lambda size, batched, x: (rule(x, 0)[0], True))
    return op, jax.numpy.array(EXAMPLE)


def in_mlx(make_rule, wrong):
    mx = pytest.importorskip("mlx.core")
    rule = make_rule(mx, wrong)
    op = mx.custom_function(lambda x: x * 2)
    op.vmap(rule)
    return op, mx.array(EXAMPLE)


# JAX gives a custom rule its batch axis first, so no position can go stale there.
RULES = [
    (in_torch, weights_by_size),
    (in_torch, position_by_shape),
    (in_jax, weights_by_size),
    (in_mlx, weights_by_size),
    (in_mlx, position_by_shape),
]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("framework", "make_rule"), RULES)
def test_a_stale_cache_is_told_from_a_right_one(framework, make_rule, seed):
    (failure,) = vmapcheck.check(*framework(make_rule, wrong=True), seed=seed, **SIZES).failures
    assert failure.headline == "state is kept between calls"
    assert failure.id.count("/then/") == 1
    assert not failure.script
    vmapcheck.assert_batches(*framework(make_rule, wrong=False), seed=seed, **SIZES)


def test_a_right_cache_that_tracing_fills_raises_no_alarm():
    vmapcheck.assert_batches(*in_jax(weights_by_size, wrong=False), profile="quick")
