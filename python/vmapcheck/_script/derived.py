"""The stage for a derivative, whose call under vmap may be another than its plain call."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import Any

from .._functions.derivatives import Axes, Derivative, DerivativeOfVmap, Derived, axes_of
from .._functions.jacobians import Jacobian
from .._functions.levels import Level
from . import subclasses, tensors
from .spelling import TAPED_VJP, tuple_of
from .stage import INDICES, Stage


class DerivedStage(Stage):
    def _callee(self, fn: Any) -> str:
        self.program.differentiates = True
        self._origin = super()._callee(fn)
        return self._origin

    def _names_of(self, derived: Derived) -> list[str]:
        """Those of its primal's leaves."""
        return self.names[: len(derived.primal.leaves)]

    def _primal(self, derived: Derived) -> str:
        """A function of the primal's leaves, which gives the varied outputs."""
        names, primal = self._names_of(derived), derived.primal
        if isinstance(primal, Derivative):
            body = [f"return {self._derive(primal, self._primal(primal))}"]
            return self.program.function(primal.method, names, body)
        is_reference = self.program.framework.is_reference
        given = [
            subclasses.wrapped(self.writer, name, leaf.example)
            if is_reference(leaf.example)
            else name
            for name, leaf in zip(names, primal.leaves)
        ]
        given = [text + ".clone()" * (i in derived.copied) for i, text in enumerate(given)]
        call = self._call(self._origin, primal, given)
        body = self._body(call, derived.primal_result, derived.varied_outputs, bare=False)
        return self.program.function("primal", names, body)

    def _of_varied(self, derived: Derived, primal: str) -> tuple[str, list[str]]:
        names = self._names_of(derived)
        varied = [names[index] for index in derived.varied_inputs]
        if varied != names:
            primal = f"lambda {', '.join(varied)}: {primal}({', '.join(names)})"
        return primal, varied

    def _derive(
        self, derived: Any, primal: str, vectors: Sequence[str] = (), method: str = ""
    ) -> str:
        method, (primal, varied) = method or derived.method, self._of_varied(derived, primal)
        if method == "taped_vjp" and TAPED_VJP not in self.program.definitions:
            self.program.definitions.append(TAPED_VJP)
        vectors = vectors or self.names[len(derived.primal.leaves) : len(derived.leaves)]
        return self.program.spelling.derivatives[method].format(
            function=primal, primals=tuple_of(varied), vectors=tuple_of([*vectors])
        )

    def _plain_call(self, callee: str) -> str:
        derived = self.case.function
        assert isinstance(derived, Derived)
        primal = self._primal(derived)
        if not isinstance(derived, Jacobian):
            return self._derive(derived, primal)
        method, parts = "vjp" if derived.kind == "jacrev" else "jvp", []
        for pick in derived.picks:
            vector = [tensors.literal(self.program, x) for x in derived.basis_vector(*pick)]
            parts.append(f"    *{self._derive(derived, primal, vector, method)},")
        body = ["return (", *parts, ")"]
        return (
            f"{self.program.function('one_at_a_time', self.names, body)}({', '.join(self.names)})"
        )

    def _returning(self, wish: str, lines: Sequence[str], call: str) -> str:
        """A function of the leaves, which gives what the plain one does of the call's outputs."""
        body = self._body(call, self.case.behaviour.result, self.outputs, bare=True)
        return self.program.function(wish, self.names, [*lines, *body])

    def _at_once(self, jacobian: Jacobian) -> str:
        first = jacobian.primal if isinstance(jacobian.primal, Derived) else jacobian
        primal = self._primal(first)
        if first is not jacobian:
            names = self._names_of(first)
            pairs = f"zip({primal}({', '.join(names)}), {tuple_of(self.names[len(names) :])})"
            primal = f"(lambda {', '.join(names)}: sum((y * w).sum() for y, w in {pairs}))"
        primal, varied = self._of_varied(first, primal)
        transform = self.program.spelling.derivatives["jacobian"].format(jacobian.kind)
        blocks, rows = self.program.fresh("blocks"), range(len(jacobian.varied_outputs))
        whole = f"{transform}({primal}, {tuple(range(len(varied)))})({', '.join(varied)})"
        parts = [
            f"{blocks}[{place}][{i}][{', '.join([*map(str, index), '...'])}]"
            if jacobian.kind == "jacrev"
            else f"{blocks}[{i}][{place}][{', '.join(['...', *map(str, index)])}]"
            for place, index in jacobian.picks
            for i in (range(len(varied)) if jacobian.kind == "jacrev" else rows)
        ]
        chosen = [parts[index] for index in self.outputs]
        value = chosen[0] if len(chosen) == 1 else tuple_of(chosen)
        return self.program.function(
            "at_once", self.names, [f"{blocks} = {whole}", f"return {value}"]
        )

    def _lanes_first(self, text: str, axes: Axes) -> str:
        for depth, (size, dim) in enumerate(axes):
            if dim is None:
                shape = f"({size}, *{text}.shape)"
                text, dim = f"{self.arrays}.broadcast_to({text}, {shape})", -depth or None
                text = f"{self.arrays}.moveaxis({text}, 0, {depth})" if dim else text
            elif dim:
                text = f"{self.arrays}.moveaxis({text}, {dim + depth * (dim > 0)}, {depth})"
        return text

    def _as_plain_stage(self, function: str, **changes: Any) -> Stage:
        stage = copy(self)
        stage.__class__, stage.function = Stage, function  # type: ignore[assignment]
        vars(stage).update(changes)
        return stage

    def _of_vmap(self, derivative: DerivativeOfVmap) -> str:
        names, levels = self._names_of(derivative), self.case.levels
        if isinstance(derivative.primal, DerivativeOfVmap):
            wish, call = f"{derivative.primal.method}_of_vmap", self._of_vmap(derivative.primal)
        else:
            own = [level._replace(in_dims=level.in_dims[: len(names)]) for level in levels]
            case = replace(self.case, levels=own, is_traced=False)
            stage = self._as_plain_stage(
                self._primal(derivative), case=case, names=names, outputs=[]
            )
            wish, call = "mapped", stage.vmap(dict(enumerate(names)))
        vectors = [
            self._lanes_first(self.names[i], axes_of(levels, i) if leaf is None else ())
            for i, leaf in enumerate(derivative.vector_leaves, len(names))
        ]
        primal = self.program.function(wish, names, [f"return {call}"])
        return self._derive(derivative, primal, vectors)

    def vmap(self, given: Mapping[int, str] | None = None) -> str:
        derived = self.case.function
        if isinstance(derived, Jacobian):
            return self._as_plain_stage(self._at_once(derived)).vmap(given)
        if not isinstance(derived, DerivativeOfVmap):
            return super().vmap(given)
        function = self._returning("of_vmap", (), self._of_vmap(derived))
        arguments = [(given or {}).get(i) or self.wrapped(i, n) for i, n in enumerate(self.names)]
        return (
            f"{f'jax.jit({function})' if self.case.is_traced else function}({', '.join(arguments)})"
        )

    def out_dims(self, level: Level) -> Sequence[int | None]:
        """A gradient is batched as its input is, which may be not at all."""
        if not isinstance(derived := self.case.function, DerivativeOfVmap):
            return super().out_dims(level)
        return [axes_of([level], derived.output_leaves[index])[0][1] for index in self.outputs]

    def plain(
        self, lane: Sequence[object] = INDICES, given: Mapping[int, str] | None = None
    ) -> str:
        """The gradient of an input that lanes share is the sum of theirs."""
        is_compared = self.case.evidence.verdict in ("values", "shape", "dtype")
        levels = enumerate(self.case.levels if is_compared and len(self.outputs) == 1 else ())
        sums = {depth: level.size for depth, level in levels if self.out_dims(level) == [None]}
        text = super().plain([INDICES[i] if i in sums else x for i, x in enumerate(lane)], given)
        for depth, size in sums.items():
            text = f"{'0 * ' * (not size)}sum({text} for {INDICES[depth]} in range({size or 1}))"
        return text
