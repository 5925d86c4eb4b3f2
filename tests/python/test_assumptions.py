"""Rules that take for granted what is true of most calls."""

import numpy as np
import pytest

import vmapcheck
from rules import (
    FRAMEWORKS,
    arrays_of,
    assert_mendable,
    assert_only_shown_by,
    example,
    in_front,
    only,
    with_rule,
)

BROKEN = True
in_each = pytest.mark.parametrize("framework", FRAMEWORKS)
in_torch_and_jax = pytest.mark.parametrize("framework", ["torch", "jax"])


def product_and_sine(xp, wrong):
    def rule(dims, x, y):
        a, b = in_front(xp, dims, x, y)
        if dims[1] is None and not (wrong and BROKEN):
            return (a * b, xp.sin(y)), (0, None)
        return (a * b, xp.broadcast_to(xp.sin(b), (a * b).shape)), (0, 0)

    return with_rule(xp, lambda x, y: (x * y, xp.sin(y)), rule)


@in_torch_and_jax
def test_a_rule_must_not_batch_an_output_that_nothing_batched_reaches(framework):
    xp = arrays_of(framework)
    args = example(xp, 3), example(xp, 3) + 1
    failure = assert_only_shown_by("unreached", lambda wrong: product_and_sine(xp, wrong), *args)
    assert "/unreached" in failure.id
    assert_mendable(failure)


def test_such_a_rule_is_found_inside_a_jit():
    import jax

    def make(wrong):
        return jax.jit(product_and_sine(jax.numpy, wrong))

    args = example(jax.numpy, 3), example(jax.numpy, 3) + 1
    assert "custom_vmap" in assert_only_shown_by("unreached", make, *args).op


@in_torch_and_jax
def test_a_function_may_itself_batch_such_an_output(framework):
    xp = arrays_of(framework)
    op = product_and_sine(xp, wrong=False)

    def fn(x, y):
        product, sine = op(x, y)
        return product, sine + xp.zeros_like(x) * xp.ones_like(x), xp.where(y < 99, y, x)

    args = example(xp, 3), example(xp, 3) + 1
    vmapcheck.assert_batches(fn, *args, strict=True, skip=only("unreached"), isolate=False)


def test_the_fallback_and_generated_rules_may_batch_all_outputs():
    import jax
    import torch

    @torch.library.custom_op("assumptions::both", mutates_args=())
    def both(x: torch.Tensor, y: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        return x * y, y.sin()

    class Generated(torch.autograd.Function):
        generate_vmap_rule = True
        forward = staticmethod(lambda x, y: (x * y, y + torch.zeros_like(x)))
        setup_context = staticmethod(lambda *_: None)

    sequential = jax.custom_batching.sequential_vmap(lambda x, y: (x * y, jax.numpy.sin(y)))
    for xp, fn in (torch, both), (torch, Generated.apply), (jax.numpy, sequential):
        args = example(xp, 3), example(xp, 3) + 1
        vmapcheck.assert_batches(fn, *args, strict=True, skip=only("unreached"), isolate=False)


def test_mlx_has_no_such_out_dim():
    xp = arrays_of("mlx")
    result = vmapcheck.assert_batches(xp.sin, example(xp, 3), skip=only("unreached"), isolate=False)
    assert "unreached" in result.left_out


@in_torch_and_jax
def test_one_tensor_as_two_arguments_need_not_have_equal_lanes(framework):
    xp = arrays_of(framework)

    def make(wrong):
        def rule(dims, x, y):
            a, b = in_front(xp, dims, x, y)
            is_same = x is y and (dims[0] == dims[1] or (wrong and BROKEN))
            return (a * 0 if is_same else a - b), 0

        return with_rule(xp, lambda x, y: x - y, rule)

    args = example(xp, 4), example(xp, 4) * 2
    # A rule of JAX's gets its axes in front, so it meets one tensor twice only at unequal ranks.
    skip = only("shared_memory", "ranks")
    failure = assert_only_shown_by("shared_memory", make, *args, skip=skip)
    assert "/shared=0,1" in failure.id
    assert_mendable(failure)


def test_two_views_of_one_storage_need_not_be_equal():
    import torch

    def make(wrong):
        def rule(dims, x, y):
            a, b = in_front(torch, dims, x, y)
            is_same = x.data_ptr() == y.data_ptr() and dims[0] == dims[1]
            is_same &= x.stride() == y.stride() or (wrong and BROKEN)
            return (a * 0 if is_same else a - b), 0

        return with_rule(torch, torch.sub, rule)

    args = example(torch, 3, 3), example(torch, 3, 3) * 2
    failure = assert_only_shown_by("shared_memory", make, *args)
    assert "as_strided" in failure.script
    assert_mendable(failure)


def test_mlx_is_given_one_array_twice():
    xp, seen = arrays_of("mlx"), set()

    def vmap(function, in_axes, out_axes):
        mapped = xp.vmap(function, in_axes, out_axes)
        return lambda x, y: seen.add(x is y) or mapped(x, y)

    args = example(xp, 3, 3), example(xp, 3, 3) * 2
    vmapcheck.assert_batches(
        xp.subtract, *args, vmap=vmap, skip=only("shared_memory"), isolate=False
    )
    assert seen == {False, True}


@in_each
def test_a_rule_must_take_three_levels(framework):
    xp = arrays_of(framework)

    def make(wrong, levels=0):
        def rule(dims, x):
            (x,) = in_front(xp, dims, x)
            if levels == 2:
                return xp.cumsum(x, 0 if wrong and BROKEN else -1), 0
            return inner(x), 0

        inner = make(wrong, levels + 1) if levels < 2 else None
        return with_rule(xp, lambda x: xp.cumsum(x, -1), rule)

    failure = assert_only_shown_by("nesting", make, example(xp, 4))
    assert "three levels" in failure.details
    assert_mendable(failure)


@in_each
def test_a_rule_must_not_overflow_where_the_op_does_not(framework):
    xp = arrays_of(framework)

    def make(wrong):
        def rule(dims, x, y):
            a, b = in_front(xp, dims, x, y)
            return ((a + b) / 2 if wrong and BROKEN else a / 2 + b / 2), 0

        return with_rule(xp, lambda x, y: x / 2 + y / 2, rule)

    assert_mendable(assert_only_shown_by("extremes", make, example(xp, 3), example(xp, 3) * 2))


@in_each
def test_a_rule_must_be_right_at_a_singular_point(framework):
    xp = arrays_of(framework)

    def rescaled(x, is_guarded):
        distance = abs(x - x[..., :1])
        total = distance.sum(-1)[..., None]
        return distance / (
            xp.where(total == 0, xp.ones_like(total), total) if is_guarded else total
        )

    def make(wrong):
        def rule(dims, x):
            return rescaled(*in_front(xp, dims, x), not (wrong and BROKEN)), 0

        return with_rule(xp, lambda x: rescaled(x, True), rule)

    assert_mendable(assert_only_shown_by("singular", make, example(xp, 4)))


@in_each
def test_a_rule_must_not_count_lanes_in_the_dtype_of_an_index(framework):
    xp = arrays_of(framework)

    def cast(x, dtype):
        return x.to(dtype) if framework == "torch" else x.astype(dtype)

    def make(wrong):
        def rule(dims, x, index):
            x, index = in_front(xp, dims, x, index)
            starts = cast(
                xp.arange(x.shape[0]) * x.shape[1], index.dtype if wrong and BROKEN else xp.int32
            )
            return x.flatten()[cast(starts[:, None] + index, xp.int32)], 0

        return with_rule(xp, lambda x, index: x[cast(index, xp.int32)], rule)

    index = np.array([2, 0, 1], np.int32)
    args = example(xp, 4), (xp.array if framework == "mlx" else xp.asarray)(index)
    failure = assert_only_shown_by("wide_batch", make, *args, in_dims=0)
    assert "i8" in failure.id
    assert_mendable(failure)


def test_mlx_is_not_made_to_invert_a_singular_matrix():
    xp = arrays_of("mlx")

    def fn(a, b):
        return xp.linalg.inv(a - b, stream=xp.cpu)

    args = example(xp, 3, 3), example(xp, 3, 3).T * 2
    axes = "extremes", "singular", "shared_memory"
    result = vmapcheck.assert_batches(fn, *args, strict=True, skip=only(*axes))
    assert all("end the process" in result.left_out[axis] for axis in axes)
