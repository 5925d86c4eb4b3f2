"""How a framework's tensors are recognised, read and made."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any

from .._host import Host, Staged

Tensor = Any


class Tensors(ABC):
    @abstractmethod
    def is_tensor(self, value: object) -> bool: ...

    @abstractmethod
    def to_host(self, tensor: Tensor) -> Host:
        """Its values, once computed. They may share its memory."""

    @abstractmethod
    def from_host(self, host: Host) -> Tensor:
        """A fresh tensor."""

    def from_staged(self, staged: Staged) -> Tensor:
        """A tensor in the same layout; over the same memory, if tensors are mutable."""
        return self.from_host(staged.host)

    def dress(self, tensor: Tensor, example: Tensor) -> Tensor:
        """Gives a lane what `to_host` took from the example, such as the type of a random key."""
        return tensor

    def expendable(self, value: object) -> object:
        """The value, or a copy if it is a tensor that a function could spoil."""
        return value

    def counted_a_write(self, tensor: Tensor) -> bool:
        """Whether it is known to have been written to, even if its values are as they were."""
        return False

    def shares_memory(self, a: Tensor, b: Tensor) -> bool:
        return False
