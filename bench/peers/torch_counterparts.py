"""What each of the runtime's ops is in PyTorch."""

from collections.abc import Iterator
from typing import Any

import torch

from peers.calls import Op
from peers.workloads import Array, Function

aten: Any = torch.ops.aten


def _constant(tensor: Array) -> Array:
    return None if tensor is None else tensor.detach()


def _batch_norm(running_mean: Array, running_var: Array, **rest: Any) -> Array:
    statistics = _constant(running_mean), _constant(running_var)
    return torch.nn.functional.batch_norm(rest.pop("input"), *statistics, **rest)


def _class_loss(function: Function) -> Function:
    return lambda self, target, weight, **rest: function(self, target, _constant(weight), **rest)


def _prod(self: Array, dim: Any, keepdim: bool) -> Array:
    """PyTorch's takes one axis at a time. The sum checks the axes, and has the result's shape."""
    shape = self.sum(dim, keepdim).shape
    for axis in dim or range(self.dim()):
        self = self.prod(axis, keepdim=True)
    return self.reshape(shape)


def _count_nonzero(self: Array, dim: Any, keepdim: bool) -> Array:
    return self.count_nonzero(dim).reshape(self.sum(dim, keepdim).shape)


def _unique(self: Array, **options: bool) -> Array:
    """PyTorch's has no gradient, so each value is worked out again as the mean of its copies."""
    values, *rest = aten._unique2(self.detach(), **options)
    if self.requires_grad:
        inverse = self.detach().unique(return_inverse=True)[1].flatten()
        values = values.scatter_reduce(0, inverse, self.flatten(), "mean", include_self=False)
    return values, *rest


def _keyed(draw: Function) -> Function:
    """PyTorch's draw in place of the runtime's, repeated for each key of an array."""

    def call(key: Array, **arguments: Any) -> Array:
        if key.dtype != torch.int64 or key.shape[-1:] != (2,):
            raise ValueError("no key")
        return draw(key.shape[:-1], **arguments)

    return call


# The ops that no overload of their own name fits. Each takes the runtime's arguments by name.
SPELLED_OUT: dict[str, Function] = {
    "batch_norm": _batch_norm,
    "cross_entropy": _class_loss(aten.cross_entropy_loss),
    "nll_loss": _class_loss(aten.nll_loss_nd),
    "prod": _prod,
    "count_nonzero": _count_nonzero,
    "argsort": lambda self, dim, descending: self.argsort(
        dim=dim, descending=descending, stable=True
    ),
    "unique": _unique,
    "split_key": _keyed(lambda keys, count: torch.empty(*keys, count, 2, dtype=torch.int64)),
    "rand": _keyed(lambda keys, size, dtype: torch.rand([*keys, *size], dtype=dtype)),
    "randn": _keyed(lambda keys, size, dtype: torch.randn([*keys, *size], dtype=dtype)),
    "bernoulli": _keyed(
        lambda keys, self: self.reshape(keys + self.shape[len(keys) :]).bernoulli()
    ),
    "dropout": _keyed(lambda _, input, p, train: torch.dropout(input, p, train)),
    "randperm": _keyed(lambda keys, n: torch.randperm(n).expand(*keys, n)),
    "sort": lambda self, dim, descending: self.sort(dim=dim, descending=descending, stable=True),
    "sort.values": lambda self, dim, descending: (
        self.sort(dim=dim, descending=descending, stable=True).values
    ),
}

# Their values come from another generator, so only shapes, dtypes and rejections are compared.
RANDOM = {"split_key", "rand", "randn", "bernoulli", "dropout", "randperm"}


def _fits(schema: Any, op: Op) -> bool:
    theirs = {argument.name: argument for argument in schema.arguments}
    shared = [name for name in theirs if name in op.is_tensor]
    return (
        shared == list(op.is_tensor)
        and all(("Tensor" in str(theirs[name].type)) == op.is_tensor[name] for name in shared)
        and all(a.has_default_value() for a in theirs.values() if a.name not in op.is_tensor)
    )


def _overloads(op: Op) -> Iterator[Any]:
    """Those of torch.linalg come first, as its older namesakes are deprecated."""
    name, _, variant = op.name.partition(".")
    for packet in (getattr(aten, f"linalg_{name}", None), getattr(aten, name, None)):
        for overload in sorted(packet.overloads() if packet else [], key=lambda o: o != variant):
            yield getattr(packet, overload)


def counterpart(op: Op) -> Function:
    """A function of a call's arguments, and of the names of those that are at their default."""
    if op.name in SPELLED_OUT:
        return lambda arguments, _: SPELLED_OUT[op.name](**arguments)
    overload = next((o for o in _overloads(op) if _fits(o._schema, op)), None)
    if overload is None:
        raise LookupError(f"no overload in torch.ops.aten fits {op.name}: add it to SPELLED_OUT")
    has_default = {a.name for a in overload._schema.arguments if a.has_default_value()}

    def call(arguments: dict[str, Any], defaulted: list[str]) -> Array:
        """Leaving out what is at the runtime's default holds that default to PyTorch's."""
        left_out = has_default.intersection(defaulted)
        return overload(**{name: v for name, v in arguments.items() if name not in left_out})

    return call
