"""vmap of a bitwise op reads past the end of an unbatched operand.

Seen with mx.bitwise_xor and mx.left_shift.
"""

import mlx.core as mx

x = mx.array([[1, 2, 3], [4, 5, 6], [7, 8, 9]])
y = mx.array([101, 102, 103])

loop = mx.stack([mx.bitwise_xor(lane, y) for lane in x])
batched = mx.vmap(mx.bitwise_xor, in_axes=(0, None))(x, y)
assert mx.array_equal(batched, loop), f"loop {loop.tolist()}, vmap {batched.tolist()}"
