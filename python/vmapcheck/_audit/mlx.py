"""MLX's common functions."""

from __future__ import annotations

from collections.abc import Mapping

from .source import SampleMaker
from .table import Table, each, entries_of

# Linear algebra runs only on the CPU.
_TEMPLATE = "import mlx.core as mx\n\nmx.set_default_device(mx.cpu)\nf = {}"

_OWN: Table = {
    "x: real[3]": each("erf sigmoid stop_gradient contiguous", "x"),
    "x: real[3,4]": [
        *each("softmax logsumexp cummax logcumsumexp median", "x, axis=0"),
        *each("softmax logsumexp cummin", "x, axis=-1"),
        *each("partition argpartition topk", "x, 2, axis=-1"),
        *each("sum max argmax sort cumsum flatten", "x"),
        "mx.cumsum(x, axis=0, reverse=True, inclusive=False)",
        "mx.unflatten(x, 1, (2, 2))",
        "mx.view(x, mx.int16)",
        "mx.hadamard_transform(x)",
        "mx.as_strided(x, (2, 2), (4, 1), 1)",
        "mx.fft.fftshift(x)",
        "mx.fft.rfft(x, axis=0)",
    ],
    "x: real[2,3,4]": ["mx.fast.rope(x, 4, traditional=False, base=100.0, scale=1.0, offset=1)"],
    "x: real[3], y: real[3]": each("array_equal allclose", "x, y"),
    "x: real[3,4], w: real[4]": [
        "mx.fast.rms_norm(x, w, 1e-5)",
        "mx.fast.layer_norm(x, w, None, 1e-5)",
    ],
    "c: real[2], x: real[3,4], y: real[4,2]": ["mx.addmm(c, x, y, 2.0, 0.5)"],
    "q: real[1,2,3,4], k: real[1,2,5,4]": [
        "mx.fast.scaled_dot_product_attention(q, k, k, scale=0.5)"
    ],
    "x: real[2,5,3], w: real[4,2,3]": each("conv1d conv_transpose1d", "x, w, stride=2"),
    "x: real[1,4,5,2], w: real[3,2,2,2]": ["mx.conv2d(x, w, padding=1)"],
    "x: real[3,4], i: index4[]": ["mx.take(x, i, axis=-1)"],
    "x: real[3,4], i: index4[1]": ["mx.slice(x, i, (1,), (3, 1))"],
    "x: real[4], i: index4[3], y: real[3]": ["at.maximum => x.at[i].maximum(y)"],
    "x: real[3,4], i: index4[3,1], y: real[3,1]": ["mx.put_along_axis(x, i, y, axis=1)"],
    "x: real[3,4], y: real[2,4]": [
        "slice_update => (z := x * 1, z.__setitem__(slice(1, 3), y))[0]"
    ],
    "a: invertible[3,3]": each("lu lu_factor", "a", "mx.linalg"),
    "a: lower[3,3]": each("tri_inv cholesky_inv", "a", "mx.linalg"),
    "a: lower[3,3], b: real[3,2]": ["mx.linalg.solve_triangular(a, b)"],
    "key: key[2]": [
        "mx.random.split(key, 3)",
        *each("uniform normal", "shape=(3,), key=key", "mx.random"),
        "mx.random.randint(0, 9, (3,), key=key)",
        "mx.random.permutation(4, key=key)",
    ],
    "x: real[3,4], key: key[2]": ["mx.random.categorical(x, key=key)"],
}


def entries() -> Mapping[str, SampleMaker]:
    return entries_of("mlx", _TEMPLATE, "mx", _OWN)
