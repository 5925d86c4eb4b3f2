"""Finding the primitives without a rule that come after the first, at which mx.vmap stops.

MLX shows a function's graph, but can neither list its rules nor run a part of a graph. So each
primitive that has been seen to lack a rule is tried alone, on the installed version.
"""

from __future__ import annotations

import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

import mlx.core as mx

from ..base import Tensor

PROBE_SHAPE = (64, 64)

_CPU = mx.Device(mx.cpu)
_NODE = re.compile(r'\{ (\d+) \[label ="([\w ]+)"')
_EDGE = re.compile(r'"?(\w+)"? -> "?(\w+)"?')


def _quantized(multiply: Callable[..., Tensor]) -> Callable[[Tensor], Tensor]:
    return lambda x: multiply(x, *mx.quantize(mx.ones(PROBE_SHAPE)))


# By a primitive's name in a graph, a function of one matrix that uses it.
PROBES: Mapping[str, Callable[[Tensor], Tensor]] = {
    "AsStrided": lambda x: mx.as_strided(x, (2,), (2,)),
    "BlockMaskedMM": lambda x: mx.block_masked_mm(x, x, 64, mx.array([[True]])),
    "Depends": lambda x: mx.depends([x], [x])[0],
    "GatherMM": lambda x: mx.gather_mm(x, x, mx.array([0]), mx.array([0])),
    "GatherQMM": _quantized(lambda x, w, s, b: mx.gather_qmm(x, w, s, b, mx.array([0]))),
    "LUF": lambda x: mx.linalg.lu_factor(x, stream=_CPU)[0],
    "Pad": lambda x: mx.pad(x, 1),
    "QRF": lambda x: mx.linalg.qr(x, stream=_CPU)[0],
    "QuantizedMatmul": _quantized(mx.quantized_matmul),
    "SegmentedMM": lambda x: mx.segmented_mm(x, x, mx.array([[0, 1]], mx.uint32)),
}

# These abort on a matrix that is singular or not finite.
FACTORING = frozenset({"Eig", "Eigh", "Inverse", "LUF", "SVD"})
# Integers make these abort or hang, by a zero or a negative power. Complex numbers do so in many.
UNSAFE_FOR_INTEGERS = re.compile("Divide|DivMod|Remainder|Power")
TAKING_COMPLEX = re.compile(
    "Abs|Add|AsType|Broadcast|Concatenate|Conjugate|Contiguous|Copy|Cos|CumSum|CustomTransforms"
    "|Divide|Exp|ExpandDims|FFT|Flatten|Full|Gather|Imag|Log|Matmul|Multiply|Negative|Real|Reshape"
    "|Select|Sin|Slice|Split|Sqrt|Square|Squeeze|StopGradient|Subtract|Sum|Tanh|Transpose|Unflatten"
)


def _graph_of(outputs: Sequence[Tensor], named: Mapping[str, Tensor]) -> str:
    dot = io.StringIO()
    mx.export_to_dot(dot, *outputs, **named)
    return dot.getvalue()


def pending_primitives(tensor: Tensor) -> list[str]:
    """Those that evaluating it would run."""
    return [label for _, label in _NODE.findall(_graph_of([tensor], {}))]


def primitives_between(inputs: Sequence[Tensor], outputs: Sequence[Tensor]) -> Iterator[str]:
    """Those that the inputs reach, on the way to outputs that have not been evaluated."""
    named = {f"input{i}": tensor for i, tensor in enumerate(inputs)}
    dot = _graph_of(outputs, named)
    labels = dict(_NODE.findall(dot))
    successors = defaultdict(list)
    for source, target in _EDGE.findall(dot):
        successors[source].append(target)
    pending = list(named)
    while pending:
        node = pending.pop()
        pending += successors.pop(node, ())
        if node in labels:
            yield labels.pop(node)
