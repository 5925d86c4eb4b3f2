"""Nested vmap of the second vjp of lu_solve trips an assertion if only the pivots are batched."""

import torch

lu, b = torch.eye(3) + 0.5, torch.ones(3, 4)
pivots = torch.tensor([3, 2, 3], dtype=torch.int32).repeat(2, 2, 1)


def second(pivots):
    def first(lu, b, cotangent):
        _, pull = torch.func.vjp(
            lambda a, b: torch.linalg.lu_solve(a, pivots, b, adjoint=True), lu, b
        )
        return pull(cotangent)

    return torch.func.vjp(first, lu, b, b)[1]((lu, b))


torch.vmap(second)(pivots[0])
torch.vmap(torch.vmap(second))(pivots)
