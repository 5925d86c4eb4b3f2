"""Checking one function from one example."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from numbers import Real
from typing import Any, NoReturn

from ._arrays.domain import Domain, DomainLike, Generator, normalize, require_fit
from ._arrays.host import is_inexact
from ._arrays.layout import is_strided
from ._blame.trail import shared_file
from ._examples import Call, functions_of
from ._functions import constants
from ._functions.batching import Batching
from ._functions.derivations import DERIVATIONS, MOST_SAMPLES, Derivations
from ._functions.example import UnverifiableError
from ._functions.function import NOTHING_TO_BATCH, Function, is_within
from ._functions.in_dims import parts_of
from ._functions.sample import Comparison, Sample
from ._result import Result, result_of
from ._run import isolation, runner
from ._run.subject import Subject

Argument = int | str

# An example that is sent to a worker may lose its strides, and all must agree on the count.
_MOST_SAMPLES = 3
_MOST_AXES = 10  # the engine's 12, less two for the batch


def as_iterable(items: Any) -> Iterable[Any]:
    if items is None:
        return ()
    return (items,) if isinstance(items, (str, int)) else items


def _pin(function: Function, unbatched: Sequence[Argument]) -> Sample:
    """A NumPy array that is pinned reaches the function as it is, as it would under vmap."""
    tensors = constants.tensor_paths(function)
    paths = tuple(map(function.path_of, unbatched))
    for key, path in zip(unbatched, paths):
        if not any(is_within(tensor, path) for tensor in tensors):
            raise function.no_such_tensor(key)
    if not function.leaves:
        hidden = constants.unreachable(Sample(function))
        raise TypeError(f"there is nothing to batch: {hidden}" if hidden else NOTHING_TO_BATCH)
    within = [tensor for tensor in tensors if any(is_within(tensor, path) for path in paths)]
    function = Function(
        function.fn,
        function.args,
        function.kwargs,
        function.name,
        unconverted=frozenset(within),
        batching=function.batching,
    )
    pinned = frozenset(i for path in paths for i in function.leaves_within(path))
    if len(pinned) == len(function.leaves):
        raise ValueError("every tensor is pinned as unbatched, so there is nothing to batch")
    return Sample(function, pinned, pinned_paths=paths)


def _bundle(sample: Sample, paths: Iterable[str]) -> Sample:
    """The empty path stands for all the arguments."""
    leaves = sample.function.leaves
    groups = [[i for i in sample.batchable if not p or is_within(leaves[i].name, p)] for p in paths]
    return replace(sample, bundled={i: group[0] for group in groups for i in group[1:]})


def _domains_by_leaf(
    function: Function, domains: Mapping[Argument, DomainLike]
) -> dict[int, Domain | Generator]:
    chosen: dict[int, Domain | Generator] = {}
    for key, domain in domains.items():
        places = function.leaves_within(function.path_of(key))
        if not places:
            raise function.no_such_tensor(key)
        chosen |= dict.fromkeys(places, normalize(domain))
    for i, domain in chosen.items():
        require_fit(domain, function.leaves[i].name, function.examples[i].data.shape)
    return chosen


def make_sample(
    function: Function,
    unbatched: Argument | Iterable[Argument] = (),
    domains: Mapping[Argument, DomainLike] | None = None,
    compare: Comparison | None = None,
    in_dims: object = None,
) -> Sample:
    parts = {} if in_dims is None else parts_of(function, in_dims)
    tensors = constants.tensor_paths(function)
    pins = [p for p in parts if parts[p] is None and any(is_within(x, p) for x in tensors)]
    groups = [path for path, dim in parts.items() if dim is not None]
    sample = _bundle(_pin(function, [*as_iterable(unbatched), *pins]), groups)
    function = sample.function
    for leaf, example in zip(function.leaves, function.examples):
        if example.data.ndim > _MOST_AXES:
            raise ValueError(f"`{leaf.name}` has more than {_MOST_AXES} axes")
    if not isinstance(domains or {}, Mapping):
        raise TypeError(f"domains maps arguments to domains, as in {{0: {domains!r}}}")
    if compare is not None and not callable(compare):
        raise TypeError(f"compare is a function of the loop's result and vmap's, not {compare!r}")
    return replace(sample, domains=_domains_by_leaf(function, domains or {}), compare=compare)


def _samples_of(
    functions: Sequence[Function],
    unbatched: Argument | Iterable[Argument],
    domains: Mapping[Argument, DomainLike] | None,
    compare: Comparison | None,
    in_dims: Any,
) -> list[Sample]:
    """Each call takes the options for those arguments that it has. Some call must have each."""

    def has(function: Function, key: Argument) -> bool:
        path = function.path_of(key)
        return any(is_within(tensor, path) for tensor in constants.tensor_paths(function))

    def applies(function: Function, key: Argument) -> bool:
        return len(functions) == 1 or has(function, key) or not any(has(f, key) for f in functions)

    def sample_of(function: Function) -> Sample:
        own_domains, own_dims = domains, in_dims
        if isinstance(domains, Mapping):
            own_domains = {key: domains[key] for key in domains if applies(function, key)}
        if isinstance(in_dims, (tuple, list)) and len(in_dims) == max(
            len(f.args) for f in functions
        ):
            own_dims = in_dims[: len(function.args)]
        pins = [key for key in keys if applies(function, key)]
        return make_sample(function, pins, own_domains, compare, own_dims)

    keys = list(as_iterable(unbatched))
    if len(devices := {function.framework.device or "cpu" for function in functions}) > 1:
        raise ValueError(f"the examples are on {' and '.join(sorted(devices))}; check each apart")
    samples = list(map(sample_of, functions))
    calls = tuple(sample.function for sample in samples)
    return [replace(sample, calls=calls) for sample in samples]


def reachable_sample(
    function: Function, unbatched: Argument | Iterable[Argument], in_dims: object = None
) -> Sample:
    """For callers that give no verdict, and so can refuse only by raising."""
    sample = make_sample(function, unbatched, in_dims=in_dims)
    if reason := constants.unreachable(sample):
        raise TypeError(reason)
    return sample


def _refuse(reason: str) -> NoReturn:
    raise UnverifiableError(reason)


def _variants(sample: Sample) -> list[Sample]:
    """The sample on its example's own strides and values, at every choice of in-dims.

    New values keep to the example's domain, but not to its scale, its ties or its NaNs, and the
    plan lays them out in its own ways. A rule that is wrong on the very example must not pass.
    """
    function, exact = sample.function, replace(sample, keeps_strides=True)
    own = {i: lambda _, leaf=leaf: leaf.example for i, leaf in enumerate(function.leaves)}
    own_values = replace(
        exact,
        domains={**own, **sample.domains},
        is_example=not sample.domains,
        variant="on its example",
    )
    if not any(map(is_strided, function.examples)):
        return [own_values]
    # Lanes that are all the example cannot show a mix-up, so its strides get new values too.
    return [replace(exact, variant="at its example's strides"), own_values]


def _subjects(sample: Sample, *, grad: bool) -> Sequence[Subject]:
    function, framework = sample.function, sample.function.framework
    if reason := constants.unreachable(sample):
        return [Subject(function.name, framework, partial(_refuse, reason))]
    dtype = max((example.dtype for example in function.examples), key=is_inexact)
    own = [sample, *_variants(sample)]
    subjects = [Subject(function.name, framework, lambda: own, _MOST_SAMPLES, dtype)]
    derivations = Derivations(sample)
    for derivation in (x for x in DERIVATIONS if grad and x.fits(framework)):
        name, samples = derivation.name(function), partial(derivation.samples, derivations)
        subjects.append(Subject(name, framework, samples, MOST_SAMPLES, dtype, costly=True))
    return subjects


def _all_subjects(samples: Sequence[Sample], **options: Any) -> Sequence[Subject]:
    return [subject for sample in samples for subject in _subjects(sample, **options)]


def _tolerance(name: str, value: Any) -> float:
    if not (isinstance(value, Real) and 0 <= float(value) < math.inf):
        raise ValueError(f"{name} is a finite number that is not negative, not {value!r}")
    return float(value)


def _time_limit(profile: str, *, is_compiled: bool) -> float:
    return math.inf if profile == "exhaustive" else 600 if is_compiled else 120


def run_samples(
    samples: Sequence[Sample], settings: runner.Settings, *, grad: bool, isolate: bool | None
) -> runner.Findings:
    """They are calls of one function."""
    with ExitStack() as contexts:
        for function in samples[0].calls:
            contexts.enter_context(function.left_as_found())
        contexts.enter_context(samples[0].function.framework.full_precision())
        trail = contexts.enter_context(shared_file())
        samples = [replace(sample, trail=trail) for sample in samples]
        subjects = partial(_all_subjects, samples, grad=grad)
        return isolation.run_check(subjects, samples[0], settings, isolate=isolate)


def check(
    fn: Callable[..., Any],
    /,
    *example_args: Any,
    kwargs: Mapping[str, Any] | None = None,
    examples: Iterable[Call | tuple[Any, ...]] = (),
    name: str | None = None,
    profile: str = "default",
    seed: int = 1,
    unbatched: Argument | Iterable[Argument] = (),
    in_dims: Any = None,
    domains: Mapping[Argument, DomainLike] | None = None,
    compare: Comparison | None = None,
    skip: str | Iterable[str] = (),
    fallback: bool = True,
    grad: bool | None = None,
    compile: bool | None = None,
    rtol: float = 0,
    atol: float = 0,
    randomness: str | None = None,
    axis_name: Hashable | None = None,
    vmap: Callable[..., Any] | None = None,
    strict: bool = False,
    may_decline: bool = False,
    time_limit: float | None = None,
    isolate: bool | None = None,
    timeout: float | None = None,
    expect: runner.Path | runner.Expectations | None = None,
    replay: str | None = None,
    **unknown: NoReturn,
) -> Result:
    """Holds `vmap(fn)` against a loop over the lanes, on every way of batching its arguments.

    Args:
        fn: A function of one sample, in PyTorch, JAX or MLX.
        example_args: One ordinary call of it. Tensors may be in any of the framework's pytrees.
        kwargs: Keyword arguments, which are never batched.
        examples: Further calls, each a tuple of arguments or a `Call`.
        name: What results and known failures call it, in place of its own name.
        profile: "quick", "default" or "exhaustive".
        seed: For the values.
        unbatched: Arguments that are never batched, by position or name, or parts of them by path.
        in_dims: As vmap takes it. `None` pins a part of the arguments, and a number has that whole
            part batched together, at every position.
        domains: For an argument, by position or name: a `Domain`, its words, `(low, high)`, or a
            function from a NumPy generator to one lane. Otherwise the example suggests one.
        compare: Given one lane's result from the loop and from vmap, says whether they agree, by
            returning false or raising `AssertionError` if not.
        skip: Axes of the plan to leave out, from `AXES`, such as "empty_batch".
        fallback: If false, a use of PyTorch's slow fallback is a failure.
        grad: Also check derivatives, under vmap and of it. By default only "exhaustive" does.
        compile: Also check the compiled vmap, with static and dynamic shapes. The same default.
        rtol, atol: A difference of `atol + rtol * abs(loop)` is allowed on top of rounding.
        randomness: As `torch.vmap` takes it: "different" or "same".
        axis_name: As `jax.vmap` takes it, for a function with collectives.
        vmap: Another vmap to check, such as `equinox.filter_vmap`.
        strict: Every warning is a failure.
        may_decline: A rule may raise `NotImplementedError`, or anything on a variation.
        time_limit: The seconds after which no further case is begun. By default that is two
            minutes, ten with `compile`, and never for the profile "exhaustive".
        isolate: By default cases run in workers, where a crash or a hang is a verdict, and in this
            process if `fn` cannot be sent. True raises `TypeError` then. False is for debuggers.
        timeout: The seconds that one call may take in a worker. By default that follows from the
            time that the example takes.
        expect: A file of known failures. Those that it lists do not fail the check.
        replay: The `id` of a failure of this very call. Only that case runs, in this process.
    """
    __tracebackhide__ = True
    if "in_axes" in unknown:
        raise TypeError("check calls that option in_dims, for every framework")
    for name in unknown:
        raise TypeError(
            f"check has no option {name!r}; for the function, use kwargs={{{name!r}: ...}}"
        )
    is_compiled = profile == "exhaustive" if compile is None else bool(compile)
    has_derivatives = profile == "exhaustive" if grad is None else grad
    if replay is not None:
        if isolate:
            raise ValueError("replay runs its case in this process; leave out isolate=True")
        is_compiled, has_derivatives, isolate = True, True, False
    settings = runner.Settings(
        profile=profile,
        seed=seed,
        no_fallback=not fallback,
        left_out=frozenset(as_iterable(skip)),
        timeout=timeout,
        progress=True,
        time_limit=_time_limit(profile, is_compiled=is_compiled)
        if time_limit is None
        else time_limit,
        reporting=runner.Reporting(
            None if expect is None else runner.read_expectations(expect), keeps_results=True
        ),
        replay=replay,
    )
    batching = Batching(None if randomness == "error" else randomness, axis_name, vmap, may_decline)
    functions = functions_of(fn, example_args, kwargs, examples, batching, name)
    samples = _samples_of(functions, unbatched, domains, compare, in_dims)
    rtol, atol = _tolerance("rtol", rtol), _tolerance("atol", atol)
    samples = [replace(x, rtol=rtol, atol=atol, is_strict=bool(strict)) for x in samples]
    samples[0] = replace(samples[0], is_compiled=is_compiled)
    findings = run_samples(samples, settings, grad=has_derivatives, isolate=isolate)
    return result_of(
        samples, settings, findings, strict=strict or replay is not None, grad=bool(grad)
    )


def assert_batches(fn: Callable[..., Any], /, *example_args: Any, **options: Any) -> Result:
    """As `check`, but raises `AssertionError`, with the result's text, unless that is ok."""
    __tracebackhide__ = True
    result = check(fn, *example_args, **options)
    if not result.ok:
        raise AssertionError(str(result))
    return result
