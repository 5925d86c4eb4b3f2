"""What differs between releases of MLX. Importing this refuses one that is too old."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager

import mlx.core as mx

from ..release import require

VERSION: str = vars(mx)["__version__"]  # its stubs lack this

require("MLX", VERSION, "0.28")

_FLAGS_OFFSET = 21 * ctypes.sizeof(ctypes.c_void_p)  # of `tp_flags`, in CPython's type objects
_IMMUTABLE = 1 << 8


@contextmanager
def changeable(kind: type) -> Iterator[None]:
    """Lets a class's methods be replaced, as they could be before 0.32."""
    flags, lock = ctypes.c_ulong.from_address(id(kind) + _FLAGS_OFFSET), kind.__flags__ & _IMMUTABLE
    if flags.value != kind.__flags__:
        raise NotImplementedError("this interpreter lays its classes out in an unknown way")
    flags.value &= ~lock
    try:
        yield
    finally:
        flags.value |= lock


def excuse(error: Exception) -> str | None:
    """The gradient of what lanes share is a sum, and 0.28 has no forward mode for any sum."""
    if "[Primitive::jvp] Not implemented for Sum" in str(error):
        return "some forward-mode derivatives were not tried: this MLX has no jvp of a sum"
    return None
