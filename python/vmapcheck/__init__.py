"""Checks the batching rules of PyTorch, JAX and MLX functions against a loop over the lanes.

PYTEST_DONT_REWRITE: it has no assertion that pytest would explain better.
"""

from ._arrays.domain import Domain
from ._bench import Timing, bench
from ._check import assert_batches, check
from ._engine import AXES
from ._engine import VERSION as __version__  # noqa: N811
from ._entries import Entry
from ._examples import Call
from ._missing import missing_rules
from ._recording.recording import Recording, record
from ._recording.verdicts import Verdicts
from ._report import Report
from ._result import Failure, Result

__all__ = [
    "AXES",
    "Call",
    "Domain",
    "Entry",
    "Failure",
    "Recording",
    "Report",
    "Result",
    "Timing",
    "Verdicts",
    "__version__",
    "assert_batches",
    "bench",
    "check",
    "missing_rules",
    "record",
]
