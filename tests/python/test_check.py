"""The options and promises of `check`, on PyTorch."""

import collections
import ctypes.util
import itertools
import os
import signal
import subprocess
import sys
import traceback

import pytest

import vmapcheck
from twins import AS_GIVEN

torch = pytest.importorskip("torch")
switches = torch._C._functorch

X = torch.tensor([0.5, -1.5, 2.0])


def quick(fn, *example, **options):
    return vmapcheck.check(fn, *example, **AS_GIVEN | options)


def kinds(result):
    return [failure.kind for failure in result.failures]


def is_batched(tensor):
    return switches.is_batchedtensor(tensor)


def negated_by_vmap(x):
    return -x if is_batched(x) else x + 0


def test_no_framework_is_imported_with_the_package():
    code = "import sys, vmapcheck; print(sorted({'torch', 'jax', 'mlx'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def test_a_pass_is_silent_and_says_what_was_done(capfd, recwarn):
    result = vmapcheck.check(lambda x: x.histc(3, -3, 3) * x.log(), X)
    assert result.ok and result and not result.failures
    assert 0 < result.compared <= result.cases
    assert str(result).startswith("PASSED <lambda> on PyTorch")
    assert capfd.readouterr() == ("", "")
    assert not recwarn


def test_leaks_that_another_allocator_hides_are_left_out_for_that_reason():
    allocator = ctypes.util.find_library("jemalloc")
    if not allocator:
        pytest.skip("jemalloc is not installed")
    code = "import torch, vmapcheck; print(vmapcheck.check(abs, torch.ones(2)).left_out['leaks'])"
    environment = os.environ | {"LD_PRELOAD": allocator}
    assert b"allocator" in subprocess.check_output([sys.executable, "-c", code], env=environment)


def test_assert_batches_raises_the_same_text_from_a_hidden_frame():
    with pytest.raises(AssertionError) as raised:
        vmapcheck.assert_batches(negated_by_vmap, X, **AS_GIVEN)
    assert str(quick(negated_by_vmap, X).failures[0]) in str(raised.value)
    _, *inner = traceback.walk_tb(raised.tb)
    assert [frame.f_locals["__tracebackhide__"] for frame, _ in inner] == [True]


def test_the_seed_alone_decides_the_values():
    first, again, other = (
        quick(lambda x: x + is_batched(x) * 1e-3 * x.sin(), X, seed=seed).failures
        for seed in (1, 1, 2)
    )
    assert first == again != other


def test_arguments_and_results_may_be_nested_and_hold_other_values():
    Pair = collections.namedtuple("Pair", "left right")  # noqa: PYI024

    def function(tree, factor, *, shift):
        assert not is_batched(shift)
        return {
            "y": [tree["a"].left * factor + shift, Pair(tree["b"][0].max(0), "text")],
            "z": None,
        }

    example = {"a": Pair(X, "text"), "b": [X]}
    assert quick(function, example, 2, kwargs={"shift": X})
    assert kinds(quick(lambda tree: {"y": [1, negated_by_vmap(tree["b"][0])]}, example)) == [
        "values"
    ]


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float64", "complex64", "int16", "bool"])
def test_every_dtype_passes_when_right_and_fails_when_wrong(dtype):
    x = torch.tensor([0, -2, 3]).to(getattr(torch, dtype))
    assert vmapcheck.check(lambda x: (x * x).cumsum(0), x)
    assert kinds(quick(lambda x: x.roll(int(is_batched(x)), 0), x)) == ["values"]


@pytest.mark.parametrize(
    "example",
    [
        torch.nn.Parameter(X),
        X.clone().requires_grad_() * 2,
        X.expand(2, 3).t(),
        X[0],
        X.cfloat().conj(),
    ],
    ids=["parameter", "in a graph", "strided", "rank 0", "conjugate"],
)
def test_any_dense_tensor_is_an_example(example):
    assert quick(torch.sin, example)


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_it_works_in_any_grad_mode(mode):
    with mode():
        assert quick(torch.sin, torch.tensor([1.0, -2.0]))
        assert quick(torch.sin_, torch.tensor([1.0, -2.0]))


@pytest.mark.parametrize("pin", [1, "y", ["y"]])
def test_a_pinned_argument_is_never_batched(pin):
    def function(x, y):
        return x * y.sum().item()

    assert kinds(quick(function, X, X)) == ["cannot be batched"]
    assert quick(function, X, X, unbatched=pin)


@pytest.mark.parametrize(
    "domain", [(7, 8), vmapcheck.Domain(range=(7, 8)), lambda rng: rng.uniform(7, 8, 3)]
)
def test_values_come_from_the_domain_or_generator(domain):
    seen = set()

    def record(x):
        seen.update([] if is_batched(x) else x.tolist())
        return x + 1

    assert quick(record, X, domains={"x": domain})
    new = seen - set(X.tolist())
    assert len(new) > 3 and all(7 <= value <= 8 for value in new)


def test_a_comparison_replaces_the_usual_one():
    def up_to_sign(loop, vmap):
        torch.testing.assert_close(loop.abs(), vmap.abs())

    assert quick(negated_by_vmap, X, compare=up_to_sign)
    assert kinds(quick(lambda x: x + is_batched(x), X, compare=up_to_sign)) == ["values"]
    assert kinds(quick(negated_by_vmap, X, compare=torch.equal)) == ["values"]


def test_a_comparison_may_answer_element_by_element():
    assert quick(negated_by_vmap, X, compare=lambda loop, vmap: loop == -vmap)
    assert not quick(negated_by_vmap, X, compare=torch.isclose)


def test_an_exception_in_a_generator_or_comparison_is_raised():
    with pytest.raises(ZeroDivisionError):
        quick(torch.sin, X, domains={0: lambda _: 1 / 0})
    with pytest.raises(ZeroDivisionError):
        quick(negated_by_vmap, X, compare=lambda *_: 1 / 0)


def test_a_failure_in_one_corner_says_how_to_leave_that_out():
    def flatten(x):
        return x.reshape(-1)

    (failure,) = vmapcheck.check(flatten, X, strict=True).failures
    assert 'skip="empty_batch"' in str(failure)
    result = vmapcheck.check(flatten, X, skip="empty_batch")
    assert result.ok and "empty_batch: as asked" in str(result)
    assert "skip=" not in str(quick(negated_by_vmap, X))


@pytest.mark.parametrize(
    ("options", "error", "text"),
    [
        ({"profile": "fast"}, ValueError, "quick, default, exhaustive"),
        ({"seed": -1}, ValueError, "seed"),
        ({"skip": "empty"}, ValueError, "empty_batch"),
        ({"timeout": 0}, ValueError, "timeout"),
        ({"timeout": "3"}, TypeError, "timeout is a number of seconds, not '3'"),
        ({"kwargs": [1]}, TypeError, "kwargs maps names to values"),
        ({"dim": 1}, TypeError, "no option 'dim'.*kwargs={'dim'"),
        ({"domains": {0: "positive_definite"}}, ValueError, r"square matrix, but `x` has .*\(3,\)"),
        ({"domains": {0: "lower"}}, ValueError, "'lower' needs a matrix"),
        ({"unbatched": "y"}, ValueError, "'y' names no tensor argument"),
        ({"unbatched": 0}, ValueError, "nothing to batch"),
        ({"domains": {0: "odd"}}, ValueError, "no domain"),
        ({"domains": {0: 3}}, TypeError, "a domain is"),
        ({"domains": {0: lambda rng: rng.random(2)}}, ValueError, "generator for `x`"),
        ({"compare": 1e-3}, TypeError, "compare"),
    ],
)
def test_a_bad_option_is_an_error_that_names_it(options, error, text):
    with pytest.raises(error, match=text):
        vmapcheck.check(lambda x: x, X, **options)


@pytest.mark.parametrize(
    ("call", "text"),
    [
        ((X, X), "callable"),
        ((abs, 3.0), "nothing to batch"),
        ((abs, X.to_sparse()), "dense"),
        ((abs, X.to("meta")), "has none"),
        ((abs, X.to(torch.float8_e5m2)), "dtype"),
    ],
)
def test_a_bad_example_is_an_error(call, text):
    with pytest.raises(TypeError, match=text):
        vmapcheck.check(*call)


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x if x.sum() > 0 else -x,
        lambda x: x * x[0].item(),
        torch.nonzero,
        lambda x: x[x > 0],
        lambda x: torch.zeros(3).copy_(x),
        lambda x: torch.zeros(3).add_(x),
        lambda x: torch.zeros(()).add_(x[0]),
        lambda x: x * torch.allclose(x, x),
    ],
    ids=["branch", "item", "nonzero", "mask", "write", "add", "add to a scalar", "allclose"],
)
def test_what_vmap_rightly_refuses_cannot_be_batched(function):
    assert set(kinds(quick(function, X))) == {"cannot be batched"}


def test_a_write_that_a_rank_too_low_spoils_is_only_rejected():
    assert vmapcheck.check(lambda x, y, z: z * x.clone().add_(y), X, X, X, unbatched=["x", "y"])


def test_a_function_that_is_random_or_changes_is_reported_as_such():
    counter = itertools.count()
    for function in (lambda x: x + next(counter), torch.rand_like, lambda x: x + 0 * torch.rand(1)):
        assert kinds(quick(function, X)) == ["nondeterministic"]


@pytest.mark.parametrize(
    ("function", "options"),
    [
        (lambda x: None, {}),
        (lambda x: x[:0], {}),
        (lambda x: x @ torch.ones(4), {}),
        (torch.sin, {"skip": vmapcheck.AXES}),
        (lambda x: torch.distributions.Bernoulli(x.abs() / 2).mean, {"domains": {0: (3, 4)}}),
    ],
    ids=["no result", "empty", "fails on the example", "no axes", "all rejected"],
)
def test_a_check_that_compared_no_values_is_not_ok(function, options):
    result = quick(function, X, **options)
    assert not result.ok and result.compared == 0


def test_a_function_whose_every_case_is_skipped_is_not_ok():
    result = quick(lambda x: x[x > 0], torch.linspace(-3, 3, 400), skip=["idle_level", "layouts"])
    assert not result.ok and result.failures[0].kind == "cannot be batched"


def test_a_rule_that_is_wrong_only_on_the_examples_own_values_fails():
    def clamping(x):
        return (x.clamp(max=10) if torch._C._functorch.is_batchedtensor(x) else x).exp()

    (failure,) = quick(clamping, torch.tensor([-12.0, 3, 15])).failures
    assert (failure.function, failure.kind) == ("clamping on its example", "values")
    assert quick(clamping, torch.tensor([-12.0, 3, 9]))


def test_no_finite_value_stands_for_the_examples_own_infinity():
    def pole(x):
        y = 1 / (x - 0.25)
        return y.nan_to_num(posinf=7) if is_batched(x) else y

    assert kinds(quick(pole, torch.tensor([2, 0.25, -1]), skip="poison")) == ["values"]


def test_a_function_with_only_a_vjp_is_checked_and_a_note_says_so():
    class Halve(torch.autograd.Function):
        generate_vmap_rule = True
        forward = staticmethod(lambda x: x / 2)
        setup_context = staticmethod(lambda ctx, inputs, output: None)
        backward = staticmethod(lambda ctx, cotangent: cotangent / 2)

    result = quick(Halve.apply, X[0], grad=True)
    assert result.ok and "the jvp of Halve was not checked" in str(result)


def test_a_custom_op_without_a_derivative_is_not_ok():
    @torch.library.custom_op("test_check::triple", mutates_args=())
    def triple(x: torch.Tensor) -> torch.Tensor:
        return 3 * x

    result = quick(triple, X[0], grad=True)
    assert not result.ok and "PyTorch cannot take its vjp" in str(result)


def test_a_comparison_is_spared_equal_nans_and_named_when_it_rejects():
    assert quick(torch.log, X, compare=torch.allclose)
    assert "the given comparison rejects" in str(quick(torch.sin, X, compare=lambda a, b: False))


def test_a_pass_through_the_fallback_says_so_and_may_be_forbidden():
    result = quick(torch.histc, X)
    assert result.ok and result.fallback_ops == ("aten::histc",)
    assert "aten::histc took the slow fallback" in str(result)
    (failure,) = quick(torch.histc, X, fallback=False).failures
    assert failure.kind == "cannot be batched" and "aten::histc" in failure.details


def test_every_op_that_fell_back_is_named():
    result = quick(lambda x: torch.vander(x).histc(), X)
    assert result.fallback_ops == ("aten::histc", "aten::vander")


@pytest.mark.parametrize("wrong", [None, "vjp", "jvp"])
def test_grad_checks_the_rules_that_derivatives_use(wrong):
    def derivative(mode):
        class Twice(torch.autograd.Function):
            forward = staticmethod(lambda x: 2 * x)
            setup_context = staticmethod(lambda *_: None)
            vmap = staticmethod(lambda _, dims, x: ((2 + (mode == wrong)) * x, dims[0]))

        return staticmethod(lambda _, tangent: Twice.apply(tangent))

    class Double(torch.autograd.Function):
        generate_vmap_rule = True
        forward = staticmethod(lambda x: 2 * x)
        setup_context = staticmethod(lambda *_: None)
        backward, jvp = derivative("vjp"), derivative("jvp")

    assert quick(Double.apply, X[0])
    failed = {failure.function for failure in quick(Double.apply, X[0], grad=True).failures}
    assert failed == ({f"{wrong} of Double"} if wrong else set())


def test_the_users_tensors_are_left_as_they_were():
    x, scratch, weight = X.clone(), X.clone(), torch.nn.Parameter(X.clone())
    quick(lambda x, w, out: x.mul_(w) + out.zero_(), x, weight, kwargs={"out": scratch})
    assert all(tensor.equal(X) and tensor._version == 0 for tensor in (x, scratch, weight))
    assert weight.grad is None


def test_a_models_statistics_are_left_as_they_were():
    norm = torch.nn.BatchNorm1d(2)
    quick(norm, torch.arange(6.0).view(3, 2))
    assert norm.running_mean.tolist() == [0, 0] and norm.num_batches_tracked == 0


def settings():
    return (
        torch.get_rng_state().tolist(),
        torch.is_grad_enabled(),
        torch.get_num_threads(),
        switches._is_vmap_fallback_enabled(),
        switches.maybe_current_level(),
        signal.getsignal(signal.SIGINT),
    )


@pytest.mark.parametrize(
    "function", [torch.histc, torch.rand_like, lambda x: (torch.set_grad_enabled(False), x + 1)]
)
def test_global_settings_are_left_as_they_were(function):
    before = settings()
    quick(function, X)
    assert settings() == before


@pytest.mark.usefixtures("ctrl_c_works")
def test_ctrl_c_ends_a_check_at_once():
    before, calls = settings(), itertools.count(1)

    def interrupted(x):
        if next(calls) == 20:
            signal.raise_signal(signal.SIGINT)
        return x + 1

    with pytest.raises(KeyboardInterrupt):
        vmapcheck.check(interrupted, X)
    assert next(calls) == 21 and settings() == before


def test_a_function_can_be_given_a_name():
    x = torch.ones(2)
    assert vmapcheck.check(lambda x: -x, x, name="negated", profile="quick").function == "negated"
    assert (
        vmapcheck.check(lambda x: -x, examples=[(x,)], name="minus", profile="quick").function
        == "minus"
    )
