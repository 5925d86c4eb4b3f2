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
    as_given: bool = True
    may_call: bool = True
    message: bytes = b""
    loop_fails: bool = False
    output: int = -1
    input: int = -1
    leaked_bytes: int = 0
    lane: int = 0
    expected: float = 0
    actual: float = 0
    allowed: float = 0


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
