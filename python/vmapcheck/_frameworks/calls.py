"""Recording the op calls that a function makes, without vmap or under it.

    with recorder_of(framework).recording(lambda call, proceed: proceed()):
        ...

An op is whatever has one batching rule, as far as Python can see. The calls that it makes itself
are not reported, but its `inside` makes them again.
"""

from __future__ import annotations

import gc
import importlib
import inspect
import re
import sys
import sysconfig
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import takewhile
from pathlib import Path
from traceback import walk_stack
from typing import Any, NamedTuple

from .base import Framework, Tensor

_INSTALLED = re.compile(r".*/(?:site|dist)-packages/(\w+)")
_HOOKS = ("/calls.py", "/taps.py")
PLATFORM = ("torch", "jax", "jaxlib", "mlx", "python", "vmapcheck")


@cache
def _package_of(file: str) -> str:
    for name in PLATFORM:  # these may be run from their sources
        folders = getattr(sys.modules.get(name), "__path__", ())
        if any(Path(file).is_relative_to(folder) for folder in folders):
            return name
    if installed := _INSTALLED.match(file):
        return installed[1]
    return "python" if file.startswith((sysconfig.get_path("stdlib"), "<frozen")) else ""


class Place(NamedTuple):
    file: str
    line: int = 0

    @property
    def package(self) -> str:
        """The installed one that it is in, "python" for the standard library, or else ""."""
        return _package_of(self.file)

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


def place_of(value: Any) -> Place:
    """Where a function or a class is defined, or the class of any other object."""
    value = inspect.unwrap(getattr(value, "_init_fn", value))  # PyTorch's custom_op
    if isinstance(value, partial):
        return place_of(value.func)
    if isinstance(owner := getattr(value, "__self__", None), type):  # as in `Function.apply`
        return place_of(owner)
    if code := getattr(value, "__code__", None):
        return Place(code.co_filename, code.co_firstlineno)
    module = str(getattr(value, "__module__", None))
    return Place(getattr(sys.modules.get(module), "__file__", None) or f"<{module}>")


def stack_of(frames: Iterable[Place]) -> list[Place]:
    """Of frames that come innermost first, those up to the checker's, less the hooks'."""
    frames = (x for x in frames if not (x.package == "vmapcheck" and x.file.endswith(_HOOKS)))
    return list(takewhile(lambda frame: frame.package != "vmapcheck", frames))


def current_stack() -> list[Place]:
    frames = walk_stack(inspect.currentframe())
    return stack_of(Place(frame.f_code.co_filename, line) for frame, line in frames)


class Rule(NamedTuple):
    """A batching rule that is not the framework's, or an op that is not and so may need one."""

    place: Place
    function: Any = None  # if it is written in Python
    is_override: bool = False  # it is registered on one of the framework's own ops


class Backward(NamedTuple):
    """It makes a call stand for the op's vjp."""

    varied: Sequence[Tensor]  # the arguments that get a gradient
    output: int  # among the tensors of the result
    cotangent: Tensor


@dataclass
class OpCall:
    op: str
    function: Callable[..., Any]  # `function(*args, **kwargs)` makes the call again
    args: Sequence[Any]
    kwargs: Mapping[str, Any]
    stack: Sequence[Place]  # innermost first
    rules: Sequence[Rule] = ()  # of the op, or of the ops inside it
    # For an op that is made of others, such as a jit or a loop: given `args`, it calls those.
    inside: Callable[..., object] | None = None
    backward: Backward | None = None
    is_collective: bool = False  # it involves the innermost level, whatever its arguments


@dataclass
class Peeled:
    """A tensor from under vmap, as the rules get it. It is complete once vmap has returned."""

    tensor: Tensor
    dims: dict[int, int] = field(default_factory=dict)  # by level; the outermost is 0
    anchor: Tensor = None  # if there is one, the function under vmap must return it


# It is given a call, and a function that makes it and gives its result. What it returns is taken
# for that result. A backward step is only announced, and its result is None.
Watcher = Callable[[OpCall, Callable[[], Any]], Any]


class Recorder(ABC):
    """Enter `recording` inside the vmaps whose rules are of interest."""

    _is_in_op = False
    _latest: OpCall | None = None
    # A call for which this holds is not reported, but those that its batching rule makes are.
    enters: Callable[[OpCall], bool] | None = None

    @abstractmethod
    def recording(self, watcher: Watcher) -> AbstractContextManager[object]: ...

    @abstractmethod
    def peel(self, tensor: Tensor, marker: Tensor) -> Peeled:
        """`marker` is a tensor that every level batches, whose lane has an element for each."""

    def batched(self, tensor: Tensor, like: Sequence[Tensor]) -> Tensor:
        """Undoes `peel`. The tensor's first axes are for the levels that batch any of `like`."""
        raise NotImplementedError

    def unseen_op(self, function: object) -> str | None:
        """Its name, if it is an op whose calls are missed when they are made through it."""
        return None

    def as_written(self, call: OpCall) -> OpCall:
        """The same call as a user would make it, on tensors of any shape. This may be slow."""
        return call

    def _report(
        self, watcher: Watcher, describe: Callable[[], OpCall], proceed: Callable[[], Any]
    ) -> Any:
        """Neither an op's own calls nor the watcher's are reported."""
        if self._is_in_op:
            return proceed()
        self._is_in_op = True
        try:
            self._latest = describe()
            if self.enters and self.enters(self._latest):
                self._is_in_op = False
                return proceed()
            return watcher(self._latest, proceed)
        finally:
            self._is_in_op = False


def recorder_of(framework: Framework, enters: Callable[[OpCall], bool] | None = None) -> Recorder:
    module = importlib.import_module(f"{__package__}.{framework.name}.calls")
    recorder: Recorder = module.FrameworkRecorder()
    recorder.enters = enters
    return recorder


def functions_in(value: object, depth: int = 3) -> Iterator[Callable[..., Any]]:
    """A function, and those that it wraps by partial application or in its closure."""
    held: list[object] = []
    if isinstance(value, partial):
        held = [value.func, *value.args]
    elif inspect.isroutine(value):
        yield value
        for cell in getattr(value, "__closure__", None) or ():
            held += gc.get_referents(cell)  # none, if it has not been assigned
    for part in held if depth else ():
        yield from functions_in(part, depth - 1)
