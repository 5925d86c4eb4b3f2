"""Has the CPU stand in for a GPU of PyTorch's, in any process that imports this.

Every tensor counts as being on a device, and its values take each step to a GPU and back.
"""

from contextlib import nullcontext
from types import SimpleNamespace

import torch

from vmapcheck._frameworks.torch import on_device, tensors

# The state is PyTorch's, so a check neither undoes nor sends it, as with a real device.
vars(torch.cpu).update(_fault="", _bytes=0)


def lose(message):
    torch.cpu._fault = message


def fault():
    return torch.cpu._fault


def allocate(count):
    torch.cpu._bytes += count


def _synchronize(_):
    if fault():
        raise RuntimeError(fault())


_MODULE = SimpleNamespace(
    synchronize=_synchronize,
    memory_allocated=lambda _: torch.cpu._bytes,
    get_rng_state=lambda _: torch.get_rng_state(),
    set_rng_state=lambda *_: None,
    manual_seed=lambda _: None,
    current_device=lambda: 0,
    set_device=lambda _: None,
    device=nullcontext,
    empty_cache=lambda: None,
)
tensors.TorchTensors.device_of = lambda *_: "cpu"
on_device.OnGpu._module = property(lambda _: _MODULE)
on_device.OnGpu.is_on_gpu = True
