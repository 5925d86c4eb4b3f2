"""Tensors as expressions that give back the same values."""

from __future__ import annotations

import base64
import math
import sys
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._arrays.host import LONG_NAMES, Host, Strided, is_inexact
from .._arrays.layout import is_strided, like_example
from .program import Program
from .spelling import at

LONG = 64  # a batch of more lanes repeats PERIOD of them
PERIOD = 17
FILLER = 123  # for memory between and around a tensor's elements
_MOST_LISTED = 1200
_MOST_KEPT = 16  # elements of a tensor that is written out where larger ones are made up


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
        program.spend(len(text := number(program, values[()])))
        return text
    return f"[{', '.join(_listed(program, row) for row in values)}]"


def numpy_array(program: Program, values: NDArray[Any]) -> str:
    """Of anything but objects. Only numbers are listed; text and the like go by their bytes."""
    numpy = program.module("numpy")
    dtype: object = values.dtype.name
    if values.dtype.kind in "SUMm" or values.dtype.type is np.void:
        dtype = values.dtype.descr if values.dtype.names else values.dtype.str
    elif 0 < values.size <= _MOST_LISTED:
        return f"{numpy}.array({_listed(program, values)}, {dtype!r})"
    packed = base64.b64encode(zlib.compress(values.tobytes())).decode()
    program.spend(len(packed))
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


def _is_implied(program: Program, dtype: str) -> bool:
    if (program.framework.name, dtype) == ("torch", "f32"):
        return str(sys.modules["torch"].get_default_dtype()) == "torch.float32"
    return dtype in program.spelling.implied_dtypes


def _made_up(program: Program, host: Host) -> str:
    """An array of the same shape and range."""
    values = np.nan_to_num(host.values.real, posinf=0, neginf=0)
    method, ends = "uniform", f"{values.min():.3g}, {values.max():.3g}"
    if not is_inexact(host.dtype):
        method, ends = "integers", f"{int(values.min())}, {int(values.max()) + 1}"
    return f"{program.module('numpy')}.random.default_rng(0).{method}({ends}, {values.shape})"


def placement(program: Program, like: Any = None) -> str:
    """The keyword for that tensor's device, or else the check's. JAX's is among the settings."""
    framework = program.framework
    device = framework.device if like is None else framework.device_of(like)
    return f", device={device!r}" if device and framework.name == "torch" else ""


def literal(program: Program, host: Host, like: Any = None) -> str:
    arrays, spelling, shape = program.arrays, program.spelling, host.data.shape
    device = placement(program, like)
    dtype = dtype_name(program, host.dtype) + device
    if host.data.size == 0:
        return f"{arrays}.zeros({shape}, dtype={dtype})"
    if (axis := _tiled_axis(host)) is not None:
        lanes = literal(program, Host(host.dtype, host.data.take(range(PERIOD), axis)), like)
        return lanes + at(axis, f"{arrays}.arange({shape[axis]}) % {PERIOD}")
    make = f"{arrays}.{spelling.literal}"
    if program.makes_up_values and host.data.size > _MOST_KEPT:
        return f"{make}({_made_up(program, host)}, dtype={dtype})"
    if host.data.size > _MOST_LISTED or (host.dtype, arrays) in (("f64", "mx"), ("u64", "mx")):
        # MLX reads a list through 32-bit floats or signed integers.
        return f"{make}({numpy_array(program, host.values)}, dtype={dtype})"
    told = device if _is_implied(program, host.dtype) else f", dtype={dtype}"
    return f"{make}({_listed(program, host.values)}{told})"


def is_plain(array: Strided) -> bool:
    dense = [math.prod(array.shape[axis + 1 :]) for axis in range(len(array.shape))]
    return 0 in array.shape or (array.offset == 0 and list(array.strides) == dense)


def filled(program: Program, dtype: str, size: int, like: Any) -> str:
    options = f"dtype={dtype_name(program, dtype)}{placement(program, like)}"
    return f"torch.full(({size},), {FILLER}, {options})"


def strided(program: Program, array: Strided, storage: str, margin: int = 0) -> str:
    """A view of PyTorch's in `storage`, which has `margin` spare elements in front."""
    distinct = tuple(slice(None if stride else 1) for stride in array.strides)
    host = Host(array.dtype, array.host.data[(*distinct, ...)])
    layout = f"{host.data.shape}, {array.strides}, {array.offset + margin}"
    text = f"{storage}.as_strided({layout}).copy_({literal(program, host)})"
    return text if host.data.shape == array.shape else f"{text}.expand({array.shape})"


def laid_out(program: Program, array: Strided, like: Any = None) -> str:
    """As the framework's adapter hands it to the function."""
    if program.framework.name == "torch" and not is_plain(array):
        return strided(program, array, filled(program, array.dtype, array.storage.size, like))
    if program.framework.name == "mlx" and not array.host.data.flags.c_contiguous:
        return _mlx_view(program, array)
    return literal(program, array.host, like)


def as_it_lies(program: Program, host: Host, like: Any = None) -> str:
    """With the same strides."""
    if is_strided(host):
        return laid_out(program, like_example(host, host), like)
    return literal(program, host, like)


def _mlx_view(program: Program, array: Strided) -> str:
    storage = Host.of(array.dtype, np.full(array.storage.size, FILLER))
    view = Strided(storage.data.data, array.dtype, array.shape, array.strides, array.offset)
    view.host.data[...] = array.host.data
    layout = f"{array.shape}, {array.strides}, {array.offset}"
    return f"mx.as_strided({literal(program, storage)}, {layout})"


def is_key(tensor: Any) -> bool:
    """Whether it is a typed random key of JAX's, which the engine knows by its bits."""
    return str(tensor.dtype).startswith("key<")


def dressed(program: Program, text: str, example: Any) -> str:
    """Gives the values `text` what else the example has."""
    if is_key(example):
        implementation = str(sys.modules["jax"].random.key_impl(example))
        return f"{program.module('jax')}.random.wrap_key_data({text}, impl={implementation!r})"
    if getattr(example, "weak_type", False):
        convert = f"{program.module('jax.extend.core.primitives')}.convert_element_type_p.bind"
        dtype = f"jnp.dtype({example.dtype.name!r})"
        return f"{convert}({text}, new_dtype={dtype}, weak_type=True, sharding=None)"
    return text
