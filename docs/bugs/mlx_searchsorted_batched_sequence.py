"""searchsorted has no rule for a batch of sorted sequences, and random.categorical may use it."""

import mlx.core as mx

logits, key = mx.zeros((2, 4)), mx.random.key(0)


def f(logits):
    return mx.random.categorical(logits, shape=(2, 2), key=key)


mx.eval(f(logits[0]))
mx.eval(mx.vmap(f)(logits))
