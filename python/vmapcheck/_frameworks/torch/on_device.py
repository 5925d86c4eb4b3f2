"""PyTorch, on a GPU."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, ClassVar

import torch

from ..._arrays.host import Host, Staged, Strided
from ..base import Flat
from ..state import Setting
from ..tensors import DeviceLostError, Mirror, Tensor
from . import Adapter, kernels, release

# As long as the allocator's alignment, so that a copy's storage is aligned as any other is.
_GUARD = torch.full((512,), Staged.GUARD[0], dtype=torch.uint8, device="cpu")


class _Mirror(Mirror):
    def __init__(self, tensor: Tensor, device: torch.device) -> None:
        self._bytes = tensor.new_empty(0, dtype=torch.uint8).set_(tensor.untyped_storage())
        self._copy = torch.cat((_GUARD, self._bytes.cpu())).to(device)
        storage = self._copy.untyped_storage()[len(_GUARD) :]
        layout = tensor.storage_offset(), tensor.shape, tensor.stride()
        # `data` has not counted `set_` as a write.
        self.tensor = tensor.new_empty(0, device=device).set_(storage, *layout).data

    def copy_back(self) -> bool:
        front, rest = self._copy.cpu().tensor_split([len(_GUARD)])
        self._bytes.copy_(rest)
        return not front.equal(_GUARD)


class OnGpu(Adapter):
    left_out: ClassVar[Mapping[str, str]] = {
        "bad_indices": "a GPU's kernels reject one by an assertion, which ends the process"
    }
    aborts_on_bad_indices = True
    obeys_rounding_mode = False

    def __init__(self, device: str) -> None:
        self.device = device

    @cached_property
    def _module(self) -> Any:
        """Such as `torch.cuda`."""
        return torch.get_device_module(torch.device(self.device))

    def to_host(self, tensor: Tensor) -> Host:
        """A launch that failed is reported by the next one, which would be a later call's."""
        self.require_device()
        torch.ones(1, device=self.device)
        return super().to_host(tensor)

    def from_host(self, host: Host) -> Tensor:
        return super().from_host(host).to(self.device)

    def from_strided(self, array: Strided) -> Tensor:
        return _Mirror(super().from_strided(array), torch.device(self.device)).tensor

    def mirror(self, tensor: Tensor, example: Tensor) -> Mirror | None:
        return _Mirror(tensor, example.device) if self.device_of(example) else None

    def placed(self, tensor: Tensor, example: Tensor) -> Tensor:
        return tensor if tensor.device == example.device else _Mirror(tensor, example.device).tensor

    def wait(self, tensors: Sequence[Tensor]) -> None:
        self.require_device()

    def require_device(self) -> None:
        try:
            self._module.synchronize(self.device)
        except RuntimeError as error:
            raise DeviceLostError(error) from error

    def bytes_on_device(self) -> int:
        return int(self._module.memory_allocated(self.device))

    def peak_bytes(self, function: Flat, inputs: Sequence[Tensor]) -> int | None:
        before = self.bytes_on_device()
        self._module.reset_peak_memory_stats(self.device)
        function(*inputs)
        return int(self._module.max_memory_allocated(self.device)) - before

    def settings(self) -> Mapping[str, Setting]:
        module, usual = self._module, super().settings()
        on_host = usual["random state"]

        def read_states() -> tuple[bytes, bytes]:
            return on_host.read(), module.get_rng_state(self.device).numpy().tobytes()

        def write_states(states: tuple[bytes, bytes]) -> None:
            on_host.write(states[0])
            state = torch.frombuffer(bytearray(states[1]), dtype=torch.uint8)
            module.set_rng_state(state, self.device)

        return {
            **usual,
            **release.GPU_PRECISIONS,
            "current device": Setting(module.current_device, module.set_device),
            "random state": Setting(read_states, write_states),
        }

    def seed(self, seed: int) -> None:
        super().seed(seed)
        with self._module.device(self.device):
            self._module.manual_seed(seed)

    @contextmanager
    def full_precision(self) -> Iterator[None]:
        with self.state_preserved(None), kernels.full_precision():
            self.adopt_settings(release.WITHOUT_TF32)
            yield

    def forget(self) -> None:
        super().forget()
        self._module.empty_cache()


adapter_for = OnGpu
