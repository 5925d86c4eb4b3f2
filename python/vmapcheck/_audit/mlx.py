"""MLX's public functions, on the calls that its docstrings and those of its layers make."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar

import mlx.core as mx
import numpy as np

from .._arrays.domain import DomainLike
from .._examples import Call
from .._frameworks.base import Tensor
from .._frameworks.calls import OpCall, recorder_of
from .._functions.function import Function
from .docstrings import run_examples
from .library import Callee, Library
from .source import SampleMaker

_MODULES = {"mx": mx, **{f"mx.{x}": getattr(mx, x) for x in ("fast", "fft", "linalg", "random")}}
_OF_ARRAYS = re.compile(r"def \w+\(.*\barray\b.*\) -> .*\barray\b", re.DOTALL)
_NO_OP = re.compile(r"load|jvp|vjp|\w+_kernel|from_dlpack")

_CLASS = re.compile(r"^class (?:MLX_API )?\w+ : public \w+ \{.*?^\};", re.DOTALL | re.MULTILINE)
_HAS_RULE = re.compile(r"DEFINE_VMAP\(\)|> vmap\(")
_NAME = re.compile(r'DEFINE_NAME\((\w+)\)|return "([\w ]+)";')


@cache
def _functions() -> dict[str, Callee]:
    return {
        f"{prefix}.{name}": member
        for prefix, module in _MODULES.items()
        for name, member in vars(module).items()
        if type(member).__name__ == "nb_func"
        and any(_OF_ARRAYS.match(overload[0]) for overload in member.__nb_signature__)
        and not _NO_OP.fullmatch(name)
    }


class _Mlx(Library):
    name = "mlx"
    imports = "import mlx.core as mx"
    idioms: ClassVar[Mapping[str, str]] = {
        "astype": "f = lambda x, dtype: x.astype(dtype)",
        "slice": "f = lambda x: x[1:, ::-2]",
        "index": "f = lambda x, indices: x[:, indices]",
        "index.pair": "f = lambda x, row_index, column_index: x[row_index, column_index]",
        "mx.dequantize": "f = lambda w: mx.dequantize(*mx.quantize(w))",
        "mx.quantized_matmul": "f = lambda x, w: mx.quantized_matmul(x, *mx.quantize(w))",
        "mx.from_fp8": "f = lambda x: mx.from_fp8(mx.to_fp8(x))",
        "mx.einsum": "f = lambda x, y: mx.einsum('ij,jk->ki', x, y)",
        "mx.slice": "f = lambda x, index: "
        "mx.slice(x, mx.clip(index, 0, 1).reshape(1), (0,), (2, *x.shape[1:]))",
        "mx.slice_update": "f = lambda x, index: "
        "mx.slice_update(x, -x[:1], mx.clip(index, 0, 1).reshape(1), (0,))",
        "mx.array_equal.nan": "f = lambda x, y: mx.array_equal(x, y, equal_nan=True)",
        # On either side of the chosen element, the order is not defined.
        "mx.partition": "def f(x, axis):\n    y = mx.partition(x, 1, axis)\n"
        "    return mx.take(y, 1, axis), mx.sort(y, axis)",
        "mx.argpartition": "def f(x, axis):\n"
        "    y = mx.take_along_axis(x, mx.argpartition(x, 1, axis), axis)\n"
        "    return mx.take(y, 1, axis), mx.sort(y, axis)",
        "mx.topk": "f = lambda x, axis: mx.sort(mx.topk(x, 2, axis), axis)",
        "slice_update": "def f(x, y):\n    z = x * 1\n    z[1:3] = y\n    return z",
        "at.set": "def f(x, indices, y):\n    z = x * 1\n    z[indices] = y\n    return z",
        "mask.set": "def f(x, mask, y):\n    z = x * 1\n    z[mask] = y\n    return z",
        **{
            f"at.{how}{kind}": f"f = lambda x, {indices}y: x.at[{place}].{how}(y)"
            for how in ("add", "multiply", "minimum", "maximum")
            for kind, indices, place in (("", "indices, ", "indices"), (".slice", "", "1:3"))
        },
    }
    left_out: ClassVar[Mapping[str, str]] = {
        r"mx\.empty\w*": "its values are undefined",
        r"mx\.(gather_qq?mm|qqmm)": "it takes packed weights, and may crash on others",
    }
    domains: ClassVar[Mapping[str, Mapping[int, DomainLike]]] = {}

    def functions(self) -> Mapping[str, Callee]:
        return _functions()

    @cached_property
    def _calls(self) -> dict[str, list[Call]]:
        """MLX has few examples and runs them quickly, so each function gets its calls from all."""
        calls, layers = defaultdict(list), import_module("mlx.nn")
        granted = {"mx": mx, "nn": layers, "np": np, "la": mx.linalg}

        def watch(call: OpCall, proceed: Callable[[], Any]) -> Any:
            calls[call.op].append(Call(*call.args, **call.kwargs))
            return proceed()

        documented = {**_functions(), **vars(layers), **vars(layers.losses)}
        mx.random.seed(0)
        with recorder_of(self.framework).recording(watch):
            for name, member in documented.items():
                if callable(member):
                    run_examples(name, member.__doc__, granted)
        return calls

    def recorded(self, name: str) -> list[Call]:
        return self._calls[name]

    def trace(self, function: Function) -> None:
        inputs, is_complex = function.fresh_inputs(), function.examples[0].dtype == "c64"
        function(*inputs)
        if is_complex and self.framework.may_abort(function, inputs, ["c64"]):
            raise TypeError("MLX would find out only as it computes, and abort")

    def key(self) -> Tensor:
        return mx.random.key(0)


def entries(device: str) -> Mapping[str, SampleMaker]:
    return _Mlx().entries()


def primitives_with_rules() -> set[str]:
    """MLX cannot list its rules, but the C++ headers that come with it declare them."""
    folders = (Path(folder, "include", "mlx") for folder in import_module("mlx").__path__)
    headers = (path.read_text() for folder in folders for path in folder.glob("*primitives.h"))
    classes = (body for header in headers for body in _CLASS.findall(header))
    return {"".join(x) for body in classes if _HAS_RULE.search(body) for x in _NAME.findall(body)}
