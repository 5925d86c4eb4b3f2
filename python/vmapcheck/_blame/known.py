"""The bugs that docs/bugs.md lists, and how each is recognised. A test holds the two together."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from .._frameworks.calls import OpCall
from .._functions.modes import Mode
from .._script import Case


class Bug(NamedTuple):
    script: str  # in docs/bugs/. It starts with the name of the framework.
    ops: str  # a pattern for the last word of an op's name
    symptom: str  # a pattern for the start of "[dynamic ][empty ][nested ]VERDICT MESSAGE"


_EMPTY = "empty (nested )?"
_WRONG = "(nested )?(values|overwrite|overrun)"
_ACCEPTS = "(empty )?(nested )?accepts"
_RAISES = "(nested )?raises"
_ANY = "(nested )?(values|shape|raises|crash)"
_DIES = ".*(hang|crash|plain_call)"
# How a derivative meets a wrong shape.
_WRONG_SHAPE_MET = r"(Mismatch in shape|(invalid|forward) gradient|computed_batch_size|a \(0\))"
_NORMS = r"_?(native_)?(batch|instance)_norm\w*"

# By the name of the script, less that of the framework: the ops, and the symptom.
_OF_TORCH = {
    "index_fill_batched_value": ("index_fill_?", _WRONG),
    "index_fill_spills": ("index_fill_?", f"{_WRONG}|{_ACCEPTS}"),
    "select_scatter_gradient": ("select_scatter", _WRONG),
    "cdist_gradient": ("cdist", f"{_WRONG}|{_EMPTY}crash"),
    "layer_norm_hessian": ("(native_)?layer_norm", _WRONG),
    "prelu_gradient_nested": ("prelu", _ANY),
    "roll_scalar": ("roll", _WRONG),
    "index_select_scalar": ("index_select", "(nested )?shape"),
    "solve_vector_or_matrix": ("(lu_|linalg_)?solve(_ex)?", f"{_ANY}|{_ACCEPTS}"),
    "batch_norm_loses_statistics": (_NORMS, f"{_WRONG}|(nested )?shared_write"),
    "embedding_reads_neighbour": ("embedding", "(nested )?accepts"),
    "median_broadcast": ("(nan)?median", _WRONG),
    "autocast_dtype": (r"linear\w*|conv\w+|addb?mm|baddbmm|prelu|vecdot|\w*attention\w*", "dtype"),
    "autocast_lowers": ("(add)?mv|v?dot|inner|tensordot|pinverse", "dtype|values"),
    "mixed_dtypes_promoted": (
        r"\w*(layer|group|instance)_norm|binary_cross_entropy\w*|addbmm",
        "dtype|raises .* expected scalar type",
    ),
    "scalar_promotes": ("addc(mul|div)", "dtype"),
    "rule_overflows": ("linspace|addr", _WRONG),
    "conv_transpose_nan_spreads": (r"conv_transpose\w+", _WRONG),
    "attention_nan_differs": ("scaled_dot_product_attention", _WRONG),
    "flash_attention_strides": (r"_scaled_dot_product_flash\w+", _WRONG),
    "native_norm_unchecked": (r"_?native_(batch|group)_norm\w*", "shape|raises .* must match"),
    "nll_loss_weight_tangent": (r"nll_loss\w*|\w*cross_entropy", "values"),
    "gradient_at_nan": ("[cs]?elu|relu6", "values"),
    "smooth_l1_gradient_nan": ("smooth_l1_loss", "values"),
    "layer_norm_tangent_nan": ("(native_)?layer_norm", "values"),
    "max_nan_cotangent": ("max", "values"),
    "addmv_empty_shape": ("addmv", "shape"),
    "loss_nested": ("(mse|smooth_l1|huber)_loss", "nested raises"),
    "channels_last": (r"\w+", ".*channels_last"),
    "scatter_mixed_dtypes": ("(select|slice)_scatter", f"{_RAISES} .*dtype"),
    "index_put_scalar_mask": ("index_put_?", f"{_RAISES} .*INTERNAL ASSERT"),
    "index_fill_gradient_ragged": ("index_fill_?", f"{_RAISES} .*stack expects each"),
    "lu_solve_nested": (r"\w*lu_(solve|unpack)", "nested raises .*INTERNAL ASSERT"),
    "svdvals_infinity_rejected": ("svdvals|matrix_rank", _RAISES),
    "clone_keeps_batch_axis": ("view_as_complex", f"{_RAISES} .*with stride 1"),
    "kron_transposed": ("kron", ".*view size"),
    "lcm_crashes": ("lcm_?", _DIES),
    "rank_too_low_accepted": (
        "tri[lu]|householder_product|lu_unpack|lstsq|constant_pad_nd|searchsorted|multinomial",
        _ACCEPTS,
    ),
    "bad_shape_broadcast": (
        r"(select|slice)_scatter|index_(copy|add)|conv\w+|native_group_norm|_softmax_backward_data"
        r"|_?native_batch_norm\w*",
        _ACCEPTS,
    ),
    "eigvalsh_infinity_accepted": ("eigvalsh|matrix_rank", _ACCEPTS),
    "eig_gradient_unchecked": ("eig", _ACCEPTS),
    "empty_batch_tensorinv": ("tensorinv|quantile", f"{_EMPTY}raises .*INTERNAL ASSERT"),
    "empty_batch_index": (r"__getitem__|_unsafe_masked\w+", f"{_EMPTY}raises"),
    "empty_batch_mask": ("index_put_?", ".*raises .*shape of the mask"),
    "empty_batch_loop": ("block_diag|index_(add_?|select)", f"{_EMPTY}raises"),
    "empty_batch_instance_norm": (_NORMS, f"{_EMPTY}raises"),
    "empty_batch_conv": (r"conv\w+", f"{_EMPTY}raises"),
    "empty_batch_stride": ("view_as_complex", f"{_EMPTY}raises"),
    "empty_batch_pinv": ("pinv", "(empty )?(nested )?shape|raises IndexError"),
    "empty_batch_shape": (r"(?!pinv)\w+", f"{_EMPTY}(shape|raises .*{_WRONG_SHAPE_MET})"),
    "empty_batch_scalar": (r"\w+", f"{_EMPTY}raises IndexError: select"),
    "empty_batch_reshape": (r"\w+", f"{_EMPTY}raises .* 0 elements into shape"),
}
_OF_MLX = {
    "not_equal_axis": ("not_equal|logical_xor|__ne__", _ANY),
    "bitwise_unbatched_operand": (r"bitwise_\w+|\w+_shift|__(xor|and|or|[lr]shift)__", _ANY),
    "expand_dims_several": ("expand_dims", _ANY),
    "conv_nested": (r"conv\w+", "nested (values|shape)"),
    "scatter_narrow_indices": ("__setitem__", _WRONG),
    "shapeless_keeps_batch_size": (r"\w+", "dynamic (values|shape)"),
    "partition_derivative": ("partition", _WRONG),
    "quantize_nan": ("quantize", _WRONG),
    "addmm_batched_bias": (r"\w+", rf"{_RAISES} .*\[addmm\]"),
    "conv3d_batched_weight": (r"conv\w+", f"{_RAISES} .*groups != 1"),
    "searchsorted_batched_sequence": (r"\w+", f"{_RAISES} .*over the sorted sequence"),
    "svd_hangs_on_infinity": ("svd|pinv", _DIES),
    "eig_aborts": ("eig(vals)?", _DIES),
    "cummax_gradient_crashes": ("cumm(ax|in)", _DIES),
}
_OF_JAX = {
    "all_to_all_unbatched": ("all_to_all", "(nested )?(shape|raises)"),
    "rank_too_low_accepted": (r"lu_pivots\w+|tridiagonal", _ACCEPTS),
    "rng_bit_generator_first_key": ("rng_bit_generator", _WRONG),
    "ref_write_out_of_range": ("swap", _WRONG),
    "scaled_dot_symbolic_batch": (r"scaled_dot\w*", "dynamic raises"),
    "custom_vmap_jvp_nothing_batched": ("jvp of custom_vmap .*", ".*raises (Value|Index)"),
    "custom_vmap_jvp_batches_twice": ("jvp of custom_vmap .*", "(nested )?shape"),
}

BUGS = tuple(
    Bug(f"{framework}_{name}", *patterns)
    for framework, bugs in (("torch", _OF_TORCH), ("mlx", _OF_MLX), ("jax", _OF_JAX))
    for name, patterns in bugs.items()
)


def _symptom(case: Case) -> str:
    traits = ["dynamic"] * (case.levels[0].mode == Mode.DYNAMIC)
    traits += ["empty"] * any(not x.size for x in case.levels) + ["nested"] * (len(case.levels) > 1)
    return " ".join(
        [*traits, case.evidence.verdict, case.evidence.message.decode(errors="replace")]
    )


def like(calls: Sequence[OpCall], case: Case) -> dict[str, str]:
    """An attachment, if one of the calls may have met one. Only JAX's lie around others' rules."""
    ops = {re.split(r"\.|::", x.op)[-1] for x in calls if not x.rules or x.op.startswith("jvp of")}
    scripts = [
        f"docs/bugs/{bug.script}.py"
        for bug in BUGS
        if bug.script.startswith(case.function.framework.name)
        and any(re.fullmatch(bug.ops, op) for op in ops)
        and re.match(bug.symptom, _symptom(case))
    ]
    return {"known": " or ".join(scripts)} if scripts else {}
