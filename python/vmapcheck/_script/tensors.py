"""Tensors as expressions that give back the same values."""

from __future__ import annotations

import base64
import math
import sys
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._host import LONG_NAMES, Host, Staged
from .program import Program
from .spelling import at

LONG = 64  # a batch of more lanes repeats PERIOD of them
PERIOD = 17
FILLER = 123  # for memory between and around a tensor's elements
_MOST_LISTED = 1200


def number(program: Program, value: Any) -> str:
    """Of Python's or NumPy's, in the fewest digits that its own type needs."""
    if isinstance(value, (complex, np.complexfloating)):
        return f"complex({number(program, value.real)}, {number(program, value.imag)})"
    if not isinstance(value, (float, np.floating)):
        return str(value)
    if not math.isfinite(value):
        program.imports.add("from math import inf, nan")
        return str(float(value))
    short = float(str(value))
    return repr(short if type(value)(short) == value else float(value))


def _listed(program: Program, values: Any) -> str:
    if np.ndim(values) == 0:
        return number(program, values[()])
    return f"[{', '.join(_listed(program, row) for row in values)}]"


def numpy_array(program: Program, values: NDArray[Any]) -> str:
    numpy, dtype = program.module("numpy"), values.dtype.name
    if 0 < values.size <= _MOST_LISTED:
        return f"{numpy}.array({_listed(program, values)}, {dtype!r})"
    packed = base64.b64encode(zlib.compress(values.tobytes())).decode()
    data = f"{program.module('zlib')}.decompress({program.module('base64')}.b64decode({packed!r}))"
    return f"{numpy}.frombuffer({data}, {dtype!r}).reshape({values.shape}).copy()"


def dtype_name(program: Program, dtype: str) -> str:
    return (
        f"{program.arrays}.{program.spelling.bool_name if dtype == 'bool' else LONG_NAMES[dtype]}"
    )


def _tiled_axis(host: Host) -> int | None:
    for axis, extent in enumerate(host.data.shape):
        if extent > LONG:
            repeated = host.data.take(np.arange(extent) % PERIOD, axis)
            if repeated.tobytes() == host.data.tobytes():
                return axis
    return None


def literal(program: Program, host: Host) -> str:
    arrays, spelling, shape = program.arrays, program.spelling, host.data.shape
    dtype = dtype_name(program, host.dtype)
    if host.data.size == 0:
        return f"{arrays}.zeros({shape}, dtype={dtype})"
    if (axis := _tiled_axis(host)) is not None:
        lanes = literal(program, Host(host.dtype, host.data.take(range(PERIOD), axis)))
        return lanes + at(axis, f"{arrays}.arange({shape[axis]}) % {PERIOD}")
    make = f"{arrays}.{spelling.literal}"
    if host.data.size > _MOST_LISTED or (host.dtype, arrays) in (("f64", "mx"), ("u64", "mx")):
        # MLX reads a list through 32-bit floats or signed integers.
        return f"{make}({numpy_array(program, host.values)}, dtype={dtype})"
    told = "" if host.dtype in spelling.implied_dtypes else f", dtype={dtype}"
    return f"{make}({_listed(program, host.values)}{told})"


def is_plain(staged: Staged) -> bool:
    dense = [math.prod(staged.shape[axis + 1 :]) for axis in range(len(staged.shape))]
    return 0 in staged.shape or (staged.offset == 0 and list(staged.strides) == dense)


def filled(program: Program, dtype: str, size: int) -> str:
    return f"torch.full(({size},), {FILLER}, dtype={dtype_name(program, dtype)})"


def strided(program: Program, staged: Staged, storage: str = "", margin: int = 0) -> str:
    """In its own layout, in PyTorch. `storage` has `margin` spare elements in front."""
    if is_plain(staged) and not storage:
        return literal(program, staged.host)
    distinct = tuple(slice(None if stride else 1) for stride in staged.strides)
    host = Host(staged.dtype, staged.host.data[(*distinct, ...)])
    shape, text = host.data.shape, literal(program, host)
    storage = storage or filled(program, staged.dtype, staged.storage.size)
    text = (
        f"{storage}.as_strided({shape}, {staged.strides}, {staged.offset + margin}).copy_({text})"
    )
    return text if shape == staged.shape else f"{text}.expand({staged.shape})"


def is_key(tensor: Any) -> bool:
    """Whether it is a typed random key of JAX's, which the engine knows by its bits."""
    return str(tensor.dtype).startswith("key<")


def dressed(program: Program, text: str, example: Any) -> str:
    """Gives the values `text` what else the example has."""
    if is_key(example):
        implementation = str(sys.modules["jax"].random.key_impl(example))
        return f"{program.module('jax')}.random.wrap_key_data({text}, impl={implementation!r})"
    return text
