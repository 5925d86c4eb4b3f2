"""The calls that reach the stand-ins for missing rules."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable

from .._frameworks.base import Framework
from .dialect import LaneCall


class Log:
    """Of calls that differ only in their values, it keeps the first, and counts the rest."""

    def __init__(self, framework: Framework) -> None:
        self._framework = framework
        self._calls: dict[Hashable, LaneCall] = {}
        self._counts: Counter[Hashable] = Counter()
        self.places: dict[str, dict[str, None]] = {}  # of each op, in the order of their first call

    def _key(self, call: LaneCall) -> Hashable:
        leaves = (leaf.value for leaf in self._framework.tree([*call.values.values()]).leaves())
        types = (f"{x.dtype}{x.shape}" if self._framework.is_tensor(x) else repr(x) for x in leaves)
        return call.name, call.batched, call.batch_size, *types

    def keep(self, call: LaneCall) -> None:
        self._calls.setdefault(key := self._key(call), call)
        self._counts[key] += 1
        self.places.setdefault(call.name, {})[call.where] = None

    def calls_of(self, op: str) -> list[tuple[LaneCall, int]]:
        return [(call, self._counts[key]) for key, call in self._calls.items() if call.name == op]
