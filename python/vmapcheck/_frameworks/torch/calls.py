"""PyTorch's op calls: those of its Python API, of `torch.ops` and of `autograd.Function`."""

from __future__ import annotations

import gc
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import replace
from functools import cache, partial, wraps
from types import CellType, FunctionType
from typing import Any
from unittest.mock import patch

import torch
from torch._functorch.autograd_function import custom_function_call
from torch._functorch.pyfunctorch import FuncTorchInterpreter
from torch._ops import OpOverload, OpOverloadPacket
from torch.autograd import Function
from torch.overrides import TorchFunctionMode, resolve_name
from torch.utils._pytree import tree_leaves

from ..base import Tensor
from ..calls import (
    Backward,
    OpCall,
    Peeled,
    Place,
    Recorder,
    Rule,
    Watcher,
    current_stack,
    place_of,
)
from .release import functorch, overridden_ops
from .tensors import TorchTensors

BUILT_IN = ("aten", "prim", "prims")
_DIFFERENTIATING = (torch.autograd.grad, torch.autograd.backward, torch.Tensor.backward)
_REGISTERED_AT = re.compile(r"^FuncTorchBatched: registered at (.*):(\d+) ::", re.MULTILINE)


def _tensors_in(value: object) -> list[Tensor]:
    return [leaf for leaf in tree_leaves(value) if isinstance(leaf, torch.Tensor)]


def subclasses_of(kind: Any) -> list[Any]:
    return [found for child in kind.__subclasses__() for found in (child, *subclasses_of(child))]


def _forward_of(kind: Any) -> Any:
    return getattr(kind.forward, "unrecorded", kind.forward)


def _of_autograd_function(kind: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> OpCall:
    rule = _forward_of(kind) if kind.vmap is Function.vmap else kind.vmap
    inside = _forward_of(kind) if kind.generate_vmap_rule else None
    rules = [Rule(place_of(rule), rule)]
    return OpCall(kind.__name__, kind.apply, args, kwargs, current_stack(), rules, inside)


def registered_rules() -> dict[str, CellType]:
    """By op, what holds the rule given to `register_vmap`. Only its wrapper's closure does."""
    wrappers = (
        dict(zip(found.__code__.co_freevars, found.__closure__ or ()))
        for found in gc.get_referrers(vars(torch.library))
        if type(found) is FunctionType
        and found.__qualname__ == "register_vmap.<locals>.register.<locals>.wrapped_func"
    )
    return {
        cell.cell_contents._schema.name: held["func"]
        for held in wrappers
        for cell in held.values()
        if isinstance(cell.cell_contents, OpOverload)
    }


def rules_of(name: str, registered: Callable[[], Mapping[str, CellType]]) -> list[Rule]:
    namespace, _, short = name.partition("::")
    is_built_in = namespace in BUILT_IN
    has_python_rule = f"{namespace}/{short}/FuncTorchBatched" in torch.library._impls
    if is_built_in and not (has_python_rule and (namespace != "aten" or name in overridden_ops())):
        return []
    custom: Any = torch._library.custom_ops.OPDEFS.get(name)
    function = (custom and custom._vmap_fn) or getattr(
        registered().get(name), "cell_contents", None
    )
    if function := function or (custom and custom._init_fn):
        return [Rule(place_of(function), function, is_built_in)]
    # C++ names the files that it was built from, so the package is told by the namespace.
    if file := getattr(sys.modules.get(namespace), "__file__", None):
        return [Rule(Place(file), None, is_built_in)]
    found = _REGISTERED_AT.search(torch._C._dispatch_dump(name))
    place = Place(found[1], int(found[2])) if found else Place(f"<{namespace}>")
    return [Rule(place, None, is_built_in)]


@contextmanager
def _holding(cell: CellType, value: object) -> Iterator[None]:
    original, cell.cell_contents = cell.cell_contents, value
    try:
        yield
    finally:
        cell.cell_contents = original


class _Mode(TorchFunctionMode):
    def __init__(self, handle: Callable[..., Any]) -> None:
        super().__init__()
        self._handle = handle

    def __torch_function__(
        self, func: Any, types: object, args: Sequence[Any] = (), kwargs: Any = None
    ) -> Any:
        return self._handle(func, args, kwargs or {})


class FrameworkRecorder(Recorder):
    def __init__(self) -> None:
        self._registered = cache(registered_rules)  # the search is long

    def _watching_overrides(self) -> Iterator[AbstractContextManager[object]]:
        """A built-in op may run a user's rule for another, which only running it shows."""

        def watched(rule: Any, *args: Any, **kwargs: Any) -> Any:
            if self._latest and not self._latest.rules:
                self._latest.rules = [Rule(place_of(rule), rule, is_override=True)]
            return rule(*args, **kwargs)

        if overridden_ops():
            for name, cell in self._registered().items():
                if name.startswith("aten::"):
                    rule = cell.cell_contents
                    yield _holding(cell, wraps(rule)(partial(watched, rule)))

    def _describe(self, func: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> OpCall:
        if func is custom_function_call:
            return _of_autograd_function(args[0], args[1:], kwargs)
        if isinstance(func, (OpOverload, OpOverloadPacket)):
            op = name = "::".join(str(func).split(".")[:2])
        else:
            short = getattr(func, "__name__", type(func).__name__)
            op, name = resolve_name(func) or f"torch.{short}", f"aten::{short}"
        rules = rules_of(name, self._registered)
        return OpCall(op, func, args, kwargs, current_stack(), rules)

    def _announce(self, watcher: Watcher, call: OpCall, backward: Backward, grad: Tensor) -> None:
        if grad is not None:
            backward = backward._replace(cotangent=grad)
            step = partial(replace, call, op=f"backward of {call.op}", backward=backward)
            self._report(watcher, step, lambda: None)

    def _following(self, watcher: Watcher, call: OpCall, proceed: Callable[[], Any]) -> Any:
        """A built-in op's backward makes no call that Python sees, so its results get hooks."""
        varied = [x for x in _tensors_in((call.args, call.kwargs)) if x.requires_grad]
        result = watcher(call, proceed)
        for index, output in enumerate(_tensors_in(result) if varied and not call.rules else ()):
            if output.grad_fn and all(output is not x for x in varied):
                backward = Backward(varied, index, None)
                output.register_hook(partial(self._announce, watcher, call, backward))
        return result

    @contextmanager
    def recording(self, watcher: Watcher) -> Iterator[None]:
        def handle(func: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
            proceed = partial(func, *args, **kwargs)
            if func in _DIFFERENTIATING or getattr(func, "__name__", "") in ("__get__", "__set__"):
                return proceed()
            describe = partial(self._describe, func, args, kwargs)
            return self._report(partial(self._following, watcher), describe, proceed)

        def follow(kind: Any, /, **_: object) -> None:
            """Outside `torch.func`, no mode is told of an `autograd.Function`."""
            original = _forward_of(kind)

            @wraps(original)
            def forward(*args: Any, **kwargs: Any) -> Any:
                describe = partial(_of_autograd_function, kind, args, kwargs)
                return self._report(watcher, describe, partial(original, *args, **kwargs))

            # Without this method of its own, vmap refuses it.
            if kind.setup_context is not Function.setup_context:
                vars(forward)["unrecorded"] = original
                patches.enter_context(patch.object(kind, "forward", staticmethod(forward)))

        def run_backward(*args: Any, **kwargs: Any) -> Any:
            """A mode is off during a call that it handles, but users' formulas call ops."""
            with _Mode(handle):
                return engine(*args, **kwargs)

        @contextmanager
        def lower_watched(interpreter: Any) -> Iterator[None]:
            """The rule of an `autograd.Function` runs inside this, and gets the mode back."""
            with lower(interpreter), _Mode(handle):
                yield

        lower: Any = FuncTorchInterpreter.lower
        engine = vars(torch.autograd)["_engine_run_backward"]
        with (
            ExitStack() as patches,
            patch.object(Function, "__init_subclass__", classmethod(follow)),
            patch.object(torch.autograd, "_engine_run_backward", run_backward),
            _Mode(handle),
        ):
            for kind in set(subclasses_of(Function)):
                follow(kind)
            if self.enters:
                patches.enter_context(patch.object(FuncTorchInterpreter, "lower", lower_watched))
            for watching in self._watching_overrides():
                patches.enter_context(watching)
            yield

    def peel(self, tensor: Tensor, marker: Tensor) -> Peeled:
        """The levels of the function's own vmaps come after the caller's."""
        dims = {}
        while functorch.is_functorch_wrapped_tensor(tensor):
            if functorch.is_batchedtensor(tensor):
                dims[functorch.maybe_get_level(tensor) - 1] = functorch.maybe_get_bdim(tensor)
            tensor = functorch.get_unwrapped(tensor)
        if type(tensor) is not torch.Tensor:
            return Peeled(tensor, dims)
        with torch._C._DisableFuncTorch():
            # A later op may write to it.
            return Peeled(TorchTensors().expendable(tensor.detach()), dims)

    def batched(self, tensor: Tensor, like: Sequence[Tensor]) -> Tensor:
        for depth in sorted({depth for x in like for depth in self.peel(x, None).dims}):
            tensor = functorch._add_batch_dim(tensor, 0, depth + 1)
        return tensor
