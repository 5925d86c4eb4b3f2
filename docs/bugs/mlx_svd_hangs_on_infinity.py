"""mx.linalg.svd never returns for a matrix that holds an infinity, without vmap too."""

import faulthandler

import mlx.core as mx

faulthandler.dump_traceback_later(10, exit=True)
x = mx.array([[float("inf"), 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 10.0]])
mx.eval(mx.linalg.svd(x, stream=mx.cpu))
