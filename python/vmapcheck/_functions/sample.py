"""A function on one example, with the user's options for it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .._arrays.domain import Domain, Generator
from .function import Function

Comparison = Callable[[Any, Any], object]


class Effort(NamedTuple):
    """A smaller plan. The numbers are as in the engine's `vc_sample`."""

    dimensions: frozenset[str] | None = None  # the only ones to try
    most_in_dims: int = 0
    most_cases: int = 0


@dataclass(frozen=True)
class Sample:
    function: Function
    pinned: frozenset[int] = frozenset()
    # For a leaf that is batched together with an earlier one, at one position, that one.
    bundled: Mapping[int, int] = field(default_factory=dict)
    domains: Mapping[int, Domain | Generator] = field(default_factory=dict)
    compare: Comparison | None = None
    rtol: float = 0  # these two are allowed on top of rounding
    atol: float = 0
    note: str = ""  # what checking it leaves out
    # The paths that the user has pinned. Tensors in them need not be within reach.
    pinned_paths: tuple[str, ...] = ()
    # Each lane gets the example's strides, even if the function can do without them.
    keeps_strides: bool = False
    # All of the user's calls, if this one's shapes, dtypes and attributes are to be varied.
    calls: tuple[Function, ...] = ()
    is_strict: bool = False
    is_explained: bool = True  # a failure gets the op at fault and a script
    is_compiled: bool = False  # too
    effort: Effort = field(default_factory=Effort)
    is_example: bool = False  # every lane of every input holds the example's own values
    # If it only repeats the first sample in some special way, the words that say how.
    variant: str = ""
    trail: str = (
        ""  # the path of a file in which a worker notes the op that it is about to crash in
    )

    @property
    def batchable(self) -> list[int]:
        return [i for i in range(len(self.function.leaves)) if i not in self.pinned]
