"""vmap(mx.conv3d) makes groups of the lanes, which a convolution in 3D does not have."""

import mlx.core as mx

x, weight = mx.ones((2, 1, 2, 2, 2, 1)), mx.ones((2, 1, 2, 2, 2, 1))

mx.eval(mx.conv3d(x[0], weight[0]))
mx.eval(mx.vmap(mx.conv3d)(x, weight))
