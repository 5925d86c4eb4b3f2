"""vmap(embedding) reads the previous lane's table at the index -1.

Without vmap, that index is rejected.
"""

import torch

tables = torch.tensor([[[1.0], [2.0]], [[3.0], [4.0]]])
indices = torch.tensor([0, -1])

try:
    batched = torch.vmap(torch.nn.functional.embedding)(indices, tables)
except IndexError:
    pass
else:
    raise AssertionError(f"lane 1 got {batched[1].tolist()} from the table {tables[1].tolist()}")
