"""The op calls of a function are recorded without vmap too, and nothing stays patched."""

import numpy as np
import pytest

from vmapcheck import _frameworks
from vmapcheck._frameworks.calls import recorder_of


def record(name, function):
    calls = []

    def watch(call, proceed):
        calls.append((call, proceed()))
        return calls[-1][1]

    with recorder_of(_frameworks.load(name)).recording(watch):
        function()
    count = len(calls)
    function()
    assert len(calls) == count
    return calls


def assert_own_call(calls, op, x):
    ((call, result),) = (pair for pair in calls if pair[0].op.startswith(op))
    caller = next(place for place in call.stack if not place.package)
    assert caller.file == __file__ == call.rules[0].place.file
    assert call.args[0].tolist() == x.tolist() and np.ravel(result).tolist() == [2, 4]


def test_torch_ops_and_autograd_functions():
    torch = pytest.importorskip("torch")
    library = torch.library.Library("recording", "DEF")
    library.define("double(Tensor x) -> Tensor")
    library.impl("double", lambda x: x * 2, "CPU")
    torch.library.register_vmap("recording::double", lambda info, dims, x: (x * 2, *dims))

    class Double(torch.autograd.Function):
        forward = staticmethod(lambda x: x * 2)
        setup_context = staticmethod(lambda ctx, inputs, output: None)
        vmap = staticmethod(lambda info, dims, x: (x * 2, *dims))

    x, apply = torch.tensor([1.0, 2]), Double.apply
    calls = record("torch", lambda: torch.ops.recording.double(x) + apply(x))
    assert [call.op for call, _ in calls] == ["recording::double", "Double", "torch.Tensor.add"]
    assert_own_call(calls, "recording::double", x)
    assert_own_call(calls, "Double", x)
    assert not calls[-1][0].rules


def test_jax_looks_into_a_jit_that_has_been_compiled():
    jax = pytest.importorskip("jax")
    double = jax.custom_batching.custom_vmap(lambda x: x * 2)
    double.def_vmap(lambda size, batched, x: (x * 2, True))
    x, jitted = jax.numpy.array([1.0, 2]), jax.jit(lambda x: -double(x))
    jitted(x)
    ((call, _),) = record("jax", lambda: jitted(x))
    assert call.rules[0].place.file == __file__
    assert_own_call(record("jax", lambda: call.inside(*call.args)), "custom_vmap", x)


def test_mlx_functions_methods_and_custom_functions():
    mx = pytest.importorskip("mlx.core")

    @mx.custom_function
    def double(x):
        return x * 2

    double.vmap(lambda x, axis: (x * 2, axis))
    x, traces = mx.array([1.0, 2]), []
    calls = record("mlx", lambda: mx.exp(double(x)) + 1)
    assert [call.op for call, _ in calls] == ["double", "mx.exp", "mx.array.__add__"]
    assert_own_call(calls, "double", x)
    compiled = mx.compile(lambda x: traces.append(x) or -x)
    compiled(compiled(x))
    assert len(traces) == 1
