"""`rtol=` and `atol=`: a tolerance of the user's, on top of rounding."""

import pytest
import torch

import vmapcheck

QUICK = {"profile": "quick", "skip": "extremes"}  # there, a shift of just `atol` rounds past it


def off_by(factor, shift):
    """Doubles its input, and under vmap does so roughly."""

    class Twice(torch.autograd.Function):
        @staticmethod
        def forward(x):
            return x * 2

        @staticmethod
        def setup_context(ctx, inputs, output):
            pass

        @staticmethod
        def vmap(info, in_dims, x):
            return x * (2 * factor) + shift, in_dims[0]

    return Twice.apply


@pytest.mark.parametrize(
    ("factor", "shift", "tolerance", "ok"),
    [
        (1.001, 0, {}, False),
        (1.001, 0, {"rtol": 1e-3}, True),  # just so, since rounding is allowed too
        (1.001, 0, {"rtol": 9e-4}, False),
        (1, 0.01, {"atol": 0.01}, True),
        (1, 0.01, {"atol": 0.009}, False),
        (1, 0.01, {"rtol": 1e-3}, False),
        (1.001, 0.01, {"rtol": 1e-3, "atol": 0.01}, True),
        (1, float("nan"), {"atol": 1e30}, False),
    ],
)
def test_a_difference_passes_up_to_the_tolerance(factor, shift, tolerance, ok):
    result = vmapcheck.check(off_by(factor, shift), torch.randn(4), **QUICK, **tolerance)
    assert result.ok == ok, result
    assert result.compared > 0 or not ok


def test_it_holds_for_data_that_is_only_moved_but_not_for_integers():
    def shifted(x):
        return x.flip(0) + 1 if torch._C._functorch.is_batchedtensor(x) else x.flip(0)

    assert vmapcheck.check(shifted, torch.randn(4), atol=1.5, **QUICK)
    assert not vmapcheck.check(shifted, torch.tensor([5, 1, 9]), atol=1.5, **QUICK)


def test_a_script_passes_once_the_rule_is_within_the_tolerance():
    result = vmapcheck.check(off_by(1, 0.75), torch.randn(4), atol=0.125, **QUICK)
    script = result.failures[0].script
    with pytest.raises(AssertionError):
        exec(script, {})
    exec(script.replace("0.75", "0.1"), {})


@pytest.mark.parametrize("value", [-1, float("nan"), float("inf"), "0.1", None])
def test_a_tolerance_that_means_nothing_is_refused(value):
    with pytest.raises(ValueError, match="rtol is a finite number"):
        vmapcheck.check(torch.sin, torch.randn(3), rtol=value)


def test_a_difference_at_the_edge_of_the_tolerance_counts_as_compared():
    x = torch.tensor([0.3923, -0.2236, -0.3195, -1.2050])
    assert vmapcheck.check(off_by(1.001, 0), x, rtol=1e-3, **QUICK).ok
