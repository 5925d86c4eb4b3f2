"""How a framework's tensors, and the containers around them, are recognised, read and made."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

from .._arrays.host import Host, Strided
from .._engine import NO_ALIAS
from .._objects.tree import Node, Tree

if TYPE_CHECKING:
    from .._engine import Array

Tensor = Any


class DeviceLostError(BaseException):
    """After a failed assertion or an illegal access, a process can use its GPU no more.

    That is a crash and not the function's answer, so `except Exception` lets it pass.
    """


class Mirror(ABC):
    """A copy on a device of a tensor of the host's, with all the memory around its elements."""

    tensor: Tensor

    @abstractmethod
    def copy_back(self) -> bool:
        """Gives whether the memory in front of the copy has been written to."""


class Tensors(ABC):
    # Under vmap an op may give its several results in a list, whatever it gives them in without.
    turns_tuples_to_lists: ClassVar[bool] = False
    plain_class: ClassVar[type]  # of nearly all its tensors, which need no closer look
    device = ""  # on which it makes them, such as "cuda:0"; empty for the CPU, or the first of them

    @property
    def device_type(self) -> str:
        return self.device.partition(":")[0] or "cpu"

    @property
    def is_on_gpu(self) -> bool:
        return self.device_type != "cpu"

    def device_of(self, tensor: Tensor) -> str:
        return ""

    def device_named(self, name: str) -> str:
        """From a user's name for it, such as "cuda". It raises `ValueError` if there is none."""
        if name != "cpu":
            raise ValueError(f"only the CPU can be checked in this framework, and not {name!r}")
        return ""

    @abstractmethod
    def is_tensor(self, value: object) -> bool: ...

    def is_convertible(self, value: object) -> bool:
        """Whether it is an array of another library, which the framework takes as its own."""
        return False

    def as_tensor(self, value: object) -> Tensor | None:
        """What vmap makes of one leaf of a result, or None if that is no tensor."""
        return value if type(value) is self.plain_class or self.is_tensor(value) else None

    @abstractmethod
    def to_host(self, tensor: Tensor) -> Host:
        """Its values, once computed. They may share its memory."""

    @abstractmethod
    def from_host(self, host: Host) -> Tensor:
        """A tensor with a copy of the values."""

    def from_strided(self, array: Strided) -> Tensor:
        """A tensor in the same layout: a copy or, if tensors are mutable, a `Staged`'s view."""
        return self.from_host(array.host)

    def from_engine(self, arrays: Sequence[Array]) -> list[Tensor]:
        """The inputs of a call. Mutable tensors are views of the copies that the engine makes."""
        return [self.from_strided(Strided(*array)) for array in arrays]

    def mirror(self, tensor: Tensor, example: Tensor) -> Mirror | None:
        """For a mutable one from the engine, if the example is on a device."""
        return None

    def placed(self, tensor: Tensor, example: Tensor) -> Tensor:
        """On the example's device. Some arguments may be on the CPU, as lengths often are."""
        return tensor

    def wrap(self, tensor: Tensor, example: Tensor) -> Tensor:
        """Gives a whole batch, or the argument of a plain call, the example's class and device."""
        return tensor

    def extras(self, tensor: Tensor) -> dict[str, object]:
        """Its attributes, other than one that holds its values."""
        return {}

    def caveat(self, example: Tensor) -> str | None:
        """What the framework's vmap does to such a tensor that its user would not expect."""
        return None

    def dress(self, tensor: Tensor, example: Tensor) -> Tensor:
        """Gives a lane what `to_host` took from the example, such as the type of a random key."""
        return tensor

    def expendable(self, value: object) -> object:
        """The value, or a copy if it is a tensor that a function could spoil."""
        return value

    def is_reference(self, value: object) -> bool:
        """Whether it is a tensor that can be written to, in a framework whose others cannot."""
        return False

    def declared_writes(self, function: Callable[..., Any], inputs: Sequence[Tensor]) -> set[int]:
        """The places of inputs that a call writes to, even if with the values they hold."""
        return set()

    def counted_a_write(self, tensor: Tensor) -> bool:
        """Whether it is known to have been written to, even if its values are as they were."""
        return False

    def aliases_of(self, outputs: Sequence[Tensor], inputs: Sequence[Tensor]) -> list[int]:
        """For each output, the place of the input whose memory it shares."""
        return [NO_ALIAS] * len(outputs)

    def registered_node(self, value: object) -> Node | None:
        """Opens a value whose class is in the framework's pytree registry."""
        return None

    def registration(self, kind: type) -> partial[Any] | None:
        """The call that would put a class into the registry as it is there now, if it is."""
        return None

    def tree(self, value: object, path: str = "") -> Tree:
        if type(value) is self.plain_class:
            return Tree(path, value)
        return Tree.of(value, self.registered_node, path)
