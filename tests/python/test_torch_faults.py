"""Wrong rules of every kind on real custom ops, each caught from one ordinary example."""

import ctypes
import itertools
import os
import pickle
import signal
import time
from collections import deque

import pytest

import vmapcheck
from array_faults import only
from vmapcheck import _frameworks
from vmapcheck._run import parcel

torch = pytest.importorskip("torch")

_numbers = itertools.count()
UNARY = "(Tensor x) -> Tensor"
BINARY = "(Tensor x, Tensor y) -> Tensor"


def custom_op(schema, kernel, rule):
    written = ["x"] if "(a!)" in schema else []
    name = f"faults::op{next(_numbers)}"
    op = torch.library.custom_op(name, kernel, mutates_args=written, schema=schema)
    op.register_vmap(rule)
    return op


def front(info, tensor, dim):
    if dim is None:
        return tensor.expand(info.batch_size, *tensor.shape)
    return tensor.movedim(dim, 0)


def lanes_first(batched):
    """A rule from a function whose tensors all have their lanes first."""

    def rule(info, in_dims, *args, **kwargs):
        moved = [front(info, a, d) if torch.is_tensor(a) else a for a, d in zip(args, in_dims)]
        return batched(*moved, **kwargs), 0

    return rule


def randn(*shape):
    return torch.randn(shape, generator=torch.Generator().manual_seed(len(shape)))


class Op:
    def __init__(self, schema, kernel, right_rule, *example):
        self.schema, self.kernel, self.right_rule = schema, kernel, right_rule
        self.example = example

    def check(self, rule, **options):
        return vmapcheck.check(custom_op(self.schema, self.kernel, rule), *self.example, **options)


def take(x, index, rank=1):
    if x.dim() != rank or index.dim() != rank:
        raise ValueError("x and index are vectors")
    return x.gather(-1, index)


def add_into(x, y):
    x.add_(y)


def add_into_rule(info, in_dims, x, y):
    if in_dims[0] is None:
        raise RuntimeError("lanes cannot write to one tensor")
    front(info, x, in_dims[0]).add_(front(info, y, in_dims[1]))
    return None, None


def row_sums(x, rank=2):
    if x.dim() != rank:
        raise ValueError("x is a matrix")
    return x.sum(-1)


def softmax_by(shift):
    return lambda x: (x - shift(x)).exp() / (x - shift(x)).exp().sum(-1, keepdim=True)


def add_all_rule(info, in_dims, xs, bias):
    total = sum(front(info, x, dim) for x, dim in zip(xs, in_dims[0]))
    return total + front(info, bias, in_dims[1]), 0


def pick_rows(x, index):
    lanes = torch.arange(len(x)).view(-1, *[1] * (index.dim() - 1))
    return x[lanes, index]


def add_noise(x, key):
    """A counter-based generator: each element is a hash of the key and of its place."""
    counters = (key * torch.tensor([3, 3 << 16])).sum(-1, keepdim=True) + torch.arange(3)
    return x + counters * 2654435761 % 65521 / 65521


DOUBLE = Op(UNARY, lambda x: 2 * x, lambda _, dims, x: (2 * x, dims[0]), randn(4, 5))
CUMSUM = Op(
    "(Tensor x, int dim) -> Tensor",
    torch.cumsum,
    lanes_first(lambda x, dim: x.movedim(0, -1).cumsum(dim - (dim < 0)).movedim(-1, 0)),
    randn(4, 5),
    -1,
)
ROW_SUMS = Op(UNARY, row_sums, lanes_first(lambda x: row_sums(x, 3)), randn(4, 5))
TOTAL = Op(UNARY, torch.sum, lanes_first(lambda x: x[..., None].flatten(1).sum(1)), randn(4, 5))
SOFTMAX = Op(UNARY, lambda x: x.softmax(-1), lanes_first(lambda x: x.softmax(-1)), randn(4, 5))
MAX = Op(
    "(Tensor x) -> (Tensor, Tensor)",
    lambda x: tuple(x.max(-1)),
    lanes_first(lambda x: tuple(x.max(-1))),
    randn(4, 5),
)
MUL = Op(BINARY, torch.mul, lanes_first(torch.mul), randn(3), randn(3))
SCALE = Op(BINARY, torch.mul, lanes_first(lambda x, y: x * y[:, None]), randn(3), randn())
TAKE = Op(BINARY, take, lanes_first(lambda x, i: take(x, i, 2)), randn(5), torch.tensor([4, 0, 2]))
SHIFT = Op(
    "(Tensor x, *, float by=1.) -> Tensor",
    lambda x, *, by=1.0: x + by,
    lanes_first(lambda x, by=1.0: x + by),
    randn(3),
)
ADD_INTO = Op("(Tensor(a!) x, Tensor y) -> ()", add_into, add_into_rule, randn(3), randn(3))
ADD_ALL = Op(
    "(Tensor[] xs, Tensor? bias) -> Tensor",
    lambda xs, bias: sum(xs) + bias,
    add_all_rule,
    [randn(), randn()],
    randn(),
)
ROWS = Op(BINARY, lambda x, i: x[i], lanes_first(pick_rows), randn(4, 5), torch.tensor([3, 0]))
ADD_NOISE = Op(BINARY, add_noise, lanes_first(add_noise), randn(3), torch.tensor([7, 12345]))
OPS = {name: op for name, op in globals().items() if isinstance(op, Op)}
# Their kernels take other ranks than the example's, and their rules do not.
OF_ONE_RANK = CUMSUM, SOFTMAX, MAX, MUL, SCALE, ADD_INTO, ADD_ALL, ADD_NOISE


def flat_take(x, index, lane_dtype=torch.int64):
    lanes = torch.arange(len(x)).to(lane_dtype).long()
    return x.flatten()[index + lanes[:, None] * x.shape[-1]]


def checked(index, extent):
    torch.zeros(extent).gather(0, index.flatten())
    return index


def without_tail(x):
    whole = len(x) if len(x) < 64 else len(x) // 8 * 8
    return torch.cat([2 * x[:whole], x[whole:]])


def as_if_contiguous(_, in_dims, x):
    dense = x.new_empty(x.shape).stride()
    return 2 * (x.as_strided(x.shape, dense) if 0 not in x.stride() else x), in_dims[0]


def past_the_end(_, in_dims, x):
    if x.numel() and x.is_contiguous() and not torch._C._functorch.is_batchedtensor(x):
        x.as_strided((x.numel() + 1,), (1,))[-1] = 0
    return 2 * x, in_dims[0]


def leaking(_, in_dims, x):
    ctypes.pythonapi.PyMem_RawMalloc(ctypes.c_size_t(4096))
    return 2 * x, in_dims[0]


def first_lane_wins(info, in_dims, x, y):
    if in_dims[0] is not None:
        return add_into_rule(info, in_dims, x, y)
    x.add_(front(info, y, in_dims[1])[:1].sum(0))
    return None, None


def through_numpy(_, in_dims, x):
    return torch.from_numpy(2 * x.numpy()), in_dims[0]


def splits_a_shared_key(info, in_dims, x, key):
    offsets = torch.arange(info.batch_size)[:, None] * (in_dims[1] is None)
    return add_noise(front(info, x, in_dims[0]), front(info, key, in_dims[1]) + offsets), 0


VALUES, SHAPE, ERROR = "values", "shape", "error mismatch"

# The op, the wrong rule, the kind of failure, and an axis of the plan that shows it.
FAULTS = {
    "assumes the batch is first": (DOUBLE, lambda _, d, x: (2 * x, 0), SHAPE, "positions"),
    "assumes it is first or last": (
        DOUBLE,
        lambda _, d, x: (2 * x, 0 if d[0] == 0 else x.dim() - 1),
        SHAPE,
        "positions",
    ),
    "keeps a stale position": (
        ROW_SUMS,
        lambda _, d, x: (row_sums(x.movedim(d[0], 0), 3), min(d[0], 1)),
        SHAPE,
        "positions",
    ),
    "shifts a negative axis": (
        CUMSUM,
        lanes_first(lambda x, dim: x.cumsum(dim + 1)),
        VALUES,
        "positions",
    ),
    "gets a later output wrong": (
        MAX,
        lanes_first(lambda x: (x.amax(-1), x.argmin(-1))),
        VALUES,
        "positions",
    ),
    "fails on an unbatched operand": (
        MUL,
        lambda _, d, x, y: (x.movedim(d[0], 0) * y.movedim(d[1], 0), 0),
        ERROR,
        "positions",
    ),
    "drops an unbatched optional tensor": (
        ADD_ALL,
        lambda info, d, xs, bias: add_all_rule(info, d, xs, 0 * bias if d[1] is None else bias),
        VALUES,
        "positions",
    ),
    "cannot itself be batched": (DOUBLE, through_numpy, "cannot be batched", "nesting"),
    "ignores unequal ranks": (SCALE, lanes_first(torch.mul), ERROR, "positions"),
    "reshapes to -1": (
        TOTAL,
        lanes_first(lambda x: x.reshape(len(x), -1).sum(1)),
        ERROR,
        "empty_batch",
    ),
    "squeezes everything": (DOUBLE, lanes_first(lambda x: 2 * x.squeeze()), "shape", "batch_sizes"),
    "finds the batch by its size": (
        DOUBLE,
        lambda info, _, x: (2 * x, x.shape.index(info.batch_size)),
        VALUES,
        "batch_sizes",
    ),
    "numbers lanes in 8 bits": (
        TAKE,
        lanes_first(lambda x, i: flat_take(x, checked(i, 5), torch.uint8)),
        VALUES,
        "wide_batch",
    ),
    "skips the tail lanes": (DOUBLE, lanes_first(without_tail), VALUES, "wide_batch"),
    "reorders lanes": (DOUBLE, lanes_first(lambda x: 2 * x.flip(0)), VALUES, "positions"),
    "shares a maximum": (SOFTMAX, lanes_first(softmax_by(torch.max)), VALUES, "poison"),
    "lets an index spill": (TAKE, lanes_first(flat_take), ERROR, "bad_indices"),
    "accepts a rank too low": (ROW_SUMS, lanes_first(lambda x: x.sum(-1)), ERROR, "ranks"),
    "changes the dtype": (DOUBLE, lanes_first(lambda x: 2 * x.double()), "dtype", "positions"),
    "loses precision": (DOUBLE, lanes_first(lambda x: 2 * x.half().float()), VALUES, "positions"),
    "skips a product with zero": (
        MUL,
        lanes_first(lambda x, y: torch.where(y == 0, 0, x * y)),
        VALUES,
        "masking",
    ),
    "assumes contiguous memory": (DOUBLE, as_if_contiguous, VALUES, "layouts"),
    "overwrites its input": (DOUBLE, lambda _, d, x: (x.mul_(2), d[0]), "aliasing", "positions"),
    "lets lanes share a write": (ADD_INTO, first_lane_wins, ERROR, "positions"),
    "gives all lanes one key": (
        ADD_NOISE,
        lanes_first(lambda x, keys: add_noise(x, keys[:1])),
        VALUES,
        "positions",
    ),
    "draws anew from an unbatched key": (ADD_NOISE, splits_a_shared_key, VALUES, "positions"),
    "goes wrong on a large batch": (
        DOUBLE,
        lanes_first(lambda x: 2 * x + (x.numel() > 1 << 16)),
        VALUES,
        "large",
    ),
    "writes out of bounds": (DOUBLE, past_the_end, "memory", "positions"),
    "reads what it never wrote": (
        DOUBLE,
        lanes_first(lambda x: 2 * x + x.new_empty(x.shape)),
        VALUES,
        "positions",
    ),
    "leaks": (DOUBLE, leaking, "memory", "leaks"),
}


@pytest.mark.parametrize(("op", "rule", "kind", "axis"), FAULTS.values(), ids=list(FAULTS))
def test_a_wrong_rule_is_caught(op, rule, kind, axis):
    result = op.check(rule, **only(axis))
    assert any(f.kind == kind and axis in f.axes for f in result.failures), str(result)


@pytest.mark.parametrize("op", OPS.values(), ids=list(OPS))
def test_its_right_twin_passes(op):
    result = op.check(op.right_rule, skip=["ranks", "shared_memory"] if op in OF_ONE_RANK else ())
    assert result.ok and not result.fallback_ops, str(result)


@pytest.mark.parametrize("name", [name for name, op in OPS.items() if op in OF_ONE_RANK])
def test_a_rule_that_is_right_at_one_rank_fails_at_another(name):
    assert not OPS[name].check(OPS[name].right_rule, **only("ranks"))


@pytest.mark.parametrize("length", [60, 250])
def test_a_cache_that_fills_slowly_is_no_leak(length):
    cache = deque(maxlen=length)

    def caching(_, in_dims, x):
        cache.append(bytearray(4096))
        return 2 * x, in_dims[0]

    result = DOUBLE.check(caching, skip=set(vmapcheck.AXES) - {"leaks"})
    assert result.ok, str(result)


def test_a_dropped_keyword_is_caught():
    forgetful = lanes_first(lambda x, by=1.0: x + 1)
    assert SHIFT.check(SHIFT.right_rule, kwargs={"by": 3.0}, profile="quick")
    assert not SHIFT.check(forgetful, kwargs={"by": 3.0}, profile="quick")


def function_with(forward, rule):
    members = {"forward": forward, "setup_context": lambda *_: None, "vmap": rule}
    namespace = {name: staticmethod(member) for name, member in members.items()}
    return type("Op", (torch.autograd.Function,), namespace).apply


@pytest.mark.parametrize(
    ("forward", "wrong"),
    [(lambda x: x[...], torch.clone), (lambda x: x.clone(), lambda x: x[...])],
    ids=["a copy for a view", "a view for a copy"],
)
def test_the_aliasing_of_an_autograd_function_is_held_to_the_loop(forward, wrong):
    vmapcheck.assert_batches(function_with(forward, lanes_first(forward)), randn(4))
    result = vmapcheck.check(function_with(forward, lanes_first(wrong)), randn(4), profile="quick")
    assert [failure.kind for failure in result.failures] == ["aliasing"]


@pytest.mark.parametrize("wrong", [False, True])
def test_a_rule_must_not_confuse_two_levels(wrong):
    """The rule folds its level into the rows of its op, so an outer level meets the inner one."""

    def rule(_info, in_dims, x):
        x = x.movedim(in_dims[0], 0)
        is_outer = x.dim() > 2
        rows = x.transpose(0, 1) if wrong and is_outer else x
        return op(rows.contiguous()).view(x.shape), 0

    op = custom_op(UNARY, lambda x: x.cumsum(-1), rule)
    result = vmapcheck.check(op, randn(3), **only("nesting"))
    assert [(f.kind, f.axes) for f in result.failures] == [(VALUES, ("nesting",))] * wrong


@pytest.mark.parametrize("wrong", [False, True])
def test_a_rule_must_not_take_an_idle_level_for_its_own(wrong):
    """PyTorch calls no rule for an idle level, but a function that unwraps by hand meets it."""
    functorch = torch._C._functorch

    def double(x):
        if not functorch.is_batchedtensor(x):
            return 2 * x
        level = functorch.current_level() if wrong else functorch.maybe_get_level(x)
        doubled = 2 * functorch.get_unwrapped(x)
        return functorch._add_batch_dim(doubled, functorch.maybe_get_bdim(x), level)

    result = vmapcheck.check(double, randn(3), **only("idle_level"))
    assert {failure.axes for failure in result.failures} == ({("idle_level",)} if wrong else set())


def test_an_op_that_breaks_its_contract_at_a_lower_rank_does_not_reject_that_rank():
    with pytest.raises(RuntimeError, match="may not alias"):
        custom_op(BINARY, ROWS.kernel, ROWS.right_rule)(randn(4, 5), torch.tensor(3))
    assert ROWS.check(ROWS.right_rule, **only("ranks"))


def test_an_op_that_breaks_its_contract_on_some_values_is_blamed_and_not_its_rule():
    op = custom_op(UNARY, lambda x: 2 * x if x.any() else x, DOUBLE.right_rule)
    (failure,) = vmapcheck.check(op, randn(3), **only("poison")).failures
    assert failure.headline == "broken even without vmap"


def square_with(backward_rule):
    times = custom_op(BINARY, torch.mul, backward_rule)
    square = custom_op(UNARY, torch.square, lanes_first(torch.square))
    square.register_autograd(
        lambda ctx, cotangent: times(2 * ctx.saved_tensors[0], cotangent),
        setup_context=lambda ctx, inputs, output: ctx.save_for_backward(*inputs),
    )
    return square


def test_grad_catches_a_wrong_rule_on_the_backward_of_a_custom_op():
    square = square_with(lanes_first(lambda x, y: x * y.flip(0)))
    result = vmapcheck.check(square, randn(3), grad=True, profile="quick")
    assert [(f.function[:3], f.kind) for f in result.failures] == [("vjp", VALUES)]


@pytest.mark.parametrize("mode", [torch.enable_grad, torch.no_grad, torch.inference_mode])
def test_grad_passes_its_twin_and_says_what_it_left_out(mode):
    square = square_with(MUL.right_rule)
    with mode():
        result = vmapcheck.assert_batches(
            lambda x, unused: (square(x), torch.ones(2)),
            randn(3),
            randn(),
            grad=True,
            profile="quick",
        )
    assert "only the cotangents" in str(result) and "no forward mode" in str(result)


def test_isolation_survives_a_rule_that_crashes_and_hangs(tmp_path):
    """It crashes only once, since each fresh interpreter has to import PyTorch."""
    has_crashed = tmp_path / "has_crashed"

    def rule(_info, in_dims, x, y):
        if in_dims == (0, None) and not has_crashed.exists():
            has_crashed.touch()
            os.kill(os.getpid(), signal.SIGSEGV)
        if in_dims == (None, 0):
            time.sleep(600)
        return torch.ops.aten.mul(x, y), 0

    op, options = function_with(lambda x, y: x * y, rule), {"isolate": True, "timeout": 1}
    skip = set(vmapcheck.AXES) - {"positions"}
    failures = vmapcheck.check(op, randn(), randn(), skip=skip, **options).failures
    assert {(f.kind, f.headline) for f in failures} == {("crash", "crashes"), ("crash", "hangs")}


def test_a_rule_that_calls_its_own_op_passes():
    @torch.library.custom_op("faults::mul", mutates_args=())
    def mul(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
        return torch.from_numpy(x.numpy() * y.numpy())

    @mul.register_vmap
    def _(_info, in_dims, x, y):
        x, y = (t[..., None] if d is None else t.movedim(d, -1) for t, d in zip((x, y), in_dims))
        return mul(x, y).movedim(-1, 0), 0

    assert not vmapcheck.assert_batches(mul, randn(4, 5), randn(4, 5)).fallback_ops


@torch.library.custom_op("faults::importable", mutates_args=())
def importable(x: torch.Tensor) -> torch.Tensor:
    return 2 * x


def test_an_op_that_a_module_defines_is_sent_to_a_worker_by_name():
    job = parcel._dumps(_frameworks.load("torch"), importable)
    assert pickle.loads(job) is importable
    assert __name__.encode() in job
