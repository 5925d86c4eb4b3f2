"""The calls by which `--ops` times every op that computes, at sizes that are drawn from a seed."""

import ast
import json
import math
import random
import re
import subprocess
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

# The range of each letter on tiny, middling and large lanes.
_EXTENTS = {
    "a": [(2, 4), (12, 40), (200, 400)],  # rows
    "b": [(2, 5), (12, 40), (200, 400)],  # columns
    "k": [(2, 5), (12, 60), (300, 700)],  # the inner extent of a product
    "n": [(3, 12), (200, 2000), (40_000, 120_000)],  # of a vector
    "m": [(3, 10), (20, 60), (90, 160)],  # the order of a matrix to factor
    "c": [(1, 3), (8, 16), (24, 48)],  # channels
    "d": [(1, 3), (8, 16), (24, 48)],
    "h": [(4, 6), (12, 20), (40, 64)],  # the side of an image
}
SIZES = "tiny", "middling", "large"
_ELEMENTS = 200_000, 800_000  # of a batch's largest operand
_LANES = 2, 20_000
_MOST_FLOPS = 2e9

_ROWS, _COLUMNS = "[{a}, {b}], [1]", "[{a}, {b}], [0]"
_REDUCTION = {"": _ROWS, "strided": _COLUMNS}
_ALONG_AXIS = {"": "[{a}, {b}], 1", "strided": "[{a}, {b}], 0"}
_TRUTH = {"": f"bool{_ROWS}", "strided": f"bool{_COLUMNS}"}
_SCATTER = "[{a}, {b}], 1, i64[{a}, {b}] index({b})"
_ROW_INDEX = "i64[{a}] index({a})"
_CLASSES = "[{a}, {b}], i64[{a}] index({b})"
_PUT = f"[{{a}}, {{b}}], ({_ROW_INDEX} distinct,), [{{a}}, {{b}}]"
_IMAGE = "[1, {c}, {h}, {h}]"

# In the notation of samples. An op that is not here works element by element, and is called as its
# first sample is, with every tensor a vector.
_CALLS: Mapping[str, str | Mapping[str, str]] = {
    **dict.fromkeys(["sum", "mean", "amax", "amin", "logsumexp", "count_nonzero"], _REDUCTION),
    **dict.fromkeys(["var.correction", "std.correction"], _REDUCTION),
    **dict.fromkeys(["all.dims", "any.dims"], _TRUTH),
    **dict.fromkeys(["argmax", "argmin", "max.dim", "min.dim", "cummax", "cumsum"], _ALONG_AXIS),
    **dict.fromkeys(["softmax", "log_softmax", "sort"], _ALONG_AXIS),
    **dict.fromkeys(["argsort", "sort.values", "tril", "triu", "trace"], "[{a}, {b}]"),
    "sort.stable": "[{a}, {b}], stable=True",
    "prod": "[{a}, {b}] range(0.9, 1.1), [1]",
    "cumprod": "[{a}, {b}] range(0.9, 1.1), 1",
    "vector_norm": "[{a}, {b}], 2, [1]",
    "topk": "[{n}] distinct, 3",
    "searchsorted.Tensor": "[{n}] sorted, [{n}]",
    "mul_": "[{n}], [{n}] range(1, 1)",  # other factors would pile up to infinities
    # Products.
    **dict.fromkeys(["matmul", "mm"], "[{a}, {k}], [{k}, {b}]"),
    "addmm": "[{b}], [{a}, {k}], [{k}, {b}]",
    "linear": "[{a}, {k}], [{b}, {k}], [{b}]",
    "bmm": "[2, {a}, {k}], [2, {k}, {b}]",
    "einsum": "'ik,jk->ji', ([{a}, {k}], [{b}, {k}])",
    "mv": "[{a}, {b}], [{b}]",
    "dot": "[{n}], [{n}]",
    "outer": "[{a}], [{b}]",
    "cross": "[{a}, 3], [{a}, 3]",
    "scaled_dot_product_attention": "[1, {a}, {h}], [1, {b}, {h}], [1, {b}, {h}]",
    # Factorisations.
    **dict.fromkeys(["inv", "det", "slogdet", "qr", "svd"], "[{m}, {m}] invertible"),
    "cholesky": "[{m}, {m}] positive_definite",
    "eigh": "[{m}, {m}] symmetric",
    "solve": "[{m}, {m}] invertible, [{m}, {d}]",
    "solve_triangular": "[{m}, {m}] upper invertible, [{m}, {d}], upper=True",
    # Layers.
    "conv1d": "[1, {c}, {b}], [{d}, {c}, 3], padding=[1]",
    "conv2d": {
        "": f"{_IMAGE}, [{{d}}, {{c}}, 3, 3], padding=[1, 1]",
        "depthwise": f"{_IMAGE}, [{{c}}, 1, 3, 3], padding=[1, 1], groups={{c}}",
    },
    "conv_transpose2d": f"{_IMAGE}, [{{c}}, {{d}}, 3, 3], stride=[2, 2]",
    "max_pool2d": {"": f"{_IMAGE}, [2, 2]", "overlapping": f"{_IMAGE}, [3, 3], [2, 2], [1, 1]"},
    "avg_pool2d": f"{_IMAGE}, [2, 2]",
    "layer_norm": "[{a}, {b}], [{b}], [{b}], [{b}]",
    "group_norm": f"{_IMAGE}, 1, [{{c}}], [{{c}}]",
    "batch_norm": f"{_IMAGE}, [{{c}}], [{{c}}] positive, [{{c}}], [{{c}}]",
    **dict.fromkeys(["cross_entropy", "nll_loss"], _CLASSES),
    # Indexing.
    "gather": _SCATTER,
    "scatter.src": f"{_SCATTER} distinct, [{{a}}, {{b}}]",
    "scatter.value": f"{_SCATTER}, 2",
    "scatter_add": f"{_SCATTER}, [{{a}}, {{b}}]",
    "scatter_reduce.two": f"{_SCATTER}, [{{a}}, {{b}}], 'amax'",
    "index_select": f"[{{a}}, {{b}}], 0, {_ROW_INDEX}",
    "index_add": f"[{{a}}, {{b}}], 0, {_ROW_INDEX}, [{{a}}, {{b}}]",
    "index_fill.int_Scalar": f"[{{a}}, {{b}}], 0, {_ROW_INDEX}, 2",
    "index.Tensor": f"[{{a}}, {{b}}], ({_ROW_INDEX},)",
    **dict.fromkeys(["index_put", "index_put_"], _PUT),
    "embedding": f"[{{a}}, {{b}}], {_ROW_INDEX}",
    "one_hot": "i64[{a}] index({b}), {b}",
    # Moving data.
    "cat": {"": "([{a}, {b}], [{a}, {b}]), 1", "rows": "([{a}, {b}], [{a}, {b}]), 0"},
    "stack": "([{n}], [{n}])",
    "block_diag": "([{a}, {b}], [{b}, {a}])",
    "pad": {"": "[{a}, {b}], [1, 2]", "reflect": "[{a}, {b}], [1, 1], 'reflect'"},
    "roll": "[{a}, {b}], [1], [1]",
    "flip": _ROWS,
    "repeat": "[{a}, {b}], [1, 2]",
    "diag_embed": "[{b}]",
    "diagonal_scatter": "[{a}, {a}], [{a}]",
    "select_scatter": "[{a}, {b}], [{a}], 1, 1",
    "slice_scatter": "[{a}, {b}], [1, {b}], 0, 1, 2",
    # Random numbers.
    **dict.fromkeys(["rand", "randn"], "i64[2], [{n}]"),
    **dict.fromkeys(["randperm", "split_key"], "i64[2], {n}"),
    "bernoulli": "i64[2], [{n}] range(0, 1)",
    "dropout": "i64[2], [{n}], 0.3, True",
}

# For one lane. Any other op is taken to be bound by memory.
_FLOPS = {
    **dict.fromkeys(["matmul", "mm", "addmm", "linear", "einsum"], "2 a k b"),
    "bmm": "4 a k b",
    "scaled_dot_product_attention": "4 a b h",
    "conv1d": "6 c d b",
    **dict.fromkeys(["conv2d", "conv_transpose2d"], "18 c d h h"),
}

_TENSOR = re.compile(r"(\w*)\[([\d, ]*)\](.*)")
_ITEM = re.compile(r"(?:'[^']*'|\((?:[^()]|\([^()]*\))*\)|\[[^\]]*\]|[^,])+")
_PARAMETER = re.compile(r"(\S+) (\w+)(?:=(.*))?")


@dataclass(frozen=True)
class Slot:
    """It stands for one of a call's tensors, by its place among them."""

    place: int
    shape: tuple[int, ...]


@dataclass(frozen=True)
class Op:
    name: str  # without the namespace
    is_tensor: dict[str, bool]  # for each parameter, in order
    defaults: dict[str, Any]

    @property
    def is_random(self) -> bool:
        """Each library has its own generator, so its values cannot be compared."""
        return next(iter(self.is_tensor)) == "key"


@dataclass(frozen=True)
class Call:
    name: str  # of its row
    op: Op
    sample: str
    arguments: dict[str, Any]  # all of them, by name
    in_dims: tuple[int | None, ...]
    batch: int
    flops: float

    @property
    def operands(self) -> list[str]:
        """Of `vmapcheck bench`."""
        dims = ",".join(map(str, self.in_dims))
        return [f"vc::{self.op.name}({self.sample})", f"--in-dims={dims}", f"--batch={self.batch}"]

    def bound_to(self, tensors: tuple[Any, ...]) -> dict[str, Any]:
        def filled(value: Any) -> Any:
            if isinstance(value, list):
                return list(map(filled, value))
            return tensors[value.place] if isinstance(value, Slot) else value

        return {name: filled(value) for name, value in self.arguments.items()}


def _items(text: str) -> list[str]:
    """What the commas outside any brackets part."""
    return [item.strip() for item in _ITEM.findall(text) if item.strip() not in ("", "*")]


def _literal(text: str) -> Any:
    """A dtype stays its name."""
    return text if text in ("f32", "f64") else ast.literal_eval(text)


def _op_of(schema: str) -> Op:
    name, _, rest = schema.removeprefix("vc::").partition("(")
    found = [_PARAMETER.findall(item)[0] for item in _items(rest.partition(") -> ")[0])]
    is_tensor = {key: kind.startswith("Tensor") for kind, key, _ in found}
    return Op(name, is_tensor, {key: _literal(text) for _, key, text in found if text})


def _arguments(op: Op, sample: str) -> tuple[dict[str, Any], list[Slot]]:
    slots: list[Slot] = []

    def tensors(text: str) -> Any:
        if text.startswith("("):
            return list(map(tensors, _items(text[1:-1])))
        slots.append(Slot(len(slots), tuple(map(int, _items(_TENSOR.findall(text)[0][1])))))
        return slots[-1]

    given = {}
    for position, item in zip(op.is_tensor, _items(sample)):
        name, text = item.split("=") if re.match(r"\w+=", item) else (position, item)
        given[name] = tensors(text) if op.is_tensor[name] else _literal(text)
    return {name: (op.defaults | given)[name] for name in op.is_tensor}, slots


def _on_vectors(op: Op, sample: str) -> str:
    items = zip(op.is_tensor.values(), _items(sample))
    return ", ".join(_TENSOR.sub(r"\1[{n}]\3", x) if is_tensor else x for is_tensor, x in items)


def _layouts(op: Op, count: int) -> Iterator[tuple[str, tuple[int | None, ...]]]:
    yield "first", (0,) * count
    yield "last", (-1,) * count
    if count > 1:
        yield "shared", (0, *[None] * (count - 1))
    if count > 1 and op.name in _CALLS and not op.name.endswith("_"):
        yield "first shared", (None, *[0] * (count - 1))


def _calls_of(op: Op, variant: str, template: str, seed: int) -> Iterator[Call]:
    title = ":".join(filter(None, (op.name, variant)))
    for place, size in enumerate(SIZES):
        draws = random.Random(f"{seed} {title} {size}")
        extents = {letter: draws.randint(*ranges[place]) for letter, ranges in _EXTENTS.items()}
        sample = template.format(**extents)
        arguments, slots = _arguments(op, sample)
        factors = _FLOPS.get(title, "0").split()
        flops = math.prod(extents.get(factor) or int(factor) for factor in factors)
        # Some ops make far more than they take.
        made = math.prod(extents[letter] for letter in {*re.findall(r"\{([abn])\}", template)})
        made *= extents["b"] if op.name == "diag_embed" else 1
        elements = max(made, *(math.prod(slot.shape) for slot in slots))
        batch = min(draws.randint(*_ELEMENTS) // elements, int(_MOST_FLOPS // max(flops, 1)))
        batch = min(max(batch, _LANES[0]), _LANES[1])
        for layout, in_dims in _layouts(op, len(slots)):
            name = f"{title}/{size}/{layout}"
            yield Call(name, op, sample, arguments, in_dims, batch, flops * batch)


def _computes(facts: Mapping[str, Any]) -> bool:
    is_view = "-> Tensor(a)" in facts["schema"]
    return not (is_view or facts["batching"] in ("unbatchable", "takes no tensors"))


def calls(command: str, seed: int) -> list[Call]:
    listing = json.loads(subprocess.check_output([command, "ops", "--json"]))["ops"]
    found: list[Call] = []
    for facts in filter(_computes, listing):
        op = _op_of(facts["schema"])
        forms = _CALLS.get(op.name) or _on_vectors(op, facts["samples"][0])
        for variant, template in ({"": forms} if isinstance(forms, str) else forms).items():
            found += _calls_of(op, variant, template, seed)
    return found
