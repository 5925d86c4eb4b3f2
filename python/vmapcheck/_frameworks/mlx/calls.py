"""MLX's op calls: those of its modules' functions, of arrays' methods and of `custom_function`.

MLX has no hook for them, so each is wrapped for the time. A function that was imported by its own
name is missed, and so are the steps of a built-in op's derivative.
"""

from __future__ import annotations

import gc
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import count
from typing import Any
from unittest.mock import patch

import mlx.core as mx

from ..base import Tensor
from ..calls import OpCall, Peeled, Recorder, Rule, Watcher, current_stack, place_of
from .release import changeable

_MODULES = {"mx": mx, "mx.linalg": mx.linalg, "mx.fft": mx.fft, "mx.fast": mx.fast}
_NO_OP = re.compile(
    r"(async_)?eval|jvp|vjp|(value_and_)?grad|vmap|\w*compile|checkpoint|\w+_kernel|export\w*"
    r"|import\w*|__(init|len|iter|repr|format|\w+state|\w*copy|dlpack\w*|array\w*)__"
)


def built_in_ops() -> Iterator[tuple[str, Any, str]]:
    """The name of each, with what holds it and its name there."""
    for prefix, holder in {**_MODULES, "mx.array": mx.array}.items():
        for name, member in vars(holder).items():
            if type(member).__name__ in ("nb_func", "nb_method") and not _NO_OP.fullmatch(name):
                yield f"{prefix}.{name}", holder, name


def parts_of(function: Any) -> list[Any]:
    """A `custom_function` holds its body, and then such rules as it has: for vjp, jvp and vmap."""
    return [part for part in gc.get_referents(function) if part is not type(function)]


def _of_custom_function(function: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> OpCall:
    body, *rules = parts_of(function)
    name, rule = getattr(body, "__name__", "custom_function"), [body, *rules][-1]
    # Which the last is cannot be told, so the ops of the body are looked at too.
    own, inside = [Rule(place_of(rule), rule)], partial(body, **kwargs)
    return OpCall(name, function, args, kwargs, current_stack(), own, inside)


@contextmanager
def _uncompiled() -> Iterator[None]:
    """A compiled function calls its ops only once. MLX does not say if compiling is on."""
    calls = count()
    probe = mx.compile(lambda x: x + next(calls))
    probe(probe(mx.zeros(1)))
    mx.disable_compile()
    try:
        yield
    finally:
        if next(calls) == 1:
            mx.enable_compile()


class FrameworkRecorder(Recorder):
    def _wrapper(
        self, watcher: Watcher, original: Any, describe: Callable[..., OpCall]
    ) -> Callable[..., Any]:
        def wrapper(*args: Any, **kwargs: Any) -> Any:
            proceed = partial(original, *args, **kwargs)
            return self._report(watcher, partial(describe, args, kwargs), proceed)

        return wrapper

    @contextmanager
    def recording(self, watcher: Watcher) -> Iterator[None]:
        def of_op(op: str, function: Any, args: Any, kwargs: Any) -> OpCall:
            return OpCall(op, function, args, kwargs, current_stack())

        with (
            _uncompiled(),
            changeable(mx.array),
            changeable(mx.custom_function),
            ExitStack() as patches,
        ):
            for op, holder, name in list(built_in_ops()):
                original = vars(holder)[name]
                wrapper = self._wrapper(watcher, original, partial(of_op, op, original))
                patches.enter_context(patch.object(holder, name, wrapper))
            wrapper = self._wrapper(
                watcher,
                mx.custom_function.__call__,
                lambda args, kwargs: _of_custom_function(args[0], args[1:], kwargs),
            )
            patches.enter_context(patch.object(mx.custom_function, "__call__", wrapper))
            yield

    def unseen_op(self, function: object) -> str | None:
        ops = (op for op, holder, name in built_in_ops() if vars(holder)[name] is function)
        return next(ops, None)

    def peel(self, tensor: Tensor, marker: Tensor) -> Peeled:
        """vmap traces first and batches afterwards, so only a rule gets to see the batch."""
        peeled = Peeled(None)

        def spy(level: int, tensor: Tensor, marker: Tensor) -> Tensor:
            def rule(inputs: Any, axes: Any) -> Any:
                if axes[0] is not None:
                    peeled.dims[level] = axes[0]
                if level:
                    return spy(level - 1, *inputs), axes[1]
                peeled.tensor = inputs[0]
                return inputs[1], axes[1]

            function = mx.custom_function(lambda _, marker: marker)
            function.vmap(rule)
            return function(tensor, marker)

        peeled.anchor = spy(int(marker.size) - 1, tensor, marker)
        return peeled
