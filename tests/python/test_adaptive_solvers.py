"""A solver that chooses its own steps jumps under a tiny nudge, which is no fault of vmap's."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.experimental.ode import odeint

import vmapcheck

WEIGHTS = jnp.asarray(np.random.default_rng(0).normal(size=(2, 8, 8)), "float32")
OPTIONS = {"skip": ["large", "wide_batch", "empty_batch", "nesting", "idle_level"]}


def field(y):
    return WEIGHTS[0] @ jnp.tanh(WEIGHTS[1] @ y / 3 + 0.5) / 3


def solver(field):
    @jax.jit
    def solve(start):
        start = jnp.clip(jnp.nan_to_num(start), -5, 5)
        times = jnp.array([0.0, 5.0])
        return odeint(lambda y, _: field(y), start, times, rtol=1e-3, atol=1e-6)[-1]

    return solve


def under_vmap(change):
    """The identity, but for its rule."""
    op = jax.custom_batching.custom_vmap(lambda y: y)
    op.def_vmap(lambda size, batched, y: (change(y), True))
    return op


def counting(y):
    """Iterates to a threshold, and says how often."""
    step = lambda state: (field(state[0]) / 4, state[0], state[2] + 1)  # noqa: E731
    goes_on = lambda state: (abs(state[0] - state[1]).max() > 2e-7) & (state[2] < 50)  # noqa: E731
    return jax.lax.while_loop(goes_on, step, (y, y + 1, 0))


START = jnp.asarray(np.random.default_rng(1).normal(size=8), "float32")


@pytest.mark.parametrize("start", [START, jnp.zeros(8)])
@pytest.mark.parametrize("fn", [solver(field), jax.jit(counting)])
def test_a_right_solver_passes(fn, start):
    vmapcheck.assert_batches(fn, start, strict=True, **OPTIONS)


def test_a_wrong_rule_inside_one_fails():
    wrong = under_vmap(lambda y: y * 1.1)
    assert not vmapcheck.check(solver(lambda y: field(wrong(y))), START, profile="quick")


def test_a_count_that_is_one_too_high_fails():
    wrong = under_vmap(lambda count: count + 1)
    assert not vmapcheck.check(jax.jit(lambda y: wrong(counting(y)[2])), START, profile="quick")


def test_a_slightly_wrong_rule_beside_one_fails():
    solve, wrong = solver(field), under_vmap(lambda y: y * 1.0001)
    assert not vmapcheck.check(lambda y: (solve(y), wrong(y)), START, profile="quick")


def test_a_small_jump_at_exactly_zero_is_no_rounding():
    step = jax.custom_batching.custom_vmap(lambda y: y + 1 + 0.001 * (y > 0))
    step.def_vmap(lambda size, batched, y: (y + 1 + 0.001 * (y >= 0), True))
    assert not vmapcheck.check(step, START, **OPTIONS)
