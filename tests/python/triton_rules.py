"""Triton kernels, each with a right batching rule and with wrong ones."""

import torch
import triton
import triton.language as tl


def op_with(forward, rule):
    class Op(torch.autograd.Function):
        setup_context = staticmethod(lambda *_: None)

    Op.forward, Op.vmap = staticmethod(forward), staticmethod(rule)
    return Op.apply


@triton.jit
def centre_kernel(source, target, width, block: tl.constexpr):
    columns = tl.arange(0, block)
    places, inside = tl.program_id(0) * width + columns, columns < width
    row = tl.load(source + places, mask=inside, other=0)
    tl.store(target + places, row - tl.sum(row) / width, mask=inside)


def centre(x):
    """Subtracts the mean along the last axis."""
    x = x.contiguous()
    y, width = torch.empty_like(x), x.shape[-1]
    if x.numel():
        centre_kernel[(x.numel() // width,)](x, y, width, triton.next_power_of_2(width))
    return y


def right_rule(info, in_dims, x):
    if x.ndim < 2:
        raise IndexError("a lane has no axis")
    return right(x.movedim(in_dims[0], 0)), 0


def rule_that_leaves_the_axis(info, in_dims, x):
    return wrong(x), in_dims[0]


right = op_with(centre, right_rule)
wrong = op_with(centre, rule_that_leaves_the_axis)


@triton.jit
def fill_kernel(target, offset, count, checks: tl.constexpr):
    if checks:
        tl.device_assert(offset == 0, "the offset is not 0")
    places = tl.arange(0, 16)
    tl.store(target + offset + places, 1, mask=places < count)


def negation_that(act):
    """Its rule is right, but does something more where the batch axis is not the first."""

    def rule(info, in_dims, x):
        if in_dims[0] and x.numel():
            act(x)
        return -x, in_dims[0]

    return op_with(lambda x: -x, rule)


def span_of(x):
    return 1 + sum(stride * (n - 1) for stride, n in zip(x.stride(), x.shape))


writes_behind = negation_that(lambda x: fill_kernel[(1,)](x, span_of(x), 1, False))
writes_in_front = negation_that(lambda x: fill_kernel[(1,)](x, -x.storage_offset() - 1, 1, False))
writes_far_away = negation_that(lambda x: fill_kernel[(1,)](x, 1 << 40, 1, False))
asserts = negation_that(lambda x: fill_kernel[(1,)](x, 2, 0, True, debug=True))


@triton.autotune([triton.Config({"block": 16}), triton.Config({"block": 32})], key=[])
@triton.jit
def product_kernel(left, right, target, rows, block: tl.constexpr):
    row = tl.program_id(0) * block + tl.arange(0, block)[:, None]
    index = tl.arange(0, 16)
    a = tl.load(left + row * 16 + index[None, :], mask=row < rows, other=0)
    b = tl.load(right + index[:, None] * 16 + index[None, :])
    tl.store(target + row * 16 + index[None, :], tl.dot(a, b), mask=row < rows)


def product(x, w):
    """As `x @ w`, for an f32 matrix of order 16."""
    if x.shape[-1:] != (16,) or w.shape != (16, 16) or {x.dtype, w.dtype} != {torch.float32}:
        raise ValueError("it takes rows of 16 and a square matrix, in f32")
    x = x.contiguous()
    y, rows = torch.empty_like(x), x.numel() // 16
    if rows:
        product_kernel[lambda meta: (triton.cdiv(rows, meta["block"]),)](x, w.contiguous(), y, rows)
    return y


def product_by(batched):
    """The op multiplies a vector element by element, and its rule hands all lanes to `batched`."""

    def rule(info, in_dims, x, w):
        if x.ndim < 2:
            raise ValueError("a lane has no axis")
        return op(x.movedim(in_dims[0], 0), w), 0

    op = op_with(lambda x, w: (x[:, None] * w).sum(0) if x.ndim == 1 else batched(x, w), rule)
    return op
