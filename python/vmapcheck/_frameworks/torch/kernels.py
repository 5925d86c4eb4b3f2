"""Triton's kernels. Each holds a lock and all that has been compiled of it."""

from __future__ import annotations

import linecache
import os
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from types import FunctionType
from typing import Any
from unittest.mock import patch

from ..._objects.reach import is_a
from ..sending import can_be_imported, imported

PRECISION = "TRITON_F32_DEFAULT"  # the variable that `tl.dot` takes its default from
_OPTIONS = ("do_not_specialize", "do_not_specialize_on_alignment", "debug", "noinline")


def _class(name: str) -> Any:
    return getattr(sys.modules.get("triton.runtime.jit"), name, ())


def function_of(value: Any) -> FunctionType | None:
    """The user's, if the value is a kernel. `autotune` and `heuristics` wrap one in another."""
    if not is_a(value, (_class("KernelInterface"), _class("JITCallable"))):
        return None
    return function_of(value.fn) or value.fn


def _rebuilt(kind: type, function: FunctionType, options: dict[str, Any], lines: list[str]) -> Any:
    """Triton reads the source, which for a notebook's cell is in no file."""
    file = function.__code__.co_filename
    linecache.cache[file] = 0, None, lines, file
    return kind(function, **options)


def reduce(value: Any) -> tuple[Any, ...] | None:
    if not (function := function_of(value)):
        return None
    module, name = function.__module__, function.__qualname__
    if can_be_imported(module) and getattr(sys.modules[module], name, None) is value:
        return imported, (module, name)
    if value.fn is not function:
        return None
    options = {name: given for name in _OPTIONS if (given := getattr(value, name, None))}
    lines = linecache.getlines(function.__code__.co_filename)
    return _rebuilt, (type(value), function, options, lines)


def _kept_apart() -> property:
    """For what a kernel has compiled, which it files without regard to the default precision."""
    return property(
        lambda kernel: vars(kernel).setdefault("without_tf32", defaultdict(kernel.create_binder)),
        lambda kernel, caches: vars(kernel).update(device_caches=caches),
    )


@contextmanager
def full_precision() -> Iterator[None]:
    with ExitStack() as patches:
        patches.enter_context(patch.dict(os.environ, {PRECISION: "ieee"}))
        if kind := _class("JITFunction"):
            patches.enter_context(patch.object(kind, "device_caches", _kept_apart(), create=True))
        yield
