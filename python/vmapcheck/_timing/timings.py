"""What `bench` gives."""

from __future__ import annotations

import json
import os
import platform
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from .. import _engine
from .._words import in_columns, spell_bytes, spell_seconds


@dataclass(frozen=True, kw_only=True)
class Timing:
    """The best times for one whole batch. Memory is the peak beyond the inputs, if it is known."""

    function: str
    batch_size: int
    vmap_seconds: float
    loop_seconds: float
    fallback_ops: tuple[str, ...]  # those that took PyTorch's slow fallback
    shapes: str = ""  # of the arguments, with B for the batch axis
    is_compiled: bool = False
    middle: str = ""  # the framework's own loop: "fallback" or "lax.map"
    middle_seconds: float | None = None
    vmap_bytes: int | None = None
    middle_bytes: int | None = None
    notes: tuple[str, ...] = ()

    @property
    def speed_up(self) -> float:
        """How many times as fast as the loop vmap is."""
        return self.loop_seconds / self.vmap_seconds

    def __str__(self) -> str:
        return str(Sweep((self,)))

    def _repr_html_(self) -> str:
        return Sweep((self,))._repr_html_()


@dataclass(frozen=True)
class Sweep:
    """The timings of one function at rising batch sizes."""

    timings: Sequence[Timing]

    def __iter__(self) -> Iterator[Timing]:
        return iter(self.timings)

    def __len__(self) -> int:
        return len(self.timings)

    def __getitem__(self, place: int) -> Timing:
        return self.timings[place]

    @property
    def pays_from(self) -> int | None:
        """The least of the sizes from which vmap is always faster than the loop."""
        paying = [*takewhile(lambda timing: timing.speed_up > 1, reversed(self.timings))]
        return paying[-1].batch_size if paying else None

    def _verdict(self) -> str:
        if self.pays_from is None:
            return f"vmap is no faster than the loop at batch {self[-1].batch_size:,}"
        if self.pays_from == self[0].batch_size:
            return "vmap is faster than the loop at every size that was timed"
        return f"vmap begins to pay at batch {self.pays_from:,}"

    def _table(self) -> list[str]:
        middle = self[0].middle
        columns = {
            "batch": [f"{x.batch_size:,}" for x in self],
            "vmap": [spell_seconds(x.vmap_seconds) for x in self],
            middle: [spell_seconds(x.middle_seconds) for x in self],
            "loop": [spell_seconds(x.loop_seconds) for x in self],
            "speed-up": [f"{x.speed_up:.2f}x" for x in self],
            "vmap's peak": [spell_bytes(x.vmap_bytes) for x in self],
            f"{middle}'s peak": [spell_bytes(x.middle_bytes) for x in self],
        }
        shown = [[title, *cells] for title, cells in columns.items() if any(cells)]
        return in_columns(zip(*shown), ">" * len(shown))

    def __str__(self) -> str:
        first = self[0]
        lines = [
            f"{first.function}({first.shapes}){', compiled' * first.is_compiled}",
            *self._table(),
        ]
        lines += [self._verdict()] * (len(self) > 1)
        lines += dict.fromkeys(note for timing in self for note in timing.notes)
        if ops := ", ".join(first.fallback_ops):
            lines.append(f"{ops} took the slow fallback")
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        rows = [
            {
                "name": timing.function,
                "shapes": timing.shapes,
                "batch": timing.batch_size,
                "batched_us": 1e6 * timing.vmap_seconds,
                "loop_us": 1e6 * timing.loop_seconds,
            }
            for timing in self
        ]
        document = {"cpu": platform.machine(), "threads": _engine.usable_cores(), "workloads": rows}
        return _engine.plots(json.dumps(document).encode(), str(self).encode()).decode()

    def write_html(self, path: str | os.PathLike[str]) -> None:
        """The table and its plot."""
        head = '<!doctype html>\n<meta charset="utf-8">\n<title>vmapcheck bench</title>\n'
        Path(path).write_text(head + self._repr_html_(), encoding="utf-8")
