"""Checking a function on its example's own values.

New values keep to the example's domain, but not to its scale, its ties or its NaNs. A rule that is
wrong on the very example that the user gave must not pass.
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

from ._engine import AXES
from ._subject import InputSpec, Sample, Subject

SUFFIX = " on its example"


def _constant(value: Any, generator: object) -> Any:
    return value


class Verbatim(Subject):
    """Every lane is the example, unless the user gave a domain, at every choice of in-dims."""

    def __init__(self, sample: Sample, dtype: str) -> None:
        function = sample.function
        domains = {i: partial(_constant, leaf.example) for i, leaf in enumerate(function.leaves)}
        samples = [replace(sample, domains={**domains, **sample.domains})]
        super().__init__(function.name + SUFFIX, function.framework, lambda: samples, dtype=dtype)
        self.left_out = set(AXES) - {"positions"}

    def describe(self, index: int) -> tuple[list[InputSpec], bool] | None:
        """Once the function has failed on other values, this would only say so again."""
        notes, name = self.notebook.read(), self.name.removesuffix(SUFFIX)
        has_failed = notes[name, "script"] or notes[name, "problem"]
        return None if has_failed else super().describe(index)
