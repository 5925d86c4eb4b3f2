"""What the checker needs of a framework."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from enum import Enum
from functools import partial
from inspect import Parameter
from typing import Any, ClassVar

from .sending import Sending
from .state import State
from .tensors import Tensor as Tensor

# A function of tensors alone, which gives a tuple of them.
Flat = Callable[..., tuple[Tensor, ...]]
InDims = tuple[int | None, ...]
OutDims = tuple[int | None, ...] | int
Vmap = Callable[..., Flat]

_NEVER = re.compile("(?!)")


class Refusal(Enum):
    """Why a call raised. All but the last are kinds of error, by the engine's names."""

    ARGUMENT = "argument"
    DATA = "data"
    NO_RULE = "no rule"
    UNBATCHABLE = "unbatchable"
    # The framework refuses such a case whatever the function, so it says nothing of this one.
    ALWAYS = "always"


class NotCompiledError(Exception):
    """The compiler declines a function that it was never meant to take. The text is a note."""


class Compiler(ABC):
    """Runs the calls of one function. All that it compiles for them is freed with it."""

    can_trace = False
    # Under eager vmap, a rule that is not the framework's own would be given values.
    has_foreign_rules = False
    length = 0  # of the function as the compiler gets it, in lines, or 0 if that is not known

    @abstractmethod
    def share_ops_with(self, other: Any) -> None:
        """It is to use the single ops that the compiler of a like function has compiled."""

    @abstractmethod
    def plainly(self, function: Callable[..., Any], *inputs: Tensor) -> Any:
        """Makes an eager call as a draft, unless it is a part of another call."""

    @abstractmethod
    def examine(self, function: Flat, inputs: Sequence[Tensor]) -> None:
        """Sets those attributes."""

    @abstractmethod
    def knows(self, key: Hashable) -> bool: ...

    @abstractmethod
    def trace(
        self, key: Hashable, function: Flat, inputs: Sequence[Tensor], *, plain: bool
    ) -> None:
        """The key stands for this function on inputs of these types. It is compiled when it is
        first run as a draft, together with all the others that have been traced by then."""

    @property
    @abstractmethod
    def is_full(self) -> bool:
        """Whether enough calls are waiting to be compiled together."""

    @abstractmethod
    def run(
        self, key: Hashable | None, function: Flat, inputs: Sequence[Tensor], *, draft: bool
    ) -> tuple[Tensor, ...]:
        """Runs what was traced for the key, or the function itself if nothing was.

        Only a draft may be compiled otherwise than the framework compiles each op.
        """


class Framework(State, Sending):
    title: ClassVar[str]
    version: ClassVar[str]
    arrays: Any  # the module that has its `moveaxis` and `broadcast_to`
    # Its messages for a missing rule. The first group that matches is the op.
    no_rule: ClassVar[re.Pattern[str]]
    # Those for an op that accepted its arguments, and then broke its own contract.
    about_the_result: ClassVar[re.Pattern[str]] = _NEVER
    # Those for a value with more leading axes than the tensor that it is written to.
    surplus_axis: ClassVar[re.Pattern[str]] = _NEVER
    # Those for lanes that would each draw into one tensor that they share.
    shared_draw: ClassVar[re.Pattern[str]] = _NEVER
    # Those from `vjp` for an op that only `taped_vjp` can go through.
    needs_tape: ClassVar[re.Pattern[str]] = _NEVER
    has_tape: ClassVar[bool] = False  # and so `taped_vjp`
    has_jacobians: ClassVar[bool] = False
    # Its vmap's keywords for the positions, and those of `Batching` that it takes.
    dims_keywords: ClassVar[tuple[str, str]] = ("in_axes", "out_axes")
    vmap_options: ClassVar[tuple[str, ...]] = ()
    # The dimensions of the plan that it cannot take, each with the reason.
    left_out: ClassVar[Mapping[str, str]] = {}
    negative_strides: ClassVar[bool] = False
    # Tensors can be written to, and can share memory.
    mutable: ClassVar[bool] = False
    has_fallback: ClassVar[bool] = False
    middle_name: ClassVar[str] = ""  # of `middle_way`
    # A tensor of rank 0 takes on the narrower dtype of one with axes, which its batch does not.
    has_weak_scalars: ClassVar[bool] = False
    takes_f64: ClassVar[bool] = False
    obeys_rounding_mode: ClassVar[bool] = False  # of the thread that calls it
    # Its compiler takes seconds for a function of one op.
    compiles_slowly: ClassVar[bool] = False
    # With dynamic shapes, its compiler still lets a rule ask for the batch size as a number.
    specializes_shapes: ClassVar[bool] = False
    # Of a framework that compiles each op anew for each shape.
    compiler: ClassVar[type[Compiler] | None] = None
    # A value outside an op's domain, such as an integer zero to divide by, may abort the process.
    aborts_on_bad_values: ClassVar[bool] = False
    aborts_on_bad_indices: ClassVar[bool] = False
    # If not, its own vmap misplaces the batch axis of an output that nothing batched reaches.
    takes_any_out_dim: ClassVar[bool] = True
    # The bytes by which the heap may grow with each call, whatever the function.
    heap_drift: ClassVar[int] = 0
    has_unruly_heap: ClassVar[bool] = False  # it may grow by any amount

    @abstractmethod
    def vmap(
        self,
        function: Flat,
        in_dims: InDims,
        out_dims: OutDims,
        other: Vmap | None = None,
        **options: Any,
    ) -> Flat:
        """`other` takes the place of the framework's own, and `options` are its keywords."""

    @abstractmethod
    def compile(self, function: Flat, dynamic: InDims | None) -> Flat:
        """As users compile it; with `dynamic`, for any extent along those axes of the inputs."""

    def compiling(self) -> AbstractContextManager[object]:
        """It undoes what compiling changes in this process."""
        return nullcontext()

    def traceable(
        self,
        call: partial[Any],
        inputs: Sequence[Tensor],
        result: object,
        outputs: Sequence[Tensor],
    ) -> Flat | None:
        """For a compiler that reads Python, the call as a function of these among its arguments.

        The tensors that it gives are in the order that `outputs` has those of some `result`.
        """
        return None

    def can_autocast(self) -> bool:
        """Whether it has autocast, and that is off."""
        return False

    def autocast(self, *, enabled: bool = True) -> AbstractContextManager[object]:
        raise NotImplementedError

    def minds_autocast(self, op: str, call: Callable[[], object]) -> bool:
        """Whether the op asks about autocast or sets it, in this plain call."""
        raise NotImplementedError

    def run_in_step(
        self, function: Flat, axis_name: Hashable, lanes: Sequence[Sequence[Tensor]]
    ) -> list[list[Tensor]]:
        """The outputs of each lane, from a loop that performs the collectives between them."""
        raise NotImplementedError

    def is_axis_bound(self, axis_name: Hashable) -> bool:
        """Whether a collective can be called here."""
        return False

    def overloads(self, fn: object) -> list[Sequence[Parameter]]:
        """The parameters of each, if it is an op with a schema."""
        return []

    def may_abort(
        self, function: Flat, inputs: Sequence[Tensor], new_dtypes: Iterable[str]
    ) -> bool:
        """Whether a variation of an example could end the process, where others would raise."""
        return False

    def aborts_if_singular(self, function: Flat, inputs: Sequence[Tensor]) -> bool:
        """Whether it factors a matrix, and would end the process where others would raise."""
        return False

    def wait(self, tensors: Sequence[Tensor]) -> None:
        """Returns once they have been computed."""

    def require_device(self) -> None:
        """Starts it or waits for it, and raises `DeviceLostError` if it can be used no more."""

    def bytes_on_device(self) -> int:
        """Those that its tensors take."""
        return 0

    def placing(self) -> AbstractContextManager[object]:
        """What must be in force for its tensors to be made on its device."""
        return nullcontext()

    def full_precision(self) -> AbstractContextManager[object]:
        """Turns TF32 off. A GPU uses it for some shapes and not for others, so it would part vmap
        from the loop by more than many a wrong rule does."""
        return nullcontext()

    def middle_way(
        self, function: Flat, in_dims: InDims, lane: Sequence[Tensor]
    ) -> AbstractContextManager[Flat | None]:
        """Its own loop over the lanes of a batch, which needs no rule."""
        return nullcontext()

    def peak_bytes(self, function: Flat, inputs: Sequence[Tensor]) -> int | None:
        """The most memory that a call holds beyond its inputs, if the framework tells."""
        return None

    @abstractmethod
    def made_bytes(self, function: Flat, inputs: Sequence[Tensor]) -> int:
        """Roughly, of a call's intermediates and results. The plan is sized by it."""

    @abstractmethod
    def classify(self, error: Exception) -> Refusal:
        """For an exception from under vmap."""

    def excuse(self, error: Exception) -> str | None:
        """A note on what went untried, if this release raises so whatever the rule."""
        return None

    def op_without_rule(self, error: Exception) -> str | None:
        """The op that an exception says has no batching rule."""
        match = self.no_rule.search(str(error))
        return next(filter(None, match.groups())) if match else None

    def ops_without_rules(
        self, function: Flat, inputs: Sequence[Tensor], in_dims: InDims
    ) -> list[str]:
        """As many as one call shows, with lanes on axis 0. Any other error of vmap's is raised."""
        try:
            self.wait(self.vmap(function, in_dims, 0)(*inputs))
        except Exception as error:
            op = self.op_without_rule(error)
            if op is None:
                raise
        else:
            return []
        is_batched = [dim is not None for dim in in_dims]
        lane = [tensor[0] if batched else tensor for tensor, batched in zip(inputs, is_batched)]
        return [op, *self.further_ops_without_rules(function, lane, is_batched)]

    def further_ops_without_rules(
        self, function: Flat, lane: Sequence[Tensor], is_batched: Sequence[bool]
    ) -> list[str]:
        """vmap stops at the first. These are the others that a call on one lane shows."""
        return []

    def primitives_reached(
        self,
        function: Flat,
        lane: Sequence[Tensor],
        is_batched: Sequence[bool],
        named_axes: Mapping[Hashable, int] = {},
    ) -> set[str]:
        """Those whose rules vmap would call, in a framework that shows a function's primitives."""
        return set()

    def switch_fallback(self, *, enabled: bool) -> bool:
        """Switches the slow fallback, keeps it from warning, and gives whether it was on."""
        return False

    @contextmanager
    def fallback(self, *, enabled: bool) -> Iterator[None]:
        was_enabled = self.switch_fallback(enabled=enabled)
        try:
            yield
        finally:
            self.switch_fallback(enabled=was_enabled)

    @abstractmethod
    def vjp(
        self, function: Flat, primals: Sequence[Tensor], cotangents: Sequence[Tensor]
    ) -> tuple[Tensor, ...]: ...

    def taped_vjp(
        self, function: Flat, primals: Sequence[Tensor], cotangents: Sequence[Tensor]
    ) -> tuple[Tensor, ...]:
        """As `vjp`, but under vmap only the cotangents can be batched."""
        raise NotImplementedError

    @abstractmethod
    def jvp(
        self, function: Flat, primals: Sequence[Tensor], tangents: Sequence[Tensor]
    ) -> tuple[Tensor, ...]:
        """The tangents of the outputs."""

    def jacobian(self, kind: str, function: Callable[..., Any], primals: Sequence[Tensor]) -> Any:
        """What its `jacrev`, `jacfwd` or `hessian` gives, by all the arguments."""
        raise NotImplementedError
