"""What excuses a failure under autocast or a compiler, or on values that were made up."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

import numpy as np

from .._arrays.host import Host
from .._functions import modes
from .._functions.derivatives import Derived
from .._functions.example import describe_error
from .._functions.modes import Mode
from . import Blame, Texts
from .trial import LOWERED, Trial
from .undefined import UNDEFINED, is_undefined

_DEATHS = "crash", "hang", "memory", "plain_call"


def _lowered_op(blame: Blame) -> str | None:
    """A note, if all that is amiss is an op that autocast reaches only through its rule."""
    trial, function = Trial.of(blame.case), blame.case.function
    if function.under and isinstance(function, Derived):
        trial = trial.of_first_inputs(function.origin)
    search = blame.search()
    recording = search.record(trial)
    if not any(step.call.rules for step in recording.steps):
        return None
    lowered = replace(blame.search(), verdicts={LOWERED}).first_fault(recording)
    if not lowered or search.first_fault(recording):
        return None
    op = lowered.call.op
    return f"autocast leaves {op} as it is, but lowers the precision of its rule; that was allowed"


def _compiler_fault(blame: Blame) -> str | None:
    """A note, if the compiler also fails on the lane at fault, without vmap."""
    case, trial = blame.case, Trial.of(blame.case)
    function, framework, evidence = case.function, case.function.framework, case.evidence
    lane = trial.lane([evidence.lane])
    dynamic = (None,) * len(lane) if case.levels[0].mode == Mode.DYNAMIC else None

    def results(*, is_compiled: bool) -> list[Host]:
        function.rewind()
        flat = modes.traceable(function, function, case.behaviour.result)
        flat = framework.compile(flat, dynamic) if is_compiled else function
        return [*map(framework.to_host, flat(*function.wrapped(map(framework.from_host, lane))))]

    excuse = f"its compiled vmap was not checked{' with dynamic shapes' * bool(dynamic)}, since"
    try:
        compiled = results(is_compiled=True)
    except Exception as error:  # noqa: BLE001 - any exception is the compiler's answer
        cause = getattr(error, "inner_exception", error)  # as torch.compile wraps its backend's
        reason = f"it does not compile without vmap either: {describe_error(cause)}"
        return f"{excuse} {reason}" if evidence.message else None
    if evidence.output < 0 or evidence.loop_fails:
        return None
    plain, other = results(is_compiled=False)[evidence.output], compiled[evidence.output]
    if (plain.dtype, plain.data.shape) == (other.dtype, other.data.shape):
        # Each element has its own allowance, and only that of the first wrong one is known.
        is_judged = np.isclose(plain.values.real, evidence.expected, equal_nan=True)
        is_near = np.isclose(
            other.values, plain.values, 0, max(evidence.allowed, 0), equal_nan=True
        )
        if evidence.verdict != "values" or is_near[is_judged | (evidence.allowed < 0)].all():
            return None
    return f"{excuse} compiling changes its result without vmap too"


def texts_in_mode(blame: Blame) -> Texts:
    """With an "excuse" among them the failure is a mere note, and if "tolerated" a warning."""
    case, framework = blame.case, blame.case.function.framework
    mode, evidence = case.levels[0].mode, case.evidence
    with modes.entered(framework, mode):
        if mode and evidence.may_call and evidence.verdict not in _DEATHS:
            with suppress(Exception), framework.fallback(enabled=True):
                if excuse := (_lowered_op if mode == Mode.AUTOCAST else _compiler_fault)(blame):
                    return {"excuse": excuse}
        with suppress(Exception):
            if not blame.sample.is_example and is_undefined(case):
                return {"excuse": UNDEFINED}
        texts = blame.texts()
    # A rule that needs the batch size as a number is right, and the compiler only says so.
    is_refused = mode == Mode.DYNAMIC and evidence.message and not framework.specializes_shapes
    return texts | ({"tolerated": "yes"} if is_refused and evidence.verdict not in _DEATHS else {})
