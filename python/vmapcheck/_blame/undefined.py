"""Telling a case on which the function itself has no result that vmap could be held to.

A kernel may trust its caller, as one does that takes offsets. On values that the plan has made up
it then leaves a part of its result unwritten, and the loop gives whatever the heap held.
"""

from __future__ import annotations

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from .._arrays.host import Host
from .._script import Case
from .trial import Trial

UNDEFINED = (
    "some cases were not judged: on the values that the check made up, the plain call gives "
    "memory that it has not written. `domains` can say which values are valid"
)
_M_PERTURB = -6  # glibc then fills each new block with the complement of a byte
_FILLS = 0x01, 0xBF  # in any dtype, these give numbers that are far apart


@contextmanager
def _new_memory_holding(fill: int) -> Iterator[None]:
    """With another allocator, only what two runs happen to leave behind can differ."""
    mallopt = getattr(ctypes.CDLL(None), "mallopt", lambda *_: None)
    mallopt(_M_PERTURB, fill)
    try:
        yield
    finally:
        mallopt(_M_PERTURB, 0)


def _agrees_where_defined(first: Host, second: Host, mapped: Host) -> bool:
    if not first.data.shape == second.data.shape == mapped.data.shape:
        return False
    is_defined = first.data == second.data
    loop, vmap = (Host(x.dtype, x.data[is_defined]) for x in (first, mapped))
    return loop.is_near(vmap)


def is_undefined(case: Case) -> bool:
    evidence, function = case.evidence, case.function
    if evidence.verdict != "values" or not evidence.may_call or function.batching.randomness:
        return False
    levels = [level._replace(out_dims=()) for level in case.levels]
    trial, loops = Trial.of(replace(case, levels=levels)), []
    for fill in _FILLS:
        function.rewind()
        with _new_memory_holding(fill):
            loops.append(trial.run_loop())
    function.rewind()
    first, second = loops
    if isinstance(first, Exception) or isinstance(second, Exception):
        return False
    if all(map(Host.is_near, first, second)) or isinstance(mapped := trial.vmap(), Exception):
        return False
    return all(map(_agrees_where_defined, first, second, mapped))
