"""`randomness=`: functions that draw random numbers."""

import jax.numpy as jnp
import mlx.core as mx
import pytest
import torch
from torch.nn.functional import dropout

import vmapcheck
from twins import AS_GIVEN

QUICK = AS_GIVEN


def with_rule(forward, rule):
    """The rule gets the lanes on the first axis, and the mode of randomness."""

    class Op(torch.autograd.Function):
        @staticmethod
        def forward(x):
            return forward(x)

        @staticmethod
        def setup_context(ctx, inputs, output):
            pass

        @staticmethod
        def vmap(info, in_dims, x):
            return rule(x.movedim(in_dims[0], 0), info.randomness), 0

    return Op.apply


def noisy(x):
    return x + torch.randn(x.shape)


def coin(x):
    return (torch.rand(x.shape) < 0.2) * 1.0


def drop(x):
    return x * (torch.rand(x.shape) < 0.5) * 2


def noisy_in_another_order(x, mode):
    shape = x.shape[1:] if mode == "same" else x.shape
    return x - torch.randn(shape).flip(-1)


def one_draw(x, _):
    return x + torch.randn(x.shape[1:])


def every_lane_draws(x, _):
    return noisy(x)


def unscaled(x, _):
    return drop(x) / 2


def cancelling(x):
    noise = 100 * torch.randn(x.shape)
    return x + noise - noise


def one_draw_a_lane(x, _):
    return x + torch.randn(len(x), *[1] * (x.dim() - 1))


def drop_along(axis, keep=0.5):
    """One bit of the mask serves a whole axis."""
    return lambda x, _=None: x * (torch.rand_like(x.narrow(axis, 0, 1)) < keep) / keep


X = torch.tensor([[0.3, -1.7, 2.2], [-0.4, 1.1, -2.5]])
SCALAR = torch.tensor(-1.3)


@pytest.mark.parametrize("mode", ["different", "same"])
@pytest.mark.parametrize(
    ("fn", "x"),
    [
        (dropout, X),
        (lambda x: dropout(x, 0.02), X),
        (lambda x: (x.sum(), noisy(x), x.argmax()), X),
        (lambda x: coin(x) * x, SCALAR),
        (with_rule(noisy, noisy_in_another_order), X),
        (drop_along(-1), X),
        (with_rule(cancelling, lambda x, _: x + 0), X),
        (lambda x: (x + 100 * torch.randn(())).softmax(-1), X),
        (lambda x: torch.linalg.solve(dropout(x @ x.T) + torch.eye(2), x), X),
    ],
)
def test_a_right_rule_passes(fn, x, mode):
    assert vmapcheck.assert_batches(fn, x, randomness=mode, **QUICK).compared


@pytest.mark.parametrize("seed", range(10))
def test_one_coin_never_fails_by_chance(seed):
    op = with_rule(coin, lambda x, _: coin(x))
    vmapcheck.assert_batches(op, SCALAR, randomness="different", seed=seed, **QUICK)


def test_a_draw_in_place_is_refused_only_where_all_is_batched():
    def in_place(x):
        return x.add_(torch.empty_like(x).normal_())

    vmapcheck.assert_batches(in_place, X, randomness="different", **QUICK)
    vmapcheck.assert_batches(
        lambda x, y: in_place(x + 0) * y, X, X, randomness="different", **QUICK
    )
    result = vmapcheck.check(lambda x: x + torch.empty(3).normal_(), X, randomness="different")
    assert result.failures[0].kind == "cannot be batched"


def test_every_dimension_of_the_plan_takes_a_random_function():
    vmapcheck.assert_batches(dropout, X[0], randomness="different", strict=True)


@pytest.mark.parametrize(
    ("forward", "rule", "x", "mode", "kind"),
    [
        (noisy, one_draw, X, "different", "randomness"),
        (coin, lambda x, _: coin(x[0]).expand(x.shape).clone(), SCALAR, "different", "randomness"),
        (
            lambda x: noisy(noisy(x)),
            lambda x, m: noisy(one_draw(x, m)),
            X,
            "different",
            "randomness",
        ),
        (noisy, one_draw_a_lane, X, "different", "randomness"),
        (drop, drop_along(-1), X, "different", "randomness"),
        (drop, drop_along(-2), X, "different", "randomness"),
        (lambda x: dropout(x, 0.1), drop_along(-1, 0.9), X, "different", "randomness"),
        (drop_along(-1), lambda x, _: drop(x), X, "different", "randomness"),
        (noisy, lambda x, _: x + torch.randn(()), X, "same", "randomness"),
        (noisy, every_lane_draws, X, "same", "randomness"),
        (coin, lambda x, _: coin(x), SCALAR, "same", "randomness"),
        (drop, unscaled, X, "different", "values"),
        (drop, lambda x, _: drop(x.flip(0)), X, "different", "values"),
        (noisy, lambda x, _: x + 0, X, "same", "values"),
        (noisy, lambda x, _: noisy(x) + 4, X, "different", "values"),
        (noisy, lambda x, _: noisy(x).double(), X, "different", "dtype"),
        (noisy, lambda x, _: noisy(x)[..., 1:], X, "different", "shape"),
    ],
)
def test_a_wrong_rule_fails(forward, rule, x, mode, kind):
    result = vmapcheck.check(with_rule(forward, rule), x, randomness=mode, **QUICK)
    assert kind in {failure.kind for failure in result.failures}, result


def test_what_is_not_random_is_judged_to_its_last_places():
    slightly_off = with_rule(torch.exp, lambda x, _: torch.exp(x) * 1.0001)

    def fn(x):
        return torch.cat([noisy(x), slightly_off(x)])

    assert not vmapcheck.check(fn, X, randomness="different", **QUICK)


@pytest.mark.parametrize(
    ("forward", "rule", "mode", "fault", "mended"),
    [
        (noisy, one_draw, "different", "x.shape[1:]", "x.shape"),
        (noisy, every_lane_draws, "same", "return noisy(x)", "return x + torch.randn(x.shape[1:])"),
        (noisy, one_draw_a_lane, "different", "len(x), *[1] * (x.dim() - 1)", "x.shape"),
        (drop, unscaled, "different", "drop(x) / 2", "drop(x)"),
    ],
)
def test_a_script_fails_until_the_rule_is_mended(forward, rule, mode, fault, mended):
    result = vmapcheck.check(with_rule(forward, rule), X, randomness=mode, **QUICK)
    script = result.failures[0].script
    with pytest.raises(AssertionError):
        exec(script, {})
    exec(script.replace(fault, mended), {})


def test_without_the_option_the_message_names_it():
    (failure,) = vmapcheck.check(dropout, X).failures
    assert failure.kind == "nondeterministic"
    assert 'randomness="different"' in failure.details


def test_the_lanes_of_mlx_share_their_draws():
    def fn(x):
        return x + mx.random.normal(x.shape)

    vmapcheck.assert_batches(fn, mx.array([0.5, -2.0]), randomness="same", **QUICK)
    result = vmapcheck.check(fn, mx.array([0.5, -2.0]), randomness="different", **QUICK)
    assert result.failures[0].kind == "randomness"


def test_it_is_refused_for_jax_and_with_another_word():
    with pytest.raises(ValueError, match="pass the key as an argument"):
        vmapcheck.check(jnp.sin, jnp.ones(2), randomness="different")
    with pytest.raises(ValueError, match='"different" or "same"'):
        vmapcheck.check(dropout, X, randomness=True)
