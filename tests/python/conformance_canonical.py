"""Results that are not unique, in a form that is."""

import torch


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
