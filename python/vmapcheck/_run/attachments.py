"""What a failure carries besides the engine's own words."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from .. import _script
from .._blame import Blame
from .._blame.derived import DerivedBlame
from .._blame.modes import texts_in_mode
from .._blame.reach import ReachBlame
from .._functions.levels import with_equal_lanes
from .calling import Caller, parts_of

if TYPE_CHECKING:
    from .._engine import Call, Evidence


def attachments_of(caller: Caller, call: Call, evidence: Evidence) -> dict[str, str]:
    sample, (arrays, levels) = caller.sample, parts_of(call)
    sample.function.rewind()
    if evidence["verdict"] in ("shared_draw", "own_draws"):
        arrays = [with_equal_lanes(array, levels, index) for index, array in enumerate(arrays)]
    case = _script.Case(
        function=sample.function,
        behaviour=caller.behaviour,
        compare=sample.compare,
        inputs=[caller.given(array, index, levels) for index, array in enumerate(arrays)],
        keeps_strides=caller.keeps_strides,
        levels=levels,
        no_fallback=call.no_fallback,
        is_traced=call.is_traced,
        evidence=_script.Evidence(**evidence),
    )
    variant = {"variant": sample.variant} if sample.variant else {}
    is_fatal = evidence["verdict"] == "plain_call" and not evidence["loop_fails"]
    # A kernel that makes an index of a NaN reads anywhere, and the loop may survive that by luck.
    may_be_kernels = sample.function.batching.may_decline and evidence["verdict"] == "crash"
    is_tolerated = may_be_kernels and not all(np.isfinite(x.host.values).all() for x in arrays)
    excuses = {"loop_died": is_fatal, "tolerated": is_tolerated}
    is_of_reach = None in levels[0].out_dims and evidence["verdict"] == "raises"
    kind = DerivedBlame if sample.function.under else ReachBlame if is_of_reach else Blame
    texts = texts_in_mode(kind(sample, case)) if sample.is_explained else {}
    return texts | variant | {x: "yes" for x in excuses if excuses[x]}
