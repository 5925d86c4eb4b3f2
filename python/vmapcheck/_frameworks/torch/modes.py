"""`torch.autocast` and `torch.compile`."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import partial
from types import FunctionType
from typing import Any, ClassVar
from unittest.mock import patch

import torch
from torch.utils._pytree import tree_flatten, tree_leaves, tree_unflatten

from ..base import Flat, Framework, InDims, NotCompiledError, Tensor

# The cache of graphs does not know when a rule has changed. A pool would outlive the check.
_OPTIONS: Any = {"fx_graph_cache": False, "compile_threads": 1}
_RAISED = re.compile(r"(?:: got|raised exception(?!.*: got)) (.{,200})")


def _with_own_code(function: Flat) -> Flat:
    """What PyTorch compiles is kept with a function's code, and is named among its globals."""

    def entry(*tensors: Tensor) -> tuple[Tensor, ...]:
        return function(*tensors)

    return FunctionType(entry.__code__.replace(), {**globals()}, closure=entry.__closure__)


class TorchModes(Framework):
    compiles_slowly: ClassVar[bool] = True
    specializes_shapes: ClassVar[bool] = True

    def can_autocast(self) -> bool:
        return not torch.is_autocast_enabled(self.device_type)

    def autocast(self, *, enabled: bool = True) -> AbstractContextManager[object]:
        return torch.autocast(self.device_type, torch.bfloat16, enabled=enabled)

    def minds_autocast(self, op: str, call: Callable[[], object]) -> bool:
        with (
            patch.object(torch, "is_autocast_enabled", wraps=torch.is_autocast_enabled) as asked,
            patch.object(torch, "set_autocast_enabled", wraps=torch.set_autocast_enabled) as told,
        ):
            call()
        key = f"Autocast{self.device_type.upper()}"
        has_kernel = "::" in op and key in torch._C._dispatch_dump(op)
        return bool(asked.called or told.called or has_kernel)

    def compiling(self) -> AbstractContextManager[object]:
        return patch.dict(os.environ)  # in which it notes the folder of its cache

    def compile(self, function: Flat, dynamic: InDims | None) -> Flat:
        """A break in the graph would leave all of the vmap eager, so there is nothing to check."""
        compiled = torch.compile(
            _with_own_code(function), fullgraph=True, dynamic=bool(dynamic), options=_OPTIONS
        )

        def whole(*tensors: Tensor) -> tuple[Tensor, ...]:
            try:
                return compiled(*tensors)
            except (torch._dynamo.exc.Unsupported, torch._dynamo.exc.UserError) as error:
                reason = next(iter(_RAISED.findall(str(error))), str(error).partition("\n")[0])
                shapes = "dynamic" if dynamic else "static"
                note = f"with {shapes} shapes, torch.compile leaves its vmap eager: {reason}"
                raise NotCompiledError(note) from None

        return whole

    def traceable(
        self,
        call: partial[Any],
        inputs: Sequence[Tensor],
        result: object,
        outputs: Sequence[Tensor],
    ) -> Flat:
        """`torch.compile` follows PyTorch's own pytree functions, but not those of this package."""
        leaves, spec = tree_flatten((call.args, call.keywords))
        fn, numbers = call.func, {id(tensor): i for i, tensor in enumerate(inputs)}
        sources = [numbers.get(id(leaf)) for leaf in leaves]
        made = [id(leaf) for leaf in tree_leaves(result) if isinstance(leaf, torch.Tensor)]
        if len({*sources} - {None}) < len(inputs) or not {*map(id, outputs)} <= {*made}:
            raise NotCompiledError("it was not compiled: a container of its tensors is no pytree")
        order = [made.index(id(output)) for output in outputs]

        def flat(*tensors: Tensor) -> tuple[Tensor, ...]:
            given = [leaf if i is None else tensors[i] for leaf, i in zip(leaves, sources)]
            args, kwargs = tree_unflatten(given, spec)
            found = [x for x in tree_leaves(fn(*args, **kwargs)) if isinstance(x, torch.Tensor)]
            return tuple([found[i] for i in order] if order else found)

        return flat
