"""JAX's op calls: the primitives that reach the trace in which recording began.

So under `vmap(grad(f))` they are those that vmap gets, of the backward pass too. A call of a jitted
function on plain arrays skips Python from the second time on, and so is reported only once.
"""

from __future__ import annotations

import gc
import inspect
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from importlib import import_module
from itertools import takewhile
from typing import Any
from unittest.mock import patch

import jax
from jax.custom_batching import custom_vmap

from ..base import Tensor
from ..calls import (
    PLATFORM,
    OpCall,
    Peeled,
    Place,
    Recorder,
    Rule,
    Watcher,
    current_stack,
    functions_in,
    place_of,
    stack_of,
)
from .collectives import involves_axis
from .release import BATCHERS, JIT, carry_count, jaxprs_in_params

_core: Any = import_module("jax._src.core")
_sources: Any = import_module("jax._src.source_info_util")
_BatchTracer = import_module("jax._src.interpreters.batching").BatchTracer

_CUSTOM = "custom_vmap_call"
_ROUNDS = 3  # of a loop, after which most carries that will be batched are


def _stack(source: Any) -> list[Place]:
    frames = source.traceback.frames if source.traceback else ()
    return stack_of(Place(frame.file_name, frame.line_num) for frame in frames)


def _custom_rule(rule: Any) -> Any:
    """The one given to `def_vmap`. JAX wraps it, and again for each derivative."""
    if type(rule).__name__ == "ClosedRule":
        return rule.rule
    return _custom_rule(inspect.getclosurevars(rule).nonlocals["rule"])


def foreign(*values: object) -> list[Rule]:
    """All that are not JAX's, since one library's helper may wrap another's rule."""
    rules = (Rule(place_of(f), f) for value in values for f in functions_in(value))
    return [rule for rule in rules if rule.place.line and rule.place.package not in PLATFORM]


def passes_on_batch(params: Mapping[str, Any]) -> bool:
    """To say how a callback or a foreign function takes a batch is to give it a rule."""
    return not str(params.get("vmap_method") or "sequential").startswith("sequential")


def _rules(primitive: Any, params: Mapping[str, Any], source: Any) -> Iterator[Rule]:
    if primitive.name == _CUSTOM:
        rule = _custom_rule(params["rule"])
        if place_of(rule).package != "jax":
            yield Rule(place_of(rule), rule)
            return
    # A primitive that is given one of JAX's stock rules still has it by its author's choice.
    definition = foreign(*vars(primitive).values())
    batchers = foreign(*(table.get(primitive) for table in BATCHERS))
    if batchers or definition:
        yield from (rule._replace(is_override=not definition) for rule in batchers + definition)
    elif passes_on_batch(params):
        yield from [Rule(place) for place in _stack(source) if place.package not in PLATFORM][:1]
    for body in jaxprs_in_params(params):
        for equation in body.eqns:
            yield from _rules(equation.primitive, equation.params, equation.source_info)


def _evaluate(body: Any, args: Sequence[Any]) -> list[Any]:
    jaxpr = getattr(body, "jaxpr", body)
    return list(_core.eval_jaxpr(jaxpr, getattr(body, "consts", ()), *args))


def _inside_while(params: Mapping[str, Any], *args: Any) -> None:
    first, second = params["cond_nconsts"], params["cond_nconsts"] + params["body_nconsts"]
    carry = list(args[second:])
    for _ in range(_ROUNDS):
        _evaluate(params["cond_jaxpr"], [*args[:first], *carry])
        carry = _evaluate(params["body_jaxpr"], [*args[first:second], *carry])


def _inside_scan(params: Mapping[str, Any], *args: Any) -> None:
    """What is scanned has an axis more than the body takes, and so has what is stacked."""
    body, length = params["jaxpr"], params["length"]
    fixed = [arg for arg, taken in zip(args, body.in_avals) if jax.numpy.ndim(arg) == taken.ndim]
    scanned, count = args[len(fixed) :], carry_count(params)
    for i in range(length)[:: -1 if params["reverse"] else 1][:_ROUNDS]:
        carry = _evaluate(body, [*fixed, *(x[i] for x in scanned)])[:count]
        fixed[len(fixed) - count :] = carry


def _inside_call(params: Mapping[str, Any], *args: Any) -> None:
    """A `cond` has several bodies, which get all its arguments but the first."""
    bodies = [x for value in params.values() for x in (value if type(value) is tuple else [value])]
    for body in filter(lambda body: hasattr(body, "eqns"), bodies):
        count = len(getattr(body, "jaxpr", body).invars)
        _evaluate(body, args[len(args) - count :])


def _name(primitive: Any, params: Mapping[str, Any]) -> str:
    if primitive.name != _CUSTOM:
        return str(params["name"] if primitive.name == JIT else primitive.name)
    rule = _custom_rule(params["rule"])
    about = getattr(params["call"].jaxpr.debug_info, "func_src_info", None)
    name = about.split()[0] if about else getattr(rule, "__name__", "")
    return f"{'jvp of ' * inspect.isfunction(params['rule'])}custom_vmap {name}"


def _describe(trace: Any, primitive: Any, args: Sequence[Any], params: Mapping[str, Any]) -> OpCall:
    source = _sources.current()
    rules = list(dict.fromkeys(_rules(primitive, params, source)))
    inside = None
    is_replaced = primitive.name == _CUSTOM or foreign(*vars(primitive).values())
    if any(True for _ in jaxprs_in_params(params)) and not is_replaced:
        loops = {"while": _inside_while, "scan": _inside_scan}
        inside = partial(loops.get(primitive.name, _inside_call), params)
    # JAX tells where an op of a jaxpr or a backward pass came from, but a formula's line is nearer.
    stack = [*takewhile(lambda x: not x.file.endswith("/ad.py"), current_stack()), *_stack(source)]
    call = OpCall(_name(primitive, params), primitive.bind, args, params, stack, rules, inside)
    axis = getattr(trace, "axis_data", None)
    is_collective = axis is not None and involves_axis(params, axis.name)
    return replace(call, args=list(args), kwargs=dict(params), is_collective=is_collective)


def _depth(trace: Any) -> int:
    parent = getattr(trace, "parent_trace", None)
    return 1 + _depth(parent) if parent else 0


def _has_values(trace: Any) -> bool:
    """Whether there are only vmaps around it."""
    is_vmap = hasattr(trace, "axis_data")
    return _has_values(trace.parent_trace) if is_vmap else isinstance(trace, _core.EvalTrace)


class FrameworkRecorder(Recorder):
    @contextmanager
    def recording(self, watcher: Watcher) -> Iterator[None]:
        home = _core.trace_ctx.trace
        if type(home) is _core.EvalTrace:
            home = _core.EvalTrace()  # jit's fast path is kept for each trace, so none is known
        original = type(home).process_primitive

        def process(trace: Any, primitive: Any, args: Any, params: Any) -> Any:
            proceed = partial(original, trace, primitive, args, params)
            # In a function with a custom derivative, a level goes on as a new trace with its tag.
            is_home = getattr(trace, "tag", trace) is getattr(home, "tag", home)
            if not (_has_values(trace) if self.enters else is_home):
                return proceed()
            describe = partial(_describe, trace, primitive, args, params)
            return self._report(watcher, describe, proceed)

        with patch.object(type(home), "process_primitive", process), _core.set_current_trace(home):
            yield

    def peel(self, tensor: Tensor, marker: Tensor) -> Peeled:
        dims = {}
        while isinstance(tensor, _BatchTracer):
            if tensor.batch_dim is not None:
                dims[_depth(tensor._trace) - 1] = tensor.batch_dim
            tensor = tensor.val
        return Peeled(tensor, dims)

    def batched(self, tensor: Tensor, like: Sequence[Tensor]) -> Tensor:
        traces = {}
        for tracer in like:
            while isinstance(tracer, _BatchTracer):
                if tracer.batch_dim is not None:
                    traces[_depth(tracer._trace)] = tracer._trace
                tracer = tracer.val
        for depth in sorted(traces):
            tensor = _BatchTracer(traces[depth], tensor, 0)
        return tensor

    def as_written(self, call: OpCall) -> OpCall:
        """The primitive of a `custom_vmap` has only its rule, by which the function is found."""
        rule = getattr(call.kwargs.get("rule"), "rule", None)
        for found in gc.get_objects() if rule else ():
            if type(found) is custom_vmap and found.vmap_rule is rule:
                _, args = call.kwargs["in_tree"].unflatten(call.args)
                return replace(call, function=found, args=args, kwargs={})
        return call
