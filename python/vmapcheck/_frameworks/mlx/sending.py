"""Sending MLX's objects to a fresh interpreter."""

from __future__ import annotations

import ctypes
import gc
import inspect
import struct
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from operator import is_not
from typing import Any, NamedTuple

import mlx.core as mx
from mlx.utils import tree_flatten

from ..._arrays.host import Host
from ..._arrays.layout import is_strided, staged_with
from ..sending import Sending, by_name, imported
from .state import index_of
from .tensors import MlxTensors

_TRANSFORMED = type(mx.compile(print))


def _array(host: Host, strides: Sequence[int]) -> object:
    return MlxTensors().from_strided(staged_with(host, strides))


def _held_by(function: object) -> list[Any]:
    return [part for part in gc.get_referents(function) if part is not type(function)]


def _places_of(rule: object, function: object) -> set[int]:
    """Where in a custom function's memory a `std::optional` holds the rule."""
    memory = ctypes.string_at(id(function), type(function).__basicsize__)
    held = struct.pack("P?", id(rule), True)
    return {place for place in range(len(memory)) if memory.startswith(held, place)}


def rules_of(function: object) -> dict[str, Any]:
    """Of a custom function, by role. It shows its rules to the collector, but not their roles.

    So each role is given to a blank function, to see where in its memory the rule goes.
    """
    _, *rules = _held_by(function)
    found: dict[str, Any] = {}
    for role in "vjp", "jvp", "vmap":
        getattr(blank := mx.custom_function(print), role)(marker := partial(print))
        places = _places_of(marker, blank)
        found.update((role, rule) for rule in rules if places & _places_of(rule, function))
    if len(found) != len(rules):
        raise TypeError("the rules of a custom_function cannot be read")
    return found


def _set_rules(function: object, rules: Mapping[str, object]) -> None:
    """This comes after the function exists, since a rule may call it."""
    for role, rule in rules.items():
        getattr(function, role)(rule)


def _takes_one_argument(function: Any) -> bool:
    match list(inspect.signature(function).parameters.values()):
        case [only]:
            return only.kind in (only.POSITIONAL_ONLY, only.POSITIONAL_OR_KEYWORD)
    return False


def _machine_code_of(function: object) -> bytes:
    """The address of the C++ that runs a transformed function: the fifth word of its record."""
    inner, word = _held_by(function)[0], struct.calcsize("P")
    return ctypes.string_at(id(inner) + type(inner).__basicsize__ + 4 * word, word)


def _are_axes(trees: object) -> bool:
    return {type(leaf) for leaf in dict(tree_flatten(trees)).values()} - {type(None)} == {int}


class _Imported(NamedTuple):
    module: str
    name: str

    def __reduce__(self) -> tuple[Any, ...]:
        return imported, tuple(self)


def _named(state: Any, body: object) -> object:
    """A compiled function's state must be the very objects that its body uses, and not copies."""
    if state is imported("mlx.core", "random.state"):
        return _Imported("mlx.core", "random.state")
    if state is not None and by_name(body):
        module = sys.modules[body.__module__]
        for name in (name for name, value in vars(module).items() if value is state):
            return _Imported(body.__module__, name)
    if type(state) in (list, tuple):
        parts = [_named(part, body) for part in state]
        return type(state)(parts) if any(map(is_not, parts, state)) else state
    return state


def _compiled(body: Callable[..., Any], inputs: object, outputs: object) -> object:
    return mx.compile(body, inputs=inputs, outputs=outputs)


def _reduce_transformed(function: object) -> tuple[Any, ...]:
    """It poses as the function that it wraps, so cloudpickle would send that without the transform.

    A gradient's options cannot be read, but a function of one argument has only one gradient.
    """
    match _held_by(function):
        case [*_, inputs, outputs, body] if _are_axes([inputs, outputs]):
            return mx.vmap, (body, inputs, outputs)
        case [*_, inputs, outputs, body]:
            return _compiled, (body, *(_named(state, body) for state in (inputs, outputs)))
        case [inner, body] if type(inner).__name__ == "nb_func":  # MLX 0.32.5 does not show it
            gradients = [mx.grad, mx.value_and_grad] * _takes_one_argument(body)
            transforms: list[Any] = [mx.checkpoint, *gradients]
            for transform in transforms:
                if _machine_code_of(transform(body)) == _machine_code_of(function):
                    return transform, (body,)
    raise TypeError("the options of a function that MLX has transformed cannot be read")


class MlxSending(Sending):
    modules_of_caches = ("mlx.core.random",)

    def reduce(self, value: object) -> tuple[Any, ...] | None:
        if isinstance(value, mx.array):
            host = MlxTensors().to_host(value)
            # Pickle drops the strides. Older releases also refuse bf16, and turn f64 into f32.
            if is_strided(host) or host.dtype in ("bf16", "f64"):
                return _array, (host, host.strides)
        if isinstance(value, mx.Dtype):
            return imported, ("mlx.core", str(value).rpartition(".")[2].replace("bool", "bool_"))
        if isinstance(value, mx.custom_function):
            return type(value), tuple(_held_by(value)[:1]), rules_of(value), None, None, _set_rules
        if type(value) is _TRANSFORMED:
            return by_name(value) or _reduce_transformed(value)
        if isinstance(value, mx.Device):
            return mx.Device, (value.type, index_of(value))
        if isinstance(value, mx.Stream):
            return mx.default_stream, (value.device,)
        return None
