"""From the samples of a framework's function to the subjects that the engine checks."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from .._frameworks.base import Framework
from .._functions.derivations import DERIVATIONS, MOST_SAMPLES, Derivation, Derivations
from .._functions.example import UnverifiableError, describe_error
from .._functions.sample import Sample
from .._run.calling import Record
from .._run.subject import Subject
from .primitives import HAS_RULE, REACHED, reached_by
from .source import SampleMaker


@dataclass(frozen=True)
class Depth:
    samples: int = 4  # the most, for each function
    grad: bool = False
    compile: bool = False
    device: str = ""


class NotingSubject(Subject):
    """It notes the primitives that the batched inputs of each sample reach."""

    with_rules: Callable[[], Iterable[str]] = tuple  # all the framework's, for one subject to note

    def describe(self, index: int) -> Record | bytes:
        if isinstance(record := super().describe(index), dict):
            for name in sorted(reached_by(self._sample.function, self._sample.pinned)):
                self._note(REACHED, name)
        for name in sorted(self.with_rules()) if index == 0 else ():
            self._note(HAS_RULE, name)
        return record


@dataclass
class Audited:
    """One function. Its samples are made once in a worker, and serve its derivatives too."""

    name: str
    framework: Framework
    make: SampleMaker
    depth: Depth
    trail: str  # as a sample has it

    @cached_property
    def _samples(self) -> Sequence[Sample]:
        try:
            samples = self.make()[: self.depth.samples]
        except UnverifiableError:
            raise
        except Exception as error:  # one function that this version lacks must not end the audit
            reason = f"its samples cannot be made: {describe_error(error)}"
            raise UnverifiableError(reason) from error
        return [replace(sample, is_strict=True, trail=self.trail) for sample in samples]

    @cached_property
    def _derivations(self) -> list[Derivations]:
        return list(map(Derivations, self._samples))

    def _own_samples(self) -> list[Sample]:
        """The first is also varied in its extents, dtypes and attributes, and compiled."""
        first, *others = self._samples
        return [replace(first, calls=(first.function,), is_compiled=self.depth.compile), *others]

    def _derived_samples(self, derivation: Derivation) -> Sequence[Sample]:
        """Those of the first sample that has this derivative."""
        problems = []
        for derivations in self._derivations:
            try:
                return derivation.samples(derivations)
            except UnverifiableError as problem:
                problems.append(problem)
        raise problems[0]

    def subjects(self) -> list[NotingSubject]:
        framework, count = self.framework, self.depth.samples
        derived = (
            NotingSubject(
                f"{derivation.title} of {self.name}",
                framework,
                partial(self._derived_samples, derivation),
                MOST_SAMPLES,
                costly=True,
            )
            for derivation in DERIVATIONS
            if self.depth.grad and derivation.fits(framework)
        )
        return [NotingSubject(self.name, framework, self._own_samples, count), *derived]
