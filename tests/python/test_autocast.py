"""Rules under PyTorch's mixed precision."""

import pytest
import torch

import vmapcheck
from rules import SEEDS, assert_mendable, assert_only_shown_by, example, in_front, only, with_rule

BROKEN = True
OPTIONS = {"skip": only("autocast"), "isolate": False}
MATRICES = example(torch, 2, 5), example(torch, 5, 4)


def by_elements(x, w):
    return (x[..., None] * w[..., None, :, :]).sum(-2)


def op_of(plain, batched):
    return with_rule(torch, plain, lambda dims, *x: (batched(*in_front(torch, dims, *x)), 0))


def test_a_rule_must_follow_an_op_into_half_precision():
    def make(wrong):
        return op_of(torch.matmul, lambda x, w: by_elements(x, w) if wrong and BROKEN else x @ w)

    failure = assert_only_shown_by("autocast", make, *MATRICES)
    assert failure.kind == "dtype"
    assert "/mode=autocast" in failure.id
    assert_mendable(failure)


def test_a_rule_must_keep_the_precision_that_its_op_insists_on():
    def precise(x, w, is_guarded=True):
        with torch.autocast("cpu", enabled=not is_guarded and torch.is_autocast_enabled("cpu")):
            return (x @ w).float()

    def make(wrong):
        return op_of(precise, lambda x, w: precise(x, w, not (wrong and BROKEN)))

    failure = assert_only_shown_by("autocast", make, *MATRICES)
    assert failure.kind == "values"
    assert_mendable(failure)


@pytest.mark.parametrize("around", ["nothing", "a product before", "a cast after"])
def test_a_rule_may_use_a_product_where_autocast_does_not_touch_the_op(around):
    op = op_of(by_elements, torch.matmul)
    fn = {
        "nothing": op,
        "a product before": lambda x, w: op(x @ torch.eye(5), w),
        "a cast after": lambda x, w: op(x, w).float().tanh(),
    }[around]
    for seed in SEEDS:
        result = vmapcheck.assert_batches(fn, *MATRICES, seed=seed, strict=True, **OPTIONS)
        assert any("lowers the precision of its rule" in note for note in result.notes)


def test_a_result_in_f32_is_judged_by_the_rounding_on_its_way():
    def in_halves(x, w):
        return (x[..., :2] @ w[..., :2, :] + x[..., 2:] @ w[..., 2:, :]).float()

    op = op_of(lambda x, w: (x @ w).float(), in_halves)
    for seed in SEEDS:
        result = vmapcheck.assert_batches(op, *MATRICES, seed=seed, strict=True, **OPTIONS)
        assert not result.notes


def test_a_fault_of_pytorchs_is_a_warning_beside_a_right_rule():
    op, bias = op_of(torch.matmul, torch.matmul), example(torch, 4)

    def fn(x, w):
        return op(x, w), torch.nn.functional.linear(x, w.T, bias)

    result = vmapcheck.assert_batches(fn, *MATRICES, **OPTIONS)
    assert [(w.op, w.kind) for w in result.warnings] == [("torch.nn.functional.linear", "dtype")]
    assert "torch.autocast" in result.warnings[0].script


def test_the_rule_of_a_backward_op_runs_under_autocast():
    def make(wrong):
        back = op_of(
            torch.matmul,
            lambda g, w: (g @ w) * (2 if wrong and torch.is_autocast_enabled("cpu") else 1),
        )

        class Product(torch.autograd.Function):
            generate_vmap_rule = True
            forward = staticmethod(lambda x, w: x @ w)
            setup_context = staticmethod(lambda ctx, inputs, output: ctx.save_for_backward(*inputs))

            @staticmethod
            def backward(ctx, g):
                x, w = ctx.saved_tensors
                return back(g, w.mT), x.mT @ g

        return Product.apply

    for seed in SEEDS:
        vmapcheck.assert_batches(make(wrong=False), *MATRICES, grad=True, seed=seed, **OPTIONS)
        result = vmapcheck.check(make(wrong=True), *MATRICES, grad=True, seed=seed, **OPTIONS)
        assert {(f.axes, f.function[:3]) for f in result.failures} == {(("autocast",), "vjp")}


def test_a_function_that_autocast_breaks_is_not_tried_under_it():
    op = op_of(lambda x, w: torch.from_numpy((x @ w).numpy()), torch.matmul)
    vmapcheck.assert_batches(op, *MATRICES, strict=True, **OPTIONS)
    assert not torch.is_autocast_enabled("cpu")


def test_a_fault_in_pytorchs_backward_pass_is_not_laid_at_a_right_rule():
    class Double(torch.autograd.Function):
        forward = staticmethod(lambda x: x * 2)
        setup_context = staticmethod(lambda *_: None)
        backward = staticmethod(lambda ctx, g: g * 2)
        vmap = staticmethod(lambda info, dims, x: (x * 2, dims[0]))

    norm = torch.nn.LayerNorm(4)
    gradient = torch.func.grad(lambda x: Double.apply(norm(x @ MATRICES[1])).float().square().sum())
    result = vmapcheck.assert_batches(gradient, MATRICES[0], **OPTIONS)
    assert ["layer_norm" in warning.op for warning in result.warnings] == [True]
