"""JAX's taps: on primitives, and on `custom_vmap`. Under `jit` they hear each trace."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import wraps
from importlib import import_module
from typing import Any
from unittest.mock import patch
from weakref import WeakKeyDictionary

import jax
import numpy as np
from jax.custom_batching import custom_vmap
from jax.extend.core import Primitive

from ..._arrays.host import Host, short_name
from ..._objects.reach import is_a
from .. import on_device
from ..base import Tensor
from ..calls import PLATFORM, Place, current_stack, place_of
from ..taps import Definition, Op, Sketch, Taps, Wanted, tell
from .calls import foreign, passes_on_batch
from .release import BATCHERS, has_rule, type_of
from .tensors import host_of

_WEAK = "weak"

# So that errors, and the locations in a jaxpr, still point at the user's lines.
for _name in "source_info_util", "traceback_util":
    import_module(f"jax._src.{_name}").register_exclusion(__file__)


def _places(primitive: Primitive) -> list[Place]:
    batchers = (table.get(primitive) for table in BATCHERS)
    return [rule.place for rule in foreign(*batchers, *vars(primitive).values())]


def _op_of_primitive(primitive: Primitive) -> Op:
    places = _places(primitive)
    return Op("jax", primitive.name, places[-1] if places else None, not places)


def _op_of_custom(function: Any) -> Op:
    name = getattr(function.fun, "__name__", "custom_vmap")
    return Op("jax", name, place_of(function.vmap_rule or function.fun))


def _op_of_call_out(primitive: Primitive, params: Mapping[str, Any]) -> Op | None:
    callback = getattr(params.get("callback"), "callback_func", None)
    callback = getattr(callback, "func", callback)  # of a `partial`
    name = params.get("target_name") or getattr(callback, "__name__", primitive.name)
    callers = (place for place in current_stack() if place.package not in PLATFORM)
    return next((Op("jax", name, Place(place.file)) for place in callers), None)


def _primitive_tap(original: Callable[..., Any], wanted: Wanted) -> Callable[..., Any]:
    ops: WeakKeyDictionary[Primitive, Op | None] = WeakKeyDictionary()

    @wraps(original)
    def tap(self: Primitive, trace: Any, args: Any, *rest: Any) -> Any:
        """Later releases pass the types of the arguments before the parameters."""
        op: Any = ops.get(self, self)
        if op is self:
            op = _op_of_primitive(self)
            op = ops[self] = op if not op.is_built_in or wanted(op.name) else None
        params = rest[-1]
        if op is None and "vmap_method" in params and passes_on_batch(params):
            op = _op_of_call_out(self, params)
        if op is None:
            return original(self, trace, args, *rest)
        heard = tell(op, self, [*map(_as_argument, args)], params)
        result = original(self, trace, args, *rest)
        heard.finish()
        return result

    return tap


class _Operand:
    """A number or an array of the host's, where JAX takes it for one of its own."""

    def __init__(self, value: object) -> None:
        self.value = value


def _as_argument(value: Any) -> Any:
    is_hosts = isinstance(value, (int, float, complex)) or hasattr(type(value), "__array__")
    return _Operand(value) if is_hosts and not isinstance(value, jax.Array) else value


def _custom_tap(original: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(original)
    def tap(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        named = {key: _as_argument(value) for key, value in kwargs.items()}
        heard = tell(_op_of_custom(self), self, [*map(_as_argument, args)], named)
        result = original(self, *args, **kwargs)
        heard.finish()
        return result

    return tap


def _concrete(tracer: Any) -> Any:
    """The first lane of what a transform other than `jit` is given, on the host."""
    if not isinstance(tracer, jax.core.Tracer):
        is_key = jax.numpy.issubdtype(getattr(tracer, "dtype", float), jax.dtypes.prng_key)
        return np.asarray(tracer._base_array if is_key else getattr(tracer, "value", tracer))
    kind = type(tracer).__name__
    if kind in ("JVPTracer", "LinearizeTracer"):
        return _concrete(tracer.primal)
    batch = _concrete(tracer.val) if kind == "BatchTracer" else None
    if batch is None or tracer.batch_dim is None:
        return batch
    return batch.take(0, tracer.batch_dim) if batch.size else None


class FrameworkTaps(Taps):
    @contextmanager
    def installed(self, wanted: Wanted) -> Iterator[None]:
        tap = _primitive_tap(Primitive.bind_with_trace, wanted)
        with (
            patch.object(Primitive, "bind_with_trace", tap),
            patch.object(custom_vmap, "__call__", _custom_tap(custom_vmap.__call__)),
        ):
            yield

    def forget_traces(self) -> None:
        jax.clear_caches()  # type: ignore[no-untyped-call]

    def read_settings(self) -> dict[str, Any]:
        return {"jax_enable_x64": jax.config.values["jax_enable_x64"]}

    def sketch(self, value: Any) -> Sketch | None:
        if not isinstance(value, (jax.Array, _Operand)):
            return None
        value = value.value if type(value) is _Operand else value
        kind, device = type_of(value), self.framework.device_of(value)
        if not all(isinstance(extent, int) for extent in kind.shape):
            raise TypeError("it has symbolic shapes")
        if jax.numpy.issubdtype(kind.dtype, jax.dtypes.prng_key):
            return Sketch(kind.shape + kind.dtype._impl.key_shape, "u32", kind.dtype._impl, device)
        return Sketch(kind.shape, short_name(kind.dtype), _WEAK if kind.weak_type else None, device)

    def values(self, tensor: Tensor) -> Host | None:
        with jax.transfer_guard("allow"):
            data = _concrete(tensor)
        if data is None:
            return None
        return host_of(data.astype(jax.dtypes.canonicalize_dtype(data.dtype), copy=False))

    def made(self, sketch: Sketch, values: Host) -> Tensor:
        with on_device("jax", sketch.device).placing():
            array = self.framework.from_host(values)
            if sketch.flavour == _WEAK:
                return self.framework.dress(array, jax.numpy.asarray(0.0))
            return jax.random.wrap_key_data(array, impl=sketch.flavour) if sketch.flavour else array

    def defined(self, objects: Iterable[Any]) -> Iterator[tuple[Op, Any]]:
        for value in objects:
            if is_a(value, custom_vmap):
                yield _op_of_custom(value), value
            elif is_a(value, Primitive) and not (op := _op_of_primitive(value)).is_built_in:
                yield op, value

    def definition(self, op: Op, function: Any) -> Definition | None:
        places = [op.place or Place(jax.__file__)]
        if function is None:
            return Definition(places, has_rule=True)
        if isinstance(function, custom_vmap):
            return Definition([*places, place_of(function.fun)], bool(function.vmap_rule))
        # vmap enters the function that such a primitive calls.
        is_entered = type(function).bind_with_trace is not Primitive.bind_with_trace
        return Definition(_places(function) or places, has_rule(function) or is_entered)

    def current(self, op: Op, function: Any) -> Callable[..., Any]:
        return function.bind if isinstance(function, Primitive) else function

    def trusts_its_caller(self, function: Any) -> bool:
        """A primitive is bound by a function that checks and normalizes its parameters."""
        return isinstance(function, Primitive)
