"""PyTorch's taps: on the ops of `torch.ops`, and on each `autograd.Function`."""

from __future__ import annotations

import ctypes
import re
import sys
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache, wraps
from operator import attrgetter
from typing import Any
from unittest.mock import patch
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch._C._dynamo.eval_frame import set_eval_frame
from torch._library.custom_ops import OPDEFS
from torch._ops import OpOverload, OpOverloadPacket
from torch.autograd import Function
from torch.compiler import is_compiling
from torch.library import Library
from torch.overrides import TorchFunctionMode

from ..._arrays.host import STORAGE, Host, short_name
from .. import on_device
from ..base import Tensor
from ..calls import Place, place_of
from ..taps import Definition, Heard, Op, Sketch, Taps, Wanted, refresh, tell
from . import release
from .calls import BUILT_IN, registered_rules, rules_of, subclasses_of
from .release import functorch, never_compiled
from .tensors import span_of

_PLAIN = (torch.Tensor, torch.nn.Parameter)
_NUMBERS = (type(None), bool, int, float)
_DEFINED_AT = re.compile(r"^debug: registered at (.*):(\d+)$", re.MULTILINE)
_ops_of_classes: WeakKeyDictionary[type, Op] = WeakKeyDictionary()
_autograd: Any = sys.modules["torch.autograd.function"]


@never_compiled
def _unseen(action: Callable[..., Any], *args: Any) -> Any:
    """Neither `torch.compile` nor a mode or a subclass sees what it does. A JIT trace would."""
    compiler = set_eval_frame(None)
    try:
        with torch._C.DisableTorchFunction():
            return None if torch._C._is_tracing() else action(*args)
    finally:
        set_eval_frame(compiler)


def _op_of_class(kind: Any) -> Op:
    if (op := _ops_of_classes.get(kind)) is None:
        op = _ops_of_classes[kind] = Op("torch", kind.__name__, place_of(kind))
    return op


def _tell_of_class(kind: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Heard:
    """`torch.func` makes a class of its own for each call."""
    is_users = kind is not None and not kind.__module__.startswith("torch.")
    return tell(_op_of_class(kind), kind, args, kwargs) if is_users else Heard()


def _context_tap(setup_context: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(setup_context)
    @never_compiled
    def tap(*args: Any, **kwargs: Any) -> Any:
        if not (is_compiling() or kwargs):
            context, inputs, _ = args[-3:]
            if heard := _unseen(_tell_of_class, getattr(context, "_forward_cls", None), inputs, {}):
                _unseen(heard.finish)
        return setup_context(*args, **kwargs)

    return tap


def _owner_of_setup(kind: Any) -> Any:
    return next(base for base in kind.__mro__ if "setup_context" in vars(base))


def _tap_class(kind: Any) -> None:
    """vmap refuses one without `setup_context`, which gets the arguments once `forward` returns.

    `apply` is native and is kept under other names, and tests inspect, script and patch `forward`.
    """
    owner = _owner_of_setup(kind)
    original = vars(owner)["setup_context"]
    if not (owner.__module__.startswith("torch.") or hasattr(original, "untapped")):
        wrapper = classmethod if isinstance(original, classmethod) else staticmethod
        method: Any = wrapper(_context_tap(getattr(original, "__func__", original)))
        method.untapped = original
        owner.setup_context = method


def _untap_classes() -> None:
    for owner in set(map(_owner_of_setup, subclasses_of(Function))):
        if original := getattr(vars(owner)["setup_context"], "untapped", None):
            owner.setup_context = original


def _apply_of(kind: Any) -> Any:
    """PyTorch's own. One of the user's may take other arguments than it passes on."""
    overriding = [
        base for base in kind.__mro__[: kind.__mro__.index(Function)] if "apply" in vars(base)
    ]
    return (lambda *args: super(overriding[-1], kind).apply(*args)) if overriding else kind.apply


def _transformed_tap(original: Callable[..., Any]) -> Callable[..., Any]:
    """Under vmap, a rule need not apply its class again."""

    @never_compiled
    def tap(kind: Any, /, *args: Any, **kwargs: Any) -> Any:
        heard = None if is_compiling() else _unseen(_tell_of_class, kind, args, kwargs)
        result = original(kind, *args, **kwargs)
        if heard:
            _unseen(heard.finish)
        return result

    return tap


def _tell_of_library(op: Op, called: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Heard:
    """Each overload has its own rule, and so is an op. A packet picks one by the arguments."""
    if not op.is_built_in and (names := vars(called).get("_overload_names", [""])) != [""]:
        try:
            name = torch._C._jit_resolve_packet(op.name, *args, **kwargs) if names[1:] else names[0]
        except (RuntimeError, TypeError):  # none takes them, as the call itself will say
            return Heard()
        op = op if name == "default" else op._replace(name=f"{op.name}.{name}")
    return tell(op, called, args, kwargs)


def _library_tap(original: Callable[..., Any], is_heard: Wanted) -> Callable[..., Any]:
    ops: dict[object, Op | None] = {}

    @wraps(original)
    @never_compiled
    def tap(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        name = vars(self).get("_name") or self._qualified_op_name
        if name not in ops:
            ops[name] = _library_op(name, is_heard)
        op = ops[name]
        if op is None or is_compiling():
            return original(self, *args, **kwargs)
        heard = _unseen(_tell_of_library, op, self, args, kwargs)
        result = original(self, *args, **kwargs)
        if heard:
            _unseen(heard.finish)
        return result

    return tap


@never_compiled
def _library_op(overload: str, is_heard: Wanted) -> Op | None:
    name = overload.partition(".")[0]
    if name.partition("::")[0] not in BUILT_IN:
        return Op("torch", overload)
    return Op("torch", name, None, True) if is_heard(name) else None


def _registration_tap(original: Callable[..., Any], heard: set[str]) -> Callable[..., Any]:
    """A built-in op is heard from the moment that it gets a rule of the user's."""

    @wraps(original)
    @never_compiled
    def tap(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        result = original(self, *args, **kwargs)
        is_rule = "FuncTorchBatched" in (self.dispatch_key, *args, *kwargs.values())
        if is_rule and not release.overridden_ops() <= heard:
            refresh()
        return result

    return tap


class _BuiltInTap(TorchFunctionMode):
    """PyTorch's own functions are native. A mode slows them all, so it is on only if need be."""

    def __init__(self, names: Iterable[str]) -> None:
        super().__init__()
        self._ops = {name.partition("::")[2]: Op("torch", name, None, True) for name in names}

    @never_compiled
    def __torch_function__(
        self, func: Any, types: object, args: Sequence[Any] = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        if is_compiling() or isinstance(func, (OpOverload, OpOverloadPacket)):
            return func(*args, **kwargs)
        op = self._ops.get(getattr(func, "__name__", ""))
        heard = _unseen(tell, op, func, args, kwargs) if op else None
        result = func(*args, **kwargs)
        if heard:
            _unseen(heard.finish)
        return result


@contextmanager
def _beneath_all(mode: TorchFunctionMode) -> Iterator[None]:
    """Other modes may be entered meanwhile, and be left later."""

    def restack(*first: TorchFunctionMode) -> None:
        count = torch._C._len_torch_function_stack()
        others = [torch._C._pop_torch_function_stack() for _ in range(count)]
        for each in (*first, *(other for other in reversed(others) if other is not mode)):
            torch._C._push_on_torch_function_stack(each)

    restack(mode)
    try:
        yield
    finally:
        restack()


@cache
def _built_in_names() -> frozenset[str]:
    overloads = torch._C._dispatch_get_all_op_names()
    return frozenset(name.partition(".")[0] for name in overloads if name.startswith("aten::"))


def _lane_of(tensor: Tensor) -> tuple[Tensor, list[int]]:
    """The plain tensor under those of `torch.func`, and its axes that are not a batch's."""
    batch_dims = []
    while functorch.is_functorch_wrapped_tensor(tensor):
        if functorch.is_batchedtensor(tensor):
            batch_dims.append(functorch.maybe_get_bdim(tensor))
        tensor = functorch.get_unwrapped(tensor)
    axes = list(range(tensor.dim()))
    for dim in reversed(batch_dims):
        del axes[dim]
    return tensor, axes


def _has_rule(overload: str) -> bool:
    return bool(torch._C._dispatch_has_kernel_for_dispatch_key(overload, "FuncTorchBatched"))


def _place_of_schema(overload: str) -> Place:
    """C++ names the files that it was built from, and those of PyTorch's have one root."""
    found, own = (_DEFINED_AT.search(torch._C._dispatch_dump(x)) for x in (overload, "aten::sin"))
    namespace = overload.partition("::")[0]
    root = own[1].partition("/build/")[0].partition("/aten/")[0] if own else ""
    if namespace in release.NAMESPACES or (found and found[1].startswith(f"{root}/")):
        return Place(torch.__file__)
    if found and found[1].endswith(".py") and not found[1].endswith("torch/library.py"):
        return Place(found[1], int(found[2]))
    return Place(getattr(sys.modules.get(namespace), "__file__", None) or f"<{namespace}>")


def _looked_up(overload: str) -> Any:
    return attrgetter(overload.replace("::", "."))(torch.ops)


def _may_not_wait(tensor: Tensor) -> bool:
    """For its device, as while a CUDA graph is being captured."""
    cuda: Any = torch.cuda
    return tensor.is_cuda and bool(cuda.is_current_stream_capturing() or cuda.get_sync_debug_mode())


class FrameworkTaps(Taps):
    @contextmanager
    def installed(self, wanted: Wanted) -> Iterator[None]:
        def tap_new_class(kind: Any, /, **options: Any) -> None:
            super(Function, kind).__init_subclass__(**options)  # type: ignore[misc]
            _tap_class(kind)

        built_in = {*filter(wanted, _built_in_names()), *release.overridden_ops()}
        transformed = _transformed_tap(_autograd.custom_function_call)
        with ExitStack() as taps:
            taps.callback(_untap_classes)
            for kind in set(subclasses_of(Function)):
                _tap_class(kind)
            taps.enter_context(
                patch.object(Function, "__init_subclass__", classmethod(tap_new_class))
            )
            taps.enter_context(patch.object(_autograd, "custom_function_call", transformed))
            for kind in OpOverload, OpOverloadPacket:
                tap = _library_tap(kind.__call__, built_in.__contains__)
                taps.enter_context(patch.object(kind, "__call__", tap))
            tap = _registration_tap(Library.impl, built_in)
            taps.enter_context(patch.object(Library, "impl", tap))
            if built_in:
                taps.enter_context(_beneath_all(_BuiltInTap(built_in)))
            yield

    def read_settings(self) -> dict[str, Any]:
        return {"default dtype": torch.get_default_dtype()}

    def sketch(self, value: Any) -> Sketch | None:
        if type(value) not in _PLAIN:
            if not isinstance(value, torch.Tensor):
                return None
            if type(value).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__:
                raise TypeError(f"it has a {type(value).__name__}")
        if value.is_meta:
            raise TypeError("it has tensors on meta, which have no values")
        if value.layout is not torch.strided or value.is_nested:
            raise TypeError("it has tensors that are not dense")
        shape, order = tuple(value.shape), None
        if not value.is_contiguous() and 0 not in (strides := value.stride()):
            order = tuple(sorted(range(len(shape)), key=strides.__getitem__, reverse=True))
        return Sketch(shape, short_name(value.dtype), order, self.framework.device_of(value))

    def glance(self, args: Sequence[Any]) -> Hashable:
        seen: list[object] = []
        for x in args:
            if type(x) in _PLAIN and x.layout is torch.strided and not x.is_nested:
                seen += x.shape, x.stride(), x.dtype, x.device
            elif type(x) in _NUMBERS:
                seen.append(x)
            else:
                return None
        return tuple(seen)

    def values(self, tensor: Tensor) -> Host | None:
        """Read from its memory, since a profiler or a dispatch mode would see any op."""
        tensor, axes = _lane_of(tensor)
        if not (tensor.numel() and type(tensor) in _PLAIN and torch._C._has_storage(tensor)):
            return None
        storage, dtype = tensor.untyped_storage(), short_name(tensor.dtype)
        if tensor._is_zerotensor() or not storage.nbytes():
            return None
        size = STORAGE[dtype].itemsize
        offset = tensor.storage_offset() * size
        if not tensor.is_cpu:
            if _may_not_wait(tensor):
                return None
            with torch._C.DisableTorchFunction(), torch._C._DisableTorchDispatch():
                storage, offset = storage[offset : offset + span_of(tensor) * size].cpu(), 0
        memory: Any = (ctypes.c_char * storage.nbytes()).from_address(storage.data_ptr())
        memory.owner = storage
        shape, strides = [tensor.size(a) for a in axes], [tensor.stride(a) * size for a in axes]
        data: Any = np.ndarray(shape, STORAGE[dtype], memory, offset, strides)
        data = np.conj(data) if tensor.is_conj() else data
        return Host(dtype, np.asarray(-data if tensor.is_neg() else data))

    def made(self, sketch: Sketch, values: Host) -> Tensor:
        """Its axes lie in memory in the order that the original's did."""
        order: Any = sketch.flavour or range(len(sketch.shape))
        dense = on_device("torch", sketch.device).from_host(
            Host(values.dtype, values.data.transpose(order))
        )
        return dense.permute(np.argsort(order).tolist()) if sketch.flavour else dense

    def defined(self, objects: Iterable[object]) -> Iterator[tuple[Op, Any]]:
        for kind in set(subclasses_of(Function)):
            if kind.forward is not Function.forward and not kind.__module__.startswith("torch."):
                yield _op_of_class(kind), kind
        is_overridden = release.overridden_ops().__contains__
        ops = {_library_op(name, is_overridden) for name in torch._C._dispatch_get_all_op_names()}
        yield from ((op, None) for op in ops if op)

    def definition(self, op: Op, function: Any) -> Definition | None:
        if isinstance(function, type):
            kind: Any = function
            is_written = kind.vmap is not Function.vmap
            is_refused = kind.setup_context is Function.setup_context
            places = place_of(kind.vmap if is_written else kind.forward), place_of(kind)
            return Definition(places, (is_written or kind.generate_vmap_rule) and not is_refused)
        if op.place:
            return Definition([op.place], has_rule=True)
        name = op.name.partition(".")[0]
        schemas = torch._C._jit_get_schemas_for_operator(name)
        overloads = [f"{name}.{schema.overload_name}".rstrip(".") for schema in schemas]
        if isinstance(function, OpOverload) or not op.is_built_in:
            overloads = [
                x for x in overloads if x == (function._name if op.is_built_in else op.name)
            ]
        if not (overloads := list(filter(torch._C._dispatch_has_kernel, overloads))):
            return None
        custom, has_rule = OPDEFS.get(op.name), any(map(_has_rule, overloads))
        rules = rules_of(name, registered_rules) if has_rule else []
        schema = place_of(custom) if custom else _place_of_schema(overloads[0])
        return Definition([*(rule.place for rule in rules if rule.function), schema], has_rule)

    def current(self, op: Op, function: Any) -> Callable[..., Any]:
        """A test may have defined the op again, which leaves the old one's handles dangling."""
        if isinstance(function, type):
            return _apply_of(function)  # type: ignore[no-any-return]
        if isinstance(function, (OpOverload, OpOverloadPacket)):
            return OPDEFS.get(op.name) or _looked_up(str(function))  # type: ignore[no-any-return]
        return function  # type: ignore[no-any-return]

    def is_replaced(self, function: Any) -> bool:
        is_of_library = isinstance(function, (OpOverload, OpOverloadPacket))
        return is_of_library and _looked_up(str(function)) is not function
