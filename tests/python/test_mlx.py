import ctypes
import os

import numpy as np
import pytest

from array_faults import FAULTS, VECTOR, front, kinds, only
from vmapcheck import assert_batches, check
from vmapcheck._arrays.host import Host
from vmapcheck._frameworks import load

mx = pytest.importorskip("mlx.core")

# MLX traces the op itself before it calls the rule, so no rule sees a rank that the op rejects.
EXPRESSIBLE = [fault for fault in FAULTS if fault.axis not in {"ranks", *load("mlx").left_out}]


def custom_function(op, rule):
    function = mx.custom_function(op)

    @function.vmap
    def _(inputs, dims):
        pairs = zip(inputs, dims) if isinstance(inputs, tuple) else [(inputs, dims)]
        return rule(*(item for pair in pairs for item in pair))

    return function


def check_fault(fault, *, wrong):
    function = custom_function(*fault.make(mx, wrong))
    return check(function, *map(mx.array, fault.example), **only(fault.axis))


@pytest.mark.parametrize("fault", EXPRESSIBLE, ids=str)
def test_a_wrong_rule_is_caught(fault):
    result = check_fault(fault, wrong=True)
    assert fault.kinds & kinds(result), str(result)


@pytest.mark.parametrize("fault", EXPRESSIBLE, ids=str)
def test_its_right_twin_passes(fault):
    result = check_fault(fault, wrong=False)
    assert result.ok, str(result)


@pytest.mark.parametrize(("order", "expected"), [("K", {"values"}), ("C", set())])
def test_a_rule_must_not_assume_contiguous_memory(order, expected):
    def rule(x, dim):
        mx.eval(x)
        return mx.array(-np.asarray(x).ravel(order).reshape(x.shape)), dim

    negate = custom_function(lambda x: -x, rule)
    assert (
        kinds(check(negate, mx.array(VECTOR), skip=["idle_level", "nesting", "dtypes"])) == expected
    )


@pytest.mark.parametrize("wrong", [True, False])
def test_lanes_must_not_share_a_key(wrong):
    def draw(key):
        return mx.random.uniform(shape=(3,), key=key)

    def rule(key, dim):
        keys = front(mx, key, dim)
        return mx.vmap(draw)(mx.broadcast_to(keys[:1], keys.shape) if wrong else keys), 0

    result = check(custom_function(draw, rule), mx.random.key(0), profile="quick")
    assert kinds(result) == ({"values"} if wrong else set())


def test_a_draw_without_a_key_is_reported_and_undone():
    mx.random.seed(3)
    expected = mx.random.uniform().item()
    mx.random.seed(3)
    result = check(lambda x: x + mx.random.uniform(), mx.array(VECTOR))
    assert kinds(result) == {"nondeterministic"}
    assert mx.random.uniform().item() == expected


@pytest.mark.parametrize("dtype", ["bfloat16", "float16", "float64", "complex64"])
def test_the_function_sees_the_dtype_of_the_example(dtype):
    seen = set()

    def square(x):
        seen.add(x.dtype)
        return x * x

    assert_batches(square, mx.array(VECTOR).astype(getattr(mx, dtype)), **only("positions"))
    assert seen == {getattr(mx, dtype)}


def test_nested_arguments_and_a_constant_output():
    def layer(params, x):
        return {"y": params["w"] * x + params["b"][0], "constant": mx.ones(2)}

    x = mx.array(VECTOR)
    assert_batches(layer, {"w": x, "b": [x]}, x, profile="quick")


@pytest.mark.parametrize(
    ("function", "headline"),
    [
        (lambda x: mx.pad(x, 1), "no batching rule"),
        (lambda x: x * x[0].item(), "cannot be batched"),
    ],
)
def test_a_refusal_is_told_from_a_wrong_result(function, headline):
    (failure,) = check(function, mx.array(VECTOR), profile="quick").failures
    assert (failure.kind, failure.headline) == ("cannot be batched", headline)


def test_the_quick_profile_compares_values_of_a_large_example():
    result = check(mx.negative, mx.ones(500_000), profile="quick")
    assert result.ok and result.compared > 0


@pytest.mark.parametrize(
    ("message", "op"),
    [
        ("[Primitive::vmap] Not implemented for QRF.", "QRF"),
        ("Pad vmap is NYI.", "Pad"),
        ("[QuantizedMatmul::vmap] NYI", "QuantizedMatmul"),
        ("GatherQMM::vmap NYI", "GatherQMM"),
        ("[DynamicSlice::vmap] vmap over start indices not yet supported.", "DynamicSlice"),
        ("[vmap] Inconsistent axis sizes: 2 and 3.", None),
    ],
)
def test_an_op_without_a_rule_is_named(message, op):
    assert load("mlx").op_without_rule(ValueError(message)) == op


def test_grad_finds_a_wrong_rule_that_only_the_vjp_uses():
    reversing = custom_function(lambda x: x * 2, lambda x, dim: (front(mx, x, dim)[::-1] * 2, 0))
    double = mx.custom_function(lambda x: x * 2)
    double.vjp(lambda x, cotangent, output: reversing(cotangent))
    double.jvp(lambda x, tangent: tangent * 2)
    result = check(double, mx.array(VECTOR), grad=True, profile="quick")
    assert {failure.function.split()[0] for failure in result.failures} == {"vjp"}
    assert_batches(mx.sin, mx.array(VECTOR), grad=True, profile="quick")


def test_isolation_survives_a_rule_that_ends_the_process():
    def dying(x):
        function = mx.custom_function(lambda x: -x)
        function.vmap(lambda x, dim: os.abort() if dim else (-x, dim))
        return function(x)

    assert kinds(check(dying, mx.array(VECTOR), isolate=True, **only("positions"))) == {"crash"}


def test_the_result_says_what_mlx_leaves_undefined():
    result = assert_batches(mx.negative, mx.array(VECTOR))
    assert "undefined" in result.left_out["bad_indices"]


@pytest.mark.parametrize("wrong", [True, False])
def test_a_leak_is_told_from_what_mlx_itself_loses(wrong):
    def rule(x, dim):
        if wrong:
            ctypes.pythonapi.PyMem_RawMalloc(ctypes.c_size_t(4096))
        return -x, dim

    result = check(custom_function(lambda x: -x, rule), mx.array(VECTOR), **only("leaks"))
    assert kinds(result) == ({"memory"} if wrong else set())
    assert "up to 1,024 bytes a call would pass" in str(result)


def test_a_keyword_argument_that_is_written_to_is_a_copy():
    def shift(x, *, by):
        by += 1
        return x + by

    by = mx.array(2.0)
    assert_batches(shift, mx.array(VECTOR), kwargs={"by": by}, profile="quick")
    assert by.item() == 2


def test_an_integer_that_cannot_be_varied_is_pointed_out():
    assert "same in all lanes" in str(check(mx.negative, mx.array(42), profile="quick"))
    assert not check(mx.negative, mx.array(42), domains={0: (0, 99)}, **only("positions")).notes


def test_a_reversed_axis_of_one_reaches_mlx():
    data = np.arange(3, dtype=np.float32).reshape(3, 1)[:, ::-1]
    tensor = load("mlx").from_host(Host("f32", data))
    assert tensor.tolist() == [[0], [1], [2]]


def test_an_index_is_not_turned_to_an_axis_that_is_too_short():
    axes = set()

    def take(x, indices, axis):
        if x.shape == (4, 4, 1):
            axes.add(axis)
        return mx.take(x, indices, axis)

    example = mx.random.normal((4, 4, 1), key=mx.random.key(0)), mx.array([3, 0]), 1
    result = check(take, *example, strict=True, isolate=False, **only("attributes"))
    assert result.ok and -2 in axes and axes.isdisjoint({2, -1})
