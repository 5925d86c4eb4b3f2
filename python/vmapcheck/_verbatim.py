"""Checking a function on its example's own values and strides.

New values keep to the example's domain, but not to its scale, its ties or its NaNs, and the plan
lays them out in its own ways. A rule that is wrong on the very example that the user gave must not
pass.
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

from ._engine import AXES
from ._layout import is_strided
from ._subject import Description, Sample, Subject

_OWN_STRIDES = " at its example's strides"
_OWN_VALUES = " on its example"
_SUFFIXES = "", _OWN_STRIDES, _OWN_VALUES  # of the subjects' names, in the order that they run


def earlier_than(name: str) -> list[str]:
    """The subjects whose failure leaves this one nothing new to say."""
    place = max(place for place, suffix in enumerate(_SUFFIXES) if name.endswith(suffix))
    return [name.removesuffix(_SUFFIXES[place]) + suffix for suffix in _SUFFIXES[:place]]


def _constant(value: Any, generator: object) -> Any:
    return value


class Verbatim(Subject):
    """Each lane has the example's strides, at every choice of in-dims."""

    def __init__(self, sample: Sample, dtype: str, suffix: str) -> None:
        function, samples = sample.function, [replace(sample, keeps_strides=True)]
        super().__init__(function.name + suffix, function.framework, lambda: samples, dtype=dtype)
        self.left_out = set(AXES) - {"positions"}

    def describe(self, index: int) -> Description | None:
        notes, earlier = self.notebook.read(), earlier_than(self.name)
        has_failed = any(notes[name, "script"] or notes[name, "problem"] for name in earlier)
        return None if has_failed else super().describe(index)


def subjects(sample: Sample, dtype: str) -> list[Subject]:
    """Lanes that are all the example cannot show a mix-up, so its strides get new values too."""
    function = sample.function
    domains = {i: partial(_constant, leaf.example) for i, leaf in enumerate(function.leaves)}
    own_values = replace(
        sample, domains={**domains, **sample.domains}, is_example=not sample.domains
    )
    is_dense = not any(map(is_strided, function.examples))
    strided = [] if is_dense else [Verbatim(sample, dtype, _OWN_STRIDES)]
    return [*strided, Verbatim(own_values, dtype, _OWN_VALUES)]
