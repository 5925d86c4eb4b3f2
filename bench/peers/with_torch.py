"""The workloads in PyTorch."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch.fx.experimental.proxy_tensor import make_fx
from torch.nn import functional

from peers.calls import Call
from peers.torch_counterparts import counterpart
from peers.workloads import ATTENTION_SCALE, NORM_EPSILON, Array, Function, common_forms, join

# A form that takes the fallback is timed like any other, and loses.
torch._C._functorch._set_vmap_fallback_warning_enabled(False)  # type: ignore[attr-defined]

VERSION = str(torch.__version__)
vmap = torch.vmap


def _fused_attention(q: Array, k: Array, v: Array) -> Array:
    one_head = (q[None, None], k[None, None], v[None, None])
    return functional.scaled_dot_product_attention(*one_head, scale=ATTENTION_SCALE)[0, 0]


FORMS = join(
    common_forms(
        torch,
        relu=torch.relu_,
        softmax=partial(torch.softmax, dim=-1),
        pad=partial(functional.pad, pad=(1, 1, 1, 1)),
        grad=torch.func.grad,
    ),
    {
        "dot16": {"dot": torch.dot},
        "layer_norm": {
            "layer_norm": lambda x, w, b: functional.layer_norm(x, x.shape, w, b, NORM_EPSILON)
        },
        "sort64": {
            "sort": lambda x: x.sort().values,
            "topk": lambda x: x.topk(len(x), largest=False).values,
        },
        "gather": {
            "gather": lambda x, i: x.gather(0, i),
            "index_select": lambda x, i: x.index_select(0, i),
        },
        "matvec_shared": {"linear": lambda a, x: functional.linear(x, a)},
        "solve8": {
            "solve": torch.linalg.solve,
            "solve_ex": lambda a, b: torch.linalg.solve_ex(a, b)[0],
        },
        "cholesky8": {"cholesky_ex": lambda a: torch.linalg.cholesky_ex(a)[0]},
        "conv_ensemble": {"conv2d": partial(functional.conv2d, padding=1)},
        "attention": {"scaled_dot_product_attention": _fused_attention},
        "pairwise_dist": {
            "vector_norm": lambda a, b: torch.linalg.vector_norm(a - b),
            "cdist": lambda a, b: torch.cdist(a[None], b[None])[0, 0],
        },
    },
)


# Where the counterpart does more than a user would, to be right for any arguments.
_DIRECT: dict[str, Function] = {
    "prod": lambda self, dim, keepdim: self.prod(*dim),
    "count_nonzero": lambda self, dim, keepdim: self.count_nonzero(dim),
}


def batched_call(call: Call) -> Function:
    if call.op.name == "split_key":
        raise NotImplementedError("Batching rule for keys not implemented: PyTorch has none")
    direct, usual = _DIRECT.get(call.op.name), counterpart(call.op)

    def lane(*tensors: Array) -> Array:
        arguments = call.bound_to(tensors)
        if arguments.get("dtype") == "f64":
            arguments["dtype"] = torch.float64
        return direct(**arguments) if direct else usual(arguments, [])

    return torch.vmap(lane, call.in_dims, randomness="different")


def from_numpy(array: Array) -> Array:
    return torch.from_numpy(array).clone()


to_numpy = torch.Tensor.numpy


def _traced(function: Function, inputs: list[Array]) -> Callable[[], Any]:
    """The ops that vmap arrives at, without the cost of arriving at them again."""
    graph = make_fx(lambda *arguments: function(*arguments))(*inputs)  # noqa: PLW0108
    return partial(graph.forward, *inputs)


def _compiled(function: Function, inputs: list[Array]) -> Callable[[], Any]:
    """Every vmap is the same code to dynamo, which by default compiles that only eight times."""
    config = torch._dynamo.config
    config.cache_size_limit = config.accumulated_cache_size_limit
    return partial(torch.compile(function, dynamic=False, fullgraph=True), *inputs)


MODES = {"eager": lambda function, inputs: partial(function, *inputs), "make_fx": _traced}
SLOW_TO_PREPARE = {"torch.compile": _compiled}
# Entered around the calls, so that entering is not timed.
calling = torch.inference_mode
