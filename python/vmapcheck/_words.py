"""Wording that results and notes share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence


def some_of(names: Sequence[str], most: int = 8) -> str:
    more = len(names) - most
    return ", ".join(names[:most]) + f" and {more} more" * (more > 0)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def spell_seconds(seconds: float | None) -> str:
    if seconds is None:
        return ""
    unit, size = ("s", 1.0) if seconds >= 1 else ("ms", 1e-3) if seconds >= 1e-3 else ("us", 1e-6)
    return f"{seconds / size:.1f} {unit}"


def spell_bytes(count: int | None) -> str:
    if count is None:
        return ""
    return f"{count / 2**20:,.1f} MiB" if count >= 2**20 else f"{count / 2**10:.1f} KiB"


def in_columns(rows: Iterable[Sequence[str]], alignments: str) -> list[str]:
    """Indented lines. There is a "<" or a ">" for each column."""
    cells = list(rows)
    widths = [max(map(len, column)) for column in zip(*cells)]
    lines = ("".join(map("  {:{}{}}".format, row, alignments, widths)) for row in cells)
    return [line.rstrip() for line in lines]
