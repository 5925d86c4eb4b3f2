"""Under vmap, addcmul lets a batched f64 scalar promote an f32 vector."""

import torch

x, scalars = torch.ones(3), torch.ones(2, dtype=torch.float64)

plain, batched = x.addcmul(scalars[0], x), torch.vmap(lambda s: x.addcmul(s, x))(scalars)
assert batched.dtype == plain.dtype, f"loop {plain.dtype}, vmap {batched.dtype}"
