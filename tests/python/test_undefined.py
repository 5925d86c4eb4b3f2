"""A kernel that trusts its offsets has no result on those that the plan makes up."""

import pytest

import vmapcheck

torch = pytest.importorskip("torch")

ONLY_POSITIONS = set(vmapcheck.AXES) - {"positions"}


def placed(x, places):
    out = torch.empty(len(x), 512)
    out[places.long()] = x[:, None]
    return out


def check(error):
    class Placed(torch.autograd.Function):
        forward = staticmethod(placed)
        setup_context = staticmethod(lambda *_: None)

        @staticmethod
        def vmap(info, in_dims, *args):
            lanes = [
                [x] * info.batch_size if dim is None else x.unbind(dim)
                for x, dim in zip(args, in_dims)
            ]
            stale = torch.full((info.batch_size, 4, 512), 7.0)
            for out, x, places in zip(stale, *lanes):
                out[places.long()] = x[:, None] + error
            return stale, 0

    places = torch.tensor([2, 0, 3, 1], dtype=torch.uint8)
    return vmapcheck.check(Placed.apply, torch.randn(4), places, skip=ONLY_POSITIONS)


def test_unwritten_memory_is_not_held_against_a_rule():
    result = check(error=0)
    assert result.ok and any("memory that it has not written" in note for note in result.notes)


def test_what_is_written_is_still_judged():
    assert [failure.kind for failure in check(error=1).failures][:1] == ["values"]
