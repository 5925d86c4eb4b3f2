"""Most of JAX's cases are traced and compiled together. That must change no verdict."""

import functools
import gc

import numpy as np
import pytest

import vmapcheck

jax = pytest.importorskip("jax")
jnp = jax.numpy
X = jnp.array([0.5, -1.5, 2.0])
SMALL = {"skip": ["nesting", "idle_level", "wide_batch", "large"], "isolate": False}
UNVARIED = SMALL | {"skip": [*SMALL["skip"], "ranks", "extents", "dtypes"]}


def doubling(rule):
    """The rule is given the lanes, and says what they become."""

    @jax.custom_batching.custom_vmap
    def double(x):
        return x * 2

    double.def_vmap(lambda size, batched, x: (rule(x), True))
    return double


def wrong_when_traced(x):
    return x * (3 if isinstance(x, jax.core.Tracer) else 2)


def wrong_when_eager(x):
    return x * (2 if isinstance(x, jax.core.Tracer) else 3)


def raises_when_traced(x):
    return (x.reshape(7) if isinstance(x, jax.core.Tracer) else x) * 2


@pytest.mark.parametrize(
    ("rule", "error"),
    [
        (wrong_when_traced, AssertionError),
        (wrong_when_eager, AssertionError),
        (raises_when_traced, TypeError),
    ],
)
def test_a_rule_that_is_wrong_in_one_way_is_caught_and_shrunk(rule, error):
    failure = vmapcheck.check(doubling(rule), X, **SMALL).failures[0]
    assert "batch 2" in failure.details
    with pytest.raises(error):
        exec(failure.script, {})


def test_a_rule_of_the_users_is_eager_at_every_in_dim():
    double = jax.extend.core.Primitive("double")
    double.def_impl(lambda x: x * 2)
    double.def_abstract_eval(lambda x: x)
    jax.interpreters.mlir.register_lowering(
        double, jax.interpreters.mlir.lower_fun(lambda x: x * 2, multiple_results=False)
    )

    def rule(args, dims):
        is_wrong = dims[0] == 1 and not isinstance(args[0], jax.core.Tracer)
        return double.bind(args[0]) + is_wrong, dims[0]

    jax.interpreters.batching.primitive_batchers[double] = rule
    result = vmapcheck.check(double.bind, jnp.ones((3, 4, 5)), **SMALL)
    assert [failure.kind for failure in result.failures] == ["values"]


@pytest.mark.parametrize("shape", [(4,), (2, 3)])
def test_a_function_that_is_wrong_only_beside_a_known_value_is_caught(shape):
    def scaled(x, scale):
        is_mixed = isinstance(x, jax.core.Tracer) and not isinstance(scale, jax.core.Tracer)
        return x * scale + is_mixed

    result = vmapcheck.check(scaled, jnp.ones(shape), jnp.ones(shape), unbatched="scale", **SMALL)
    assert result.failures[0].kind == "values"


def test_a_rule_that_needs_values_is_checked_eagerly():
    assert vmapcheck.check(doubling(lambda x: jnp.asarray(np.asarray(x) * 2)), X, **SMALL).ok
    assert not vmapcheck.check(doubling(lambda x: jnp.asarray(np.asarray(x)[::-1] * 2)), X, **SMALL)


def test_a_function_that_cannot_be_traced_is_checked_eagerly():
    def head(x, count):
        return x[: int(count)]

    result = vmapcheck.check(head, X, jnp.array(2), unbatched="count", **SMALL)
    assert result.ok, result
    assert result.compared > 20


def test_a_function_that_tracing_changes_raises_no_false_alarm():
    def scaled(x, scale):
        return x * (scale + isinstance(scale, jax.core.Tracer))

    result = vmapcheck.check(scaled, X, X, unbatched="scale", **SMALL)
    assert result.ok, result


@pytest.mark.parametrize("bug", [lambda x: x * x.ndim, lambda x: x.reshape(7 * x.ndim - 4)])
def test_a_bug_of_the_compilers_raises_no_false_alarm(bug):
    same = jax.extend.core.Primitive("same")
    same.def_impl(lambda x: x)
    same.def_abstract_eval(lambda x: x)
    jax.interpreters.batching.defvectorized(same)
    jax.interpreters.mlir.register_lowering(
        same, jax.interpreters.mlir.lower_fun(bug, multiple_results=False)
    )
    result = vmapcheck.check(same.bind, X, **SMALL)
    assert result.ok, result
    assert result.compared == vmapcheck.check(jnp.negative, X, **SMALL).compared


def test_an_error_at_run_time_is_laid_to_its_own_case():
    def refusing_one_lane(x):
        if x.shape == (1, 3):
            raise ValueError("one lane")
        return x * 2

    def double(x):
        return jax.pure_callback(refusing_one_lane, x, x, vmap_method="expand_dims")

    result = vmapcheck.check(double, X, **UNVARIED)
    (failure,) = result.failures
    assert "batch 1" in failure.details
    assert (
        result.compared + failure.count == vmapcheck.check(lambda x: x * 2, X, **UNVARIED).compared
    )


def test_no_tracer_is_left_in_a_rules_cache():
    @functools.cache
    def twos(count):
        return jnp.full((count, 1), 2.0)

    double = doubling(lambda x: x * twos(len(x)))
    assert vmapcheck.check(double, X, **UNVARIED).ok
    for count in range(6):
        assert (jax.vmap(double)(jnp.ones((count, 3))) == 2).all()


def test_a_function_that_minds_its_trace_is_run_in_jaxs_own():
    state = getattr(jax.extend.core, "get_opaque_trace_state", None)
    state = state or functools.partial(jax.core.get_opaque_trace_state, "nnx")
    home = state()

    def at_home(x):
        assert isinstance(x, jax.core.Tracer) or state() == home
        return x * 2

    assert vmapcheck.check(at_home, X, **SMALL).ok


@pytest.fixture
def compilations():
    events = []

    def note(event, seconds, **details):
        if event.endswith("backend_compile_duration"):
            events.append(event)

    jax.monitoring.register_event_duration_secs_listener(note)
    yield events
    jax.monitoring.clear_event_listeners()


def test_there_are_far_fewer_programs_than_cases(compilations):
    result = vmapcheck.check(jnp.add, jnp.ones((2, 3)) * X, jnp.ones((2, 3)) * X, isolate=False)
    assert result.ok, result
    assert 0 < len(compilations) < result.compared / 4


def test_a_check_keeps_nothing_that_it_compiled_and_drops_nothing_of_the_users(compilations):
    mine = jax.jit(lambda x: x * 5 + 1)
    mine(X)
    live = jax.devices()[0].client.live_executables
    example = jax.device_put(np.linspace(-2, 2, 77, dtype="float32").reshape(7, 11))
    vmapcheck.check(jnp.negative, X, **SMALL)
    gc.collect()
    before = len(live())
    assert vmapcheck.check(lambda x: jax.nn.softmax(jnp.tanh(x)), example, **SMALL).ok
    assert len(live()) <= before
    compilations.clear()
    mine(X)
    assert not compilations
