import numpy as np
import pytest

import vmapcheck
from twins import POSITIONS
from vmapcheck import Domain
from vmapcheck._arrays.domain import Tentative, evident
from vmapcheck._arrays.host import Host

SPREAD = np.linspace(0, 1, 20)


@pytest.mark.parametrize(
    ("values", "domain"),
    [
        (4 * SPREAD - 2, Domain()),
        (3 * SPREAD, Domain("positive")),
        (SPREAD, Domain(range=(0.05, 0.95))),
        (-SPREAD, Domain(range=(-0.95, -0.05))),
        (2 * SPREAD - 1, Domain(range=(-0.95, 0.95))),
        (1 + SPREAD, Domain(range=(1.05, 5))),
        ([300, 400], Domain(range=(300, 400))),
        ([0, 0], Domain()),
        ([np.nan, np.inf], Domain()),
        ([[2, 1], [1, 2]], Domain("positive_definite")),
        ([[1, 2], [2, 1]], Domain("symmetric")),
        ([[1, 0], [-3, 2]], Domain("lower positive invertible")),
        ([[0, 1], [0, 2]], Domain("upper")),
        (0.3, Tentative(range=(0.05, 0.95))),
        ([0.3, -0.8, 0.1], Tentative(range=(-0.95, 0.95))),
        ([0.3, 1.8, 0.1], Tentative("positive")),
        ([0.3, -1.8, 0.1], Domain()),
    ],
)
def test_floats_suggest_a_domain(values, domain):
    assert evident(Host.of("f32", values), ()) == domain


@pytest.mark.parametrize(
    ("values", "extents", "domain"),
    [
        ([2, 7, 7], (3,), Domain(range=(2, 7))),
        ([-3, 4], (9,), Domain("nonzero", range=(-3, 4))),
        ([0, 3, 3], (2, 5, 8), Domain(range=(0, 3), index=5)),
        ([0, 3, 1], (5,), Domain("distinct", range=(0, 3), index=5)),
        (0, (5,), Domain(range=(0, 4), index=5)),
    ],
)
def test_integers_keep_their_range_and_may_be_indices(values, extents, domain):
    assert evident(Host.of("i64", values), extents) == domain


@pytest.mark.parametrize(
    "fields", [{"words": "odd"}, {"range": (2, 1)}, {"range": (0, np.inf)}, {"index": 0}]
)
def test_a_domain_that_means_nothing_is_refused(fields):
    with pytest.raises(ValueError, match=r"domain|range|index"):
        Domain(**fields)


def with_rule(torch, forward, rule):
    class Op(torch.autograd.Function):
        setup_context = staticmethod(lambda *_: None)
        vmap = staticmethod(lambda _, in_dims, x: (rule(x), in_dims[0]))

    Op.forward = staticmethod(forward)
    return Op.apply


@pytest.mark.parametrize("example", [0.4, [0.4, 1.7, 0.2], [0.1, 0.7, 0.2]])
def test_an_example_that_is_positive_by_chance_hides_no_fault(example):
    torch = pytest.importorskip("torch")
    relu = with_rule(torch, lambda x: x.relu(), torch.abs)
    assert not vmapcheck.check(relu, torch.tensor(example))


def test_an_example_that_is_small_by_chance_hides_no_fault():
    torch = pytest.importorskip("torch")
    hardtanh = with_rule(torch, lambda x: x.clamp(-1, 1), torch.clone)
    assert not vmapcheck.check(hardtanh, torch.tensor([0.4, -0.7, 0.2]))


def test_a_rule_need_not_hold_outside_a_stated_domain():
    torch = pytest.importorskip("torch")
    square = with_rule(torch, lambda x: x * x, lambda x: x.sqrt() ** 4)
    vmapcheck.assert_batches(
        square, torch.tensor([0.4, 1.7]), domains={0: "positive"}, skip="dtypes"
    )
    assert not vmapcheck.check(square, torch.linspace(0.1, 3, 20), domains={0: "any"})


def test_new_matrices_stay_positive_definite():
    torch = pytest.importorskip("torch")
    result = vmapcheck.check(torch.linalg.cholesky, torch.eye(3) + 1, **POSITIONS)
    assert result.ok and result.compared == result.cases
