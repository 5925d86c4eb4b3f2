"""What recording and writing rules need of a framework."""

from __future__ import annotations

import importlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, ClassVar

from .._audit.source import function_from
from .._frameworks.base import InDims
from .._functions.function import Function


@dataclass(frozen=True)
class Parameter:
    name: str
    is_tensor: bool = False  # though it may be given None
    is_keyword: bool = False
    is_optional: bool = False
    default: str = ""  # as source, if it has one
    annotation: str = ""  # that tells the engine what to try in place of None


@dataclass(frozen=True)
class LaneCall:
    """One lane of a call that has reached an op without a rule."""

    name: str
    op: Any
    parameters: Sequence[Parameter]
    values: Mapping[str, Any]  # of each, by name
    batched: frozenset[str]
    batch_size: int
    result_rank: int  # of the first result
    where: str

    @property
    def tensors(self) -> list[str]:
        """The parameters that are given one, and not None or a number."""
        return [
            p.name for p in self.parameters if p.is_tensor and hasattr(self.values[p.name], "ndim")
        ]

    def in_dims(self, batched: Iterable[str]) -> InDims:
        """For its `function`."""
        return tuple(0 if name in batched else None for name in self.tensors)


class Dialect(ABC):
    # The functions that a printed rule may call, by name, and the imports that they need.
    helpers: ClassVar[Mapping[str, str]]
    imports: ClassVar[Mapping[str, str]]  # by a word that calls for it
    baseline: ClassVar[str]  # what a rule is timed against

    @abstractmethod
    def standing_in(
        self, function: Function | None, names: Iterable[str], keep: Callable[[LaneCall], object]
    ) -> AbstractContextManager[object]:
        """Gives each of these ops a rule that loops, and that shows `keep` each call."""

    @abstractmethod
    def installed(self, op: Any, rule: Callable[..., Any]) -> AbstractContextManager[object]: ...

    @abstractmethod
    def obstacle(self, call: LaneCall) -> str:
        """Why no pattern is tried on the op, if none is."""

    @abstractmethod
    def applying(self, call: LaneCall, callee: str) -> str:
        """An expression that calls `callee` on the variables that are named as the parameters."""

    @abstractmethod
    def definition(self, call: LaneCall, guard: str, body: Sequence[str]) -> str:
        """The source of the rule. It loops if `guard` holds, and else runs `body`, which ends by
        setting `result`. Both may use the parameters, and `op`, `size`, `args` and `in_dims`."""

    @abstractmethod
    def registered(self, call: LaneCall, definition: str) -> str:
        """The definition, with what registers it for good."""

    @abstractmethod
    def scope(self, call: LaneCall) -> dict[str, Any]:
        """What the definition takes from the user's own code."""

    @abstractmethod
    def plain_op(self, call: LaneCall) -> Callable[..., Any]:
        """It is called as `applying` says."""

    def function(self, call: LaneCall) -> Function:
        """The call, with the names and the annotations by which the engine varies its arguments."""
        names = (f"{p.name}: {p.annotation}" if p.annotation else p.name for p in call.parameters)
        fn = function_from(f"def f({', '.join(names)}):\n    return {self.applying(call, 'op')}\n")
        fn.__globals__["op"] = self.plain_op(call)
        return Function(fn, [call.values[p.name] for p in call.parameters], name=call.name)


def dialect_of(framework: str) -> Dialect | None:
    """MLX's rules cannot be replaced from Python."""
    if framework == "mlx":
        return None
    dialect: Dialect = importlib.import_module(f"{__package__}.{framework}").DIALECT
    return dialect
