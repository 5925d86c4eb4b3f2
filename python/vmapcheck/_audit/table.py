"""Samples written as source text, for the frameworks that ship none of their own.

A table maps a list of parameters, such as "x: real[3,4], i: index4[2]", to expressions of them.
Each expression is one sample of the first function that it calls, or of the name before its "=>".
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from .. import _frameworks
from .._arrays.domain import Domain
from .._arrays.host import Host
from .._check import make_sample
from .._functions.function import Function
from .._functions.sample import Sample
from .source import SampleMaker, function_from

Table = Mapping[str, Sequence[str]]

_PARAMETER = re.compile(r"(\w+): ([a-z]+)(\d*)\[([\d,]*)\]")

# The dtype and the domain of each kind of argument. The kinds "index" and "distinct" end in the
# extent that they index.
_KINDS = {
    "real": ("f32", Domain()),
    "half": ("bf16", Domain()),
    "complex": ("c64", Domain()),
    "positive": ("f32", Domain("positive")),
    "unit": ("f32", Domain(range=(0.05, 0.95))),
    "sorted": ("f32", Domain("sorted distinct")),
    "definite": ("f32", Domain("positive_definite")),
    "invertible": ("f32", Domain("invertible")),
    "lower": ("f32", Domain("lower invertible")),
    "bool": ("bool", Domain()),
    "int": ("i32", Domain(range=(1, 9))),
    "key": ("u32", Domain(range=(0, 2**32 - 1))),
    "index": ("i32", Domain()),
    "distinct": ("i32", Domain("distinct")),
}


def _example(dtype: str, shape: tuple[int, ...], domain: Domain) -> Host:
    """It has only to be valid, since the engine draws the values that it tries."""
    if domain.index:
        return Host.of(dtype, np.resize(np.arange(domain.index), shape))
    if len(shape) == 2:
        return Host.of(dtype, np.eye(*shape) if "definite" in domain.words else np.tri(*shape))
    return Host.of(dtype, np.ones(shape))


def _sample(framework: str, template: str, parameters: str, expression: str) -> Sample:
    examples, domains = [], {}
    for name, kind, extent, extents in _PARAMETER.findall(parameters):
        dtype, domain = _KINDS[kind]
        index = int(extent) if extent else None
        domains[name] = Domain(domain.words, range=domain.range, index=index)
        shape = tuple(map(int, re.findall(r"\d+", extents)))
        examples.append(
            _frameworks.load(framework).from_host(_example(dtype, shape, domains[name]))
        )
    source = template.format(f"lambda {', '.join(domains)}: {expression}")
    return make_sample(Function(function_from(source), examples), domains=domains)


def _samples(framework: str, template: str, rows: Sequence[tuple[str, str]]) -> list[Sample]:
    return [_sample(framework, template, *row) for row in rows]


def entries_of(framework: str, template: str, prefix: str, own: Table) -> dict[str, SampleMaker]:
    """The common table, with `prefix` for its `xp`, and the framework's `own`.

    `template` is the statements that define `f`, with a field for the lambda.
    """
    rows: dict[str, list[tuple[str, str]]] = {}
    for parameters, lines in (*_COMMON.items(), *own.items()):
        for line in lines:
            label, _, expression = line.replace("xp.", f"{prefix}.").rpartition(" => ")
            name = label or expression.partition("(")[0]
            rows.setdefault(name, []).append((parameters, expression))
    return {name: partial(_samples, framework, template, rows[name]) for name in sorted(rows)}


def each(names: str, arguments: str, module: str = "xp") -> list[str]:
    """The same call of several functions."""
    return [f"{module}.{name}({arguments})" for name in names.split()]


# What JAX and MLX both spell as NumPy does.
_COMMON: Table = {
    "x: real[3]": [
        *each("abs exp tanh sin floor sign isnan round diag", "x"),
        "xp.meshgrid(x, x)",
    ],
    "x: positive[3]": each("log sqrt", "x"),
    "x: real[3,4]": [
        *each("sum max argmax cumsum sort var", "x, axis=-1"),
        *each("prod min argmin cumprod argsort mean", "x, axis=0"),
        *each("std transpose trace zeros_like", "x"),
        *each("tril triu diagonal", "x, 1"),
        "xp.reshape(x, (2, -1))",
        "xp.expand_dims(x, -2)",
        "xp.broadcast_to(x, (2, 3, 4))",
        "xp.split(x, 2, axis=-1)",
        "xp.roll(x, 1, axis=0)",
        "xp.repeat(x, 2, axis=1)",
        "xp.tile(x, (2, 1))",
        "xp.pad(x, ((1, 0), (0, 2)))",
        "xp.linalg.norm(x, axis=-1)",
        "slice => x[1:, ::-2]",
        *each("rfft fft2", "x", "xp.fft"),
    ],
    "x: real[3,1]": ["xp.squeeze(x)"],
    "x: real[2,3,4]": ["xp.moveaxis(x, 0, -1)", "xp.swapaxes(x, 0, 1)"],
    "x: half[3,4]": ["astype => x.astype(xp.float32)"],
    "x: bool[3,4]": each("any all", "x, axis=-1"),
    "z: complex[3,4]": [*each("fft ifft irfft", "z, axis=0", "xp.fft"), "xp.conj(z)"],
    "x: real[2,3], y: real[3]": each("add multiply maximum less", "x, y"),
    "x: real[3], y: real[3]": [
        *each("subtract arctan2 logaddexp outer inner kron convolve", "x, y"),
        "xp.stack([x, y], axis=-1)",
        "xp.linalg.cross(x, y)",
    ],
    "x: positive[3], y: positive[]": each("divide power", "x, y"),
    "i: int[3], j: int[3]": each("remainder divmod bitwise_xor left_shift", "i, j"),
    "x: real[3,4], y: real[3,2]": ["xp.concatenate([x, y], axis=-1)"],
    "x: real[3,4], y: real[4,2]": [
        "xp.matmul(x, y)",
        "xp.tensordot(x, y, 1)",
        "xp.einsum('ij,jk->ki', x, y)",
    ],
    "x: real[3,4], y: real[4]": ["xp.matmul(x, y)"],
    "c: bool[3], x: real[3], y: real[]": ["xp.where(c, x, y)"],
    "x: real[3], low: real[], high: real[]": ["xp.clip(x, low, high)"],
    "x: real[3,4], i: index4[2]": [
        "xp.take(x, i, axis=1)",
        "index => x[:, i]",
        "at.add => x.at[:, i].add(1.0)",
    ],
    "x: real[3,4], i: index4[3,2]": ["xp.take_along_axis(x, i, axis=1)"],
    "x: real[3,4], i: index3[2], j: index4[2]": ["index => x[i, j]"],
    "x: real[4], i: index4[3], y: real[3]": [
        "at.add => x.at[i].add(y)",
        "at.multiply => x.at[i].multiply(y)",
    ],
    "a: definite[3,3]": each("cholesky eigh eigvalsh", "a", "xp.linalg"),
    "a: invertible[3,3]": each("inv qr svd pinv", "a", "xp.linalg"),
    "a: invertible[3,3], b: real[3]": ["xp.linalg.solve(a, b)"],
}
