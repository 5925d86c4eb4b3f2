"""Checking one function from one example."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NoReturn

from . import _derivatives, _domain, _job
from ._domain import DomainLike
from ._function import Function
from ._host import is_inexact
from ._result import Result, result_of
from ._subject import Comparison, Sample, Subject
from ._verbatim import Verbatim

Argument = int | str

_MOST_TENSORS = 64
_MOST_AXES = 10  # the engine's 12, less two for the batch


def _as_iterable(items: Any) -> Iterable[Any]:
    if items is None:
        return ()
    return (items,) if isinstance(items, (str, int)) else items


def make_sample(
    function: Function,
    unbatched: Argument | Iterable[Argument] = (),
    domains: Mapping[Argument, DomainLike] | None = None,
    compare: Comparison | None = None,
) -> Sample:
    if len(function.leaves) > _MOST_TENSORS:
        raise ValueError(
            f"the example has {len(function.leaves)} tensors, and at most {_MOST_TENSORS} can be "
            "varied; pass the others by keyword"
        )
    shapes = [function.framework.to_host(leaf.example).data.shape for leaf in function.leaves]
    for leaf, shape in zip(function.leaves, shapes):
        if len(shape) > _MOST_AXES:
            raise ValueError(f"`{leaf.name}` has more than {_MOST_AXES} axes")
    if not isinstance(domains or {}, Mapping):
        raise TypeError(f"domains maps arguments to domains, as in {{0: {domains!r}}}")
    if compare is not None and not callable(compare):
        raise TypeError(f"compare is a function of the loop's result and vmap's, not {compare!r}")
    pinned = frozenset(i for key in _as_iterable(unbatched) for i in function.leaves_named(key))
    if len(pinned) == len(function.leaves):
        raise ValueError("every tensor is pinned as unbatched, so there is nothing to batch")
    chosen = {
        i: _domain.normalize(domain)
        for key, domain in (domains or {}).items()
        for i in function.leaves_named(key)
    }
    for i, domain in chosen.items():
        _domain.require_fit(domain, function.leaves[i].name, shapes[i])
    return Sample(function, pinned, chosen, compare)


def _subjects(sample: Sample, *, verbatim: bool, grad: bool) -> Sequence[Subject]:
    function, framework = sample.function, sample.function.framework
    dtype = max((framework.to_host(leaf.example).dtype for leaf in function.leaves), key=is_inexact)
    subjects = [Subject(function.name, framework, lambda: [sample], dtype=dtype)]
    if verbatim:
        subjects.append(Verbatim(sample, dtype))
    for mode in _derivatives.MODES if grad else ():
        samples = partial(_derivatives.samples, sample, mode)
        name = f"{mode} of {function.name}"
        subjects.append(Subject(name, framework, samples, dtype=dtype, costly=True))
    return subjects


def check(
    fn: Callable[..., Any],
    /,
    *example_args: Any,
    kwargs: Mapping[str, Any] | None = None,
    profile: str = "default",
    seed: int = 1,
    unbatched: Argument | Iterable[Argument] = (),
    domains: Mapping[Argument, DomainLike] | None = None,
    compare: Comparison | None = None,
    skip: str | Iterable[str] = (),
    fallback: bool = True,
    grad: bool = False,
    isolate: bool = False,
    timeout: float = 30,
    **unknown: NoReturn,
) -> Result:
    """Holds `vmap(fn)` against a loop over the lanes, on every way of batching its arguments.

    Args:
        fn: A function of one sample, in PyTorch, JAX or MLX.
        example_args: One ordinary call of it. Tensors may be in nested tuples, lists and dicts.
        kwargs: Keyword arguments, which are never batched.
        profile: "quick", "default" or "exhaustive".
        seed: For the values.
        unbatched: Arguments that are never batched, by position or name.
        domains: For an argument, by position or name: a `Domain`, its words, `(low, high)`, or a
            function from a NumPy generator to one lane. Otherwise the example suggests one.
        compare: Given one lane's result from the loop and from vmap, says whether they agree, by
            returning false or raising `AssertionError` if not.
        skip: Axes of the plan to leave out, from `AXES`, such as "empty_batch".
        fallback: If false, a use of PyTorch's slow fallback is a failure.
        grad: Also check vmap of the vjp and of the jvp.
        isolate: Run in a fresh interpreter, so that a crash or a hang is a failure.
        timeout: With `isolate`, the seconds that one case may take.
    """
    __tracebackhide__ = True
    for name in unknown:
        raise TypeError(
            f"check has no option {name!r}; for the function, use kwargs={{{name!r}: ...}}"
        )
    settings = _job.Settings(
        profile=profile,
        seed=seed,
        no_fallback=not fallback,
        left_out=frozenset(_as_iterable(skip)),
        workers=int(isolate),
        timeout=timeout,
    )
    function = Function(fn, example_args, kwargs)
    sample = make_sample(function, unbatched, domains, compare)
    # Poisoned lanes and odd shapes draw warnings that are no news to the user.
    state = function.framework.state_preserved(function.fn, function.args, function.kwargs)
    with state, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        verbatim = "positions" not in settings.left_out
        findings = _job.run(partial(_subjects, sample, verbatim=verbatim, grad=grad), settings)
    return result_of(function.name, function.framework, settings, findings)


def assert_batches(fn: Callable[..., Any], /, *example_args: Any, **options: Any) -> Result:
    """As `check`, but raises `AssertionError`, with the result's text, unless that is ok."""
    __tracebackhide__ = True
    result = check(fn, *example_args, **options)
    if not result.ok:
        raise AssertionError(str(result))
    return result
