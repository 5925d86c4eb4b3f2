"""JAX's path to another device than its first. test_devices.py runs this."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import vmapcheck

FIRST, SECOND = jax.devices("cpu")
X = jax.device_put(np.array([0.5, -2.0, 1.5], np.float32), SECOND)
FEW = {"skip": {*vmapcheck.AXES} - {"positions"}}


def only_on_the_second(x):
    if not isinstance(x, jax.core.Tracer):
        assert x.devices() == {SECOND}
    return jnp.tanh(x)


@pytest.mark.parametrize("isolate", [True, False])
def test_a_function_is_checked_where_its_example_is(isolate):
    result = vmapcheck.check(only_on_the_second, X, isolate=isolate, **FEW)
    assert result.ok and result.device == "cpu:1" and ", cpu:1: " in str(result), result
    assert jnp.zeros(1).devices() == {FIRST}
    result = vmapcheck.check(only_on_the_second, np.asarray(X), isolate=isolate, **FEW)
    assert result.device == "cpu" and "fails on the example itself" in str(result)


def test_bench_follows():
    assert vmapcheck.bench(only_on_the_second, X, batch_size=2).speed_up > 0


def test_a_script_goes_there_too():
    centred = jax.custom_batching.custom_vmap(lambda x: x - x.mean())
    centred.def_vmap(lambda size, batched, x: (x - x.mean(), True))
    (failure,) = vmapcheck.check(centred, X, isolate=False, **FEW).failures
    assert "jax.local_devices(backend='cpu')[1]" in failure.script
    assert jnp.zeros(1).devices() == {FIRST}


def test_examples_on_two_devices_are_refused():
    with pytest.raises(ValueError, match="the examples are on cpu and cpu:1"):
        vmapcheck.check(jnp.tanh, X, examples=[(jnp.ones(2),)])


def test_a_recorded_call_is_made_again_where_it_was():
    negated = jax.custom_batching.custom_vmap(lambda x: -x)
    negated.def_vmap(lambda size, batched, x: (-x, True))
    with vmapcheck.record() as recording:
        negated(X)
        negated(jnp.ones(3))
    (calls,) = recording.calls.values()
    assert {call.args[0].device for call in calls} == {FIRST, SECOND}


def test_the_audit_takes_a_device(run):
    options = "--profile", "quick", "--samples", 1, "--jobs", 1
    assert run("audit", "jax", "lax.neg", "--device", "cpu:1", *options)[0] == 0
    status, _, errors = run("audit", "jax", "lax.neg", "--device", "cpu:2")
    assert status == 2 and "JAX has no device 'cpu:2'; it has cpu, cpu:1" in errors
