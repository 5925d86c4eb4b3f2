"""Many tensors and long lanes take quicker ways through the engine, to the same verdicts."""

import pytest

from vmapcheck import AXES, check

torch = pytest.importorskip("torch")

OPTIONS = {"skip": set(AXES) - {"positions"}, "profile": "quick", "isolate": False}


def with_rule(function, rule):
    class Op(torch.autograd.Function):
        forward = staticmethod(function)
        setup_context = staticmethod(lambda *_: None)
        vmap = staticmethod(lambda _, dims, x: (rule(x.movedim(dims[0], 0)), 0))

    return Op.apply


@pytest.mark.parametrize("place", [0, 15, 16, 517, 1002])
@pytest.mark.parametrize("factor", [1.001, torch.nan])
def test_one_wrong_element_is_found_among_rounded_ones(place, factor):
    def rule(x):
        y = x.exp() * (1 + 2**-22)
        y[:, place] *= factor
        return y

    result = check(with_rule(lambda x: x.exp(), rule), torch.linspace(-1, 1, 1003), **OPTIONS)
    assert [failure.kind for failure in result.failures] == ["values"]


def test_nudging_a_long_lane_shows_the_rounding_of_terms_that_cancel():
    def difference(x):
        return (x * 1000) * 1.1 - (x * 1000) * 1.0999

    def rule(x):
        return (x * 1.1) * 1000 - (x * 1.0999) * 1000

    example = torch.randn(40_003, generator=torch.Generator().manual_seed(0))
    assert check(with_rule(difference, rule), example, **OPTIONS)
    assert not check(with_rule(difference, lambda x: rule(x) * 1.05), example, **OPTIONS)


def test_a_view_given_for_a_copy_is_found_among_many_tensors():
    copy = with_rule(lambda x: x.clone(), lambda x: x)
    tensors = [torch.full((2,), float(i)) for i in range(40)]
    result = check(lambda xs: [*xs[:-1], copy(xs[-1])], tensors, in_dims=0, **OPTIONS)
    assert [failure.kind for failure in result.failures] == ["aliasing"]
