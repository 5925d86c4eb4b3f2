import os

import numpy as np
import pytest

from array_faults import FAULTS, VECTOR, WHOLE_PLAN, front, kinds, only
from vmapcheck import assert_batches, check

# These make a compilation three times as quick, and are read when JAX first computes.
os.environ.setdefault(
    "XLA_FLAGS", "--xla_cpu_use_fusion_emitters=false --xla_backend_optimization_level=0"
)
jax = pytest.importorskip("jax")
jnp = jax.numpy
Primitive = pytest.importorskip("jax.extend.core").Primitive
batching = pytest.importorskip("jax.interpreters.batching")

# The tests of MLX take the other axes, with no compiling to pay for.
AXES = {"positions", "nesting", "batch_sizes", "empty_batch", "bad_indices", "ranks"}
CHOSEN = [fault for fault in FAULTS if WHOLE_PLAN or fault.axis in AXES]


def primitive(op, rule=None, *, multiple_results=False):
    defined = Primitive("custom")
    defined.multiple_results = multiple_results
    defined.def_impl(op)
    if rule:
        batching.primitive_batchers[defined] = lambda inputs, dims: rule(
            *(item for pair in zip(inputs, dims) for item in pair)
        )
    return defined.bind


def custom_vmap(op, on_lanes):
    function = jax.custom_batching.custom_vmap(op)
    function.def_vmap(lambda size, batched, x: (on_lanes(x), True))
    return function


def check_fault(fault, *, wrong):
    op, rule = fault.make(jnp, wrong)
    example = [jax.device_put(value) for value in fault.example]
    function = primitive(op, rule, multiple_results=isinstance(op(*example), tuple))
    return check(function, *example, **only(fault.axis))


@pytest.fixture
def x():
    return jax.device_put(VECTOR)


@pytest.mark.parametrize("fault", CHOSEN, ids=str)
def test_a_wrong_batcher_is_caught(fault):
    result = check_fault(fault, wrong=True)
    assert fault.kinds & kinds(result), str(result)


@pytest.mark.parametrize("fault", CHOSEN, ids=str)
def test_its_right_twin_passes(fault):
    result = check_fault(fault, wrong=False)
    assert result.ok, str(result)


@pytest.mark.parametrize(("axis", "expected"), [(None, {"values"}), (1, set())])
def test_a_custom_vmap_must_not_reduce_the_lanes_together(x, axis, expected):
    shift = custom_vmap(lambda x: x - x.max(0), lambda x: x - x.max(axis, keepdims=True))
    assert kinds(check(shift, x, **only("positions"))) == expected


@pytest.mark.parametrize("wrong", [True, False])
def test_lanes_must_not_share_a_typed_key(wrong):
    def on_lanes(keys):
        return jnp.broadcast_to(keys[:1], keys.shape) if wrong else keys

    result = check(custom_vmap(lambda key: key, on_lanes), jax.random.key(0), **only("positions"))
    assert kinds(result) == ({"values"} if wrong else set())


def test_a_weakly_typed_scalar_stays_weak(x):
    seen = set()

    def scale(x, factor):
        seen.add((x * factor).dtype.name)
        return x * factor

    assert_batches(scale, x.astype(jnp.bfloat16), jnp.asarray(2.0), **only("positions"))
    assert seen == {"bfloat16"}


def test_f64_is_kept_where_it_is_enabled():
    seen = set()
    with jax.enable_x64():
        x = jax.device_put(VECTOR.astype(np.float64))
        assert_batches(lambda x: seen.add(x.dtype.name) or -x, x, **only("positions"))
    assert seen == {"float64"}


def test_f64_is_enabled_in_an_isolated_worker_too():
    def needs_f64(x):
        assert x.dtype == np.float64
        return -x

    with jax.enable_x64():
        x = jax.device_put(VECTOR.astype(np.float64))
        assert_batches(needs_f64, x, isolate=True, **only("positions"))


def test_nested_arguments_and_a_constant_output(x):
    def layer(params):
        return {"y": params["w"] * params["b"][0], "constant": x}

    assert_batches(layer, {"w": x, "b": [x]}, **only("positions"))


@pytest.mark.parametrize(
    ("function", "headline"),
    [
        (primitive(jnp.negative), "no batching rule"),
        (lambda x: x if x[0] > 0 else -x, "cannot be batched"),
        (lambda x: x * x[0].item(), "cannot be batched"),
    ],
)
def test_a_refusal_is_told_from_a_wrong_result(x, function, headline):
    (failure,) = check(function, x, **only("positions")).failures
    assert (failure.kind, failure.headline) == ("cannot be batched", headline)


def test_grad_finds_a_wrong_rule_that_only_the_vjp_uses(x):
    reversing = primitive(jnp.negative, lambda x, dim: (-front(jnp, x, dim)[::-1], 0))
    negate = jax.custom_vjp(lambda x: -x)
    negate.defvjp(lambda x: (-x, None), lambda _, cotangent: (reversing(cotangent),))
    result = check(negate, x, grad=True, **only("positions"))
    assert [f.function.split()[0] for f in result.failures if f.kind == "values"] == ["vjp"]
    assert_batches(jnp.negative, x, grad=True, **only("positions"))


def test_a_custom_vmap_can_be_sent_to_a_fresh_interpreter(x):
    reversing = custom_vmap(lambda x: -x, lambda x: -x[::-1])
    assert kinds(check(reversing, x, isolate=True, **only("positions"))) == {"values"}


def test_a_donated_keyword_argument_is_a_copy(x):
    scale = jax.jit(lambda x, by: x * by, donate_argnames="by")
    assert_batches(scale, x, kwargs={"by": x}, **only("positions"))
    assert not x.is_deleted()
