"""What each of the runtime's ops is in PyTorch, and where the two differ on purpose."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import torch

from conformance_calls import map_tensors, tensors_in

aten = torch.ops.aten


def _constant(tensor):
    return None if tensor is None else tensor.detach()


def _batch_norm(running_mean, running_var, **rest):
    statistics = _constant(running_mean), _constant(running_var)
    return torch.nn.functional.batch_norm(rest.pop("input"), *statistics, **rest)


def _class_loss(function):
    return lambda self, target, weight, **rest: function(self, target, _constant(weight), **rest)


def _prod(self, dim, keepdim):
    """PyTorch's takes one axis at a time. The sum checks the axes, and has the result's shape."""
    shape = self.sum(dim, keepdim).shape
    for axis in dim or range(self.dim()):
        self = self.prod(axis, keepdim=True)
    return self.reshape(shape)


def _count_nonzero(self, dim, keepdim):
    return self.count_nonzero(dim).reshape(self.sum(dim, keepdim).shape)


def _unique(self, **options):
    """PyTorch's has no gradient, so each value is worked out again as the mean of its copies."""
    values, *rest = aten._unique2(self.detach(), **options)
    if self.requires_grad:
        inverse = self.detach().unique(return_inverse=True)[1].flatten()
        values = values.scatter_reduce(0, inverse, self.flatten(), "mean", include_self=False)
    return values, *rest


def _keyed(draw):
    """PyTorch's draw in place of the runtime's, repeated for each key of an array."""

    def call(key, **arguments):
        if key.dtype != torch.int64 or key.shape[-1:] != (2,):
            raise ValueError("no key")
        return draw(key.shape[:-1], **arguments)

    return call


# The ops that no overload of their own name fits. Each takes the runtime's arguments by name.
SPELLED_OUT = {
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


def _fits(schema, op):
    theirs = {argument.name: argument for argument in schema.arguments}
    shared = [name for name in theirs if name in op.is_tensor]
    return (
        shared == list(op.is_tensor)
        and all(("Tensor" in str(theirs[name].type)) == op.is_tensor[name] for name in shared)
        and all(a.has_default_value() for a in theirs.values() if a.name not in op.is_tensor)
    )


def _overloads(op):
    """Those of torch.linalg come first, as its older namesakes are deprecated."""
    name, _, variant = op.name.partition(".")
    for packet in (getattr(aten, f"linalg_{name}", None), getattr(aten, name, None)):
        for overload in sorted(packet.overloads() if packet else [], key=lambda o: o != variant):
            yield getattr(packet, overload)


def counterpart(op):
    """A function of a call's arguments, and of the names of those that are at their default."""
    if op.name in SPELLED_OUT:
        return lambda arguments, _: SPELLED_OUT[op.name](**arguments)
    overload = next((o for o in _overloads(op) if _fits(o._schema, op)), None)
    if overload is None:
        raise LookupError(f"no overload in torch.ops.aten fits {op.name}: add it to SPELLED_OUT")
    has_default = {a.name for a in overload._schema.arguments if a.has_default_value()}

    def call(arguments, defaulted):
        """Leaving out what is at the runtime's default holds that default to PyTorch's."""
        left_out = has_default.intersection(defaulted)
        return overload(**{name: v for name, v in arguments.items() if name not in left_out})

    return call


def _column_signs(matrices):
    """Those of the projections on a direction to which no simple vector is orthogonal."""
    direction = torch.arange(matrices.shape[-2], dtype=matrices.dtype).cos()
    return (direction[None] @ matrices).sign()


def _canonical_svd(_, u, s, vh):
    left, right = _column_signs(u), _column_signs(vh.mT)
    right[..., : s.shape[-1]] = left[..., : s.shape[-1]]
    return u * left, s, vh * right.mT


# Results that are not unique. Each takes the arguments and the results, and gives what is.
CANONICAL = {
    "eigh": lambda _, values, vectors: (values, vectors * _column_signs(vectors)),
    "svd": _canonical_svd,
}


@dataclass(frozen=True)
class Difference:
    """A row of the table in docs/runtime.md. It is tried only on a call that disagrees."""

    row: str  # its first cell
    ops: tuple = ()  # on each of which it must occur; if there are none, on some op
    # One of these two is set.
    restate: Callable | None = None  # gives arguments on which PyTorch must agree after all
    excuses: Callable | None = None  # takes the call and what is wrong with it


def _promoted(arguments):
    operands = {name: value for name, value in arguments.items() if name != "condition"}
    dtypes = [tensor.dtype for tensor in tensors_in(operands)]
    if all(tensor.dim() for tensor in tensors_in(operands)):
        return arguments
    dtype = functools.reduce(torch.promote_types, dtypes)
    return arguments | map_tensors(lambda tensor: tensor.to(dtype), operands)


def _source_cut_to_index(arguments):
    index, source = arguments["index"], torch.atleast_1d(arguments["src"])
    corner = tuple(slice(extent) for extent in torch.atleast_1d(index).shape)
    return arguments | {"src": source[corner].reshape(index.shape)}


def _self_out_of_its_groups(arguments):
    if arguments["include_self"]:
        return arguments
    hidden = arguments["self"].scatter(arguments["dim"], arguments["index"], torch.nan)
    return arguments | {"self": hidden}


def _minus_infinity_as_plus(arguments):
    base = arguments["self"]
    return arguments | {"self": base.masked_fill(base.isneginf(), torch.inf)}


def _casts_non_finite_to_integer(call, _):
    return call.draw == "not finite" and call.outputs and not call.outputs[0].is_floating_point()


def _has_constant_second(call):
    """Whether the second floating tensor is one that PyTorch does not differentiate by."""
    return call.arguments.get("running_mean", call.arguments.get("weight")) is not None


def _underived_or_not_finite(call, problem):
    matrices = tensors_in(call.arguments)[0]
    return "it has no derivative rule" in problem or not matrices.isfinite().all()


def _finite_query_if_no_keys(arguments):
    query = arguments["query"]
    return arguments | {"query": query if arguments["key"].numel() else query.nan_to_num(0, 0, 0)}


def _complaint(words):
    return lambda _, problem: words in problem


DIFFERENCES = [
    Difference("promotion", restate=_promoted),
    Difference("ops in place", excuses=_complaint("it writes to `self` in place")),
    Difference("floats to integers", ("to", "copy_"), excuses=_casts_non_finite_to_integer),
    Difference("floor_divide", ("floor_divide",), excuses=_complaint("PyTorch has no gradient")),
    Difference("pow.Tensor_Scalar", ("pow.Tensor_Scalar",), restate=_minus_infinity_as_plus),
    Difference("index_add", ("index_add",), excuses=_complaint("`alpha` cannot scale")),
    Difference(
        "a larger src",
        ("scatter_add", "scatter.src", "scatter_reduce.two"),
        restate=_source_cut_to_index,
    ),
    Difference("scatter_reduce", ("scatter_reduce.two",), restate=_self_out_of_its_groups),
    Difference("solve_triangular", ("solve_triangular",), excuses=_complaint("`B` must be of")),
    Difference("qr, eigh, svd", ("qr", "eigh", "svd"), excuses=_underived_or_not_finite),
    Difference(
        "scaled_dot_product_attention",
        ("scaled_dot_product_attention",),
        restate=_finite_query_if_no_keys,
    ),
    Difference(
        "batch_norm, nll_loss, cross_entropy",
        ("batch_norm", "nll_loss", "cross_entropy"),
        excuses=lambda call, problem: _has_constant_second(call) and "gradient 1 is\n" in problem,
    ),
]
