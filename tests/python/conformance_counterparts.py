"""What each of the runtime's ops is in PyTorch."""

import torch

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


def _canonical_qr(_, q, r):
    """The diagonal of R is not negative."""
    diagonal = r.diagonal(dim1=-2, dim2=-1)
    signs = r.new_ones(r.shape[:-1])
    signs[..., : diagonal.shape[-1]] = torch.where(diagonal < 0, -1, 1)
    return q * signs[..., None, :] if q.numel() else q, r * signs[..., None]


def _canonical_topk(arguments, values, indices):
    """Any of the elements that tie may be chosen, but none twice, and unsorted in any order."""
    dim = arguments["dim"]
    chosen = arguments["self"].gather(dim, indices)
    times_chosen = torch.zeros_like(arguments["self"]).scatter_add(
        dim, indices, torch.ones_like(values)
    )
    if not arguments["sorted"]:
        values, chosen = values.sort(dim).values, chosen.sort(dim).values
    return values, chosen, times_chosen > 1


# Results that are not unique. Each takes the arguments and the results, and gives what is.
CANONICAL = {
    "eigh": lambda _, values, vectors: (values, vectors * _column_signs(vectors)),
    "svd": _canonical_svd,
    "qr": _canonical_qr,
    "topk": _canonical_topk,
}
