"""Samples whose functions are made from source text."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from .._functions.sample import Sample

SampleMaker = Callable[[], Sequence[Sample]]

SMALL_ELEMENTS = 1000  # in all the tensors of a sample
# The plan grows fourfold with each tensor, so any further ones stay unbatched.
MOST_BATCHED = 3


def function_from(source: str) -> Any:
    """The `f` that a source defines. A failure's script holds that source as it is."""
    scope: dict[str, Any] = {}
    exec(source, scope)
    scope["f"].__vmapcheck_source__ = source
    return scope["f"]
