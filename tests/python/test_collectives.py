"""`axis_name=`: functions whose lanes exchange values."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import torch
from jax import lax

import vmapcheck
from vmapcheck._frameworks.jax.collectives import run_in_step

X = jnp.array([0.3, -1.7, 2.2])
QUICK = {"profile": "quick", "axis_name": "lanes"}


def ring(x):
    count = lax.psum(1, "lanes")
    return lax.ppermute(x, "lanes", [(i, (i + 1) % count) for i in range(count)])


def normalized(x):
    centred = x - lax.pmean(x, "lanes")
    return centred * lax.rsqrt(lax.pmean(centred**2, "lanes") + 1e-5)


def inside_control_flow(x):
    def step(carry, item):
        return carry + ring(item), lax.pmin(carry, "lanes")

    total, steps = lax.scan(step, x[0], x, reverse=True)
    total = lax.fori_loop(0, 2, lambda _, y: jax.checkpoint(ring)(y) + y, total)
    total = lax.while_loop(lambda s: s[0] < 2, lambda s: (s[0] + 1, ring(s[1]) * 2), (0, total))[1]
    return lax.cond(lax.psum(total, "lanes") > 0, ring, jnp.sin, steps), total


@pytest.mark.parametrize(
    ("fn", "expected"),
    [
        (lambda x: lax.psum(x, "lanes"), [[4, 6], [4, 6]]),
        (lambda x: lax.pmax(x, "lanes") - lax.pmin(x, "lanes"), [[2, 2], [2, 2]]),
        (lambda x: x * lax.axis_index("lanes"), [[0, 0], [3, 4]]),
        (lambda x: lax.all_gather(x, "lanes", tiled=True), [[1, 2, 3, 4]] * 2),
        (lambda x: lax.all_to_all(x, "lanes", 0, 0), [[1, 3], [2, 4]]),
        (lambda x: lax.psum_scatter(x, "lanes"), [4, 6]),
        (jax.jit(ring), [[3, 4], [1, 2]]),
    ],
)
def test_the_loop_performs_each_collective(fn, expected):
    lanes = [[jnp.array([1.0, 2.0])], [jnp.array([3.0, 4.0])]]
    outputs = run_in_step(lambda x: (fn(x),), "lanes", lanes)
    np.testing.assert_array_equal([output for (output,) in outputs], expected)


@pytest.mark.parametrize(
    "fn",
    [
        jax.jit(normalized),
        inside_control_flow,
        lambda x: (lax.all_gather(x, "lanes", axis=1), lax.axis_index("lanes")),
        lambda x: lax.psum_scatter(x, "lanes"),  # it takes three lanes and no other number
        lambda x: lax.ppermute(x, "lanes", [(0, 1), (1, 2), (2, 3), (3, 0)]),
    ],
)
def test_right_functions_pass(fn):
    assert vmapcheck.assert_batches(fn, X, **QUICK).compared


def test_every_dimension_of_the_plan_takes_them():
    result = vmapcheck.assert_batches(normalized, X, axis_name="lanes", strict=True)
    assert {"empty_batch", "large"} <= result.left_out.keys()


def test_their_derivatives_are_checked():
    vmapcheck.assert_batches(lambda x: x * ring(x), X[0], grad=True, **QUICK)


@jax.custom_batching.custom_vmap
def twice(x):
    return x * 2


@twice.def_vmap
def twice_rule(size, batched, x):
    return x[::-1] * 2, True


def wrong_beside_a_collective(x):
    return twice(x) + ring(x)


def test_a_wrong_rule_fails_and_its_script_does_until_it_is_mended():
    result = vmapcheck.check(wrong_beside_a_collective, X, **QUICK)
    script = result.failures[0].script
    with pytest.raises(AssertionError):
        exec(script, {})
    exec(script.replace("x[::-1]", "x"), {})


def test_a_wrong_rule_for_a_collective_fails(monkeypatch):
    from jax._src.interpreters import batching

    rules = batching.fancy_primitive_batchers
    monkeypatch.setitem(rules, lax.pmax_p, rules[lax.pmin_p])
    assert not vmapcheck.check(lambda x: lax.pmax(x, "lanes"), X, isolate=False, **QUICK)


def test_without_the_option_the_result_points_to_it():
    (failure,) = vmapcheck.check(normalized, X).failures
    assert failure.kind == "unverified" and "axis_name=" in failure.details


def test_it_is_refused_for_pytorch():
    with pytest.raises(ValueError, match="axis_name= is for JAX"):
        vmapcheck.check(torch.sin, torch.ones(2), axis_name="lanes")
