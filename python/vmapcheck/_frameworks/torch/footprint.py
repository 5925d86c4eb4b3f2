"""The memory that a call takes."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate
from typing import Any

import torch
from torch.overrides import TorchFunctionMode


def peak_bytes(call: Callable[[], object]) -> int:
    """On the CPU, where only the profiler is told of each allocation."""
    profiler: Any = torch.autograd
    config = profiler.ProfilerConfig(
        profiler.ProfilerState.CPU,
        *(False, True, False, False, False),
        torch._C._profiler._ExperimentalConfig(),
    )
    profiler._enable_profiler_legacy(config)
    try:
        call()
    finally:
        threads = profiler._disable_profiler_legacy()
    changes = (event.cpu_memory_usage() for events in threads for event in events)
    return int(max(accumulate(changes, initial=0)))


class Footprint(TorchFunctionMode):
    """A dispatch mode would see inside composite ops, but takes seconds to import the compiler."""

    made_bytes = 0

    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: object,
        args: Sequence[Any] = (),
        kwargs: Mapping[str, Any] | None = None,
    ) -> Any:
        result = func(*args, **kwargs or {})
        for tensor in result if isinstance(result, (tuple, list)) else (result,):
            is_new = isinstance(tensor, torch.Tensor) and all(tensor is not arg for arg in args)
            if is_new and tensor._base is None:
                self.made_bytes += tensor.numel() * tensor.element_size()
        return result
