"""Rounding hides no wrong rule, and a right one may round in its own way."""

import numpy as np
import pytest

import vmapcheck
from twins import AS_GIVEN

torch = pytest.importorskip("torch")
F = torch.nn.functional

FLOATS = torch.float64, torch.float32, torch.float16, torch.bfloat16
RIGHT_PLAN = {"skip": ["empty_batch", "ranks", "leaks", "large", "masking"]}


def with_rule(plain, batched):
    class Op(torch.autograd.Function):
        forward = staticmethod(lambda x: plain(x))  # noqa: PLW0108 - its signature is read
        setup_context = staticmethod(lambda *_: None)
        vmap = staticmethod(lambda _, dims, x: (batched(x.movedim(dims[0], 0)), 0))

    return Op.apply


def normal(*shape, dtype=torch.float32, seed=0):
    return torch.randn(shape, generator=torch.Generator().manual_seed(seed)).to(dtype)


def kinds(plain, batched, example):
    result = vmapcheck.check(with_rule(plain, batched), example, **AS_GIVEN)
    return [failure.kind for failure in result.failures]


def hide_first(x, fill=None):
    return x.masked_fill(torch.arange(x.shape[-1]) == 0, fill or torch.finfo(x.dtype).min)


def off(x):
    """A little more than rounding explains."""
    return x * (1.05 if x.dtype.itemsize == 2 else 1.0001)


WRONG = {
    "sign beside the lowest float": (hide_first, lambda x: hide_first(-x)),
    "scale beside a mask": (lambda x: hide_first(x, -100), lambda x: hide_first(off(x), -100)),
    "another mask": (hide_first, lambda x: hide_first(x, -1e4)),
    "slope beside a mask": (lambda x: hide_first(x.relu()), lambda x: hide_first(F.leaky_relu(x))),
    "relu for gelu": (F.gelu, F.relu),
    "silu for gelu": (F.gelu, F.silu),
    "leaky for relu": (F.relu, F.leaky_relu),
    "scale": (lambda x: 3 * x, lambda x: off(3 * x)),
    "scale of a sum": (lambda x: x.sum(-1), lambda x: off(x.sum(-1))),
    "scale of a softmax": (lambda x: x.softmax(-1), lambda x: off(x.softmax(-1))),
    "biased variance": (lambda x: x.var(-1), lambda x: x.var(-1, correction=0)),
    "a tail dropped": (F.gelu, lambda x: F.gelu(x) * (x > -2.2)),
    "floor for round": (lambda x: (8 * x).round(), lambda x: (8 * x).floor()),
}


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_value_is_not_taken_for_rounding(name, dtype):
    assert kinds(*WRONG[name], normal(32, 16, dtype=dtype)) == ["values"]


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_a_tiny_element_is_judged_at_its_own_size(dtype):
    sizes, signs = torch.tensor([[1, 1e-9, 1e9], [1, -1, 1]], dtype=dtype)
    assert kinds(lambda x: x * sizes, lambda x: x * sizes * signs, normal(3, dtype=dtype))


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize(
    ("plain", "batched"),
    [
        (lambda x: 1 / (x - 0.375), lambda x: (1 / (x - 0.375)).nan_to_num(posinf=7)),
        (lambda x: 1 / (x - 0.375), lambda x: (1 / (x - 0.375)).nan_to_num()),
        (lambda x: (x - 0.375) / (x - 0.375), torch.ones_like),
    ],
)
def test_nothing_finite_stands_for_what_the_example_gives(plain, batched, dtype):
    assert kinds(plain, batched, torch.tensor([0.375, 1, -2], dtype=dtype)) == ["values"]


@pytest.mark.parametrize("dtype", FLOATS)
def test_data_movement_is_exact(dtype):
    def last_place(x):
        return x.flip(-1) * (1 + torch.finfo(dtype).eps)

    assert kinds(lambda x: x.flip(-1), last_place, normal(2, 5, dtype=dtype)) == ["values"]
    assert not kinds(lambda x: x.flip(-1) / 3, lambda x: last_place(x) / 3, normal(5, dtype=dtype))


def test_a_huge_real_part_does_not_excuse_the_imaginary_one():
    example = normal(4, dtype=torch.complex64) * (1 + 2j)
    assert kinds(lambda z: z + 1e8, lambda z: z.conj() + 1e8, example) == ["values"]
    assert not kinds(lambda z: z * z.conj(), lambda z: z.abs() ** 2 + 0j, 1000 * example)


@pytest.mark.parametrize("seed", range(3))
def test_a_distance_of_zero_is_as_noisy_as_the_others(seed):
    for function in lambda x: torch.cdist(x, x), lambda x: torch.exp(-torch.cdist(x, x)):
        vmapcheck.assert_batches(function, normal(30, 8, seed=seed), seed=seed, **RIGHT_PLAN)


def logistic_map(x):
    x = x.sigmoid()
    for _ in range(150):
        x = 3.99 * x * (1 - x)
    return x


@pytest.mark.parametrize(
    "hide", [lambda x: (x + 50).acos(), lambda x: (x + 500).exp(), logistic_map]
)
def test_results_that_would_hide_any_rule_are_unverified(hide):
    def center(x):
        return hide(x - x.mean())

    assert kinds(center, center, normal(4)) == ["unverified"]


def test_an_example_of_nan_alone_does_not_undo_what_new_values_showed():
    assert vmapcheck.check(torch.sin, torch.full((3,), np.nan), **AS_GIVEN).ok


RIGHT = {
    "gelu by erf": (F.gelu, lambda x: 0.5 * x * (1 + torch.erf(x * 0.5**0.5))),
    "log_softmax": (
        lambda x: (3 * x).log_softmax(-1),
        lambda x: 3 * x - (3 * x).logsumexp(-1, True),
    ),
    "sigmoid of the negative": (lambda x: (-x).sigmoid(), lambda x: 1 - x.sigmoid()),
    "centring": (lambda x: x - x.mean(-1, True), lambda x: x - x.sum(-1, True) * (1 / x.shape[-1])),
    "three roundings": (lambda x: x / 3, lambda x: x * 0.1 * (10 / 3)),
    "another order": (lambda x: x.sum(-1), lambda x: x[..., :3].sum(-1) + x[..., 3:].sum(-1)),
}


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("name", RIGHT)
def test_another_formula_is_no_fault(name, dtype):
    result = vmapcheck.check(with_rule(*RIGHT[name]), normal(16, 7, dtype=dtype), **RIGHT_PLAN)
    # But a sum in f16 overflows at 65,504, and `mean` does not.
    overflows = (name, dtype) == ("centring", torch.float16)
    assert [failure.axes for failure in result.failures] == [("extremes",)] * overflows, result


@pytest.mark.parametrize("dtype", FLOATS)
def test_terms_that_no_nudge_reaches_raise_no_alarm(dtype):
    table, weights = normal(50, 64, dtype=dtype), normal(64, 64, dtype=dtype, seed=1)
    scale, bias = normal(1, dtype=dtype), torch.full((64,), 100, dtype=dtype)
    calls = [
        (lambda i, t: table[i] @ weights * t, torch.tensor([3, 40, 7]), scale),
        (lambda x, t: (x + table[0]) @ weights * t, torch.zeros(64, dtype=dtype), scale),
        (lambda x: 1 - torch.tanh(x @ weights) ** 2, table[0]),
        (lambda x: F.linear(x, weights, bias) - 100, table[0]),
    ]
    for call in calls:
        vmapcheck.assert_batches(*call, **RIGHT_PLAN)


def test_rounding_adds_up_along_a_chain_that_forgets_its_input():
    def chain(step):
        def run(x):
            for _ in range(500):
                x = step(x)
            return x

        return run

    assert not kinds(chain(torch.sin), chain(lambda x: x.double().sin().float()), normal(19))


@pytest.mark.parametrize("name", ["jax", "mlx"])
def test_bf16_is_held_to_higher_precision_in_the_other_frameworks(name):
    if name == "jax":
        jax = pytest.importorskip("jax")
        example = jax.numpy.asarray(normal(8, 16).numpy(), "bfloat16")

        def scaled(factor):
            op = jax.custom_batching.custom_vmap(lambda x: 3 * x)
            op.def_vmap(lambda _, __, x: (factor * x, True))
            return op
    else:
        mx = pytest.importorskip("mlx.core")
        example = mx.array(normal(8, 16).numpy()).astype(mx.bfloat16)

        def scaled(factor):
            op = mx.custom_function(lambda x: 3 * x)
            op.vmap(lambda x, axis: (factor * x, axis))
            return op

    assert vmapcheck.check(scaled(3.015), example, **AS_GIVEN).ok
    assert not vmapcheck.check(scaled(3.15), example, **AS_GIVEN).ok
