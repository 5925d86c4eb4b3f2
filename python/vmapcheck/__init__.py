"""Checks the batching rules of PyTorch, JAX and MLX functions against a loop over the lanes.

PYTEST_DONT_REWRITE: it has no assertion that pytest would explain better.
"""

from ._arrays.domain import Domain
from ._check import assert_batches, check
from ._engine import AXES
from ._engine import VERSION as __version__  # noqa: N811
from ._entries import Entry
from ._examples import Call
from ._recording.recording import Recording, record
from ._recording.verdicts import Verdicts
from ._report import Report
from ._result import Failure, Result
from ._rules.names import missing_rules
from ._rules.ranking import MissingRule, MissingRules, rank_missing_rules
from ._rules.suggestions import Suggestion, Suggestions
from ._timing.bench import bench
from ._timing.timings import Sweep, Timing

__all__ = [
    "AXES",
    "Call",
    "Domain",
    "Entry",
    "Failure",
    "MissingRule",
    "MissingRules",
    "Recording",
    "Report",
    "Result",
    "Suggestion",
    "Suggestions",
    "Sweep",
    "Timing",
    "Verdicts",
    "__version__",
    "assert_batches",
    "bench",
    "check",
    "missing_rules",
    "rank_missing_rules",
    "record",
]
