"""Sending PyTorch's ops and modes to a fresh interpreter, which pickle cannot do by itself."""

from __future__ import annotations

import inspect
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from functools import lru_cache, partial
from operator import attrgetter
from typing import Any

import torch
from torch._library.custom_ops import OPDEF_TO_LIB, OPDEFS, CustomOpDef
from torch._library.simple_registry import singleton as simple_registry
from torch.overrides import _get_current_function_mode_stack
from torch.utils._python_dispatch import _get_current_dispatch_mode_stack

from ..._objects.captures import Captures
from ..sending import Binding, Refuse, Sending, as_it_is, can_be_imported, imported
from . import kernels, release
from .state import qualified_name

_OPS = torch._ops.OpOverload, torch._ops.OpOverloadPacket
_UNKNOWN_OP = re.compile(r"'_OpNamespace' '(\w+)' object has no attribute '(\w+)'")
_GLOBAL_HOOKS = re.compile(r"_global_\w*hook")

# PyTorch forgets an op that nothing refers to, and the kernels of a library that nothing does.
_kept: list[Any] = []
_received: dict[int, CustomOpDef] = {}


def _kernels(op: CustomOpDef) -> dict[str | None, object]:
    """The user's functions, out of PyTorch's wrappers."""
    return {
        device: inspect.getclosurevars(inspect.unwrap(wrapper)).nonlocals["fn"]
        for device, wrapper in op._backend_fns.items()
    }


def _register_each(register: Callable[[Any, Any], object], items: Mapping[Any, Any]) -> None:
    for key, item in items.items():
        register(key, item)


# For each kind of thing that can be registered for a custom op, how to read it and to register it.
_PARTS: Mapping[str, tuple[Callable[[Any], Any], Callable[[Any, Any], object]]] = {
    "kernels": (_kernels, lambda op, given: _register_each(op.register_kernel, given)),
    "disabled kernels": (
        attrgetter("_disabled_kernel"),
        lambda op, devices: op._disabled_kernel.update(devices),
    ),
    "fake kernel": (attrgetter("_abstract_fn"), lambda op, fake: op.register_fake(fake)),
    "derivative": (
        lambda op: op._backward_fn and (op._backward_fn, op._setup_context_fn),
        lambda op, pair: op.register_autograd(pair[0], setup_context=pair[1]),
    ),
    "batching rule": (attrgetter("_vmap_fn"), lambda op, rule: op.register_vmap(rule)),
    "rules for subclasses and modes": (
        attrgetter("_torch_dispatch_fns"),
        lambda op, rules: _register_each(op.register_torch_dispatch, rules),
    ),
    "autocast": (
        release.autocast_dtypes,
        lambda op, dtypes: _register_each(op.register_autocast, dtypes),
    ),
}


def _read_part(op: CustomOpDef, name: str) -> object:
    return _PARTS[name][0](op) or None


def _write_part(op: CustomOpDef, name: str, part: object) -> None:
    if part:
        _PARTS[name][1](op, part)


def _register(op: CustomOpDef, parts: Mapping[str, object]) -> None:
    """This comes after the op exists, since a rule may call it."""
    _register_each(partial(_write_part, op), parts)


def _defined(
    identity: int, name: str, schema: str, kernel: Callable[..., Any], *tags: Any
) -> CustomOpDef:
    """It replaces any op of that name that an import has made, as it did where it came from."""
    if identity not in _received:
        namespace, _, short_name = name.partition("::")
        _received[identity] = release.custom_op(namespace, short_name, schema, kernel, tags)
    return _received[identity]


def _variable_of(op: CustomOpDef) -> tuple[str, str] | None:
    """The module and name that it can be imported by."""
    module = str(op._init_fn.__module__)
    members = vars(sys.modules[module]).items() if can_be_imported(module) else ()
    return next(((module, name) for name, member in members if member is op), None)


def _reduce_custom_op(op: CustomOpDef) -> tuple[Any, ...]:
    if variable := _variable_of(op):
        return imported, variable
    definition = id(op), op._qualname, op._schema, op._init_fn, *release.tags_of(op)
    parts = {name: _read_part(op, name) for name in _PARTS}
    return _defined, definition, parts, None, None, _register


def _looked_up(path: str, _definition: CustomOpDef | None = None) -> object:
    """The definition is only there to be unpickled first."""
    return imported("torch", path)


def _libraries() -> list[str]:
    return sorted(torch.ops.loaded_libraries)


def _load_libraries(paths: Iterable[str]) -> None:
    for path in paths:
        torch.ops.load_library(path)  # type: ignore[no-untyped-call]


def _global_hooks() -> dict[str, object]:
    return {k: v for k, v in vars(torch.nn.modules.module).items() if _GLOBAL_HOOKS.match(k) and v}


def _set_global_hooks(hooks: Mapping[str, object]) -> None:
    vars(torch.nn.modules.module).update(hooks)


@lru_cache(1)
def _kernels_among(entries: frozenset[str]) -> list[tuple[str, str]]:
    kept = (e.split("/") for e in entries if not e.endswith("/Meta") and not e.startswith("prims/"))
    return [(f"{space}::{name}", key or "CompositeImplicitAutograd") for space, name, key in kept]


def _kernels_from_python() -> list[tuple[str, str]]:
    """Each op's name and dispatch key. Most are PyTorch's own, for tracing, and are left out."""
    return _kernels_among(frozenset(torch.library._impls))


def _kernel_count(op: str, key: str) -> int:
    """With those that later ones have replaced, and without those that the first vmap adds."""
    lines = torch._C._dispatch_dump(op).splitlines()
    return sum(bool(re.match(rf"{key}\b(?!.*/_functorch/)", line)) for line in lines)


def _refuse_kernel(op: str, key: str, refuse: Refuse) -> None:
    def kernel(*args: object, **kwargs: object) -> None:
        refuse(f"the {key} kernel of {op}, which was registered through torch.library")

    namespace, _, name = op.partition("::")
    library: Any = torch.library.Library(namespace, "IMPL")  # type: ignore[no-untyped-call]
    # Past `Library.impl`, which may let it replace no kernel, and no later one replace it.
    library.m.impl(name, key, kernel)
    _kept.append(library)


def _refuse_missing_kernels(counts: Mapping[tuple[str, str], int], refuse: Refuse) -> None:
    for (op, key), count in counts.items():
        if torch._C._dispatch_dump(op) and _kernel_count(op, key) < count:
            _refuse_kernel(op, key, refuse)


class TorchSending(Sending):
    modules_of_caches = ("torch.ops", "torch._ops", "torch.jit._builtins", "triton")

    def harmless_example(self) -> object:
        return torch.tensor(-2.0, dtype=torch.float32, device="cpu")

    def reduce(self, value: object) -> tuple[Any, ...] | None:
        # cloudpickle sends these with any function that mentions them, but not as modules.
        if value is torch.ops:
            return _looked_up, ("ops",)
        if isinstance(value, torch._ops._OpNamespace):
            return _looked_up, (f"ops.{value.name}",)
        if isinstance(value, CustomOpDef):
            return _reduce_custom_op(value)
        if isinstance(value, _OPS):
            return _looked_up, (f"ops.{value}", OPDEFS.get(qualified_name(value)))
        # cloudpickle would send a copy of this method, with all of PyTorch's that it mentions.
        if inspect.ismethod(value) and value.__qualname__ == "Function.apply":
            return getattr, (value.__self__, "apply")
        return kernels.reduce(value)

    def definitions(self, captures: Captures) -> list[object]:
        """PyTorch's own have such names as `sin`."""
        return [
            op for op in captures.objects if type(op) is CustomOpDef and op._namespace != "prims"
        ]

    def contexts(self) -> list[Callable[[], AbstractContextManager[Any]]]:
        try:
            with torch.autograd.graph.disable_saved_tensors_hooks("hooks for saved tensors are on"):
                pass
        except RuntimeError as error:  # they cannot be read
            raise TypeError(error) from None
        modes = _get_current_function_mode_stack() + _get_current_dispatch_mode_stack()  # type: ignore[no-untyped-call]
        inference = [partial(torch.inference_mode)] * torch.is_inference_mode_enabled()
        return [*inference, *(partial(as_it_is, mode) for mode in modes)]

    def bindings(self, captures: Captures) -> Iterator[Binding]:
        yield Binding("the libraries of ops", _libraries, _load_libraries)
        yield Binding("the hooks for all modules", _global_hooks, _set_global_hooks)
        for op in captures.objects:
            for name in _PARTS if type(op) is CustomOpDef and _variable_of(op) else ():
                read, write = partial(_read_part, op, name), partial(_write_part, op, name)
                yield Binding(f"the {name} of {op._qualname}", read, write)

    def words_of_registrations(self, captures: Captures) -> Iterator[str]:
        """The names of the ops in use that `torch.library` has kernels for, but no custom op."""
        held = {qualified_name(value) for value in captures.objects if type(value) in _OPS}
        for overload, key in _kernels_from_python():
            op = overload.partition(".")[0]
            namespace, _, name = op.partition("::")
            if namespace == "aten":
                # Any function may come down to it.
                is_wanted = key == "FuncTorchBatched" and _kernel_count(overload, key) > 0
            else:
                is_wanted = op in held or {namespace, name} <= captures.words
            if is_wanted and op not in OPDEFS:
                yield name

    def guard(self) -> Callable[[Refuse], object]:
        counts = {kernel: _kernel_count(*kernel) for kernel in _kernels_from_python()}
        return partial(_refuse_missing_kernels, counts)

    def forget(self) -> None:
        for op in _received.values():
            for table in OPDEFS, OPDEF_TO_LIB, simple_registry._data:
                table.pop(op._qualname, None)
            _kept.append(op._lib)
        for library in _kept:
            library._destroy()
            torch.library._defs.difference_update(library._op_defs)
            # Its finalizer would take these from any later op of the same name.
            library._op_defs.clear()
            library._op_impls.clear()
        _kept.clear()
        _received.clear()

    def is_kept_by_fork(self, unsent: str) -> bool:
        return unsent.endswith("through torch.library")

    def after_fork(self) -> None:
        """As in the workers of a `DataLoader`. OpenMP would wait for its lost threads."""
        torch.set_num_threads(1)

    def unsent(self, report: str) -> str | None:
        if "autograd's threading in combination with fork" in report:
            return "autograd's threads for a GPU, which a fork lacks"
        for namespace, name in _UNKNOWN_OP.findall(report):
            if hasattr(getattr(torch.ops, namespace), name):
                return f"the op {namespace}::{name}, which was defined through torch.library"
        return None
