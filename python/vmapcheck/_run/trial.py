"""The call on the example, by which a worker shows that it has the caller's function."""

from __future__ import annotations

import time
from dataclasses import dataclass, field

import numpy as np

from .._arrays.host import Host, is_inexact
from .._functions.example import describe_error
from .._functions.function import Function
from .._functions.structure import Structure, structure_of


def _are_alike(first: Host, second: Host) -> bool:
    """A library's sums may depend on where in memory an array lies."""
    if (first.dtype, first.data.shape) != (second.dtype, second.data.shape):
        return False
    if not is_inexact(first.dtype):
        return first.equals(second)
    values = first.values
    scale = np.abs(values[np.isfinite(values)]).max(initial=0)
    with np.errstate(all="ignore"):
        allowed = np.finfo(values.dtype).eps ** 0.75 * scale
        return np.allclose(values, second.values, 0, allowed, equal_nan=True)


@dataclass(frozen=True)
class Trial:
    seconds: float
    error: str = ""
    structure: Structure = field(default_factory=list)
    values: list[Host] = field(default_factory=list)

    @staticmethod
    def of(function: Function, caught: type[BaseException] = Exception) -> Trial:
        began = time.monotonic()
        try:
            function.rewind()  # which makes a first call
            result = function.result_tree(*function.fresh_inputs())
            values = [function.framework.to_host(y).copy() for y in function.tensors_in(result)]
        except caught as error:
            return Trial(time.monotonic() - began, describe_error(error))
        return Trial(time.monotonic() - began, "", structure_of(function, result), values)

    def agrees_with(self, other: Trial) -> bool:
        """A message may hold an address, so of an error only the class counts."""
        return (
            self.error.partition(":")[0] == other.error.partition(":")[0]
            and self.structure == other.structure
            and all(map(_are_alike, self.values, other.values))
        )
