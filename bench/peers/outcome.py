"""What came of running one workload in one framework."""

from dataclasses import dataclass, field

TIMED = "timed"
NO_RULE = "no rule"
NO_F64 = "no f64"
WRONG = "wrong"
ERROR = "error"


@dataclass
class Outcome:
    status: str
    us: float | None = None
    idiom: str | None = None  # the fastest
    # Each idiom's best time, or why it has none.
    idioms: dict[str, float | str] = field(default_factory=dict)
    note: str = ""
