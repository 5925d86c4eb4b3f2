"""The results of a run, and the ways to show them."""

from dataclasses import asdict, dataclass, field
from statistics import geometric_mean
from typing import Any

from peers.outcome import ERROR, TIMED, WRONG, Outcome

OURS = "vmapcheck"


@dataclass
class Limit:
    bytes: float
    flops: float
    bytes_per_second: float
    flops_per_second: float

    @property
    def moving_us(self) -> float:
        return 1e6 * self.bytes / self.bytes_per_second

    @property
    def computing_us(self) -> float:
        return 1e6 * self.flops / self.flops_per_second

    @property
    def us(self) -> float:
        return max(self.moving_us, self.computing_us)


@dataclass
class Row:
    name: str
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    limit: Limit | None = None
    call: str = ""  # of an op: what `vmapcheck bench` was given

    def add(self, framework: str, outcome: Outcome) -> None:
        """Keeps the best time, unless there is a turn without one."""
        old = self.outcomes.get(framework)
        if old is None or (old.us and (outcome.us or 0) <= old.us):
            self.outcomes[framework] = outcome

    def may_run(self, framework: str) -> bool:
        """Without our results, a peer has nothing to be checked against."""
        return all(self.outcomes[f].status == TIMED for f in {OURS, framework} & {*self.outcomes})

    @property
    def ratio(self) -> float | None:
        ours = self.outcomes[OURS].us
        theirs = [o.us for name, o in self.outcomes.items() if name != OURS and o.us]
        disputed = any(outcome.status == WRONG for outcome in self.outcomes.values())
        return min(theirs) / ours if ours and theirs and not disputed else None

    @property
    def reached(self) -> float | None:
        ours = self.outcomes[OURS].us
        return self.limit.us / ours if self.limit and ours else None


@dataclass
class Table:
    rows: list[Row]
    versions: dict[str, str]  # ours first
    rounds: int
    machine: dict[str, Any] = field(default_factory=dict)  # as `vmapcheck bench` gives it

    def add_limit(self, row: Row, limit: Limit) -> None:
        """Keeps the best rates. That of arithmetic is the same for every workload."""
        if row.limit:
            limit.bytes_per_second = max(limit.bytes_per_second, row.limit.bytes_per_second)
        rate = max(limit.flops_per_second, self.flops_per_second)
        row.limit = limit
        for other in self.rows:
            if other.limit:
                other.limit.flops_per_second = rate

    @property
    def flops_per_second(self) -> float:
        return max((row.limit.flops_per_second for row in self.rows if row.limit), default=0)

    @property
    def ratios(self) -> dict[str, float]:
        return {row.name: row.ratio for row in self.rows if row.ratio}

    @property
    def exit_status(self) -> int:
        statuses = {outcome.status for row in self.rows for outcome in row.outcomes.values()}
        return 1 if WRONG in statuses else 2 if ERROR in statuses else 0


def _row_json(row: Row) -> dict[str, Any]:
    return {
        "name": row.name,
        **({"call": row.call} if row.call else {}),
        "ratio": row.ratio,
        "limit": row.limit and asdict(row.limit) | {"us": row.limit.us, "reached": row.reached},
        "frameworks": {name: asdict(outcome) for name, outcome in row.outcomes.items()},
    }


def as_json(table: Table) -> dict[str, Any]:
    ratios = table.ratios
    return {
        "version": 1,
        **table.machine,
        "versions": table.versions,
        "rounds": table.rounds,
        "workloads": [_row_json(row) for row in table.rows],
        "geometric_mean": geometric_mean(ratios.values()) if ratios else None,
        "worst_ratio": min(ratios.values(), default=None),
    }


def _figure(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def _time(outcome: Outcome | None) -> str:
    if outcome is None:
        return "-"
    if outcome.status in {WRONG, ERROR}:
        return outcome.status.upper()
    return _figure(outcome.us) if outcome.status == TIMED else outcome.status


def _limit_cells(row: Row) -> list[str]:
    limit = row.limit
    if limit is None or row.reached is None:
        return ["-"] * 3
    moving = limit.moving_us > limit.computing_us
    cause = f"{limit.bytes_per_second / 1e9:.0f} GB/s" if moving else "FMA"
    return [_figure(limit.us), cause, f"{row.reached:.0%}"]


def _cells(table: Table) -> list[list[str]]:
    cells = [["workload", *table.versions, "ratio", "limit", "set by", "reached"]]
    for row in table.rows:
        times = [_time(row.outcomes.get(name)) for name in table.versions]
        cells.append([row.name, *times, _figure(row.ratio), *_limit_cells(row)])
    return cells


def _heading(table: Table) -> list[str]:
    machine = table.machine
    return [
        f"{machine['cpu']}, threads: {machine['threads']}, {machine['isa']}, {machine['dtype']}; "
        f"FMA rate {table.flops_per_second / 1e9:.0f} GFLOP/s; "
        f"OpenBLAS kernel {machine['blas_kernel']}.",
        ", ".join(f"{name} {version}" for name, version in table.versions.items()) + ".",
        f"Best time of one call, in microseconds; rounds: {table.rounds}. "
        "The ratio is the best peer's time ÷ ours.",
    ]


def _footing(table: Table) -> list[str]:
    lines = []
    if ratios := table.ratios:
        worst = min(ratios, key=ratios.__getitem__)
        lines.append(
            f"Geometric mean of the ratios: {geometric_mean(ratios.values()):.2f}, "
            f"over {len(ratios)} of {len(table.rows)}. Worst: {ratios[worst]:.2f}, on {worst}."
        )
    for row in table.rows:
        for name, outcome in row.outcomes.items():
            if outcome.status in {WRONG, ERROR}:
                lines.append(f"{_time(outcome)} {row.name} in {name}: {outcome.note}")
            elif row.limit and outcome.us and outcome.us < row.limit.us:
                lines.append(f"The limit for {row.name} is wrong: {name} beats it.")
    return lines


def _aligned(cells: list[list[str]]) -> list[str]:
    first, *widths = (max(map(len, column)) for column in zip(*cells))
    return [
        "  ".join([name.ljust(first), *map(str.rjust, figures, widths)]) for name, *figures in cells
    ]


def _piped(cells: list[list[str]]) -> list[str]:
    header, *rows = cells
    rule = ["---"] + ["--:"] * (len(header) - 1)
    quoted = [[f"`{name}`", *figures] for name, *figures in rows]
    return [f"| {' | '.join(line)} |" for line in (header, rule, *quoted)]


def as_text(table: Table, *, markdown: bool) -> str:
    body = (_piped if markdown else _aligned)(_cells(table))
    return "\n".join([*_heading(table), "", *body, "", *_footing(table)])
