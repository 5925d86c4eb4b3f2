"""Arrays in this process's own memory, between the engine and a framework."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

_NOISE = 0.02  # of the largest element

# By the engine's names. NumPy has no bf16, so that is held as its bits.
STORAGE: dict[str, np.dtype[Any]] = {
    name: np.dtype(storage)
    for name, storage in {
        "bool": "?",
        "i8": "i1",
        "i32": "i4",
        "i64": "i8",
        "f32": "f4",
        "f64": "f8",
        "u8": "u1",
        "i16": "i2",
        "u16": "u2",
        "u32": "u4",
        "u64": "u8",
        "f16": "f2",
        "bf16": "u2",
        "c64": "c8",
        "c128": "c16",
    }.items()
}

EPSILON = {
    "f16": 2**-10,
    "bf16": 2**-7,
    "f32": 2**-23,
    "c64": 2**-23,
    "f64": 2**-52,
    "c128": 2**-52,
}

# What PyTorch, JAX and MLX call them.
LONG_NAMES = {name: "bfloat16" if name == "bf16" else STORAGE[name].name for name in STORAGE}
SHORT_NAMES = {long: short for short, long in LONG_NAMES.items()}


@cache
def short_name(dtype: object) -> str:
    """The engine's name for a framework's dtype."""
    try:
        return SHORT_NAMES[str(dtype).rpartition(".")[2]]
    except KeyError:
        raise TypeError(f"vmapcheck does not know the dtype {dtype}") from None


def is_inexact(dtype: str) -> bool:
    return dtype == "bf16" or STORAGE[dtype].kind in "fc"


@dataclass(slots=True)
class Host:
    dtype: str
    # Of STORAGE[dtype], with any strides. It may be lent memory, which a traceback outlives.
    data: NDArray[Any] = field(repr=False)

    @staticmethod
    def of(dtype: str, values: object) -> Host:
        if dtype != "bf16":
            return Host(dtype, np.array(values, STORAGE[dtype]))
        bits = np.array(values, np.float32).view(np.uint32)
        return Host(dtype, np.array(bits >> 16, np.uint16))

    @property
    def values(self) -> NDArray[Any]:
        """The numbers themselves."""
        if self.dtype != "bf16":
            return self.data
        return np.array(self.data.astype(np.uint32) << 16, np.uint32).view(np.float32)

    @property
    def strides(self) -> list[int]:
        """In elements."""
        return [stride // self.data.itemsize for stride in self.data.strides]

    def copy(self) -> Host:
        return Host(self.dtype, self.data.copy())

    def repeated(self, count: int, axis: int = 0) -> Host:
        copies = np.broadcast_to(self.data, (count, *self.data.shape))
        return Host(self.dtype, np.moveaxis(copies, 0, axis))

    def is_near(self, other: Host) -> bool:
        """Loosely, as when the same values are computed in another order."""
        if self.data.shape != other.data.shape:
            return False
        scale = np.abs(self.values[np.isfinite(self.values)].astype(complex)).max(initial=0)
        return np.allclose(self.values, other.values, 0, _NOISE * scale, equal_nan=True)

    def is_rounded_like(self, other: Host, digits: float) -> bool:
        """Whether they agree in that share of the digits of the largest element."""
        if (self.dtype, self.data.shape) != (other.dtype, other.data.shape):
            return False
        if not is_inexact(self.dtype):
            return self.equals(other)
        scale = np.abs(self.values[np.isfinite(self.values)]).max(initial=0)
        with np.errstate(all="ignore"):
            allowed = EPSILON[self.dtype] ** digits * scale
            return np.allclose(self.values, other.values, 0, allowed, equal_nan=True)

    def equals(self, other: Host) -> bool:
        return (
            self.dtype == other.dtype
            and self.data.shape == other.data.shape
            and np.array_equal(self.values, other.values, equal_nan=is_inexact(self.dtype))
        )


@dataclass(slots=True)
class Strided:
    """An array as it lies in flat memory. The strides and offsets count elements."""

    memory: memoryview
    dtype: str
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    offset: int = 0  # of its first element in the memory
    lead: int = 0  # how far the memory starts past a 64-byte boundary, or a tensor's storage

    @property
    def storage(self) -> NDArray[Any]:
        return np.frombuffer(self.memory, STORAGE[self.dtype])

    @property
    def host(self) -> Host:
        """A view of the same memory."""
        storage = STORAGE[self.dtype]
        strides = [stride * storage.itemsize for stride in self.strides]
        start = self.offset * storage.itemsize
        return Host(self.dtype, np.ndarray(self.shape, storage, self.memory, start, strides))


class Staged(Strided):
    """A copy of an array, in the same layout and between guard bytes.

    A function may keep what it is given, so it never sees the engine's own memory.
    """

    __slots__ = ("_front", "buffer")

    GUARD = b"\x7b" * 64

    def __init__(self, origin: Strided) -> None:
        guard, lead = self.GUARD, origin.lead
        self._front = guard + guard[: lead * STORAGE[origin.dtype].itemsize] if lead else guard
        self.buffer = _joined((self._front, origin.memory, guard))
        self.memory = memoryview(self.buffer)[_WITHIN_GUARDS]
        self.dtype, self.shape, self.strides = origin.dtype, origin.shape, origin.strides
        self.offset, self.lead = lead + origin.offset, 0

    def has_overrun(self) -> bool:
        return not (self.buffer.startswith(self._front) and self.buffer.endswith(self.GUARD))


_joined = bytearray().join
_WITHIN_GUARDS = slice(len(Staged.GUARD), -len(Staged.GUARD))
