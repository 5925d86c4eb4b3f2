"""A peer's process. It answers each line of JSON on standard input with one on standard output."""

import gc
import importlib
import json
import math
import os
import re
import sys
from collections.abc import Callable
from dataclasses import asdict
from itertools import repeat
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

from peers.agreement import Arrays, difference
from peers.outcome import ERROR, NO_F64, NO_RULE, TIMED, WRONG, Outcome
from peers.workloads import batched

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


def _load(folder: Path, workload: str, role: str) -> Arrays:
    return [np.load(path) for path in sorted(folder.glob(f"{workload}-*-{role}?.npy"))]


def _judge(ours: Arrays, theirs: Arrays) -> tuple[str, str] | None:
    found = difference(ours, theirs, float(np.finfo(ours[0].dtype).eps))
    if found is None:
        return None
    if difference(ours, theirs, float(np.finfo(np.float32).eps)) is None:
        return NO_F64, f"it has only the precision of f32: {found}"
    return WRONG, found


def _explain(error: Exception) -> tuple[str, str]:
    message = f"{type(error).__name__}: {error}".splitlines()[0]
    statuses = (status for status, pattern in REFUSALS.items() if re.search(pattern, message))
    return next(statuses, ERROR), message


class Entry:
    """One workload in one peer: every form in every mode, checked against our results."""

    def __init__(self, peer: Any, modes: dict[str, Any], folder: Path, workload: str) -> None:
        self.calls: dict[str, Call] = {}
        self.times: dict[str, float] = {}
        self.failures: dict[str, tuple[str, str]] = {}
        self.turns = 0
        inputs = [peer.from_numpy(array) for array in _load(folder, workload, "input")]
        ours = _load(folder, workload, "result")
        for form, function in peer.FORMS[workload].items():
            for mode, prepare in modes.items():
                try:
                    call = prepare(batched(peer.vmap, workload, function), inputs)
                    with peer.calling():
                        results = call()
                    results = results if isinstance(results, tuple | list) else [results]
                    failure = _judge(ours, [peer.to_numpy(result) for result in results])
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


def serve(module: str, folder: Path, patient: bool) -> None:
    # What a framework prints must stay out of the answers.
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    peer = importlib.import_module(module)
    modes = peer.MODES | (peer.SLOW_TO_PREPARE if patient else {})
    print(json.dumps(peer.VERSION), file=answers)
    entries: dict[str, Entry] = {}
    for line in sys.stdin:
        workload, seconds = json.loads(line)
        if workload not in entries:
            entries[workload] = Entry(peer, modes, folder, workload)
        gc.disable()
        with peer.calling():
            entries[workload].take_turn(seconds)
        gc.enable()
        print(json.dumps(asdict(entries[workload].outcome())), file=answers)


if __name__ == "__main__":
    serve(sys.argv[1], Path(sys.argv[2]), patient=sys.argv[3] == "True")
