"""`bench`: a check of the results, and then the times of each way at each batch size."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cached_property, partial
from time import perf_counter
from typing import Any, overload

from .._check import Argument, reachable_sample, run_samples
from .._engine import AXES
from .._frameworks.base import Flat, Framework, InDims, NotCompiledError, Tensor
from .._functions.batching import Batching
from .._functions.example import describe_error
from .._functions.function import Function
from .._functions.in_dims import positions_of
from .._functions.modes import traceable
from .._functions.sample import Effort, Sample
from .._result import result_of
from .._run.runner import Settings
from .clock import best_seconds, require_batch_size, seconds_on
from .timings import Sweep, Timing

# What is timed is copies of the example, among which no mix-up of lanes would show.
_CHECKED_AXES = frozenset({"positions", "wide_batch", "compiled"})


def _vmap_at(
    framework: Framework, positions: InDims, function: Flat, in_dims: InDims, out_dims: Any
) -> Flat:
    """It moves each batch axis to where it is timed, since a rule may be wrong only elsewhere.

    A reference has no view with its axes moved, so it stays as it is.
    """

    def moved(*tensors: Tensor) -> tuple[Tensor, ...]:
        given = zip(tensors, in_dims, positions)
        targets = tuple(a if framework.is_reference(x) else b for x, a, b in given)
        mapped = framework.vmap(function, targets, out_dims)
        triples = zip(tensors, in_dims, targets)
        return mapped(*(x if a == b else framework.arrays.moveaxis(x, a, b) for x, a, b in triples))

    return moved


def _require_right(sample: Sample, positions: InDims, *, is_compiled: bool) -> list[str]:
    """Gives a note if the results cannot be checked."""
    __tracebackhide__ = True
    given = sample.function
    batching = Batching(vmap=partial(_vmap_at, given.framework, positions))
    function = Function(
        given.fn, given.args, given.kwargs, unconverted=given.unconverted, batching=batching
    )
    first, *others = sample.batchable
    sample = replace(
        sample, function=function, calls=(function,), bundled=dict.fromkeys(others, first)
    )
    samples = [
        replace(sample, is_compiled=is_compiled, is_explained=False, effort=Effort(most_in_dims=1))
    ]
    settings = Settings(profile="quick", left_out=frozenset(AXES) - _CHECKED_AXES)
    findings = run_samples(samples, settings, grad=False, isolate=False)
    result = result_of(samples, settings, findings, strict=False)
    if wrong := [failure for failure in result.failures if failure.id]:
        batch = function.spell_batch(positions)
        raise AssertionError(
            f"nothing was timed, since vmap of {function.name} fails on {batch}: "
            f"{wrong[0].headline}\n{wrong[0].details}\nvmapcheck.check finds the op at fault."
        )
    return [f"the results were not checked: {failure.details}" for failure in result.failures]


@dataclass
class _Race:
    function: Function
    in_dims: InDims
    is_compiled: bool

    def _compiled(self, wrap: Callable[[Flat], Flat]) -> Flat:
        function = self.function
        if not self.is_compiled:
            return wrap(function)
        return function.framework.compile(wrap(traceable(function, function)), None)

    def _mapped(self) -> Flat:
        return self._compiled(lambda flat: self.function.framework.vmap(flat, self.in_dims, 0))

    @cached_property
    def _lane(self) -> Flat:
        return self._compiled(lambda flat: flat)

    def _loop_seconds(self, size: int) -> float:
        """Slicing and stacking are left out, so that any doubt counts against vmap."""
        function, shared = self.function, self.function.fresh_inputs()
        lanes = (
            [
                common if dim is None else own
                for common, own, dim in zip(shared, function.fresh_inputs(), self.in_dims)
            ]
            for _ in range(size)
        )
        bind = partial(partial, self._lane) if self.is_compiled else function.bound_to
        calls = [bind(*lane) for lane in lanes]

        def loop() -> float:
            results = [call() for call in calls]
            start = perf_counter()
            tensors = function.tensors_in(function.framework.tree(results))
            gathering = perf_counter() - start
            function.framework.wait(tensors)
            return gathering

        return best_seconds(function, loop)

    def _measured(self, mapped: Flat, size: int) -> tuple[float, int | None]:
        inputs = self.function.fresh_batch(self.in_dims, size)
        seconds = seconds_on(self.function, mapped, inputs)
        return seconds, self.function.framework.peak_bytes(mapped, inputs)

    def _with_middle_way(self, timing: Timing) -> Timing:
        function, framework = self.function, self.function.framework
        try:
            flat = _directly(function)
            with framework.middle_way(flat, self.in_dims, function.fresh_inputs()) as mapped:
                seconds, peak = (
                    self._measured(mapped, timing.batch_size) if mapped else (None, None)
                )
        except Exception as error:  # noqa: BLE001 - it takes fewer functions than vmap does
            note = f"{framework.middle_name} was not timed: {describe_error(error).splitlines()[0]}"
            return replace(timing, notes=(*timing.notes, note))
        return replace(
            timing, middle=framework.middle_name, middle_seconds=seconds, middle_bytes=peak
        )

    def at(self, size: int, fallback_ops: Iterable[str], notes: Iterable[str]) -> Timing:
        loop_seconds = self._loop_seconds(size)
        vmap_seconds, vmap_bytes = self._measured(self._mapped(), size)
        timing = Timing(
            function=self.function.name,
            batch_size=size,
            vmap_seconds=vmap_seconds,
            loop_seconds=loop_seconds,
            fallback_ops=tuple(fallback_ops),
            shapes=self.function.spell_batch(self.in_dims),
            is_compiled=self.is_compiled,
            vmap_bytes=vmap_bytes,
            notes=tuple(notes),
        )
        return self._with_middle_way(timing)


def _directly(function: Function) -> Flat:
    """Where `fn` takes just the tensors and gives one, each lane is spared the work on trees."""
    fn, framework = function.bare, function.framework
    if fn is None or not framework.is_tensor(fn(*function.fresh_inputs())):
        return function
    return lambda *tensors: (fn(*tensors),)


@overload
def bench(
    fn: Callable[..., Any], /, *example_args: Any, batch_size: int = 64, **options: Any
) -> Timing: ...
@overload
def bench(
    fn: Callable[..., Any], /, *example_args: Any, batch_size: Iterable[int], **options: Any
) -> Sweep: ...
def bench(  # type: ignore[misc]
    fn: Callable[..., Any],
    /,
    *example_args: Any,
    kwargs: Mapping[str, Any] | None = None,
    batch_size: int | Iterable[int] = 64,
    unbatched: Argument | Iterable[Argument] = (),
    in_dims: Any = None,
    compile: bool = False,
) -> Timing | Sweep:
    """Times `vmap(fn)`, a Python loop and the framework's own loop on copies of the example.

    Each time is the best of repeated calls after a first one, and includes waiting for lazy
    results. Any error of the function's is raised, and `AssertionError` if vmap is wrong.

    Args:
        batch_size: One size, for a `Timing`, or several, for a `Sweep`.
        in_dims: As vmap takes it. By default each tensor is batched along its first axis.
        compile: Compile the vmap, and the function that the Python loop calls.
        kwargs, unbatched: As for `check`.
    """
    __tracebackhide__ = True
    given = [*batch_size] if isinstance(batch_size, Iterable) else [batch_size]
    sizes = sorted({*map(require_batch_size, given)})
    if not sizes:
        raise ValueError("there is no batch size to time")
    sample = reachable_sample(Function(fn, example_args, kwargs), unbatched, in_dims)
    function, framework = sample.function, sample.function.framework
    race = _Race(function, positions_of(function, in_dims, sample.batchable), bool(compile))
    compiling = framework.compiling() if compile else nullcontext()
    with function.left_as_found(), framework.fallback(enabled=True), compiling:
        function.rewind()
        framework.wait(function(*function.fresh_inputs()))
        framework.wait(
            framework.vmap(function, race.in_dims, 0)(*function.fresh_batch(race.in_dims, 2))
        )
        fallback_ops = sorted({*function.without_rules(sample.batchable)})
        notes = _require_right(sample, race.in_dims, is_compiled=race.is_compiled)
        try:
            timings = tuple(race.at(size, fallback_ops, notes) for size in sizes)
        except NotCompiledError as error:
            raise RuntimeError(error) from None
    return Sweep(timings) if isinstance(batch_size, Iterable) else timings[0]
