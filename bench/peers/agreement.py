"""Holding a peer's results against ours."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

# As in `vmapcheck bench`: of the largest value in the result, or of 1 if that is more.
EPSILONS = 512

Arrays = Sequence[NDArray[Any]]


def difference(ours: Arrays, theirs: Arrays, epsilon: float) -> str | None:
    """Says where they first differ by more than rounding at that precision."""
    if [x.shape for x in ours] != [x.shape for x in theirs]:
        return f"its shapes are {[x.shape for x in theirs]}, ours {[x.shape for x in ours]}"
    for index, (our, their) in enumerate(zip(ours, theirs)):
        scale = np.abs(our).max(initial=1, where=np.isfinite(our))
        close = np.abs(our - their) <= EPSILONS * epsilon * scale
        if not close.all():
            at = np.unravel_index(close.argmin(), close.shape)
            return f"result {index} has {their[at]} at {[int(i) for i in at]}, ours {our[at]}"
    return None
