"""JAX's pytrees and references, and the NumPy arrays that it is given."""

import dataclasses

import numpy as np
import pytest

import twins
import vmapcheck
from twins import POSITIONS, assert_reproduces, assert_tells_apart, jax_double, kinds
from vmapcheck import assert_batches, check

jax = pytest.importorskip("jax")
jnp = jax.numpy

BROKEN = twins.BROKEN
X = jnp.array([0.5, -1.5, 2.0])
needs_refs = pytest.mark.skipif(not hasattr(jax, "Ref"), reason="this JAX has no Ref")


@jax.tree_util.register_dataclass
@dataclasses.dataclass(frozen=True)
class Layer:
    weight: object
    power: object = dataclasses.field(default=2, metadata={"static": True})


@jax.tree_util.register_pytree_node_class
class Interval:
    def __init__(self, low, high):
        self.ends = low, high

    def tree_flatten(self):
        return self.ends, None

    @classmethod
    def tree_unflatten(cls, _, ends):
        return cls(*ends)


def test_a_registered_dataclass_is_batched_and_keeps_its_static_fields():
    def make(op):
        return lambda layer, x: jax.tree.map(op, layer).weight ** layer.power + x

    result = assert_tells_apart(make, jax_double, Layer(X, 3), X)
    assert result.batched == ("layer.weight", "x")


def test_a_class_with_its_own_flattening_is_batched_and_compared():
    def make(op):
        return lambda span: (span.ends[0], Layer(Interval(1, op(span.ends[1]))))

    assert assert_tells_apart(make, jax_double, Interval(X, X)).batched == ("span[0]", "span[1]")


def test_the_arrays_of_a_partial_are_batched():
    bound = jax.tree_util.Partial(jnp.add, X)
    assert_tells_apart(lambda op: lambda g: op(g(1.0)), jax_double, bound)


def test_derivatives_go_through_a_registered_class():
    def make(op):
        outer = jax.custom_vjp(lambda x: x * 2)
        outer.defvjp(lambda x: (x * 2, None), lambda _, cotangent: (op(cotangent),))
        return lambda layer: Layer(outer(layer.weight))

    assert_tells_apart(make, jax_double, Layer(X), grad=True)


def test_a_static_field_that_changes_under_vmap_fails():
    def fn(x):
        return Layer(x * 2, 3 if BROKEN and isinstance(x, jax.core.Tracer) else 2)

    result = check(fn, X, **POSITIONS)
    assert kinds(result) == {"shape"}
    assert_reproduces(result)


def test_a_static_part_may_be_made_anew_by_each_call():
    assert_batches(lambda x: jax.tree_util.Partial(lambda y: y, x * 2), X, **POSITIONS)


def test_an_array_in_a_static_field_is_refused_unless_it_is_pinned():
    layer = Layer(X, jnp.array(2.0))
    result = check(lambda layer: layer.weight**layer.power, layer)
    assert kinds(result) == {"unverified"} and "unbatched='layer.power'" in str(result)
    result = check(lambda layer: layer.weight * 2, layer, unbatched="layer.power", **POSITIONS)
    assert result.ok and list(result.constant) == ["layer.power"]


@pytest.mark.parametrize("dtype", ["float32", "float64", "int64"])
def test_a_numpy_array_is_batched_even_alone(dtype):
    example = np.array([[4, -1, 2], [0, 3, 7]], dtype).T
    assert assert_tells_apart(lambda op: op, jax_double, example).batched == ("x",)


def test_a_pinned_numpy_array_is_passed_as_it_is():
    mask = np.array([True, False, True])
    result = assert_tells_apart(
        lambda op: lambda x, mask: op(x)[mask], jax_double, X, mask, unbatched="mask"
    )
    assert result.batched == ("x",) and list(result.constant) == ["mask"]


@pytest.mark.parametrize("make", [float, np.float64, lambda n: np.full(2, n)])
def test_numbers_and_numpy_arrays_among_results_are_compared(make):
    def fn(x):
        return x * 2, make(3 if BROKEN and isinstance(x, jax.core.Tracer) else 2)

    result = check(fn, X, **POSITIONS)
    assert kinds(result) == {"values"}
    assert_reproduces(result)
    assert_batches(lambda x: (x * 2, make(2)), X, **POSITIONS)


@needs_refs
def test_a_ref_that_is_read_is_batched():
    result = assert_tells_apart(lambda op: lambda ref: op(ref[...]), jax_double, jax.new_ref(X))
    assert result.batched == ("ref",)


@needs_refs
def test_a_ref_may_be_read_at_a_batched_index():
    assert_batches(
        lambda ref, i: ref[i],
        jax.new_ref(X),
        jnp.array(1),
        skip=POSITIONS["skip"] - {"bad_indices"},
    )


@needs_refs
def test_what_is_written_to_a_ref_is_compared_and_the_callers_is_spared():
    def make(op):
        def store(ref, x):
            ref[...] = op(x) + ref[...]

        return store

    ref = jax.new_ref(X[0])
    assert_tells_apart(make, jax_double, ref, X[1])
    assert_batches(make(jax_double(wrong=False)), ref, X[1], profile="quick")
    assert ref[...] == X[0]


@needs_refs
def test_a_write_that_leaves_the_example_as_it_is_is_no_fault():
    def clip(ref):
        ref[...] = jnp.clip(ref[...], -1.5, 2)
        return ref[...].sum()

    assert_batches(clip, jax.new_ref(X))


@needs_refs
def test_every_entry_point_takes_a_ref():
    def fn(ref, *, total):
        ref[...] *= 2
        total[...] += 1
        return jnp.sin(ref[...])

    ref, total = jax.new_ref(X), jax.new_ref(X)
    assert vmapcheck.missing_rules(lambda ref: ref[...] * 2, ref) == []
    assert vmapcheck.bench(lambda ref: ref[...] * 2, ref, batch_size=2).vmap_seconds > 0
    result = assert_batches(lambda ref: jnp.sin(ref[...]), ref, grad=True, **POSITIONS)
    assert [note for note in result.notes if "lifts the cap" not in note] == []
    check(fn, ref, kwargs={"total": total}, **POSITIONS)
    assert (total[...] == X).all()
