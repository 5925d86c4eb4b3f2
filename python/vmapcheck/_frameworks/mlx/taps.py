"""MLX's taps: on `custom_function`, and on those of its own functions that are wanted."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

import mlx.core as mx

from ..._arrays.host import Host, short_name
from ..base import Tensor
from ..calls import Place, place_of
from ..taps import Definition, Op, Sketch, Taps, Wanted, tell
from .calls import built_in_ops, parts_of
from .graph import FACTORING, pending_primitives
from .release import changeable

_MOST_EVALUATED = 1 << 20  # bytes
_ABORTING = FACTORING | {"Hadamard"}


def _op_of(function: Any) -> Op:
    body, *_ = parts_of(function)
    return Op("mlx", getattr(body, "__name__", "custom_function"), place_of(body))


def _tap(original: Callable[..., Any], op: Op | None = None) -> Callable[..., Any]:
    """Without an op, it is for `custom_function.__call__`."""

    def tap(*args: Any, **kwargs: Any) -> Any:
        if op:
            heard = tell(op, original, args, kwargs)
        else:
            heard = tell(_op_of(args[0]), args[0], args[1:], kwargs)
        result = original(*args, **kwargs)
        heard.finish()
        return result

    return tap


class FrameworkTaps(Taps):
    @contextmanager
    def installed(self, wanted: Wanted) -> Iterator[None]:
        custom = mx.custom_function
        with changeable(custom), changeable(mx.array), ExitStack() as taps:
            taps.enter_context(patch.object(custom, "__call__", _tap(custom.__call__)))
            for name, holder, member in list(built_in_ops()):
                if wanted(name):
                    tap = _tap(vars(holder)[member], Op("mlx", name, None, True))
                    taps.enter_context(patch.object(holder, member, tap))
            yield

    def sketch(self, value: Any) -> Sketch | None:
        is_array = isinstance(value, mx.array)
        return Sketch(value.shape, short_name(value.dtype)) if is_array else None

    def values(self, tensor: Tensor) -> Host | None:
        """A test may mean never to evaluate it, so that is done only where it cannot tell."""
        pending = pending_primitives(tensor)
        if (pending and tensor.nbytes > _MOST_EVALUATED) or _ABORTING.intersection(pending):
            return None
        try:
            return self.framework.to_host(tensor)
        except ValueError:  # under vmap or compile it has none
            return None

    def made(self, sketch: Sketch, values: Host) -> Tensor:
        return self.framework.from_host(values)

    def defined(self, objects: Iterable[object]) -> Iterator[tuple[Op, Any]]:
        return ((_op_of(x), x) for x in objects if type(x) is mx.custom_function)

    def definition(self, op: Op, function: Any) -> Definition | None:
        """Without a rule of its own, it gets one from its body."""
        if op.is_built_in or function is None:
            return Definition([op.place or Place(str(mx.__file__))], has_rule=True)
        return Definition([*map(place_of, reversed(parts_of(function)))], has_rule=True)
