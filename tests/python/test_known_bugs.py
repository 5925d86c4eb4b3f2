"""A failure names the bug of docs/bugs.md that it looks like."""

import re
from pathlib import Path

import pytest

import vmapcheck
from vmapcheck._blame.known import BUGS

PAGE = Path(__file__).parents[2] / "docs" / "bugs.md"
# No op that a check sees is at fault in these.
NOT_RECOGNISED = {"mlx_masked_assignment_gradient", "mlx_output_twice", "mlx_unbatched_output"}


def test_the_package_knows_each_bug_on_the_page():
    listed = set(re.findall(r"\(bugs/(\w+)\.py\)", PAGE.read_text()))
    assert sorted(bug.script for bug in BUGS) == sorted(listed - NOT_RECOGNISED)
    assert listed == {path.stem for path in PAGE.with_suffix("").glob("*.py")}


def named(fn, *args, only=(), **options):
    skip = set(vmapcheck.AXES) - {"positions", *only}
    result = vmapcheck.check(fn, *args, skip=skip, **options)
    if not result.failures + result.warnings:
        pytest.skip("this release does not have the bug")
    return set(re.findall(r"docs/bugs/(\w+)\.py", str(result)))


# By script: a function, the shapes of its arguments, and the axis of the plan that shows the bug.
IN_TORCH = {
    "torch_loss_nested": ("F.mse_loss(x, y)", [(3,), (3,)], "nesting"),
    "torch_svdvals_infinity_rejected": ("torch.linalg.svdvals(x)", [(5, 5)], "poison"),
    "torch_rank_too_low_accepted": ("x.tril()", [(2, 3)], "ranks"),
    "torch_empty_batch_scalar": ("x * y", [(3,), ()], "empty_batch"),
    "torch_empty_batch_shape": ("F.max_pool2d(x, 2)", [(2, 1, 4, 4)], "empty_batch"),
    "torch_empty_batch_reshape": ("x.reshape(-1)", [(2, 3)], "empty_batch"),
    "torch_roll_scalar": ("x.roll(1)", [()], ""),
    "torch_solve_vector_or_matrix": ("torch.linalg.solve(x, y)", [(2, 3, 3), (3,)], ""),
    "torch_autocast_lowers": ("x.dot(y)", [(3,), (3,)], "autocast"),
    "torch_channels_last": ("x.half(memory_format=torch.channels_last)", [(1, 2, 3, 3)], ""),
    "torch_empty_batch_loop": ("torch.block_diag(x, x)", [(2, 3)], "empty_batch"),
    "torch_index_fill_batched_value": ("x.index_fill(0, torch.tensor([0]), y)", [(3,), ()], ""),
}


@pytest.mark.parametrize("bug", IN_TORCH)
def test_pytorchs_are_named(bug):
    torch = pytest.importorskip("torch")
    text, shapes, axis = IN_TORCH[bug]
    fn = eval(f"lambda x, y=None: {text} + 1", {"torch": torch, "F": torch.nn.functional})
    assert bug in named(fn, *map(torch.randn, shapes), only=[axis])


@pytest.mark.parametrize(
    ("bug", "text", "options"),
    [
        ("mlx_not_equal_axis", "mx.not_equal(x, y)", {}),
        ("mlx_expand_dims_several", "mx.expand_dims(x, (0, 1))", {"unbatched": 1}),
        ("mlx_shapeless_keeps_batch_size", "mx.trace(x)", {"compile": True, "only": ["compiled"]}),
    ],
)
def test_mlxs_are_named(bug, text, options):
    mx = pytest.importorskip("mlx.core")
    fn = eval(f"lambda x, y: {text}", {"mx": mx})
    assert named(fn, *mx.arange(18.0).reshape(2, 3, 3), **options) == {bug}


def test_one_of_jaxs_is_named():
    jax = pytest.importorskip("jax")
    fn = jax.custom_batching.sequential_vmap(lambda x: x * 2)
    bugs = named(lambda x, t: jax.jvp(fn, (x,), (t,)), *jax.numpy.ones((2, 3)), unbatched=0)
    assert bugs == {"jax_custom_vmap_jvp_nothing_batched"}


def test_a_bug_in_many_cases_does_not_hide_another_of_the_same_op():
    torch = pytest.importorskip("torch")
    example = torch.randn(5, 5), torch.tensor([2, 4, 1, 4, 3]), torch.tensor(-0.5)
    result = vmapcheck.check(lambda x, i, v: x.index_fill(1, i, v), *example, strict=True)
    if not any(failure.kind == "values" for failure in result.failures):
        pytest.skip("this release does not have the bug")
    assert any(f.kind == "error mismatch" and "bad_indices" in f.axes for f in result.failures)


def test_a_nan_is_tried_at_the_last_position():
    jax = pytest.importorskip("jax")
    x = jax.random.normal(jax.random.key(0), (3, 4))
    skip = set(vmapcheck.AXES) - {"positions", "poison"}
    result = vmapcheck.check(lambda x: jax.lax.approx_max_k(x, 2), x, skip=skip, strict=True)
    if result.ok:
        pytest.skip("this release does not have the bug")
    assert {failure.axes for failure in result.failures} == {("poison",)}


def test_a_users_own_fault_is_not_taken_for_one():
    torch = pytest.importorskip("torch")

    @torch.library.custom_op("known::median", mutates_args=())
    def median(x: torch.Tensor) -> torch.Tensor:
        return x.median()

    median.register_vmap(lambda info, dims, x: (x.median(), None))
    assert not named(median, torch.randn(3))
