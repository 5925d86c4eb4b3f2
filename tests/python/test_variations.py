"""One example is varied in its ranks, extents, dtypes and other arguments."""

import ctypes
import os
from functools import partial

import pytest

from twins import POSITIONS, kinds, run
from varied_faults import FAULTS, MODULES, Library, flag, negative_axis, torch_op
from vmapcheck import AXES, Call, assert_batches, check

SEEDS = range(1, 1 + int(os.environ.get("VMAPCHECK_TEST_SEEDS", "1")))


def only(*axes):
    return {"skip": set(AXES) - set(axes), "isolate": False}


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def x(torch):
    return torch.tensor([[0.5, -1.2, 2.1], [-0.3, 1.7, -2.4]])


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.__name__)
@pytest.mark.parametrize("name", MODULES)
def test_a_variation_tells_a_wrong_rule_from_its_twin(name, fault, seed):
    pytest.importorskip(MODULES[name])

    def checked(wrong):
        fn, example, options = fault(Library(name, seed), wrong)
        return check(fn, *example, seed=seed, **options | only("positions", FAULTS[fault]))

    wrong, right = checked(wrong=True), checked(wrong=False)
    assert any(f.owner == "user" and FAULTS[fault] in f.axes for f in wrong.failures), wrong
    assert right.ok and not right.warnings, right


@pytest.mark.parametrize("name", MODULES)
def test_a_varied_call_is_shrunk_and_has_an_id_and_a_script(name):
    pytest.importorskip(MODULES[name])
    fn, example, _ = negative_axis(Library(name), wrong=True)
    failure = check(fn, *example, **only("positions", "attributes") | {"isolate": True}).failures[0]
    assert "/x0=f32:2/@dim=-1/" in failure.id and "x: f32[2]," in failure.details
    assert not run(failure.script)


def test_an_ops_schema_gives_its_defaults_and_roles(torch, x):
    @torch.library.custom_op("vmapcheck_tests::running_sum", mutates_args=())
    def running_sum(x: torch.Tensor, dim: int = 0, negate: bool = False) -> torch.Tensor:
        return x.cumsum(dim) * (-1 if negate else 1)

    @running_sum.register_vmap
    def _(info, dims, x, dim=0, negate=False):
        return running_sum(x.movedim(dims[0], 0), dim + 1), 0

    result = check(torch.ops.vmapcheck_tests.running_sum, x, **only("positions", "attributes"))
    ids = " ".join(failure.id for failure in result.failures)
    assert "@dim=-" in ids and "@negate=1" in ids, result


def test_a_fault_of_anothers_op_on_a_variation_is_one_warning(torch):
    def refusing(x, *, look=False):
        return x * (x.sum().item() if look else 2)

    options = only("positions", "attributes")
    result = assert_batches(refusing, torch.ones(2), **options)
    assert [(w.op, w.owner) for w in result.warnings] == [("torch.Tensor.item", "torch")]
    assert not check(refusing, torch.ones(2), strict=True, **options)


def test_a_warning_on_a_variation_hides_no_fault_of_the_users_own(torch):
    def rule(x):
        if x.dtype == torch.float64:
            raise ValueError("not in f64")
        return -x

    def fn(x):
        y = torch_op(torch.neg, rule, x)
        return y.reshape(-1) if x.ndim < 2 else y

    result = check(fn, torch.ones(2, 3), **only("positions", "ranks", "empty_batch", "dtypes"))
    assert [(f.owner, f.axes) for f in result.failures] == [("user", ("dtypes",))]
    assert [w.op for w in result.warnings] == ["torch.Tensor.reshape"]


def test_a_kernel_that_checks_no_shape_or_dtype_raises_no_alarm(torch):
    def floats(x, count):
        return (ctypes.c_float * count).from_address(x.data_ptr())

    def kernel(x, y):
        if y.numel() < x.numel() - 8:
            raise ValueError("this would read past the guard bytes")
        x, y = x.contiguous(), y.contiguous()
        pairs = zip(floats(x, x.numel()), floats(y, x.numel()))
        return torch.tensor([a + b for a, b in pairs]).reshape(x.shape)

    def fn(x, y):
        if y.numel() > x.numel():
            raise ValueError("too many")
        return torch_op(kernel, kernel, x, y)

    x, y = torch.tensor([0.5, -2.0, 1.5]), torch.tensor([1.0, 3.0, -1.0])
    result = assert_batches(fn, x, y, **only("positions", "extents", "dtypes"))
    assert not result.warnings


def test_a_flag_that_makes_it_random_or_write_to_its_input_is_not_varied(torch, x):
    def fn(x, training=False, inplace=False):
        return torch.nn.functional.dropout(torch.relu_(x) if inplace else x.relu(), 0.5, training)

    result = assert_batches(fn, x, strict=True, **only("positions", "attributes"))
    assert result.constant == dict.fromkeys(["training", "inplace"], "left at its default")


def test_only_a_strict_check_widens_a_scalar_alone(torch, x):
    def fn(x, scale):
        return torch_op(torch.mul, lambda x, scale: x * scale[:, None, None], x, scale)

    options = only("positions", "dtypes")
    assert_batches(fn, x, x[0, 0], **options)
    assert kinds(check(fn, x, x[0, 0], strict=True, **options)) == {"dtype"}


def test_a_function_that_computes_in_f32_is_not_held_to_f64(torch, x):
    def fn(x):
        plain = lambda x: x + (x.float() * 0.1 * 3).to(x.dtype)  # noqa: E731
        return torch_op(plain, lambda x: x + (x.float() * 3 * 0.1).to(x.dtype), x)

    assert_batches(fn, x, **only("positions", "dtypes"))


def test_a_count_is_not_taken_for_an_axis(torch, x):
    def fn(x, k):
        return torch_op(lambda x: x[:, :k] * 2, lambda x: x.narrow(2, 0, min(k, 3)) * 2, x)

    assert assert_batches(fn, x, 1, **only("positions", "attributes")).varied == ("k",)


def test_an_index_stays_within_the_shapes_that_it_meets():
    mx = pytest.importorskip("mlx.core")
    seen = []

    def fn(x, i):
        seen.append(x.shape[0] if x.ndim else 99)
        return x[i]

    assert_batches(fn, mx.arange(6.0) * 0.5, mx.array([4, 0, 2]), **only("positions", "extents"))
    assert min(seen) > 4


def test_no_variation_makes_mlx_abort():
    mx = pytest.importorskip("mlx.core")
    x = mx.array([0.5, -1.5, 2.5, 0.3])
    for fn in (mx.erf, mx.hadamard_transform, lambda x: x % (x * x[::-1]), lambda x: x**x):
        assert check(fn, x, **only("positions", "ranks", "extents", "dtypes")).compared


def test_what_is_fixed_or_acts_outside_the_call_is_not_varied(x):
    seen = set()

    def fn(x, config, scale=1.0, verbose=False, path="out", shift=0):
        seen.add((config["n"], scale, verbose, path))
        return x * scale + shift

    options = only("positions", "attributes")
    result = assert_batches(partial(fn, scale=3.0), x, {"w": x, "n": 2}, unbatched=1, **options)
    assert seen == {(2, 3.0, False, "out")} and result.varied == ("shift",)


def test_compare_gets_only_results_like_the_examples(torch, x):
    def fn(x, both=False):
        return (x * 2, x) if both else x * 2

    def compare(loop, vmap):
        assert loop.dtype in (torch.float32, torch.float64)
        return torch.equal(loop[:, 0], vmap[:, 0])

    assert_batches(fn, x, compare=compare, **only("positions", "attributes", "dtypes", "ranks"))


def test_a_pass_says_what_never_varied_and_how_to_vary_it(torch, x):
    def fn(x, dim, mode, bias=None):
        y = x.cumsum(dim) if mode == "sum" else x.cumprod(dim)
        return y if bias is None else y + bias

    options = only("positions", "attributes")
    result = assert_batches(fn, x, 1, "sum", **options)
    assert result.varied == ("dim",) and list(result.constant) == ["mode", "bias"]
    assert "  not varied mode, bias: give other values in examples=[...]" in str(result)
    result = assert_batches(fn, x, 1, "sum", examples=[(x, 0, "product", x)], **options)
    assert result.batched == ("x", "bias") and not result.constant


def test_shapes_that_captured_weights_fix_are_said_to_be_left_out(torch):
    def fn(x):
        return torch.dot(torch.ones(3), x)

    result = assert_batches(fn, torch.tensor([1.5, -2.0, 0.5]), **only("positions", "extents"))
    assert "examples=" in result.left_out["extents"]


def test_each_further_example_is_checked_as_the_first_is(torch, x):
    fn, _, _ = flag(Library("torch"), wrong=True)
    options = POSITIONS | {"isolate": True}
    assert_batches(fn, x, False, examples=[(x[0], False)], **options)
    result = check(fn, x, False, examples=[(x[0], False), Call(x, negate=True)], **options)
    assert [failure.function for failure in result.failures] == ["fn on examples[1]"]
    assert not run(result.failures[0].script)
    assert not check(fn, examples=[(x, False), (x,)], kwargs={"negate": True}, **options)
    assert kinds(check(fn, x, False, examples=[(x,)], **options)) == {"unverified"}


def test_an_option_may_name_an_argument_that_only_some_examples_have(torch, x):
    def fn(x, table=None):
        return x * 2 if table is None else x * table.sum().item()

    result = assert_batches(fn, x, examples=[(x, x)], unbatched="table", **POSITIONS)
    assert result.batched == ("x",)
    with pytest.raises(ValueError, match="names no tensor"):
        check(fn, x, examples=[(x, x)], unbatched="other")


def test_an_example_that_is_no_call_is_refused(torch, x):
    with pytest.raises(TypeError, match=r"examples\[0\] is a Tensor; each is a tuple"):
        check(torch.neg, x, examples=[x])
    with pytest.raises(TypeError, match="examples is a list of calls"):
        check(torch.neg, x, examples=Call(x))


def test_a_permutation_stays_one_when_extents_vary(torch):
    class Unshuffled(torch.autograd.Function):
        forward = staticmethod(lambda x, order: torch.zeros_like(x).scatter(0, order, x))
        setup_context = staticmethod(lambda *_: None)

        @staticmethod
        def vmap(info, in_dims, *args):
            x, order = (
                it.expand(info.batch_size, *it.shape) if dim is None else it.movedim(dim, 0)
                for it, dim in zip(args, in_dims)
            )
            return x.gather(1, order.argsort(1)), 0

    order = torch.tensor([2, 0, 3, 1])
    assert_batches(Unshuffled.apply, torch.randn(4), order, **only("positions", "extents"))
