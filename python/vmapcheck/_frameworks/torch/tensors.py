"""PyTorch's tensors."""

from __future__ import annotations

import torch

from ..._host import LONG_NAMES, Host, Staged, short_name
from ..tensors import Tensor, Tensors

_DTYPES = {
    short: getattr(torch, long) for short, long in LONG_NAMES.items() if hasattr(torch, long)
}


class TorchTensors(Tensors):
    def is_tensor(self, value: object) -> bool:
        return isinstance(value, torch.Tensor)

    def to_host(self, tensor: Tensor) -> Host:
        dtype = short_name(tensor.dtype)
        if tensor.layout is not torch.strided:
            raise TypeError(f"vmapcheck takes dense tensors, not {tensor.layout}")
        if not tensor.is_cpu:
            raise TypeError(
                f"vmapcheck takes tensors on the CPU, not on {tensor.device}; to check another "
                "device, move the arguments there and the results back inside the function"
            )
        if dtype == "bf16":
            return Host(dtype, tensor.detach().view(torch.int16).numpy(force=True).view("u2"))
        return Host(dtype, tensor.numpy(force=True))

    def from_host(self, host: Host) -> Tensor:
        if host.dtype == "bf16":
            return torch.from_numpy(host.data.copy().view("i2")).view(torch.bfloat16)
        return torch.from_numpy(host.data.copy())

    def from_staged(self, staged: Staged) -> Tensor:
        storage = torch.frombuffer(staged.buffer, dtype=_DTYPES[staged.dtype], offset=staged.START)
        # Detached, it is no view: autograd treats it as it would a tensor of the user's.
        return storage.as_strided(staged.shape, staged.strides, staged.offset).detach()

    def expendable(self, value: object) -> object:
        return value.clone() if isinstance(value, torch.Tensor) else value

    def counted_a_write(self, tensor: Tensor) -> bool:
        return not tensor.is_inference() and bool(tensor._version)

    def shares_memory(self, a: Tensor, b: Tensor) -> bool:
        return bool(a.untyped_storage().data_ptr() == b.untyped_storage().data_ptr())
