"""`rank_missing_rules`."""

import inspect
import time

import pytest

import vmapcheck


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def line_of(function, text):
    lines, first = inspect.getsourcelines(function)
    return f"{__file__}:{first + next(i for i, line in enumerate(lines) if text in line)}"


def test_each_op_has_its_places_calls_shapes_and_share(torch, capfd):
    @torch.library.custom_op("ranked::slow", mutates_args=())
    def slow(x: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
        time.sleep(0.001)
        return x * weight

    def model(x, weight):
        for _ in range(3):
            x = slow(x, weight)
        return x.histc(4), slow(x[0], weight)

    found = vmapcheck.rank_missing_rules(
        model, torch.ones(2, 3), torch.ones(3), in_dims=(0, None), batch_size=5
    )
    first, second = found
    assert (first.op, first.calls, second.op, second.calls) == ("ranked::slow", 4, "aten::histc", 1)
    assert first.where == (line_of(model, "x = slow"), line_of(model, "return"))
    assert first.shapes == ("f32[B, 2, 3], f32[3]", "f32[B, 3], f32[3]")
    assert first.seconds >= 4 * 5 * 0.0009
    assert 0 <= second.share < first.share <= 1
    assert f"  at {line_of(model, 'return')}\n  on f32[B, 2, 3]\n2 ops without" in str(found)
    assert capfd.readouterr() == ("", "")
    assert vmapcheck.missing_rules(slow, torch.ones(3), torch.ones(3)) == ["ranked::slow"]


def test_a_backward_op_is_put_at_the_line_of_its_forward_op(torch):
    def loss(x):
        distances = torch.pdist(x)
        return distances.sum()

    found = vmapcheck.rank_missing_rules(torch.func.grad(loss), torch.randn(4, 3), batch_size=3)
    places = {op.op: op.where for op in found}
    assert places["aten::_pdist_backward"] == (f"backward of {line_of(loss, 'pdist')}",)
    assert not torch.is_anomaly_enabled()


def test_an_op_that_cannot_fall_back_is_listed_without_a_share(torch):
    class Ruleless(torch.autograd.Function):
        @staticmethod
        def forward(x):
            return x + 1

        @staticmethod
        def setup_context(ctx, inputs, output):
            pass

    found = vmapcheck.rank_missing_rules(lambda x: Ruleless.apply(x.histc()), torch.ones(3))
    assert [(op.op, op.calls, op.share) for op in found] == [
        ("aten::histc", 1, None),
        ("Ruleless", 0, None),
    ]
    assert str(found).endswith("whose vmap raises")


def test_a_function_with_every_rule_has_nothing_to_suggest(torch):
    found = vmapcheck.rank_missing_rules(torch.sin, torch.ones(3))
    assert not found
    assert not found.suggest().rules


def test_a_primitive_is_counted_under_jit_and_is_left_without_a_rule():
    jax = pytest.importorskip("jax")
    from jax.extend.core import Primitive

    double_p = Primitive("ranked_double")
    double_p.def_impl(lambda x: 2 * x)
    double_p.def_abstract_eval(lambda x: x)
    jax.interpreters.mlir.register_lowering(
        double_p, jax.interpreters.mlir.lower_fun(lambda x: 2 * x, multiple_results=False)
    )

    @jax.jit
    def model(x):
        return jax.lax.fori_loop(0, 3, lambda _, y: double_p.bind(y), x)

    (op,) = vmapcheck.rank_missing_rules(model, jax.numpy.ones(4), batch_size=2)
    assert (op.op, op.calls, op.shapes, op.share) == ("ranked_double", 3, ("f32[B, 4]",), None)
    assert op.where == (line_of(model, "bind"),)
    with pytest.raises(NotImplementedError, match="ranked_double"):
        jax.vmap(model)(jax.numpy.ones((2, 4)))


def test_mlx_gives_only_names():
    mx = pytest.importorskip("mlx.core")
    found = vmapcheck.rank_missing_rules(lambda x: mx.linalg.qr(x, stream=mx.cpu), mx.eye(3))
    assert [op.op for op in found] == ["QRF"]
    assert "# No rule for QRF: MLX" in str(found.suggest())
