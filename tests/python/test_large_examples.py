"""The plan is sized to the function, by its example and by what it makes on the way."""

import pytest

from twins import POSITIONS
from vmapcheck import check

LIBRARIES = ["torch", "jax.numpy", "mlx.core"]


@pytest.mark.parametrize("library", LIBRARIES)
def test_large_intermediates_keep_the_batches_narrow(library):
    arrays = pytest.importorskip(library)
    result = check(lambda x: (x[:, None] * x).sum(0), arrays.ones(2000), skip="leaks")
    assert result.ok and result.compared > 10
    assert "cost too much" in result.left_out["wide_batch"]
    assert any("cases were cut" in note for note in result.notes)


@pytest.mark.parametrize("isolate", [False, True])
def test_a_wrong_rule_on_a_large_example_has_wrong_values(isolate):
    torch = pytest.importorskip("torch")

    class Double(torch.autograd.Function):
        forward = staticmethod(lambda x: 2 * x)
        setup_context = staticmethod(lambda *_: None)
        vmap = staticmethod(lambda _, dims, x: (2 * x.flip(dims[0]), dims[0]))

    example = torch.linspace(-1, 1, 300_000)
    result = check(Double.apply, example, profile="quick", isolate=isolate)
    assert [failure.kind for failure in result.failures] == ["values"]
    assert "f32[2]," in result.failures[0].details and 0 < len(result.failures[0].script) < 2000


def test_a_long_script_is_left_out_of_the_text():
    torch = pytest.importorskip("torch")

    class Double(torch.autograd.Function):
        forward = staticmethod(lambda x: 2 * x.reshape(80_000))
        setup_context = staticmethod(lambda *_: None)
        vmap = staticmethod(lambda _, dims, x: (2 * x.flip(dims[0]), dims[0]))

    example = torch.randn(80_000, generator=torch.Generator().manual_seed(0))
    result = check(Double.apply, example, isolate=False, **POSITIONS)
    assert len(result.failures[0].script) > 100_000 > len(str(result))
