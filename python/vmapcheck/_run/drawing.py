"""The values of one sample's inputs: what the engine is to draw, and what is then made of that."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from .._arrays.domain import (
    Domain,
    Generator,
    Tentative,
    at_own_scale,
    evident,
    for_engine,
    is_of_matrices,
)
from .._arrays.form import Form, Values, form_of, nearer
from .._arrays.host import Host, Strided, is_inexact
from .._engine import DOMAIN_BITS
from .._functions.sample import Sample

OFF_FORM = "on values unlike its example's"
_CLOSEST = 4  # the engine's VC_CLOSEST
_LARGE = 1 << 16  # elements
_MATRICES_OF_A_NETWORK = 4


def _is_loose(form: Form) -> bool:
    """Whether numbers of any kind can have it, as they can an order and not a unit norm."""
    return form.is_whole or "distinct" in form.domain.words


class Drawing:
    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self._examples = examples = sample.function.examples
        self.closeness: dict[int, int] = {}  # as the engine has asked since its last probe
        own = examples[: len(sample.function.origin.leaves)]  # no index is into a cotangent
        self.guesses = {
            i: evident(x, (n for other in own if other is not x for n in other.data.shape))
            for i, x in enumerate(examples)
            if i not in sample.domains and not self._keeps_own_values(i)
        }
        self.forms = {
            i: form for i, guess in self.guesses.items() if (form := form_of(examples[i], guess))
        }
        self._is_network = sum(x.data.ndim > 1 for x in own) >= _MATRICES_OF_A_NETWORK

    def _keeps_own_values(self, index: int) -> bool:
        """A model's weights do, if they are pinned and many."""
        data = self._examples[index].data
        return index in self.sample.pinned and data.size >= _LARGE and bool(data.any())

    def domain(self, index: int) -> Domain | Generator:
        if index in self.forms:
            return self.forms[index].domain
        if index not in self.guesses:
            return self.sample.domains.get(index) or (lambda _: self._examples[index].values)
        guess = self.guesses[index]
        return at_own_scale(self._examples[index], guess) if self._is_network else guess

    def holds_index(self, index: int) -> bool:
        return index in self.forms and self.forms[index].has_index

    def off_form(self) -> Sample | None:
        """The sample without the example's forms, which may be there by chance."""
        loose = {i: self.guesses[i] for i in self.forms if not self.holds_index(i)}
        domains = {**self.sample.domains, **loose}
        return replace(self.sample, domains=domains, variant=OFF_FORM) if loose else None

    def for_engine(self, index: int, domain: Domain | Generator) -> dict[str, object]:
        words = ["refined", "formed"] if index in self.forms else []
        if words and self.forms[index].is_whole:
            words.append("whole")
        record = for_engine(domain, sum(DOMAIN_BITS[word] for word in words))
        return {**record, "is_guessed": index in self.guesses}

    def draw(self, index: int, seed: int, lane: Strided) -> None:
        """From a generator."""
        function, generator = self.sample.function, self.domain(index)
        assert not isinstance(generator, Domain)
        framework, shape = function.framework, self._examples[index].data.shape
        value = generator(np.random.default_rng(seed))
        values = framework.to_host(value).values if framework.is_tensor(value) else value
        drawn = Host.of(lane.dtype, values).data
        if drawn.shape != shape:
            raise ValueError(
                f"the generator for `{function.leaves[index].name}` gave the shape {drawn.shape}, "
                f"but its example has {shape}"
            )
        # The engine also tries the example without its first axes.
        lane.host.data[...] = drawn if lane.shape == shape else np.resize(drawn, lane.shape)

    def keeps_shape(self, index: int) -> bool:
        """A generator gives one shape, and a table's column of indices needs all the others."""
        is_drawn = not isinstance(self.domain(index), Domain)
        return is_drawn or any(form.has_index for form in self.forms.values())

    @cached_property
    def highest_indices(self) -> dict[int, float]:
        """For each input of integers, the highest that it may hold."""

        def highest(index: int) -> float:
            if isinstance(domain := self.domain(index), Domain) and (domain.range or domain.index):
                return domain.range[1] if domain.range else (domain.index or 0) - 1
            return float(self._examples[index].data.max(initial=0))

        examples = enumerate(self._examples)
        return {
            i: highest(i) for i, x in examples if x.data.dtype.kind in "iu" and x.dtype != "bf16"
        }

    def can_draw(self, index: int, lane: Host) -> bool:
        """Whether values of its domain and form can have the dtype and shape of this lane."""
        example, domain, form = self._examples[index], self.domain(index), self.forms.get(index)
        if form and lane.data.shape != example.data.shape:
            return self._formed(index, lane.values.real.astype(float)) is not None
        if lane.data.dtype.kind == example.data.dtype.kind or "bf16" in (lane.dtype, example.dtype):
            return lane.data.shape == example.data.shape or isinstance(domain, Domain)
        if not isinstance(domain, Domain) or (form and not _is_loose(form)):
            return False
        low, high = (not isinstance(domain, Tentative) and domain.range) or (0, 1)
        return is_inexact(lane.dtype) or (math.ceil(low) < high and not is_of_matrices(domain))

    def _formed(self, index: int, values: Values) -> Values | None:
        """None if values of this shape cannot have the form. Its axes count from the last."""
        form, rank = self.forms[index], self._examples[index].data.ndim
        if values.size:
            with suppress(ValueError), np.errstate(all="ignore"):
                parts = values.reshape(-1, *((1,) * rank + values.shape)[-rank:])
                return np.reshape([form.impose(part) for part in parts], values.shape)
        may_tie = form.is_whole and "distinct" not in form.domain.words
        return np.round(values) if values.size < 2 or may_tie else None

    def refine(self, index: int, closeness: int, seed: int, lane: Strided) -> None:
        example, form = self._examples[index], self.forms.get(index)
        self.closeness[index] = closeness
        drawn = lane.host.values
        imaginary = drawn.imag * 1j if lane.dtype[0] == "c" != example.dtype[0] else None
        values = drawn if imaginary is None else drawn.real
        if is_inexact(lane.dtype):
            values = values.astype(np.result_type(values, float))
        if closeness:
            is_whole = not is_inexact(lane.dtype) or bool(form and form.is_whole)
            near = np.resize(example.values, lane.shape)
            with np.errstate(all="ignore"):
                values = nearer(values, near, closeness, seed, is_whole=is_whole)
        if form and closeness < _CLOSEST and (formed := self._formed(index, values)) is not None:
            values = formed
        lane.host.data[...] = Host.of(
            lane.dtype, values if imaginary is None else values + imaginary
        ).data

    def moved(self) -> dict[str, bool]:
        """The inputs that were moved towards the example, each with whether it was all the way."""
        leaves = self.sample.function.leaves
        return {leaves[i].name: n == _CLOSEST for i, n in self.closeness.items() if n}
