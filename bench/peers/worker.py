"""A peer's process. It answers each workload with that one's outcome."""

import gc
import glob
import importlib
import math
import os
import re
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import repeat
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import numpy as np

from peers import calls
from peers.outcome import ERROR, NO_F64, NO_RULE, TIMED, WRONG, Outcome
from peers.processes import CannotRunError, Settings, Workload, run_bench
from peers.workloads import Array, Function, batched
from vmapcheck._run.channel import Channel
from vmapcheck._run.process import end_with

# As in bench/measure.c.
SHORTEST_READING = 50e-6
FEWEST_READINGS = 3

# An idiom that has been this many times slower than the best in two turns gets no more.
HOPELESS = 2
# What each idiom gets in a turn, as a share of what the best then gets.
TRIAL_SHARE = 0.1

REFUSALS = {
    NO_RULE: r"Batching rule .*not implemented|\[Primitive::vmap\] Not implemented|vmap is NYI",
    NO_F64: r"float64|Only supports float32",
}

FLOATS = {"f32": np.float32, "f64": np.float64}

# A peer's op may be less accurate than ours, as its `gelu` is in the tail. These are on top of
# rounding. Orthogonal factors that a peer finds in f32 may keep only half the digits.
TOLERANCES = {"f32": 1e-5, "f64": 1e-12}
ILL_CONDITIONED = {"qr", "eigh", "svd"}

Call = Callable[[], Any]


def _seconds_for(call: Call, repeats: int) -> float:
    start = perf_counter()
    for _ in repeat(None, repeats):
        call()
    return perf_counter() - start


def best_microseconds(call: Call, budget: float) -> float:
    deadline = perf_counter() + budget
    call()  # to warm up
    best, repeats, readings = math.inf, 1, 0
    while readings < FEWEST_READINGS or perf_counter() < deadline:
        seconds = _seconds_for(call, repeats)
        if seconds < SHORTEST_READING:
            repeats *= 2
        else:
            best = min(best, seconds / repeats)
            readings += 1
    return 1e6 * best


def _files(settings: Settings, workload: Workload, role: str) -> list[Path]:
    name = workload if isinstance(workload, str) else glob.escape(workload.operands[0])
    return sorted(Path(settings.folder).glob(f"{name}-*-{role}?.npy"))


def _difference(settings: Settings, workload: Workload, results: list[Array]) -> str | None:
    """Has the engine hold the results against our loop's, and says where they first differ."""
    paths = _files(settings, workload, "result")
    if len(results) != len(paths):
        return f"it gives {len(results)} results, and ours {len(paths)}"
    if isinstance(workload, calls.Call) and workload.op.is_random:
        return None
    with TemporaryDirectory(dir=settings.folder) as folder:
        for path, result in zip(paths, results):
            dtype = np.load(path, "r").dtype
            is_usual = dtype.kind == "f" and isinstance(workload, str)
            np.save(
                Path(folder, path.name),
                result.astype(FLOATS[settings.dtype] if is_usual else dtype),
            )
        options = [f"--compare={folder}", "--threads=1"]
        if isinstance(workload, str):
            options.append(f"--batch={paths[0].name.split('-')[-2]}")
        else:
            power = 0.5 if workload.op.name in ILL_CONDITIONED else 1
            options.append(f"--tolerance={TOLERANCES[settings.dtype] ** power}")
        [row] = run_bench(settings, workload, *options)["workloads"]
    if row["status"] not in {"agrees", WRONG}:
        raise CannotRunError(row["note"])
    return row["note"] if row["status"] == WRONG else None


def _judge(settings: Settings, workload: Workload, results: list[Array]) -> tuple[str, str] | None:
    found = _difference(settings, workload, results)
    if found is None:
        return None
    may_be_narrow = settings.dtype == "f64" and isinstance(workload, str)
    if may_be_narrow and not _difference(replace(settings, dtype="f32"), workload, results):
        return NO_F64, f"it has only the precision of f32: {found}"
    return WRONG, found


def _explain(error: Exception) -> tuple[str, str]:
    message = f"{type(error).__name__}: {error}".splitlines()[0]
    statuses = (status for status, pattern in REFUSALS.items() if re.search(pattern, message))
    return next(statuses, ERROR), message


def _forms(peer: Any, workload: Workload) -> dict[str, Callable[[], Function]]:
    """For each way to write it, a maker of the batched function."""
    if isinstance(workload, calls.Call):
        return {workload.op.name: partial(peer.batched_call, workload)}
    forms = peer.FORMS[workload]
    return {form: partial(batched, peer.vmap, workload, forms[form]) for form in forms}


class Entry:
    """One workload in one peer: every form in every mode, checked against our results."""

    def __init__(
        self, peer: Any, modes: dict[str, Any], settings: Settings, workload: Workload
    ) -> None:
        self.calls: dict[str, Call] = {}
        self.times: dict[str, float] = {}
        self.failures: dict[str, tuple[str, str]] = {}
        self.turns = 0
        inputs = [peer.from_numpy(np.load(path)) for path in _files(settings, workload, "input")]
        for form, make in _forms(peer, workload).items():
            for mode, prepare in modes.items():
                try:
                    call = prepare(make(), inputs)
                    with peer.calling():
                        results = call()
                    results = results if isinstance(results, tuple | list) else [results]
                    failure = _judge(settings, workload, [peer.to_numpy(x) for x in results])
                except Exception as error:  # noqa: BLE001
                    failure = _explain(error)
                if failure:
                    self.failures[f"{form}, {mode}"] = failure
                else:
                    self.calls[f"{form}, {mode}"] = call

    def _time(self, idiom: str, seconds: float) -> None:
        time = best_microseconds(self.calls[idiom], seconds)
        self.times[idiom] = min(time, self.times.get(idiom, math.inf))

    def _fastest(self) -> str:
        return min(self.times, key=self.times.__getitem__)

    def take_turn(self, seconds: float) -> None:
        if not self.calls:
            return
        for idiom in self.calls:
            if self.turns < 2 or self.times[idiom] < HOPELESS * self.times[self._fastest()]:
                self._time(idiom, TRIAL_SHARE * seconds)
        self._time(self._fastest(), seconds)
        self.turns += 1

    def outcome(self) -> Outcome:
        """The best so far. One idiom that disagrees spoils it, however many agree."""
        reasons = {idiom: ": ".join(failure) for idiom, failure in self.failures.items()}
        idioms: dict[str, float | str] = {**self.times, **reasons}
        for status in [WRONG] if self.times else [WRONG, ERROR, NO_F64, NO_RULE]:
            for idiom, (found, reason) in self.failures.items():
                if found == status:
                    return Outcome(status, idioms=idioms, note=f"{idiom}: {reason}")
        return Outcome(TIMED, self.times[self._fastest()], self._fastest(), idioms)


def serve(channel: Channel) -> None:
    (module, settings), _ = channel.receive()
    peer = importlib.import_module(module)
    modes = peer.MODES | (peer.SLOW_TO_PREPARE if settings.torch_compile else {})
    channel.send(peer.VERSION)
    entries: dict[str, Entry] = {}
    while True:
        workload, _ = channel.receive()
        name = workload if isinstance(workload, str) else workload.name
        if name not in entries and not isinstance(workload, str):
            # A call has all its turns at once, and only in the usual mode.
            entries = {name: Entry(peer, dict([next(iter(modes.items()))]), settings, workload)}
        elif name not in entries:
            entries[name] = Entry(peer, modes, settings, workload)
        gc.disable()
        with peer.calling():
            entries[name].take_turn(settings.seconds)
        gc.enable()
        channel.send(entries[name].outcome())


if __name__ == "__main__":
    near, lifeline = map(int, sys.argv[1:])
    os.set_inheritable(near, False)
    end_with(lifeline)
    serve(Channel(near))
