"""vmap of a scatter counts the lanes in the dtype of the indices, so int8 overflows at lane 128."""

import mlx.core as mx

x, indices = mx.zeros(2), mx.zeros((129, 1), dtype=mx.int8)

loop = mx.stack([x.at[lane].add(1) for lane in indices])
batched = mx.vmap(lambda lane: x.at[lane].add(1))(indices)
assert mx.array_equal(batched, loop), f"lane 128: loop {loop[128]}, vmap {batched[128]}"
