"""The call on the example, by which a worker shows that it has the caller's function."""

from __future__ import annotations

import time
from dataclasses import dataclass, field

from .._arrays.host import Host
from .._functions.example import DIGITS_OF_ATOMICS, describe_error
from .._functions.function import Function
from .._functions.structure import Structure, structure_of

_DIGITS = 0.75  # a library's sums may depend on where in memory an array lies


@dataclass(frozen=True)
class Trial:
    seconds: float
    error: str = ""
    structure: Structure = field(default_factory=list)
    values: list[Host] = field(default_factory=list)
    digits: float = _DIGITS  # the share of them in which another must agree

    @staticmethod
    def of(function: Function, caught: type[BaseException] = Exception) -> Trial:
        began = time.monotonic()
        try:
            function.rewind()  # which makes a first call
            result = function.result_tree(*function.fresh_inputs())
            values = [function.framework.to_host(y).copy() for y in function.tensors_in(result)]
        except caught as error:
            return Trial(time.monotonic() - began, describe_error(error))
        digits = DIGITS_OF_ATOMICS if function.framework.is_on_gpu else _DIGITS
        return Trial(time.monotonic() - began, "", structure_of(function, result), values, digits)

    def agrees_with(self, other: Trial) -> bool:
        """A message may hold an address, so of an error only the class counts."""
        return (
            self.error.partition(":")[0] == other.error.partition(":")[0]
            and self.structure == other.structure
            and all(x.is_rounded_like(y, self.digits) for x, y in zip(self.values, other.values))
        )
