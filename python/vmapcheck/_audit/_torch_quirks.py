"""What PyTorch's OpInfo table does not say of its ops, by their names there."""

from __future__ import annotations

from .._arrays.domain import DomainLike

# Where a sample's arguments are not those of the public function, in their order.
CALLS = {
    "__getitem__": "{0}[{1}]",
    "einsum": "torch.einsum({1}, {0})",
    "H": "{0}.H",
    "linalg.pinv.singular": "torch.linalg.pinv({0} @ {1}.mT)",
    "linalg.lstsq.grad_oriented": "torch.linalg.lstsq({0}, {1}, {keywords})[:2]",
    "mH": "{0}.mH",
    "mT": "{0}.mT",
    "nn.functional.embedding": "torch.nn.functional.embedding({1}, {0}, {keywords})",
    "nn.functional.embedding_bag": "torch.nn.functional.embedding_bag({1}, {0}, {keywords})",
    "polygamma": "torch.polygamma({1}, {0})",
    "special.polygamma": "torch.special.polygamma({1}, {0})",
    "T": "{0}.T",
    "where": "torch.where({1}, {0}, {2})",
}

# Every other check steers clear of this out-dim, on the releases that get it wrong.
VMAP_ITSELF = """\
import torch


def f(x):  # two copies: by a loop if x is plain, and by a vmap that does not batch x otherwise
    if not torch._C._functorch.is_batchedtensor(x):
        return torch.stack([x, x], -1).reshape(2, 2)
    return torch.vmap(lambda _: x, out_dims=-1)(torch.zeros(2)).reshape(2, 2).clone()
"""

_READS_STORAGE = "it addresses memory, so a lane's result depends on the layout of the batch"

_RANDOM_BASIS = "it is random, and its factors are not unique"

_UNDEFINED = (
    *("empty", "empty_like", "empty_permuted", "empty_strided", "new_empty", "new_empty_strided"),
    *("torch.ops.aten._efficient_attention_forward", "torch.ops.aten._flash_attention_forward"),
)

LEFT_OUT = {
    **dict.fromkeys(_UNDEFINED, "its values are undefined"),
    "as_strided": _READS_STORAGE,
    "as_strided_copy": _READS_STORAGE,
    "as_strided_scatter": _READS_STORAGE,
    "pca_lowrank": _RANDOM_BASIS,
    "resize_": _READS_STORAGE,
    "resize_as_": _READS_STORAGE,
    "svd_lowrank": _RANDOM_BASIS,
}

# Each column of their factors is unique only up to its sign or phase.
UP_TO_SIGNS = frozenset({"linalg.eig", "linalg.eigh", "linalg.qr", "linalg.svd", "svd"})

# Their integers are pivots, lengths, offsets or a permutation. Other values would be invalid, and
# the kernels do not all check them.
KEPT_INTEGERS = frozenset(
    {
        "_segment_reduce",
        "_unsafe_masked_index",
        "_unsafe_masked_index_put_accumulate",
        "linalg.ldl_solve",
        "linalg.lu_solve",
        "lu_solve",
        "lu_unpack",
        "nn.functional.ctc_loss",
        "nn.functional.embedding_bag",
        "searchsorted",
    }
)

# A NaN or an infinity is an invalid argument to their LAPACK routines, which may then crash.
FINITE_ONLY = frozenset({"linalg.eigvals", "linalg.lstsq"})

# For each tensor by its place. Which of several equal elements is chosen is not defined.
DOMAINS: dict[str, dict[int, DomainLike]] = {
    **{name: {0: "distinct"} for name in ("argsort", "kthvalue", "median", "sort", "topk")},
    **{
        name: {0: "invertible"}
        for name in ("linalg.cond", "linalg.inv", "linalg.solve", "linalg.slogdet")
    },
    "bucketize": {1: "sorted"},
    "searchsorted": {0: "sorted"},
}
