"""Standalone scripts that reproduce a failure."""

from __future__ import annotations

from collections.abc import Sequence

from ._case import Level
from ._function import Function
from ._host import Staged


def write(
    function: Function, inputs: Sequence[Staged], levels: Sequence[Level], *, no_fallback: bool
) -> str:
    return ""
