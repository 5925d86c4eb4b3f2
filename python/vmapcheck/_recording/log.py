"""The calls of one op: which of them are kept, and in which order they are checked."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Hashable, Iterator

from .kept import Kept
from .outline import Features

MOST_KEPT = 64
_MOST_REMEMBERED = 2048


def bytes_of(calls: Collection[Kept]) -> int:
    """An array that several refer to counts once."""
    referred = {key: size for call in calls for key, size in call.referred.items()}
    return sum(call.held_bytes for call in calls) + sum(referred.values())


class Log:
    def __init__(self) -> None:
        self.count = 0  # of all calls
        self.problem = ""  # why some could not be kept
        self.is_broken = False  # that was no limit of a check's, but an error
        self.kept: dict[Hashable, Kept] = {}
        self.held_bytes = 0  # by those
        # Calls that need no second look: they are kept with their values, or bring nothing new.
        self.settled: set[Hashable] = set()
        self._holders: Counter[Hashable] = Counter()  # for each feature, the calls that have it

    def lose(self, reason: str, *, is_error: bool = False) -> None:
        self.problem = f"a call could not be kept: {reason}"
        self.is_broken |= is_error

    def settle(self, key: Hashable) -> None:
        if len(self.settled) >= _MOST_REMEMBERED:
            self.settled.clear()
        self.settled.add(key)

    def _least_missed(self) -> tuple[int, Hashable]:
        """The number of features that only that call has, and its key."""
        sole = {feature for feature, count in self._holders.items() if count == 1}
        losses = ((len(sole & call.features.each), key) for key, call in self.kept.items())
        return min(losses, key=lambda loss: loss[0])

    def has_use_for(self, key: Hashable, features: Features) -> bool:
        if key in self.kept:
            return not self.kept[key].has_own_values
        if len(self.kept) < MOST_KEPT:
            return True
        news = sum(not self._holders[feature] for feature in features.each)
        return bool(news) and news > self._least_missed()[0]

    def keep(self, key: Hashable, call: Kept) -> None:
        if key in self.kept and not call.has_own_values:
            return
        if key in self.kept or len(self.kept) >= MOST_KEPT:
            leaving = self.kept.pop(key if key in self.kept else self._least_missed()[1])
            self._holders -= Counter(leaving.features.each)
        self.kept[key] = call
        self.held_bytes = bytes_of(self.kept.values())
        self._holders.update(call.features.each)

    def most_varied_first(self) -> Iterator[Kept]:
        """The best example, and then each time the call that has most that none before it had."""
        left = {call: (call.features.each, call.features.pairs) for call in self.kept.values()}
        seen: set[Hashable] = set()

        def novelty(call: Kept) -> tuple[object, ...]:
            each, pairs = left[call]
            news = len(call.features.kind - seen), len(pairs - seen), len(each - seen)
            return (*news, call.merit) if seen else call.merit

        while left:
            best = max(left, key=novelty)
            seen.update(*left.pop(best))
            yield best
