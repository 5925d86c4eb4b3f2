"""Rules that are wrong at a threshold, or for a number that their example does not show."""

import pytest
import torch

import vmapcheck

X = torch.tensor([[0.3, -1.2, 0.7], [1.9, 0.4, -0.8]])


def with_rule(plain, batched):
    class Op(torch.autograd.Function):
        forward = staticmethod(plain)
        setup_context = staticmethod(lambda *_: None)
        vmap = staticmethod(lambda _, dims, x, other: (batched(x.movedim(dims[0], 0), other), 0))

    return Op.apply


# The op, a right rule, a wrong one, and the example's other argument.
PAIRS = {
    "threshold": (lambda x, t: x > t, lambda x, t: t < x, lambda x, t: x >= t, 0.5),
    "ties": (
        lambda x, step: (x / step).round(),
        lambda x, step: (x * (1 / step)).round(),
        lambda x, step: (x / step + 0.5).floor(),
        0.1,
    ),
    "zero for None": (
        lambda x, low: x.clamp(min=low),
        lambda x, low: x.clamp(min=low),
        lambda x, low: x.clamp(min=low) if low else x.clone(),
        0.25,
    ),
    "negative factor": (
        lambda x, scale: (x * scale).amax(-1),
        lambda x, scale: (scale * x).amax(-1),
        lambda x, scale: x.amax(-1) * scale,
        2.0,
    ),
    "second axis": (
        lambda x, dims: x.flip(dims),
        lambda x, dims: x.flip([dim + (dim >= 0) for dim in dims]),
        lambda x, dims: x.flip([dim + (dim >= 0) for dim in dims[:1]]),
        [1],
    ),
}
SKIPPED = set(vmapcheck.AXES) - {"positions", "attributes", "mixtures", "singular"}


@pytest.mark.parametrize("name", PAIRS)
def test_a_wrong_rule_is_told_from_its_twin(name):
    plain, right, wrong, other = PAIRS[name]
    vmapcheck.assert_batches(with_rule(plain, right), X, other, skip=SKIPPED)
    failures = vmapcheck.check(with_rule(plain, wrong), X, other, skip=SKIPPED).failures
    assert {(failure.kind, bool(failure.script)) for failure in failures} == {("values", True)}


def test_a_fault_that_needs_only_another_argument_is_reported_once():
    plain, _, wrong, other = PAIRS["negative factor"]
    skipped = SKIPPED - {"extents", "ranks"}
    result = vmapcheck.check(with_rule(plain, wrong), X, other, skip=skipped)
    assert len([x for x in result.failures if "@scale" in x.id]) == 1
    assert "other shapes" not in str(result.failures[0])
