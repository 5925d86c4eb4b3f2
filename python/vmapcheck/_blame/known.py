"""The bugs that docs/bugs.md lists, and how each is recognised. A test holds the two together."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from .._frameworks.calls import OpCall
from .._script import Case


class Bug(NamedTuple):
    script: str  # in docs/bugs/. It starts with the name of the framework.
    ops: str  # a pattern for the last word of an op's name
    symptom: str  # a pattern for the start of "[empty ][nested ]VERDICT MESSAGE"


_EMPTY = "empty (nested )?"
_WRONG = "(nested )?(values|overwrite|overrun)"
_ACCEPTS = "(empty )?(nested )?accepts"
_ANY = "(nested )?(values|shape|raises|crash)"

BUGS = (
    Bug("torch_index_fill_batched_value", "index_fill_?", _WRONG),
    Bug("torch_index_fill_spills", "index_fill_?", f"{_WRONG}|{_ACCEPTS}"),
    Bug("torch_batch_norm_loses_statistics", "(batch|instance)_norm", _WRONG),
    Bug("torch_embedding_reads_neighbour", "embedding", "(nested )?accepts"),
    Bug("torch_median_broadcast", "(nan)?median", _WRONG),
    Bug("torch_grid_sample_swaps_axes", r"grid_sample\w*", "(nested )?(shape|values|raises)"),
    Bug("torch_autocast_dtype", r"linear|conv\w+", "dtype"),
    Bug("torch_attention_nan_differs", "scaled_dot_product_attention", _WRONG),
    Bug("torch_flash_attention_strides", r"_scaled_dot_product_flash\w+", _WRONG),
    Bug("torch_loss_nested", "(mse|smooth_l1|huber)_loss", "nested raises"),
    Bug("torch_svdvals_infinity_rejected", "svdvals|matrix_rank", "(nested )?raises"),
    Bug("torch_masked_index_put_crashes", "_unsafe_masked_index_put_accumulate", ".*crash"),
    Bug("torch_rank_too_low_accepted", "tri[lu]|householder_product|lu_unpack|lstsq", _ACCEPTS),
    Bug(
        "torch_bad_shape_broadcast",
        r"(select|slice)_scatter|index_copy|conv\w+|native_group_norm|_softmax_backward_data",
        _ACCEPTS,
    ),
    Bug("torch_eigvalsh_infinity_accepted", "eigvalsh|matrix_rank", _ACCEPTS),
    Bug("torch_empty_batch_fft", r"\w*fft\w*|i?stft", f"{_EMPTY}raises"),
    Bug("torch_empty_batch_index", r"__getitem__|_unsafe_masked\w+", f"{_EMPTY}raises"),
    Bug("torch_empty_batch_mask", "index_put_?", f"{_EMPTY}raises"),
    Bug("torch_empty_batch_loop", "block_diag|index_add_?", f"{_EMPTY}raises"),
    Bug("torch_empty_batch_instance_norm", "instance_norm", f"{_EMPTY}raises"),
    Bug("torch_empty_batch_stride", "view_as_complex", f"{_EMPTY}raises"),
    Bug("torch_empty_batch_pinv", "pinv", f"{_EMPTY}shape"),
    Bug("torch_empty_batch_shape", r"\w*(pool|conv|pad|interpolate|norm)\w*", f"{_EMPTY}shape"),
    Bug("torch_empty_batch_scalar", r"\w+", f"{_EMPTY}raises IndexError: select"),
    Bug("torch_empty_batch_reshape", r"\w+", f"{_EMPTY}raises .* 0 elements into shape"),
    Bug("mlx_sort_negative_axis", "sort|median", _WRONG),
    Bug("mlx_partition_flattens", "(arg)?partition|topk", _ANY),
    Bug("mlx_bitwise_unbatched_operand", r"bitwise_\w+|\w+_shift|__(xor|and|or|[lr]shift)__", _ANY),
    Bug("mlx_conv_nested", r"conv\w+", "nested (values|shape|raises)"),
    Bug("mlx_view_last_axis", "view", _ANY),
    Bug("mlx_divmod_second_output", "divmod", _ANY),
    Bug("mlx_addmm_batched_bias", "addmm", _ANY),
    Bug("mlx_take_transposed", "take", _WRONG),
    Bug("mlx_cross_reversed", "cross|split", _WRONG),
    Bug("jax_approx_max_k_nan", "approx_(max|top)_k", _WRONG),
    Bug("jax_all_to_all_unbatched", "all_to_all", "(nested )?(shape|raises)"),
    Bug("jax_svd_hangs_on_infinity", "_?svd|_?pinv", ".*(hang|plain_call)"),
    Bug("jax_custom_vmap_jvp_nothing_batched", "jvp of custom_vmap .*", ".*raises (Value|Index)"),
    Bug("jax_custom_vmap_jvp_batches_twice", "jvp of custom_vmap .*", "(nested )?shape"),
)


def _symptom(case: Case) -> str:
    traits = ["empty"] * any(not x.size for x in case.levels) + ["nested"] * (len(case.levels) > 1)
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
