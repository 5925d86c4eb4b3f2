"""The derivatives that `grad=True` checks, and the samples of each."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import accumulate
from typing import NamedTuple, NoReturn

from .._arrays.domain import Domain
from .._frameworks.base import Framework
from .derivatives import Derivative, DerivativeOfVmap, Derived, Method
from .differences import matches_differences
from .example import Behaviour, UnverifiableError, describe_error, study
from .function import Function
from .jacobians import Jacobian, Kind
from .sample import Effort, Sample

NO_DERIVATIVE = "no derivative"  # the kind of an UnverifiableError, whose text may be empty
MOST_SAMPLES = 7  # the whole derivative, and three each of single outputs and single inputs

# The derivative of vmap gets no values with ties or poles. Where the function has no derivative, a
# right rule may choose another than the plain call does.
_BATCHING = {"positions", "idle_level", "batch_sizes", "empty_batch", "nesting", "chunks"}
_OF_VMAP = Effort(
    frozenset({*_BATCHING, "bad_indices", "autocast"}), most_in_dims=48, most_cases=64
)
_LIGHT = Effort(frozenset({"positions", "batch_sizes", "nesting"}), most_in_dims=32, most_cases=8)
_TOGETHER = Effort(frozenset({"positions", "batch_sizes"}))  # no tensor is ever shared
_OF_JACOBIAN = Effort(frozenset({"positions", "idle_level"}), most_in_dims=1, most_cases=1)
# Where every case is compiled: for vmap of a first derivative, and in place of the light one.
_COMPILED = Effort(most_in_dims=64, most_cases=96)
_COMPILED_LIGHT = Effort(frozenset({"positions"}), most_in_dims=7)

# Of a Jacobian: the vectors in its basis, and the bytes of as many calls.
_LARGEST_BASIS = 1024
_MOST_BYTES = 1 << 26


class Derivation(NamedTuple):
    title: str  # such as "vjp of vmap"
    # The titles of those whose faults it would repeat. The function's own is "".
    builds_on: tuple[str, ...]
    samples: Callable[[Derivations], Sequence[Sample]]
    is_extra: bool = False  # if it cannot be verified, a note is enough
    is_second: bool = False
    fits: Callable[[Framework], bool] = lambda _: True

    def name(self, function: Function) -> str:
        return f"{self.title} of {function.name}"


def _lack(reason: str = "") -> NoReturn:
    """Without a reason, another derivation or the function's own check says what is amiss."""
    raise UnverifiableError(reason, NO_DERIVATIVE)


def _error_of(derived: Derived) -> Exception | None:
    try:
        derived.rewind()
        derived.framework.wait(derived(*derived.fresh_inputs()))
    except Exception as error:  # noqa: BLE001 - any exception is the framework's answer
        return error
    return None


def _a_few(places: Sequence[int]) -> list[int]:
    return sorted({places[0], places[len(places) // 2], places[-1]}) if len(places) > 1 else []


def _smallest(sizes: dict[int, int], most: int) -> list[int]:
    """As many places as have at most so many elements together."""
    places = sorted(filter(sizes.__getitem__, sizes), key=sizes.__getitem__)
    totals = accumulate(map(sizes.__getitem__, places))
    return sorted(place for place, total in zip(places, totals) if total <= most)


class Derivations:
    """It finds out once which derivatives the function has without vmap."""

    def __init__(self, sample: Sample) -> None:
        self._sample, self._function = sample, sample.function
        self._why_not = cache(self._find_why_not)
        is_compiled = self._function.compiler is not None
        self._full, self._light = (
            (_COMPILED, _COMPILED_LIGHT) if is_compiled else (Effort(), _LIGHT)
        )

    @cached_property
    def _behaviour(self) -> Behaviour:
        try:
            self._function.rewind()
            return study(self._function)
        except UnverifiableError:
            _lack()

    @cached_property
    def _peculiarity(self) -> str:
        """What makes it more than a function of each lane's values, if anything."""
        if self._behaviour.written:
            return "it writes to an input"
        if self._function.batching.randomness:
            return "it is random"
        return "it has collectives" * bool(self._function.collective_lanes)

    @cached_property
    def _is_taped(self) -> bool:
        framework = self._function.framework
        error = framework.has_tape and _error_of(Derivative(self._function, "vjp"))
        return bool(error and framework.needs_tape.search(str(error)))

    def _derivative(self, kind: type[Derivative], modes: Sequence[str]) -> Derivative:
        """The first of the modes is the outermost."""
        function = self._function
        for mode in reversed(modes):
            function = kind(function, self._method(mode))
        assert isinstance(function, Derivative)
        return function

    def _method(self, mode: str) -> Method:
        return "jvp" if mode == "jvp" else "taped_vjp" if self._is_taped else "vjp"

    def _find_why_not(self, *modes: str) -> str | None:
        function, framework = self._function, self._function.framework
        results = function.tensors_in(self._behaviour.result)
        if not (function.inexact(function.fresh_inputs()) and function.inexact(results)):
            return "grad=True needs floats among its inputs and outputs"
        if self._is_taped and modes == ("jvp",):
            return "only torch.autograd.grad can differentiate it, and that has no forward mode"
        if modes[1:] and (self._why_not(*modes[1:]) or (self._is_taped and "jvp" in modes)):
            return ""
        error = _error_of(self._derivative(Derivative, modes))
        cannot = f"{framework.title} cannot take its {' of '.join(modes)}, even without vmap"
        return f"{cannot}: {describe_error(error)}" if error else None

    def _require(self, *modes: str, tells: bool = False) -> None:
        if (reason := self._why_not(*modes)) is not None:
            _lack(reason * tells)

    def _sample_of(self, derived: Derived, **changes: object) -> Sample:
        added = range(len(self._function.leaves), len(derived.leaves))
        domains = {**self._sample.domains, **dict.fromkeys(added, Domain())}
        sample = replace(self._sample, function=derived, domains=domains, compare=None)
        if isinstance(derived, Derivative) and derived.method == "taped_vjp" and not derived.under:
            sample = replace(sample, pinned=frozenset(range(len(derived.primal.leaves))))
        return replace(sample, **changes)  # type: ignore[arg-type]

    def _bundled(self, derivative: Derivative, effort: Effort, groups: int | None = None) -> Sample:
        """The function's own tensors go in so many bundles, and the vectors in one more.

        A vector that belongs to a pinned leaf is pinned. In the derivative of vmap, any that
        belongs to a leaf is bundled with that.
        """
        sample = self._sample_of(derivative, effort=effort)
        pinned, count = set(sample.pinned), len(self._function.leaves)
        bundled = {i: first for i, first in sample.bundled.items() if i not in pinned}
        free = [i for i in range(count) if i not in pinned and i not in bundled]
        for group in (free[k::groups] for k in range(groups or 0)):
            bundled |= dict.fromkeys(group[1:], *group[:1]) if group else {}
        layers = [derivative.primal] * isinstance(derivative.primal, Derivative) + [derivative]
        loose = free[:1] if groups == 1 else []
        leaves = (leaf for layer in layers for leaf in vars(layer)["vector_leaves"])
        for i, leaf in enumerate(leaves, count):
            if i in pinned or leaf in (pinned if derivative.under else self._sample.pinned):
                pinned.add(i)
            elif leaf is not None and derivative.under:
                bundled[i] = leaf
            else:
                loose.append(i)
        bundled |= dict.fromkeys(loose[1:], min(loose, default=0))
        for i in sorted(bundled):
            bundled[i] = bundled.get(bundled[i], bundled[i])
        return replace(sample, pinned=frozenset(pinned), bundled=bundled)

    def _parts(self, whole: Derivative) -> Iterator[Sample]:
        """An output that is not used, or an input that is held constant, takes other paths."""
        kind, function, effort = type(whole), self._function, self._light
        names = [x.path for x in whole.primal_result.leaves() if function.is_output(x.value)]
        for i in _a_few(whole.varied_outputs) if whole.method != "jvp" else ():
            sample = self._bundled(kind(function, whole.method, outputs=[i]), effort, groups=2)
            yield replace(sample, variant=f"with only {names[i]} used")
        for i in _a_few(whole.varied_inputs):
            sample = self._bundled(kind(function, whole.method, inputs=[i]), effort, groups=2)
            yield replace(sample, variant=f"by {function.leaves[i].name} alone")

    def _with_parts(self, sample: Sample) -> list[Sample]:
        assert isinstance(sample.function, Derivative)
        parts = () if self._peculiarity else self._parts(sample.function)
        return [sample, *(part for part in parts if part.batchable)]

    def under_vmap(self, mode: str) -> list[Sample]:
        self._require(mode, tells=True)
        derivative = self._derivative(Derivative, [mode])
        if self._behaviour.written and not self._is_taped:  # vmap refuses a write that lanes share
            return [self._bundled(derivative, _TOGETHER, groups=1)]
        if self._is_taped:
            note = (
                f"only the cotangents of the {derivative.name} were batched, through "
                "torch.autograd.grad, since torch.func cannot differentiate it"
            )
            return self._with_parts(self._sample_of(derivative, note=note))
        return self._with_parts(self._sample_of(derivative, effort=self._full))

    def of_vmap(self, mode: str) -> list[Sample]:
        self._require(mode)
        if not self._peculiarity:
            return self._with_parts(
                self._bundled(self._derivative(DerivativeOfVmap, [mode]), _OF_VMAP)
            )
        # No sum of plain calls gives the gradient of what its lanes would share.
        inputs = self._function.inexact(self._function.fresh_inputs())
        inputs = [i for i in inputs if i not in self._sample.pinned]
        derivative = DerivativeOfVmap(self._function, self._method(mode), inputs or _lack())
        return [self._bundled(derivative, _TOGETHER, groups=1)]

    def backward(self) -> list[Sample]:
        """Unlike `torch.func.vjp`, this builds no graph, and some ops then take another formula."""
        self._require("vjp")
        if self._is_taped or self._peculiarity:
            _lack()
        derivative = Derivative(self._function, "taped_vjp")
        return _lack() if _error_of(derivative) else self._with_parts(self._sample_of(derivative))

    def second(self, modes: Sequence[str], *, of_vmap: bool) -> list[Sample]:
        is_first = not of_vmap and modes == ("jvp", "vjp")
        if self._peculiarity:
            _lack(f"{self._peculiarity}, so only first derivatives are" * is_first)
        if "vjp" not in modes and self._why_not("jvp", "vjp") is None:
            _lack()
        self._require(*modes, tells=not of_vmap and self._why_not(modes[0]) is None)
        second = self._derivative(DerivativeOfVmap if of_vmap else Derivative, modes)
        if of_vmap and not matches_differences(second):
            _lack("even without vmap, that second derivative is not what finite differences give")
        return [self._bundled(second, self._light, groups=2)]

    def jacobian(self, kind: Kind) -> list[Sample]:
        function, framework = self._function, self._function.framework
        self._require(*{"jacrev": ["vjp"], "jacfwd": ["jvp"], "hessian": ["jvp", "vjp"]}[kind])
        # A reference would be made anew from its values, and vmap takes any new one for batched.
        takes_reference = any(framework.is_reference(leaf.example) for leaf in function.leaves)
        if self._peculiarity or self._is_taped or takes_reference:
            _lack()
        results = list(map(framework.to_host, function.tensors_in(self._behaviour.result)))
        inputs, outputs = (
            {i: x.data.size for i, x in enumerate(hosts) if "f" in x.dtype}
            for hosts in (function.examples, results)
        )
        if kind != "jacrev":  # its vectors would batch what the user has pinned
            inputs = {i: size for i, size in inputs.items() if i not in self._sample.pinned}
        if not (any(inputs.values()) and any(outputs.values())):
            _lack()
        call_bytes = self._behaviour.made_bytes + sum(x.data.nbytes for x in function.examples)
        most = min(_LARGEST_BASIS, _MOST_BYTES // call_bytes)
        by = [*inputs] if kind == "jacrev" else _smallest(inputs, most)
        of = _smallest(outputs, most) if kind == "jacrev" else [*outputs]
        if not (by and of):
            _lack("it is too large")
        if kind == "hessian":
            jacobian = Jacobian(Derivative(function, "vjp", by, of), kind, by)
        else:
            jacobian = Jacobian(function, kind, by, of)
        sample = self._sample_of(jacobian, effort=_OF_JACOBIAN)
        first, *others = sample.batchable
        return [replace(sample, bundled=dict.fromkeys(others, first))]


def _first(mode: str) -> Iterator[Derivation]:
    yield Derivation(f"{mode} of vmap", ("", mode), partial(Derivations.of_vmap, mode=mode))
    yield Derivation(mode, (), partial(Derivations.under_vmap, mode=mode))


def _second(*modes: str) -> Iterator[Derivation]:
    title = " of ".join(modes)
    bases = ("", *modes, "jvp of vjp")
    bases_of_vmap = (*bases, title, *(f"{base} of vmap" for base in bases[1:]))
    for name, builds_on in (title, bases), (f"{title} of vmap", bases_of_vmap):
        samples = partial(Derivations.second, modes=modes, of_vmap=name != title)
        yield Derivation(name, builds_on, samples, is_extra=True, is_second=True)


def _jacobian(kind: Kind, *builds_on: str) -> Derivation:
    samples = partial(Derivations.jacobian, kind=kind)
    jacobian = Derivation(kind, ("", *builds_on), samples, fits=lambda x: x.has_jacobians)
    return jacobian._replace(is_extra=True, is_second=kind == "hessian")


# In the order that they run.
DERIVATIONS = (
    *_first("vjp"),
    *_first("jvp"),
    Derivation("autograd.grad", ("", "vjp"), Derivations.backward, fits=lambda x: x.has_tape),
    _jacobian("jacrev", "vjp"),
    _jacobian("jacfwd", "jvp"),
    _jacobian("hessian", "vjp", "jacfwd", "jvp of vjp"),
    *_second("jvp", "vjp"),
    *_second("vjp", "vjp"),
    *_second("jvp", "jvp"),
)
