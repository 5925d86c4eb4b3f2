"""Recording and writing rules, in PyTorch."""

from __future__ import annotations

import inspect
import keyword
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from typing import Any, ClassVar

import torch
from torch._functorch.autograd_function import custom_function_call_vmap_helper
from torch._functorch.pyfunctorch import retrieve_current_functorch_interpreter
from torch._library.utils import lookup_op
from torch.utils._pytree import tree_flatten, tree_leaves, tree_map, tree_map_only, tree_unflatten

from .._frameworks.calls import Place
from .._frameworks.torch.release import functorch
from .._functions.function import Function
from .dialect import Dialect, LaneCall, Parameter
from .source import TORCH_HELPERS, innermost_own

_FRAME = re.compile(r'^  File "(.*)", line (\d+)', re.MULTILINE)
_ANNOTATED = {"Optional[float]": "float | None", "Optional[bool]": "bool | None"}
_TAKEN = frozenset({"op", "size", "args", "in_dims", "info", "result", "torch", *TORCH_HELPERS})


def _source_of(value: object) -> str:
    is_finite = not isinstance(value, float) or math.isfinite(value)
    return repr(value) if is_finite else f'float("{value}")'


def _parameters(op: Any) -> list[Parameter]:
    """A name that the rule needs for itself is changed, unless the dispatcher passes it by name."""
    return [
        Parameter(
            x.name + "_" * (not x.kwarg_only and (x.name in _TAKEN or keyword.iskeyword(x.name))),
            is_tensor=str(x.type) in ("Tensor", "Optional[Tensor]"),
            is_keyword=x.kwarg_only,
            is_optional=str(x.type).startswith("Optional"),
            default=_source_of(x.default_value) if x.has_default_value() else "",
            annotation=_ANNOTATED.get(str(x.type), ""),
        )
        for x in op._schema.arguments
    ]


def _call_by_position(op: Any, *args: Any) -> Any:
    keywords = [x.name for x in op._schema.arguments if x.kwarg_only]
    count = len(args) - len(keywords)
    return op(*args[:count], **dict(zip(keywords, args[count:])))


def _has_tensor_keyword(call: LaneCall) -> bool:
    return any(p.is_tensor and p.is_keyword for p in call.parameters)


@contextmanager
def _registered(op: Any, rule: Callable[..., Any]) -> Iterator[None]:
    """As by `register_vmap`, but the rule gets every argument, and all by position."""

    def kernel(*args: Any, **kwargs: Any) -> Any:
        rest = (kwargs.get(x.name, x.default_value) for x in op._schema.arguments[len(args) :])
        interpreter: Any = retrieve_current_functorch_interpreter()
        plain = partial(_call_by_position, op)
        return custom_function_call_vmap_helper(interpreter, rule, plain, *args, *rest)

    scoped: Any = torch.library._scoped_library
    with scoped(op.namespace, "FRAGMENT") as library:
        library.impl(op, kernel, "FuncTorchBatched")
        yield


def _where() -> str:
    """A backward op has no line of its own, so it gets that of its forward op."""
    node: Any = torch._C._current_autograd_node()
    frames = _FRAME.findall("".join(node.metadata.get("traceback_", ()))) if node else []
    forward = innermost_own(Place(file, int(line)) for file, line in reversed(frames))
    return f"backward of {forward}" if forward else innermost_own()


def _looping(
    name: str, keep: Callable[[LaneCall], object], info: Any, in_dims: Any, *args: Any
) -> Any:
    """A call that an outer vmap batches is not kept, since each of its lanes comes here again."""
    op, (leaves, spec) = lookup_op(name), tree_flatten(args)
    dims = tree_leaves(in_dims, lambda dim: dim is None)

    def lane(index: int) -> Any:
        parts = [x if dim is None else x.select(dim, index) for x, dim in zip(leaves, dims)]
        return tree_unflatten(parts, spec)

    tensors = [leaf for leaf in leaves if isinstance(leaf, torch.Tensor)]
    is_kept = not any(map(functorch.is_batchedtensor, tensors))
    values = tree_map_only(torch.Tensor, _copied, lane(0)) if is_kept else ()
    results = [_call_by_position(op, *lane(index)) for index in range(info.batch_size)]
    if is_kept:
        parameters = _parameters(op)
        named = {p.name: x for p, x in zip(parameters, values)}
        batched = frozenset(n for n, dim in zip(named, in_dims) if {*tree_leaves(dim)} - {None})
        rank = next((x.ndim for x in tree_leaves(results) if torch.is_tensor(x)), 0)
        keep(LaneCall(name, op, parameters, named, batched, info.batch_size, rank, _where()))
    if op._schema.is_mutable and len(op._schema.returns) == 1:
        return args[0], in_dims[0]
    return tree_map(lambda *xs: torch.stack(xs) if torch.is_tensor(xs[0]) else xs[0], *results), 0


def _copied(tensor: Any) -> Any:
    while functorch.is_functorch_wrapped_tensor(tensor):
        tensor = functorch.get_unwrapped(tensor)
    with torch._C._DisableFuncTorch():
        return tensor.detach().clone(memory_format=torch.contiguous_format)


def _bound(rule: Callable[..., Any], info: Any, in_dims: Any, *args: Any) -> Any:
    """Calls a printed rule, which may take some arguments only by name."""
    names = [*inspect.signature(rule).parameters][2:]
    return rule(info, in_dims, **dict(zip(names, args)))


class _Torch(Dialect):
    helpers = TORCH_HELPERS
    imports: ClassVar[Mapping[str, str]] = {
        "zip_longest": "from itertools import zip_longest",
        "torch": "import torch",
    }
    baseline = "the fallback"

    @contextmanager
    def standing_in(
        self, function: Function | None, names: Iterable[str], keep: Callable[[LaneCall], object]
    ) -> Iterator[None]:
        with ExitStack() as rules, torch.autograd.set_detect_anomaly(True, check_nan=False):
            for name in names:
                # An `autograd.Function` is no op, and one that vmap refuses has a kernel to say so.
                if "::" in name and not torch._C._dispatch_has_kernel_for_dispatch_key(
                    name, "FuncTorchBatched"
                ):
                    rules.enter_context(_registered(lookup_op(name), partial(_looping, name, keep)))
            yield

    def installed(self, op: Any, rule: Callable[..., Any]) -> AbstractContextManager[object]:
        return _registered(op, partial(_bound, rule))

    def obstacle(self, call: LaneCall) -> str:
        schema = call.op._schema
        if schema.is_mutable or any(x.alias_info for x in schema.returns):
            return "it writes to an argument, or gives a view of one"
        if any(re.search(r"List\[.*Tensor", str(x.type)) for x in schema.arguments):
            return "it takes a list of tensors"
        if any(str(x.type) != "Tensor" for x in schema.returns):
            return "it gives something other than tensors"
        if any(p.name in _TAKEN or keyword.iskeyword(p.name) for p in call.parameters):
            return "a keyword of it has a name that the rule needs"
        return ""

    def applying(self, call: LaneCall, callee: str) -> str:
        by_name = not _has_tensor_keyword(call)
        words = (
            f"{p.name}={p.name}" if p.is_keyword and by_name else p.name for p in call.parameters
        )
        return f"{callee}({', '.join(words)})"

    def plain_op(self, call: LaneCall) -> Callable[..., Any]:
        op: Callable[..., Any] = call.op
        return partial(_call_by_position, op) if _has_tensor_keyword(call) else op

    def definition(self, call: LaneCall, guard: str, body: Sequence[str]) -> str:
        """`register_vmap` leaves out the last arguments where they are at their defaults."""
        op, is_plain = f"torch.ops.{call.op}", not _has_tensor_keyword(call)
        keywords = [p for p in call.parameters if p.is_keyword and is_plain]
        placed = [p for p in call.parameters if p not in keywords]

        def declared(p: Parameter) -> str:
            return f"{p.name}={p.default}" if p.default and is_plain else p.name

        signature = [
            "info",
            "in_dims",
            *map(declared, placed),
            *["*"] * bool(keywords),
            *map(declared, keywords),
        ]
        word = re.sub(r"[\W_]+", "_", call.name.removeprefix("aten::").lower()).strip("_")
        passed = "".join(f", {p.name}={p.name}" for p in keywords)
        lines = [
            f"def {word}_rule({', '.join(signature)}):",
            f"    op = {op if is_plain else f'by_position({op})'}",
            f"    args = [{', '.join(p.name for p in placed)}]",
            "    size = info.batch_size",
            *(
                [f"    if {guard}:", f"        return loop(op, size, args, in_dims{passed}), 0"]
                if guard
                else []
            ),
            *(f"    {line}" for line in body),
            "    return result, 0",
        ]
        return "\n".join(lines)

    def registered(self, call: LaneCall, definition: str) -> str:
        if _has_tensor_keyword(call):
            return f"@register_vmap_by_position(torch.ops.{call.op})\n{definition}"
        return f'@torch.library.register_vmap("{call.name}")\n{definition}'

    def scope(self, call: LaneCall) -> dict[str, Any]:
        return {}


DIALECT = _Torch()
