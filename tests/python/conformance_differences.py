"""Where the runtime differs from PyTorch on purpose."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import torch

from conformance_calls import map_tensors, tensors_in


@dataclass(frozen=True)
class Difference:
    """A row of the table in docs/runtime.md. It is tried only on a call that disagrees."""

    row: str  # its first cell
    ops: tuple = ()  # on each of which it must occur; if there are none, on some op
    # One of these is set.
    restate: Callable | None = None  # gives arguments on which PyTorch must agree after all
    excuses: Callable | None = None  # takes the call and what is wrong with it
    constants: tuple = ()  # the arguments that PyTorch does not differentiate by


def _promoted(arguments):
    operands = {name: value for name, value in arguments.items() if name != "condition"}
    dtypes = [tensor.dtype for tensor in tensors_in(operands)]
    if all(tensor.dim() for tensor in tensors_in(operands)):
        return arguments
    dtype = functools.reduce(torch.promote_types, dtypes)
    return arguments | map_tensors(lambda tensor: tensor.to(dtype), operands)


def _source_cut_to_index(arguments):
    index, source = arguments["index"], torch.atleast_1d(arguments["src"])
    corner = tuple(slice(extent) for extent in torch.atleast_1d(index).shape)
    return arguments | {"src": source[corner].reshape(index.shape)}


def _self_out_of_its_groups(arguments):
    if arguments["include_self"]:
        return arguments
    hidden = arguments["self"].scatter(arguments["dim"], arguments["index"], torch.nan)
    return arguments | {"self": hidden}


def _minus_infinity_as_plus(arguments):
    base = arguments["self"]
    return arguments | {"self": base.masked_fill(base.isneginf(), torch.inf)}


def _casts_non_finite_to_integer(call, _):
    return call.draw == "not finite" and call.outputs and not call.outputs[0].is_floating_point()


def _factors_non_finite(call, _):
    return not tensors_in(call.arguments)[0].isfinite().all()


def _finite_query_if_no_keys(arguments):
    query = arguments["query"]
    return arguments | {"query": query if arguments["key"].numel() else query.nan_to_num(0, 0, 0)}


def _complaint(words):
    return lambda _, problem: words in problem


def _wrong_dtype_though_empty(call, problem):
    is_empty = any(tensor.numel() == 0 for tensor in tensors_in(call.arguments))
    return is_empty and "must be of" in problem


_FLOATS_ONLY = (
    "conv1d",
    "conv2d",
    "conv_transpose2d",
    "avg_pool2d",
    "tanh_backward",
    "threshold_backward",
)
_BY_CONSTANTS = "batch_norm, nll_loss, cross_entropy"

DIFFERENCES = [
    Difference("promotion", restate=_promoted),
    Difference("ops in place", excuses=_complaint("it writes to `self` in place")),
    Difference("floats to integers", ("to", "copy_"), excuses=_casts_non_finite_to_integer),
    Difference("empty tensors", excuses=_wrong_dtype_though_empty),
    Difference(", ".join(_FLOATS_ONLY), _FLOATS_ONLY, excuses=_complaint("must be of f32 or f64")),
    Difference("floor_divide", ("floor_divide",), excuses=_complaint("PyTorch has no gradient")),
    Difference("pow.Tensor_Scalar", ("pow.Tensor_Scalar",), restate=_minus_infinity_as_plus),
    Difference("lerp", ("lerp",), excuses=_complaint("`weight` must be of")),
    Difference("no classes", ("nll_loss",), excuses=_complaint("out of range for extent 0")),
    Difference("index_add", ("index_add",), excuses=_complaint("`alpha` cannot scale")),
    Difference(
        "a larger src",
        ("scatter_add", "scatter.src", "scatter_reduce.two"),
        restate=_source_cut_to_index,
    ),
    Difference("scatter_reduce", ("scatter_reduce.two",), restate=_self_out_of_its_groups),
    Difference("solve_triangular", ("solve_triangular",), excuses=_complaint("`B` must be of")),
    Difference("qr, eigh, svd", ("qr", "eigh", "svd"), excuses=_complaint("no derivative rule")),
    Difference("qr, eigh, svd", ("qr", "eigh"), excuses=_factors_non_finite),
    Difference(
        "scaled_dot_product_attention",
        ("scaled_dot_product_attention",),
        restate=_finite_query_if_no_keys,
    ),
    Difference(_BY_CONSTANTS, ("batch_norm",), constants=("running_mean", "running_var")),
    Difference(_BY_CONSTANTS, ("nll_loss", "cross_entropy"), constants=("weight",)),
]
