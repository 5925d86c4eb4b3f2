"""JAX's public functions, on the calls that their docstrings make."""

from __future__ import annotations

import inspect
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from typing import Any, ClassVar
from unittest.mock import patch

import jax
import numpy as np

from .._arrays.domain import DomainLike
from .._coverage import ops_of
from .._examples import Call
from .._frameworks.base import Tensor
from .._functions.function import Function
from .docstrings import run_examples
from .guesses import AXIS_NAME
from .library import Callee, Library
from .source import SampleMaker

# By the prefix of their functions' names.
_MODULES = {
    **{f"jnp{part}": f"jax.numpy{part}" for part in ("", ".fft", ".linalg")},
    **{f"lax{part}": f"jax.lax{part}" for part in ("", ".linalg")},
    **{f"jax.{part}": f"jax.{part}" for part in ("image", "nn", "ops", "random")},
    **{
        f"jax.scipy.{part}": f"jax.scipy.{part}"
        for part in ("fft", "linalg", "ndimage", "signal", "special")
    },
}
_GRANTED = {"jax": jax, "jnp": jax.numpy, "lax": jax.lax, "np": np}


@cache
def _functions() -> dict[str, Callee]:
    return {
        f"{prefix}.{name}": member
        for prefix, module in _MODULES.items()
        for name, member in vars(import_module(module)).items()
        if callable(member) and not inspect.isclass(member) and not name.startswith("_")
    }


class _Jax(Library):
    name = "jax"
    imports = "import jax\nimport jax.numpy as jnp\nfrom jax import lax"
    idioms: ClassVar[Mapping[str, str]] = {
        "slice": "f = lambda x: x[1:, ::-2]",
        "index": "f = lambda x, indices: x[:, indices]",
        "index.pair": "f = lambda x, row_index, column_index: x[row_index, column_index]",
        **{
            f"at.{how}": f"f = lambda x, indices, y: x.at[indices].{how}(y)"
            for how in ("set", "add", "subtract", "multiply", "min", "max")
        },
        "lax.cond": "f = lambda x, pred, y: lax.cond(pred, jnp.add, jnp.multiply, x, y)",
        "lax.switch": "f = lambda x, index: lax.switch(index, [jnp.square, jnp.negative], x)",
        "lax.scan": "f = lambda x, y: lax.scan(lambda sum, row: (sum + row, sum), y, x)",
        "lax.fori_loop": "f = lambda x, index: lax.fori_loop(0, index, lambda i, y: y * 2 + i, x)",
        "lax.reduce": "f = lambda x: lax.reduce(x, 0.5, lambda a, b: lax.max(a, b), (0,))",
        "lax.reduce_window": "f = lambda x: [\n"
        "    lax.reduce_window(x, first, join, (2, 2), (1, 2), 'SAME')\n"
        "    for first, join in ((-jnp.inf, lax.max), (jnp.inf, lax.min), (0.0, lax.add))\n]",
        "lax.reduce_window.general": "f = lambda x: "
        "lax.reduce_window(x, 1.0, lax.mul, (2, 2), (1, 2), 'VALID')",
        "lax.while_loop": "f = lambda x, index: lax.while_loop(\n"
        "    lambda s: s[0] < jnp.minimum(index, 4), lambda s: (s[0] + 1, s[1] * 2), (0, x)\n)",
        "lax.select_n": "f = lambda x, mask, y: lax.select_n(mask, x, y)",
        "lax.dot_general": "f = lambda x, y: lax.dot_general(x, y, (((0,), (0,)), ((1,), (1,))))",
        "lax.ragged_dot": "f = lambda x, y: "
        "lax.ragged_dot(x, jnp.stack([y, -y]), jnp.array([1, len(x) - 1]))",
        "lax.conv_general_dilated.groups": "f = lambda x, w: lax.conv_general_dilated(\n"
        "    x.reshape(1, 2, -1), w.reshape(-1, 1, 2), (2,), 'SAME', feature_group_count=2\n)",
        "lax.conv_general_dilated_local": "f = lambda x, w: lax.conv_general_dilated_local(\n"
        "    x.reshape(1, 2, 6), w.reshape(1, 4, 3), (2,), 'VALID', (2,)\n)",
        "lax.conv_transpose": "f = lambda x, w: "
        "lax.conv_transpose(x.reshape(1, -1, 2), w.reshape(2, 2, -1), (2,), 'SAME')",
        **{
            f"lax.scatter{how}": f"f = lambda x, indices, y: lax.scatter{how}(\n"
            "    x, indices[:, None], y[:2], lax.ScatterDimensionNumbers((1,), (0,), (0,))\n)"
            for how in ("_sub", "_mul", "_min", "_max")
        },
        "lax.reshape": "f = lambda x: lax.reshape(x, (2, x.size // 2), range(x.ndim)[::-1])",
        "lax.custom_root": "f = lambda x, y: lax.custom_root(\n"
        "    lambda v: v * y - x, x, lambda *_: x / y, lambda g, b: b / g(jnp.ones_like(b))\n)",
        "lax.platform_dependent": "f = lambda x: "
        "lax.platform_dependent(x, cpu=jnp.square, default=jnp.negative)",
        "lax.pshuffle": "f = lambda x, axis_name: lax.pshuffle(x, axis_name, [1, 2, 0])",
        "lax.rng_bit_generator": "f = lambda key: lax.rng_bit_generator(jnp.tile(key, 2), (2, 3))",
        "lax.fft": "f = lambda x: lax.fft(x, lax.FftType.RFFT, x.shape[-1:])",
        "lax.split": "f = lambda x, axis: lax.split(x, (1, x.shape[axis] - 1), axis % x.ndim)",
        "lax.reduce_precision": "f = lambda x: lax.reduce_precision(x, 5, 10)",
        "lax.custom_linear_solve": "f = lambda x, y: "
        "lax.custom_linear_solve(lambda v: v * y, x, lambda _, b: b / y, symmetric=True)",
        "lax.axis_index": "f = lambda x, axis_name: x * lax.axis_index(axis_name)",
        "lax.ppermute": "f = lambda x, axis_name: "
        "lax.ppermute(x, axis_name, [(0, 1), (1, 2), (2, 0)])",
        "at.apply": "f = lambda x, indices: x.at[indices].apply(jnp.negative)",
        "ref": "def f(x, index, y):\n    ref = jax.new_ref(x)\n    old = ref[index]\n"
        "    ref[index] = y\n    jax.ref.addupdate(ref, 0, y)\n    return old, jax.freeze(ref)",
        "jax.checkpoint": "from jax.ad_checkpoint import checkpoint_name\n\n"
        "f = lambda x, y: jax.checkpoint(lambda a: checkpoint_name(a * y, 'product'))(x)",
        "jax.custom_batching.sequential_vmap": "f = lambda x, y: "
        "jax.custom_batching.sequential_vmap(jnp.multiply)(x, y)",
        "jax.device_put": "f = lambda x: jax.device_put(x, jax.devices('cpu')[0])",
        "jax.pure_callback": "f = lambda x: jax.pure_callback(\n"
        "    abs, jax.ShapeDtypeStruct(x.shape, x.dtype), x, vmap_method='sequential'\n)",
        "jax.random.key": "f = lambda index: jax.random.key_data(jax.random.key(index))",
        "jax.extend.random.threefry_2x32": "from jax.extend.random import threefry_2x32\n\n"
        "f = lambda key, x: threefry_2x32(key, x)",
        "jax.nn.dot_product_attention": "f = lambda x, y, z: "
        "jax.nn.dot_product_attention(x[:, None], y[:, None], z[:, None], is_causal=True)",
        "jax.image.resize": "f = lambda x: jax.image.resize(x, (5, 2), 'linear')",
        "jax.image.scale_and_translate": "f = lambda x, scale, shift: "
        "jax.image.scale_and_translate(\n"
        "    x, (5, 2), (0, 1), scale[0, :2], shift[0, :2], 'linear'\n)",
    }
    left_out: ClassVar[Mapping[str, str]] = {
        r"jnp\.(load|save\w*|fromfile|\w*printoptions)": "it acts outside its call",
        r"(jnp|lax)\.empty\w*": "its values are undefined",
    }
    domains: ClassVar[Mapping[str, Mapping[int, DomainLike]]] = {
        r"at\.set": {1: "distinct"},
    }

    def functions(self) -> Mapping[str, Callee]:
        return _functions()

    def recorded(self, name: str) -> list[Call]:
        """The recorder of op calls sees primitives, whose parameters no script could spell."""
        (prefix, _, attribute), function, calls = name.rpartition("."), _functions()[name], []

        def spy(*args: Any, **kwargs: Any) -> Any:
            calls.append(Call(*args, **kwargs))
            return function(*args, **kwargs)

        with patch.object(import_module(_MODULES[prefix]), attribute, spy):
            run_examples(name, function.__doc__, {**_GRANTED, attribute: spy})
        return calls

    def trace(self, function: Function) -> None:
        lanes = [(AXIS_NAME, 3)] if function.batching.axis_name else None
        inputs = function.fresh_inputs()
        jax.make_jaxpr(lambda *x: function.bound_to(*x)(), axis_env=lanes)(*inputs)

    def key(self) -> Tensor:
        return jax.random.PRNGKey(0)


def entries(device: str) -> Mapping[str, SampleMaker]:
    """The device is JAX's default wherever they run."""
    return _Jax().entries()


def primitives_with_rules() -> set[str]:
    return {op.name for op in ops_of("jax") or () if op.status == "rule" and not op.note}
