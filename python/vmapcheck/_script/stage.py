"""What every script has: the function, its inputs, and the two ways of calling it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from textwrap import indent
from typing import Any

import numpy as np

from .._arrays.host import Host
from .._arrays.layout import is_strided
from .._functions.applied import Applied
from .._functions.function import Function
from .._functions.levels import Level, batch_axes, results_in_step
from .._functions.modes import Mode, sharing_of
from .._functions.structure import StructureError
from .._objects.tree import Tree
from . import applied, modes, settings, subclasses, tensors, trees
from .case import Case
from .names import is_dotted
from .program import Program
from .spelling import at, tuple_of
from .values import Values

INDICES = "ijk"  # of the lanes, at each level


class Stage:
    """The function takes the leaves. It gives the output at fault, or else all that it has."""

    def __init__(self, case: Case, *, makes_up_values: bool = False) -> None:
        self.case = case
        self.program = program = Program(case.function.framework, makes_up_values=makes_up_values)
        program.is_compiled = case.levels[0].mode >= Mode.COMPILED
        program.settings += settings.statements(program.framework)
        self.writer = Values(program)
        self.arrays = program.arrays
        self.setup: list[str] = []
        callee = self._callee(case.function.fn)
        self.names = [program.fresh(leaf.name) for leaf in case.function.leaves]
        self.inputs = {
            name: tensors.laid_out(program, array, leaf.example)
            for name, array, leaf in zip(self.names, case.inputs, case.function.leaves)
        }
        count = len(self._outputs_of(case.behaviour.result))
        is_singled_out = case.evidence.output >= 0 and not self.uses_own_comparison
        self.outputs = [case.evidence.output] if is_singled_out else list(range(count))
        self.function = self._define_function(callee)

    @property
    def uses_own_comparison(self) -> bool:
        evidence = self.case.evidence
        return self.case.compare is not None and evidence.verdict == "values" and evidence.input < 0

    @property
    def is_complex(self) -> bool:
        """Whether the values at fault are."""
        case, to_host = self.case, self.program.framework.to_host
        if case.evidence.input >= 0:
            return case.inputs[case.evidence.input].dtype.startswith("c")
        outputs = case.function.tensors_in(case.behaviour.result)
        return to_host(outputs[case.evidence.output]).dtype.startswith("c")

    @property
    def compares_structure(self) -> bool:
        return self.case.evidence.message.startswith(StructureError.__name__.encode())

    def _callee(self, fn: Any) -> str:
        text = getattr(fn, "__vmapcheck_source__", None)
        if isinstance(text, str):
            self.program.include(text)
            return "f"
        if isinstance(fn, Applied):
            return applied.callee(self.writer, fn)
        text = self.writer.expression(fn)
        return text if is_dotted(text) else self.writer.assign(fn, "fn", text)

    def _outputs_of(self, result: Tree) -> list[Tree]:
        return [leaf for leaf in result.leaves() if self.case.function.is_output(leaf.value)]

    def _output(self, text: str, value: object) -> str:
        """One leaf of a result, as the tensor that is compared."""
        framework = self.program.framework
        if framework.is_reference(value):
            return f"{text}[...]"
        if not framework.is_tensor(value):
            return f"{self.arrays}.array({text})"
        return f"jax.random.key_data({text})" if tensors.is_key(value) else text

    def _body(self, call: str, result: Tree, chosen: Sequence[int], *, bare: bool) -> list[str]:
        """Statements that return some of a call's tensors: in a tuple, unless one may be `bare`."""
        outputs = self._outputs_of(result)
        variable = call if len(chosen) == 1 else self.program.fresh("result")
        items = [
            self._output(trees.picked(self.writer, result, leaf, variable), leaf.value)
            for leaf in (outputs[index] for index in chosen)
        ]
        value = items[0] if bare and len(items) == 1 else tuple_of(items)
        return [f"{variable} = {call}"] * (variable != call) + [f"return {value}"]

    def _outlining_body(self, call: str) -> list[str]:
        spelling, result = self.program.spelling, self.program.fresh("result")
        outline = spelling.outline.format(result, trees=self.program.module(spelling.trees))
        self.program.definitions.append("outlines = []")
        self.outputs = []
        return [
            f"{result} = {call}",
            f"outlines.append(({outline}))",
            f"return {self.arrays}.zeros(())",
        ]

    def _call(self, callee: str, function: Function, names: Sequence[str]) -> str:
        texts = (
            tensors.dressed(self.program, name, leaf.example)
            for name, leaf in zip(names, function.leaves)
        )
        if isinstance(function.fn, Applied):
            return applied.call(self.writer, callee, function, list(texts))
        args = [trees.filled(self.writer, t, function.is_varied, texts) for t in function.arguments]
        return f"{callee}({self.writer.arguments(args, function.kwargs)})"

    def _plain_call(self, callee: str) -> str:
        return self._call(callee, self.case.function, self.names)

    def _define_function(self, callee: str) -> str:
        call = self._plain_call(callee)
        if self.compares_structure:
            body = self._outlining_body(call)
        else:
            body = self._body(call, self.case.behaviour.result, self.outputs, bare=True)
        if body == [f"return {callee}({', '.join(self.names)})"]:
            return callee
        return self.program.function("g" if callee == "f" else "f", self.names, body)

    def out_dims(self, level: Level) -> Sequence[int | None]:
        """For each of the function's outputs. No rule sees them, so 0 does as well as any."""
        takes_any = self.program.framework.takes_any_out_dim
        dims = [dim if takes_any or dim is None else 0 for dim in level.out_dims]
        return [dims[index] if index < len(dims) else 0 for index in self.outputs]

    @property
    def wrong_lane(self) -> list[int]:
        """Its index at every level."""
        sizes = [level.size for level in self.case.levels]
        return list(map(int, np.unravel_index(self.case.evidence.lane, sizes)))

    def output_lane(self, lane: Sequence[int], output: int = 0) -> str:
        """The subscripts that pick one lane of an output."""
        return "".join(at(self.out_dims(x)[output], i) for x, i in zip(self.case.levels, lane))

    def wrapped(self, index: int, text: str) -> str:
        """An input or a lane of it, in the class of its example."""
        return subclasses.wrapped(self.writer, text, self.case.function.leaves[index].example)

    def _vmap(self, function: str, level: Level, given: Sequence[str]) -> str:
        size, in_dims, _, chunk_size, *_ = level
        names, arguments = ", ".join(self.names), ", ".join(given)
        if all(dim is None for dim in in_dims):
            function = f"lambda {names}, _: {function}({names})"
            in_dims, arguments = (*in_dims, 0), f"{arguments}, {self.arrays}.zeros({size})"
        dims, outs = self.program.spelling.dims, self.out_dims(level)
        framework, batching = self.program.framework, self.case.function.batching
        keywords = batching.keywords(framework, is_innermost=level is self.case.levels[-1])
        keywords |= {"chunk_size": chunk_size} if chunk_size else {}
        vmap, options = f"{self.program.transforms}.vmap", [function]
        by_name = batching.takes_dims_by_name(framework, *keywords)
        if batching.vmap is not None:
            vmap = self.writer.named(batching.vmap, "transform")
        if set(in_dims) != {0} or batching.vmap is not None:
            options.append(f"in_{dims}=" * by_name + str(in_dims))
        if {*outs} - {0} or batching.vmap is not None:
            out = outs[0] if len(set(outs)) == 1 else tuple(outs) or 0
            options.append(f"out_{dims}=" * by_name + str(out))
        options += filter(None, [self.writer.arguments((), keywords)])
        return f"{vmap}({', '.join(options)})({arguments})"

    def vmap(self, given: Mapping[int, str] | None = None) -> str:
        """The batched call, with the arguments that are `given` as they are."""
        function = self.function
        outermost, *inner = self.case.levels
        for level in reversed(inner):
            body = [f"return {self._vmap(function, level, self.names)}"]
            function = self.program.function("inner", self.names, body)
        arguments = [(given or {}).get(i) or self.wrapped(i, n) for i, n in enumerate(self.names)]
        mode = Mode.COMPILED if self.case.is_traced else outermost.mode
        sharing = modes.sharing(self.program, self.names, sharing_of(self.case.function, outermost))
        if mode < Mode.COMPILED and not sharing:
            return self._vmap(function, outermost, arguments)
        body = [*sharing, f"return {self._vmap(function, outermost, self.names)}"]
        function = self.program.function("traced" if mode else "shared", self.names, body)
        if mode >= Mode.COMPILED:
            dynamic = outermost.in_dims if mode == Mode.DYNAMIC else None
            function = modes.compiled(self.program, function, self.names, dynamic)
        return f"{function}({', '.join(arguments)})"

    def _made_up_lane(self, index: int) -> str:
        """For an input that is batched at size 0: the example, in the shape of a lane."""
        whole = self.case.inputs[index].shape
        shape = np.delete(whole, batch_axes(len(whole), self.case.levels, index)).tolist()
        lane = example = self.case.function.examples[index]
        if example.data.shape != tuple(shape):
            lane = Host(example.dtype, np.resize(example.data, shape))
        name = self.program.fresh(f"{self.names[index]}_lane")
        text = tensors.as_it_lies(self.program, lane, self.case.function.leaves[index].example)
        self.setup.append(f"{name} = {text}  # made up")
        return name

    def input_lane(self, index: int, lane: Sequence[object]) -> str:
        """The subscripts that pick one lane of an input."""
        dims = (level.in_dims[index] for level in self.case.levels)
        return "".join(at(dim, item) for dim, item in zip(dims, lane) if dim is not None)

    def _argument(self, index: int, lane: Sequence[object]) -> str:
        dims = [(size, in_dims[index]) for size, in_dims, *_ in self.case.levels]
        text = self.names[index] + self.input_lane(index, lane)
        if any(size == 0 and dim is not None for size, dim in dims):
            text = self._made_up_lane(index)
        if index in self.case.behaviour.written and self.program.framework.mutable:
            return f"{text}.clone()"
        if self.case.keeps_strides and is_strided(self.case.function.examples[index]):
            return text
        is_dense = tensors.is_plain(self.case.inputs[index]) and not any(dim for _, dim in dims)
        return text if is_dense else self.program.spelling.dense.format(text)

    @cached_property
    def _lanes_in_step(self) -> list[str]:
        """No script could perform the collectives in a few lines, so it has their results."""
        case, names = self.case, []
        results = results_in_step(case.function, [x.host for x in case.inputs], case.levels)
        for index in self.outputs:
            names.append(self.program.fresh("expected"))
            literal = tensors.as_it_lies(self.program, results[index])
            self.setup.append(f"{names[-1]} = {literal}  # by a loop that performs the collectives")
        return names

    def _in_step(self, lane: Sequence[object]) -> str:
        if self.case.evidence.verdict in ("values", "shape", "dtype"):
            picks = [
                name + "".join(f"[{i}]" for i, _ in zip(lane, self.case.levels))
                for name in self._lanes_in_step
            ]
            return picks[0] if len(picks) == 1 else tuple_of(picks)
        axis = [(self.case.function.batching.axis_name, self.case.levels[-1].size)]
        traced = f"jax.make_jaxpr({self.function}, axis_env={self.writer.expression(axis)})"
        arguments = ", ".join(self._argument(i, lane) for i in range(len(self.names)))
        return f"{traced}({arguments}).out_avals"

    def plain(
        self, lane: Sequence[object] = INDICES, given: Mapping[int, str] | None = None
    ) -> str:
        """The call on one lane, with the arguments that are `given` as they are."""
        if self.case.function.collective_lanes:
            return self._in_step(lane)
        given = given or {}
        arguments = (
            given.get(i) or self.wrapped(i, self._argument(i, lane)) for i in range(len(self.names))
        )
        return f"{self.function}({', '.join(arguments)})"

    def stacked(self) -> str:
        """What vmap should give, if the function has one output."""
        text = self.plain()
        for index, level in reversed(list(zip(INDICES, self.case.levels))):
            size, (dim,) = level.size, self.out_dims(level)
            if dim is None:  # the output has no axis for this level
                continue
            lanes = f"[{text} for {index} in range({size or 1})]"
            text = f"{self.arrays}.stack({lanes}{f', {dim}' * bool(dim)})"
            text += at(dim, ":0") * (size == 0)
        return text

    def listed(self) -> str:
        """The results of the distinct lanes."""
        loops = (
            f"for {index} in range({tensors.PERIOD if size > tensors.LONG else size or 1})"
            for index, (size, *_) in zip(INDICES, self.case.levels)
        )
        return f"[{self.plain()} {' '.join(loops)}]"

    def text(self, ending: Sequence[str], *, with_settings: bool = True) -> str:
        switches = []
        if self.case.no_fallback and self.program.framework.has_fallback:
            switches.append("torch._C._functorch._set_vmap_fallback_enabled(False)")
        inputs = [f"{name} = {text}" for name, text in self.inputs.items()] + self.setup
        body = "\n".join([*inputs, "", *switches, *ending])
        if managers := settings.modes(self.program.framework):
            body = f"with {', '.join(managers)}:\n{indent(body, '    ')}"
        return f"{self.program.preamble(with_settings=with_settings)}\n\n{body}\n"
