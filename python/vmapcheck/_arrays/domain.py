"""The values that an argument may hold: as the user says, or as its example suggests."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._engine import DOMAIN_BITS
from .host import Host, is_inexact

_ENGINES_WORDS = ("range", "index", "drawn", "tentative", "refined", "formed", "whole")
_PLAIN_WORDS = [word for word in DOMAIN_BITS if word not in _ENGINES_WORDS]
_OF_SQUARES = ("symmetric", "positive_definite", "invertible")
_OF_TRIANGLES = ("lower", "upper")

# An example is no proof of a domain if normal noise would look like it more often than this.
_BY_CHANCE = 0.002
_NORMAL_REACH = 4
_LEAST_WEIGHTS = 256  # of a layer that is wide enough for their scale to matter
_ENOUGH = 1 << 16  # values to show a scale
_BOUNDS = (-1, 0, 1)  # of the usual domains


@dataclass(frozen=True)
class Domain:
    """Where new values for an argument come from.

    `words` are any of positive, nonzero, distinct, sorted, symmetric, lower, upper,
    positive_definite and invertible, with spaces between. `range` is inclusive. `index` is the
    extent that the argument indexes. With none of these, any value will do.
    """

    words: str = ""
    _: KW_ONLY
    range: tuple[float, float] | None = None
    index: int | None = None

    def __post_init__(self) -> None:
        for word in self.words.split():
            if word not in _PLAIN_WORDS:
                raise ValueError(f"{word!r} is no domain; there are {', '.join(_PLAIN_WORDS)}")
        if self.range is not None and not (
            len(self.range) == 2 and 0 <= self.range[1] - self.range[0] < math.inf
        ):
            raise ValueError(f"a range is (low, high), both finite, not {self.range!r}")
        if self.index is not None and self.index < 1:
            raise ValueError(f"an index needs an extent of at least 1, not {self.index!r}")


class Tentative(Domain):
    """A guess. New values keep to it, but a poisoned lane that leaves it is still judged."""


# Gives one lane, as a tensor or anything that NumPy takes, from a seeded generator.
Generator = Callable[[np.random.Generator], Any]
DomainLike = Domain | str | tuple[float, float] | Generator


def normalize(domain: DomainLike) -> Domain | Generator:
    if isinstance(domain, str):
        return Domain("" if domain == "any" else domain)
    if isinstance(domain, tuple):
        return Domain(range=domain)
    if isinstance(domain, Domain) or callable(domain):
        return domain
    raise TypeError(f"a domain is a Domain, words, (low, high) or a generator, not {domain!r}")


def for_engine(domain: Domain | Generator, more_bits: int = 0) -> dict[str, object]:
    if not isinstance(domain, Domain):
        return {"words": DOMAIN_BITS["drawn"], "range": (0, 0), "extent": 0}
    words = domain.words.split()
    words += ["range"] * (domain.range is not None) + ["index"] * (domain.index is not None)
    words += ["tentative"] * (isinstance(domain, Tentative) and not more_bits)
    bits = more_bits + sum(DOMAIN_BITS[word] for word in set(words))
    return {"words": bits, "range": domain.range or (0, 0), "extent": domain.index or 0}


def is_of_matrices(domain: Domain | Generator) -> bool:
    words = domain.words.split() if isinstance(domain, Domain) else ()
    return any(word in _OF_SQUARES + _OF_TRIANGLES for word in words)


def is_constant(domain: Domain | Generator | None) -> bool:
    return isinstance(domain, Domain) and domain.range is not None and len(set(domain.range)) == 1


def require_fit(domain: Domain | Generator, name: str, shape: tuple[int, ...]) -> None:
    """Raises unless an argument of this shape can be in the domain."""
    is_matrix = len(shape) >= 2
    for word in domain.words.split() if isinstance(domain, Domain) else ():
        if word in _OF_TRIANGLES and not is_matrix:
            needed = "a matrix"
        elif word in _OF_SQUARES and not (is_matrix and shape[-1] == shape[-2]):
            needed = "a square matrix"
        else:
            continue
        raise ValueError(f"the domain {word!r} needs {needed}, but `{name}` has the shape {shape}")


def _is_positive_definite(matrices: NDArray[Any]) -> bool:
    return bool(np.linalg.eigvalsh(matrices).min() > 0)


def _matrix_words(values: NDArray[Any]) -> str:
    if values.ndim < 2 or min(values.shape[-2:]) < 2 or np.ptp(np.abs(values)) == 0:
        return ""
    is_square = values.shape[-1] == values.shape[-2]
    mirrored = np.conj(np.swapaxes(values, -1, -2))
    if is_square and np.allclose(values, mirrored, rtol=1e-4, atol=1e-6 * np.abs(values).max()):
        return "positive_definite" if _is_positive_definite(values) else "symmetric"
    diagonal = np.diagonal(values, axis1=-2, axis2=-1)
    kind = " positive invertible" if (diagonal.real > 0).all() else " invertible"
    for word, triangle in (("lower", np.tril), ("upper", np.triu)):
        # One zero in a corner of a table is no triangle.
        if np.array_equal(values, triangle(values)) and (is_square or diagonal.all()):
            return word + (kind if is_square and diagonal.all() else "")
    return ""


def _interval(low: float, high: float) -> Domain:
    """The widest of the usual domains that surely holds values from `low` to `high`."""
    if low == high == 0:
        return Domain()
    if high <= 0:
        mirrored = _interval(-high, -low).range or (0.25, 4)
        return Domain(range=(-mirrored[1], -mirrored[0]))
    if low >= -1 and high <= 1:
        return Domain(range=(0.05 if low >= 0 else -0.95, 0.95))
    if low >= 1:
        # A function may subtract from large values, so those keep to their own range.
        return Domain(range=(1.05, 5) if high <= 5 else (low, max(high, 1.25 * low)))
    return Domain("positive" if low >= 0 else "")


def _chance_of_looking_alike(low: float, high: float, count: int) -> float:
    """That so many normal values are all as positive, or as small, as those from low to high."""
    below = NormalDist().cdf
    floor = max((bound for bound in _BOUNDS if bound <= low), default=-math.inf)
    ceiling = min((bound for bound in _BOUNDS if bound >= high and bound > floor), default=math.inf)
    return (below(ceiling) - below(floor)) ** count


def has_distinct_rows(values: NDArray[Any]) -> bool:
    return values.ndim > 0 and values.shape[-1] > 1 and bool(np.diff(np.sort(values)).all())


def _integer_domain(example: Host, extents: Iterable[int]) -> Domain:
    low, high = int(example.data.min()), int(example.data.max())
    words = "distinct" if has_distinct_rows(example.data) else ""
    if example.dtype == "u32" and example.data.shape in ((2,), (4,)) and high == 0:
        return Domain(range=(0, 2**32 - 1))  # the random key of seed 0, in JAX or MLX
    if low < 0 < high and example.data.all():
        return Domain("nonzero", range=(low, high))
    if low < 0 or example.dtype not in ("i32", "i64"):
        return Domain(range=(low, high))
    extent = min((extent for extent in extents if extent > high), default=None)
    if extent is None:
        return Domain(range=(low, high))
    # Lanes that all held the one index could not show a mix-up.
    bounds = (low, high) if low < high else (min(low, 1), high) if high > 1 else (low, extent - 1)
    return Domain(words, range=bounds, index=extent)


def at_own_scale(example: Host, guess: Domain) -> Domain:
    """For a layer's weights. Larger ones would grow the values from layer to layer."""
    if example.data.ndim < 2 or example.data.size < _LEAST_WEIGHTS or guess.range != (-0.95, 0.95):
        return guess
    reach = math.sqrt(3 * np.mean(np.square(example.values.flat[:_ENOUGH], dtype=float)))
    return Domain(range=(-reach, reach)) if 0 < reach < 0.95 else guess


def evident(example: Host, extents: Iterable[int]) -> Domain:
    """The domain that an example suggests. Integers may index any of `extents`."""
    if example.dtype == "bool" or example.data.size == 0:
        return Domain()
    if not is_inexact(example.dtype):
        return _integer_domain(example, extents)
    values = example.values
    if values.size <= _ENOUGH or values.itemsize < 4:  # a larger one is not worth a copy
        values = values.astype(np.result_type(values, np.float64))
    finite = values if np.isfinite(values).all() else values[np.isfinite(values)]
    words = _matrix_words(values) if finite.size == values.size else ""
    if words or example.dtype[0] == "c" or finite.size == 0:
        return Domain(words)
    low, high = float(finite.min()), float(finite.max())
    domain = _interval(low, high)
    is_weak = max(-low, high) < _NORMAL_REACH and (
        _chance_of_looking_alike(low, high, finite.size) > _BY_CHANCE
    )
    return Tentative(domain.words, range=domain.range) if is_weak and domain != Domain() else domain
