"""What a failure of a Python function says of its cause."""

import pytest

import vmapcheck

torch = pytest.importorskip("torch")


def failures_of(function, rule, *args, axes):
    class Op(torch.autograd.Function):
        forward = staticmethod(function)
        setup_context = staticmethod(lambda *_: None)
        vmap = staticmethod(lambda _, dims, x, *rest: (rule(x.movedim(dims[0], 0), *rest), 0))

    skip = set(vmapcheck.AXES) - {"positions", *axes}
    return vmapcheck.check(Op.apply, *args, skip=skip, isolate=False).failures


def test_a_condition_outlasts_the_shrinking_of_the_shapes():
    (failure,) = failures_of(
        lambda x, dim: x.cumsum(dim),
        lambda x, dim: x.cumsum(dim + 1),
        torch.randn(4, 3),
        1,
        axes=["attributes"],
    )
    assert "is negative" in failure.details


def test_a_lane_that_overflows_is_not_blamed_on_the_others():
    def softmax(x):
        return x.exp() / x.exp().sum(-1, keepdim=True)

    rising = torch.tensor([-1.6, 0.2, 2.2])  # a form, which extreme values do without
    failures = failures_of(lambda x: x.softmax(-1), softmax, rising, axes=["extremes"])
    assert {failure.headline for failure in failures} == {"wrong values"}


def test_shrinking_and_the_trials_do_not_undo_each_other_for_ever():
    example = torch.linspace(-1, 2, 20).sin().reshape(4, 5), torch.tensor([1, 0, 4, 2])
    result = vmapcheck.check(torch.nn.functional.cross_entropy, *example, time_limit=60)
    assert result.ok and not any("time_limit" in note for note in result.notes), result
