"""The calls that tests/tools/record_samples.c made in the runtime, as PyTorch's values."""

import ast
import functools
import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

import torch

ROOT = Path(__file__).parents[2]
RECORDER = ROOT / "build/tests/record_samples"

DTYPES = {
    "bool": torch.bool,
    "i8": torch.int8,
    "i32": torch.int32,
    "i64": torch.int64,
    "f32": torch.float32,
    "f64": torch.float64,
}


@dataclass(frozen=True)
class Call:
    """One sample in one dtype on one draw of values, and what the runtime made of it."""

    sample: str
    draw: str
    arguments: dict
    defaulted: list  # the names of the attributes that are at the runtime's default
    error: str | None = None
    outputs: list | None = None
    cotangents: list | None = None
    gradients: list | None = None  # for each floating tensor among the arguments
    gradient_error: str | None = None


@dataclass(frozen=True)
class Op:
    name: str  # without the namespace
    is_tensor: dict  # for each parameter, in order
    records: list

    def calls(self):
        return [Call(**_decode(record)) for record in self.records]


def _decode(value):
    match value:
        case {"dtype": str(dtype), "shape": shape, "bytes": digits}:
            if not digits:
                return torch.empty(shape, dtype=DTYPES[dtype])
            return torch.frombuffer(bytearray.fromhex(digits), dtype=DTYPES[dtype]).view(shape)
        case {"dtype": str(dtype)}:
            return DTYPES[dtype]
        case {"literal": "inf" | "-inf" | "nan" as text}:
            return float(text)
        case {"literal": text}:
            return ast.literal_eval(text)
        case dict():
            return {key: _decode(item) for key, item in value.items()}
        case list():
            return [_decode(item) for item in value]
    return value


@functools.cache
def recorded_ops():
    if not RECORDER.exists():
        raise FileNotFoundError(f"there is no {RECORDER}: `./dev python` builds it")
    lines = subprocess.run([RECORDER], stdout=subprocess.PIPE, check=True).stdout.splitlines()
    ops = (json.loads(line) for line in lines)
    named = (Op(op["name"].removeprefix("vc::"), op["is_tensor"], op["calls"]) for op in ops)
    return {op.name: op for op in named}


def map_tensors(function, arguments):
    def convert(value):
        if isinstance(value, list):
            return [convert(item) for item in value]
        return function(value) if isinstance(value, torch.Tensor) else value

    return {name: convert(value) for name, value in arguments.items()}


def tensors_in(arguments):
    found = []
    map_tensors(found.append, arguments)
    return found
