"""The last lines of a script for a random function, of which no single call shows anything."""

from __future__ import annotations

from collections.abc import Iterator

from .stage import Stage

_DRAWS = 2000
_SLACK = 200  # of so many sorted draws; chance alone takes one this far once in 10^8 times


def _drawing(stage: Stage, call: str) -> str:
    numpy = stage.program.module("numpy")
    return f"{numpy}.array([{call}.tolist() for _ in range({_DRAWS})]) * 1.0"


def distribution(stage: Stage) -> Iterator[str]:
    numpy, lane = stage.program.module("numpy"), stage.wrong_lane
    yield f"loop = {numpy}.sort({_drawing(stage, stage.plain(lane))}, 0)"
    yield f"vmap = {numpy}.sort({_drawing(stage, stage.vmap() + stage.output_lane(lane))}, 0)"
    yield 'print("quantiles\\nloop:", loop[100::450], "\\nvmap:", vmap[100::450])'
    slack = f"{max(stage.case.evidence.allowed, 0):.2g} + 1e-4 * abs(loop).max()"
    yield f"assert (vmap[:-{_SLACK}] <= loop[{_SLACK}:] + {slack}).all()"
    yield f"assert (loop[:-{_SLACK}] <= vmap[{_SLACK}:] + {slack}).all()"


def dependence(stage: Stage) -> Iterator[str]:
    numpy, lane = stage.program.module("numpy"), stage.wrong_lane
    yield f"loop = {_drawing(stage, stage.plain(lane))}"
    yield f"vmap = {_drawing(stage, stage.vmap() + stage.output_lane(lane))}"
    yield "loop, vmap = ((i - i.mean(0)) / (i.std(0) + 1e-4 * abs(i).max()) for i in (loop, vmap))"
    yield "for axis in range(1, loop.ndim):"
    yield f"    both = [(i * {numpy}.roll(i, 1, axis)).mean(0) for i in (loop, vmap)]"
    yield '    print("correlation of neighbours\\nloop:", both[0], "\\nvmap:", both[1])'
    yield "    assert abs(both[0] - both[1]).max() < 0.3"


def _two_lanes(stage: Stage) -> Iterator[str]:
    numpy, lanes = stage.program.module("numpy"), ([0] * len(stage.case.levels), stage.wrong_lane)
    yield f"vmap = {_drawing(stage, stage.vmap())}  # the lanes' inputs are equal"
    picks = (f"{numpy}.array([i{stage.output_lane(lane)} for i in vmap])" for lane in lanes)
    yield f"first, other = {', '.join(picks)}"
    yield 'print("one lane:", first[0], "\\nanother:", other[0])'


def shared_draw(stage: Stage) -> Iterator[str]:
    yield from _two_lanes(stage)
    yield f"within = abs(first[::2] - other[::2]).reshape({_DRAWS // 2}, -1).sum(1)"
    yield f"across = abs(first[::2] - other[1::2]).reshape({_DRAWS // 2}, -1).sum(1)"
    yield "# Two lanes should be no nearer in one call than they are in different calls."
    yield "assert (within < across).sum() < 2 * (within > across).sum() + 25"


def own_draws(stage: Stage) -> Iterator[str]:
    yield from _two_lanes(stage)
    yield "assert abs(first - other).sum() <= abs(first - first[::-1]).sum() / 100"
