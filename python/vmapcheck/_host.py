"""Arrays in this process's own memory, between the engine and a framework."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

_NOISE = 0.02  # of the largest element

# The engine's dtypes, in its order. NumPy has no bf16, so that is held as its bits.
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
DTYPES = tuple(STORAGE)
DTYPE_NUMBERS = {name: number for number, name in enumerate(DTYPES)}

# What PyTorch, JAX and MLX call them.
LONG_NAMES = {name: "bfloat16" if name == "bf16" else STORAGE[name].name for name in DTYPES}
SHORT_NAMES = {long: short for short, long in LONG_NAMES.items()}


class UnsupportedDtypeError(TypeError):
    def __init__(self, dtype: object) -> None:
        super().__init__(f"vmapcheck does not know the dtype {dtype}")


def short_name(dtype: object) -> str:
    """The engine's name for a framework's dtype."""
    try:
        return SHORT_NAMES[str(dtype).rpartition(".")[2]]
    except KeyError:
        raise UnsupportedDtypeError(dtype) from None


def is_inexact(dtype: str) -> bool:
    return dtype == "bf16" or STORAGE[dtype].kind in "fc"


@dataclass(frozen=True)
class Host:
    dtype: str
    data: NDArray[Any]  # of STORAGE[dtype], with any strides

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

    def copy(self) -> Host:
        return Host(self.dtype, self.data.copy())

    def repeated(self, count: int) -> Host:
        return Host(self.dtype, np.broadcast_to(self.data, (count, *self.data.shape)))

    def is_near(self, other: Host) -> bool:
        """Loosely, as when the same values are computed in another order."""
        if self.data.shape != other.data.shape:
            return False
        scale = np.abs(self.values[np.isfinite(self.values)].astype(complex)).max(initial=0)
        return np.allclose(self.values, other.values, 0, _NOISE * scale, equal_nan=True)

    def equals(self, other: Host) -> bool:
        return (
            self.dtype == other.dtype
            and self.data.shape == other.data.shape
            and np.array_equal(self.values, other.values, equal_nan=is_inexact(self.dtype))
        )


# From the engine: the bytes that an array spans, its dtype, shape and strides, the offset of its
# first element in those bytes, and how far they start past a 64-byte boundary. All but the bytes
# count elements.
ArraySpec = tuple[memoryview, int, tuple[int, ...], tuple[int, ...], int, int]

_GUARD = b"\x7b" * 64


class Staged:
    """A copy of one of the engine's arrays, in the same layout and between guard bytes.

    A function may keep what it is given, so it never sees the engine's own memory.
    """

    __slots__ = ("_origin", "_start", "buffer", "dtype", "offset", "shape", "strides")

    START = len(_GUARD)  # of the storage, which `offset` and `strides` count elements in

    def __init__(self, spec: ArraySpec) -> None:
        self._origin, number, self.shape, self.strides, first, lead = spec
        self.dtype = DTYPES[number]
        self.offset = lead + first
        self._start = self.START + lead * STORAGE[self.dtype].itemsize
        self.buffer = bytearray(_GUARD[:1] * self._start)
        self.buffer += self._origin
        self.buffer += _GUARD

    @property
    def storage(self) -> NDArray[Any]:
        """The flat array that this is a view of."""
        storage = STORAGE[self.dtype]
        count = (len(self.buffer) - 2 * len(_GUARD)) // storage.itemsize
        return np.frombuffer(self.buffer, storage, count, self.START)

    @property
    def host(self) -> Host:
        size = STORAGE[self.dtype].itemsize
        strides = tuple(stride * size for stride in self.strides)
        start = self.START + self.offset * size
        return Host(
            self.dtype, np.ndarray(self.shape, STORAGE[self.dtype], self.buffer, start, strides)
        )

    def write_back(self) -> bool:
        """Shows the engine any writes. False if one fell outside the array's span."""
        end = len(self.buffer) - len(_GUARD)
        self._origin[:] = memoryview(self.buffer)[self._start : end]
        return self.buffer.endswith(_GUARD) and self.buffer.startswith(_GUARD[:1] * self._start)
