"""What an example has that no range can say, such as a unit norm, and how new values get it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .domain import Domain, is_of_matrices
from .host import Host, is_inexact

Values = NDArray[Any]

# By the size of a float: how far a norm or a sum may be from 1, and the largest whole number that
# rounding has not made one.
_SLACK = {2: 0.01, 4: 2e-4, 8: 2e-4, 16: 2e-4}
_LARGEST_WHOLE = {2: 32, 4: 2**20, 8: 2**49}
_MOST_ELEMENTS = 1 << 20  # of an example that is searched for a form


@dataclass(frozen=True)
class Form:
    domain: Domain  # from which the values are drawn
    impose: Callable[[Values], Values]  # on those
    is_whole: bool = False
    has_index: bool = False  # with any other value there, a kernel may read out of bounds


def _normalized(x: Values, axis: int | None) -> Values:
    x = np.where(x.any(axis, keepdims=True), x, 1)
    return np.asarray(x / np.sqrt((abs(x) ** 2).sum(axis, keepdims=True)))


def _on_simplex(x: Values, axis: int | None) -> Values:
    return abs(_normalized(np.sqrt(abs(x)), axis)) ** 2


def _one_hot(x: Values) -> Values:
    return np.asarray(np.arange(x.shape[-1]) == x.argmax(-1, keepdims=True))


def _orthogonal(x: Values, determinant: complex) -> Values:
    left, _, right = np.linalg.svd(x)
    left[..., -1] *= (determinant / np.linalg.det(left @ right))[..., None]
    return np.asarray(left @ right)


def _rounded(x: Values, chosen: Values, low: Values, high: Values, *, has_zero: bool) -> Values:
    whole = low + (np.round(x) - low) % (high - low + 1)
    return np.where(chosen, np.where((whole != 0) | has_zero, whole, np.copysign(1, x)), x)


def _axes(x: Values) -> Iterator[int | None]:
    yield from (axis for axis in reversed(range(x.ndim)) if x.shape[axis] > 1)
    yield None


def _norm_of(x: Values, slack: float) -> Form | None:
    def is_near(values: Values, target: Any) -> bool:
        return bool(abs(values - target).max() <= slack)

    is_square = x.ndim > 1 and x.shape[-1] == x.shape[-2] > 1
    if is_square and is_near(x @ np.conj(np.swapaxes(x, -1, -2)), np.eye(x.shape[-1])):
        determinant = np.linalg.det(x).flat[0]
        impose = partial(_orthogonal, determinant=determinant / abs(determinant))
        return Form(Domain(), impose)
    for axis in _axes(x):
        if x.dtype.kind == "f" and x.min() >= 0 and is_near(x.sum(axis), 1):
            return Form(Domain(range=(0.02, 1)), partial(_on_simplex, axis=axis))
        if is_near((abs(x) ** 2).sum(axis), 1):
            is_positive = x.dtype.kind == "f" and x.min() >= 0 and x.size > 8
            domain = Domain("positive" * bool(is_positive))
            return Form(domain, partial(_normalized, axis=axis))
    return None


def _is_count(x: Values) -> bool:
    """As `arange` gives, which is how people type any few numbers."""
    return bool((np.diff(x.ravel()) == 1).all())


def _has_index_column(x: Values) -> bool:
    """As a table of boxes has, for the image that each is in: it counts from 0."""
    if x.ndim != 2 or x.shape[1] < 3:
        return False
    counts = (x == np.round(x)).all(0) & (x.min(0) == 0) & (x.max(0) < len(x))
    return bool((counts[0] or counts[-1]) and not counts.all() and x.min() >= 0)


def _whole(x: Values, guess: Domain, largest: float) -> Form | None:
    """Each column of a table keeps to its own range, since one may hold an index and the next a
    size. A single row shows no ranges, so only its zeros stay."""
    is_whole = (x == np.round(x)) & (abs(x) <= largest)
    low, high = np.array(x.min()), np.array(x.max())
    if low == high or _is_count(x):
        return None
    if is_whole.all():
        guess = Domain(range=(float(low) - 0.49, float(high) + 0.49))
    if x.ndim != 2:
        chosen = is_whole.all()
    elif np.ptp(x, axis=0).any():
        chosen, low, high = is_whole.all(0), x.min(0), x.max(0)
    else:
        chosen, low, high = is_whole.all() | (x[0] == 0), low * (x[0] != 0), high * (x[0] != 0)
    impose = partial(_rounded, chosen=chosen, low=low, high=high, has_zero=not x.all())
    return Form(guess, impose, True, _has_index_column(x)) if chosen.any() else None


def _with_order(x: Values, base: Form, *, is_discrete: bool) -> Form | None:
    """Three numbers fall by chance as often as they rise, but are seldom meant to."""
    if x.ndim == 0 or x.shape[-1] < 3 or not np.ptp(x, axis=-1).all():
        return None
    steps = np.diff(x)
    sign = 1 if steps.min() >= 0 else -1 if steps.max() <= 0 and x.size > 3 else 0
    # Whole numbers that fill their range could be put in order in just one way.
    has_room = not (is_discrete and steps.all()) or np.ptp(x) >= x.shape[-1]
    if not sign or not has_room or (x.size > x.shape[-1] and np.diff(x.ravel()).min() > 0):
        return None
    domain = base.domain
    if steps.all() and "distinct" not in domain.words:
        bounds = (float(x.min()), float(x.max())) if is_discrete else domain.range
        domain = Domain(f"{domain.words} distinct", range=bounds, index=domain.index)

    def impose(values: Values) -> Values:
        ordered = np.sort(base.impose(values))[..., ::sign]
        return _spread(ordered, x) if is_discrete and steps.all() else ordered

    return replace(base, domain=domain, impose=impose)


def _spread(ordered: Values, example: Values) -> Values:
    """Rounding may have made two of them equal."""
    return np.where(np.diff(ordered).all(-1, keepdims=True), ordered, example)


def form_of(example: Host, guess: Domain) -> Form | None:
    """`guess` is the domain that the example suggests."""
    if not 1 < example.data.size <= _MOST_ELEMENTS or example.dtype == "bool":
        return None
    x = example.values.astype(complex if example.dtype[0] == "c" else float)
    plain = Form(guess, np.asarray)
    if is_of_matrices(guess) or not np.isfinite(x).all():
        return None
    if not is_inexact(example.dtype):
        return _with_order(x, plain, is_discrete=True) if abs(x).max() < 2**53 else None
    size = example.data.itemsize
    if np.isin(x, (0, 1)).all() and (x.sum(-1) == 1).all():
        # One such vector may as well be an identity, or a direction.
        return Form(Domain(), _one_hot, is_whole=True) if x.ndim > 1 else None
    if (norm := _norm_of(x, _SLACK[size])) or x.dtype.kind == "c":
        return norm
    whole = _whole(x, guess, _LARGEST_WHOLE[size])
    if whole and (x != np.round(x)).any():  # sorting would mix its columns
        return whole
    return _with_order(x, whole or plain, is_discrete=bool(whole)) or whole


def _wobble(drawn: Values) -> Values:
    """From -1 to 1, and symmetric if the values are."""
    return np.asarray(np.sin(1000 * drawn.real + 1))


def nearer(drawn: Values, example: Values, closeness: int, seed: int, *, is_whole: bool) -> Values:
    """Values moved towards the example's, which they reach at a closeness of 4.

    The first step keeps any convex domain. The others keep the example's zeros, signs and scale.
    """
    share = (1, 0.25, 0.25, 0.01, 0)[closeness]
    if is_whole:
        kept = np.random.default_rng(seed).random(drawn.shape) < 1 / 4**closeness
        return np.where(kept & (share > 0), drawn, example)
    if closeness == 1:
        return np.asarray(example + share * (drawn - np.nan_to_num(example)))
    if not example.any():  # as a sum of squares starts out
        return np.asarray(share * abs(drawn))
    return example * (1 + share * _wobble(drawn))
