"""The compiled vmap."""

import os
import sys

import numpy as np
import pytest

import vmapcheck
from rules import (
    arrays_of,
    assert_mendable,
    assert_only_shown_by,
    example,
    in_front,
    only,
    with_rule,
)

BROKEN = True
OPTIONS = {"skip": only("compiled"), "isolate": False, "compile": True}


@pytest.mark.parametrize("framework", ["jax", "mlx"])
def test_a_rule_must_not_need_values_where_its_op_does_not(framework):
    xp = arrays_of(framework)

    def make(wrong):
        def rule(dims, x):
            (x,) = in_front(xp, dims, x)
            return (xp.array(np.array(x.tolist(), "f4") * 2) if wrong and BROKEN else x * 2), 0

        return with_rule(xp, lambda x: x * 2, rule)

    failure = assert_only_shown_by("compiled", make, example(xp, 3), compile=True)
    assert "/mode=compiled" in failure.id
    assert_mendable(failure)
    assert vmapcheck.check(make(wrong=True), example(xp, 3), **OPTIONS | {"compile": None})
    exhaustive = {"compile": None, "profile": "exhaustive", "grad": False}
    assert not vmapcheck.check(make(wrong=True), example(xp, 3), **OPTIONS | exhaustive)


def test_a_rule_must_not_keep_the_batch_size_of_a_shapeless_trace():
    xp = arrays_of("mlx")

    def make(wrong):
        def rule(dims, x):
            (x,) = in_front(xp, dims, x)
            count = (x * 0 + 1).sum(0)
            return x * 2 * count / (x.shape[0] if wrong and BROKEN else count), 0

        return with_rule(xp, lambda x: x * 2, rule)

    failure = assert_only_shown_by("compiled", make, example(xp, 3), compile=True)
    assert "/mode=dynamic" in failure.id
    assert_mendable(failure)


def test_a_rule_that_cannot_be_exported_is_a_warning():
    pytest.importorskip("jax.export")
    xp = arrays_of("jax")
    op = with_rule(xp, xp.sin, lambda dims, x: (xp.stack([xp.sin(x[i]) for i in range(len(x))]), 0))
    (warning,) = vmapcheck.assert_batches(op, example(xp, 3), **OPTIONS).warnings
    assert "/mode=dynamic" in warning.id
    assert "export" in warning.script


def test_a_function_that_does_not_compile_without_vmap_gets_a_note():
    import jax.extend.core

    primitive = jax.extend.core.Primitive("never_lowered")
    primitive.def_impl(lambda x: x * 2)
    jax.interpreters.batching.defvectorized(primitive)
    result = vmapcheck.assert_batches(primitive.bind, example(jax.numpy, 3), strict=True, **OPTIONS)
    assert any("does not compile without vmap" in note for note in result.notes)


def test_torch_compile_shows_a_fake_kernel_that_only_the_rule_gets_wrong():
    import torch._dynamo  # which sets a variable itself, at the first call of any custom op

    def make(wrong):
        @torch.library.custom_op(f"compiled::double{wrong}", mutates_args=())
        def double(x: torch.Tensor) -> torch.Tensor:
            return (x * 2).contiguous()

        @double.register_fake
        def fake(x):
            return torch.empty_like(x) if wrong else x.new_empty(x.shape)

        @double.register_vmap
        def rule(info, dims, x):
            return double(x.movedim(dims[0], 0)), 0

        return lambda pair: {"z": double(pair["x"]), "a": pair["x"].sum() * pair["count"]}

    before = dict(os.environ)
    failure = assert_only_shown_by(
        "compiled", make, {"x": example(torch, 3), "count": 2}, compile=True
    )
    assert failure.op == "compiled::doubleTrue"
    assert "torch.compile" in failure.script
    assert dict(os.environ) == before


def test_a_jax_that_cannot_export_raises_no_alarm(monkeypatch):
    jnp = pytest.importorskip("jax.numpy")
    monkeypatch.setitem(sys.modules, "jax.export", None)
    result = vmapcheck.check(jnp.sin, jnp.ones(3), compile=True, profile="quick", isolate=False)
    assert result.ok
    assert not result.warnings
    assert "dynamic shapes were not tried" in str(result)
