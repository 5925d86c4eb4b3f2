"""What a script is written from."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .._arrays.host import Strided
from .._functions.example import Behaviour
from .._functions.function import Function
from .._functions.levels import Level


class Evidence(NamedTuple):
    """The engine's `vc_evidence`."""

    verdict: str
    as_given: bool
    may_call: bool
    message: bytes
    loop_fails: bool
    output: int
    input: int
    leaked_bytes: int
    lane: int
    expected: float
    actual: float
    allowed: float


@dataclass(frozen=True)
class Case:
    function: Function
    behaviour: Behaviour
    compare: Callable[..., object] | None
    inputs: Sequence[Strided]
    keeps_strides: bool  # a lane is passed as it lies in its input, not as a dense copy
    levels: Sequence[Level]
    no_fallback: bool
    evidence: Evidence
    is_traced: bool = False  # the rules must see no values
