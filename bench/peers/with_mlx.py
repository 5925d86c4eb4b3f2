"""The workloads in MLX."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from importlib.metadata import version
from typing import Any

import mlx.core as mx
import numpy as np

from peers.workloads import NORM_EPSILON, Array, Function, common_forms, join

mx.set_default_device(mx.Device(mx.cpu))

VERSION = version("mlx")
vmap = mx.vmap


def _conv(x: Array, w: Array) -> Array:
    """MLX wants the channels last."""
    image = mx.conv2d(x.transpose(1, 2, 0)[None], w.transpose(0, 2, 3, 1), padding=1)
    return image[0].transpose(2, 0, 1)


def _pad(x: Array) -> Array:
    """`mx.pad` has no rule."""
    for axis in (1, 2):
        edge = mx.zeros((*x.shape[:axis], 1, *x.shape[axis + 1 :]), x.dtype)
        x = mx.concatenate([edge, x, edge], axis)
    return x


FORMS = join(
    common_forms(
        mx,
        relu=lambda x: mx.maximum(x, 0),
        softmax=partial(mx.softmax, axis=-1),
        pad=_pad,
        grad=mx.grad,
    ),
    {
        "layer_norm": {"fast.layer_norm": partial(mx.fast.layer_norm, eps=NORM_EPSILON)},
        "sort64": {"sort": mx.sort},
        "gather": {"take_along_axis": partial(mx.take_along_axis, axis=0)},
        "solve8": {"solve": mx.linalg.solve},
        "cholesky8": {"cholesky": mx.linalg.cholesky},
        "conv_ensemble": {"conv2d": _conv},
    },
)

to_numpy = np.array


def from_numpy(array: Array) -> Array:
    """Unless it is told the dtype, MLX narrows f64."""
    return mx.array(array, dtype=getattr(mx, array.dtype.name))


def _evaluating(function: Function, inputs: list[Array]) -> Callable[[], Any]:
    def call() -> Any:
        results = function(*inputs)
        mx.eval(results)
        return results

    return call


MODES = {
    "eager": _evaluating,
    "mx.compile": lambda function, inputs: _evaluating(mx.compile(function), inputs),
}
SLOW_TO_PREPARE: dict[str, Function] = {}
calling = nullcontext
