"""A kernel that trusts its offsets has no result on those that the plan makes up."""

import ctypes

import pytest

import vmapcheck

torch = pytest.importorskip("torch")

MOST = set(vmapcheck.AXES) - {"positions", "batch_sizes"}


@pytest.fixture(autouse=True)
def new_memory_is_alike():
    """Otherwise the loop may differ from itself by chance, which passes for rounding."""
    mallopt, m_perturb = ctypes.CDLL(None).mallopt, -6
    mallopt(m_perturb, 0xBF)
    yield
    mallopt(m_perturb, 0)


def spread(x, starts, lengths, out):
    for value, start, length in zip(x, starts, lengths):
        out[start : start + length] = value
    return out


def check(error):
    class Spread(torch.autograd.Function):
        forward = staticmethod(lambda *args: spread(*args, torch.empty(600)))
        setup_context = staticmethod(lambda *_: None)

        @staticmethod
        def vmap(info, in_dims, *args):
            size = info.batch_size
            lanes = [[x] * size if dim is None else x.unbind(dim) for x, dim in zip(args, in_dims)]
            outs = [spread(x + error, *rest, torch.full((600,), 7.0)) for x, *rest in zip(*lanes)]
            return torch.stack(outs), 0

    example = torch.tensor([1.0, -2, 3]), torch.tensor([0, 100, 350]), torch.tensor([100, 250, 250])
    return vmapcheck.check(Spread.apply, *example, skip=MOST, isolate=False)


def test_unwritten_memory_is_not_held_against_a_rule():
    result = check(error=0)
    assert result.ok and any("memory that it has not written" in note for note in result.notes)


def test_what_is_written_is_still_judged():
    assert {failure.kind for failure in check(error=1).failures} == {"values"}
