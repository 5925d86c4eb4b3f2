"""Rules that give the right values, and go wrong only when they are differentiated."""

import os

import pytest

import vmapcheck
from twins import run
from vmapcheck._functions.derivations import DERIVATIONS

pytestmark = pytest.mark.parametrize(
    "seed", range(1, int(os.environ.get("VMAPCHECK_TEST_SEEDS", "1")) + 1)
)

# The wrong rules consult this, so it is copied into their scripts, where a test can flip it.
BROKEN = True
X, W = [0.5, -1.25, 2.0], [1.5, 0.75, -2.5]


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def jax():
    return pytest.importorskip("jax")


@pytest.fixture
def mx():
    return pytest.importorskip("mlx.core")


@pytest.fixture
def check(seed):
    def checked(fn, *args, axes=("positions",), **options):
        skip = set(vmapcheck.AXES) - set(axes)
        options = {"grad": True, "isolate": False, "time_limit": 3000, **options}
        return vmapcheck.check(fn, *args, skip=skip, seed=seed, **options)

    return checked


@pytest.fixture
def only(monkeypatch):
    """JAX compiles every case, so its tests leave out the derivatives that they are not about."""

    def keep(*titles):
        kept = [derivation for derivation in DERIVATIONS if derivation.title in titles]
        monkeypatch.setattr(vmapcheck._check, "DERIVATIONS", kept)

    return keep


@pytest.fixture
def tell_apart(check):
    def told_apart(make, *args, by, kind="values", owner="user", **options):
        """`by` has the titles of the derivatives that must fail, and no other may."""
        right = check(make(wrong=False), *args, strict=True, **options)
        assert right.ok, str(right)
        wrong = check(make(wrong=True), *args, **options)
        titles = {
            failure.function.partition(f" of {wrong.function}")[0] for failure in wrong.failures
        }
        assert titles == by and {failure.kind for failure in wrong.failures} == {kind}, str(wrong)
        for failure in wrong.failures:
            assert failure.owner == owner and failure.script, str(failure)
            assert_script_shows(failure)
        return wrong.failures

    return told_apart


def assert_script_shows(failure):
    if failure.kind == "error mismatch":
        assert failure.traceback, str(failure)
        with pytest.raises(ValueError, match="out_axes"):
            run(failure.script)
    else:
        assert not run(failure.script), str(failure)
    if failure.owner == "user":
        assert run(failure.script.replace("BROKEN = True", "BROKEN = False")), str(failure)


def torch_op(body, rule=None, pull=None):
    """`pull` takes the cotangents and the arguments, and gives the vjp."""
    import torch

    class Op(torch.autograd.Function):
        generate_vmap_rule = rule is None

        @staticmethod
        def forward(*args):
            return body(*args)

        @staticmethod
        def setup_context(ctx, inputs, output):
            ctx.save_for_backward(*inputs)

        @staticmethod
        def backward(ctx, *cotangents):
            return pull(*cotangents, *ctx.saved_tensors)

        if rule:
            vmap = staticmethod(lambda info, dims, *args: rule(args, dims))

    return Op.apply


def jax_op(body, rule):
    import jax
    from jax.extend.core import Primitive
    from jax.interpreters import ad, batching, mlir

    op = Primitive("op")
    op.def_impl(body)
    op.def_abstract_eval(lambda *args: args[-1])
    mlir.register_lowering(op, mlir.lower_fun(body, multiple_results=False))
    batching.primitive_batchers[op] = rule

    def jvp(primals, tangents):
        tangents = tuple(map(ad.instantiate_zeros, tangents))
        return op.bind(*primals), jax.jvp(body, tuple(primals), tangents)[1]

    ad.primitive_jvps[op] = jvp
    return op.bind


def mlx_op(body, rule):
    import mlx.core as mx

    op = mx.custom_function(body)
    op.vmap(rule)
    return op


def product_rule(arrays, constant, wrong):
    """The wrong one takes an argument that the lanes share for a constant."""

    def rule(args, dims):
        x, w = (
            (constant(x) if wrong and BROKEN else x) if dim is None else arrays.moveaxis(x, dim, 0)
            for x, dim in zip(args, dims)
        )
        return x * w, 0

    return rule


def product(x, w):
    return x * w


def product_vjp(cotangent, x, w):
    return cotangent * w, cotangent * x


def test_a_shared_argument_gets_the_gradient_of_every_lane_in_torch(torch, tell_apart):
    def make(wrong):
        op = torch_op(product, product_rule(torch, torch.detach, wrong), product_vjp)
        return lambda x, w: op(x.sin(), w).cos()

    (failure,) = tell_apart(make, torch.tensor(X), torch.tensor(W), by={"vjp of vmap"})
    assert failure.op == "Op" and "sin" not in failure.script


def test_a_shared_argument_gets_the_derivative_of_every_lane_in_jax(jax, only, tell_apart):
    def make(wrong):
        return jax_op(product, product_rule(jax.numpy, jax.lax.stop_gradient, wrong))

    only("vjp of vmap", "jvp of vmap")
    x, w = jax.numpy.array(X), jax.numpy.array(W)
    tell_apart(make, x, w, by={"vjp of vmap", "jvp of vmap"})


def test_a_shared_argument_gets_the_derivative_of_every_lane_in_mlx(mx, tell_apart):
    def make(wrong):
        return mlx_op(product, product_rule(mx, mx.stop_gradient, wrong))

    tell_apart(make, mx.array(X), mx.array(W), by={"vjp of vmap", "jvp of vmap"})


def test_an_output_may_go_unused_in_torch(torch, tell_apart):
    def make(wrong):
        class Batched(torch.autograd.Function):
            generate_vmap_rule = True
            forward = staticmethod(lambda x: (2 * x, 3 * x))
            setup_context = staticmethod(lambda ctx, *_: ctx.set_materialize_grads(False))

            @staticmethod
            def backward(ctx, first, second):
                if wrong and BROKEN and first is None:
                    return None
                return sum(n * g for n, g in ((2, first), (3, second)) if g is not None)

        return torch_op(
            lambda x: (2 * x, 3 * x),
            lambda args, dims: (Batched.apply(*args), dims * 2),
            lambda first, second, x: 2 * first + 3 * second,
        )

    (failure,) = tell_apart(make, torch.tensor(X), by={"vjp of vmap"})
    assert failure.function.endswith("with only result[1] used")


def test_an_output_may_go_unused_in_jax(jax, only, tell_apart):
    from jax.custom_derivatives import SymbolicZero
    from jax.extend.core import Primitive
    from jax.interpreters import ad, batching

    def body(x):
        return [2 * x, 3 * x]

    def make(wrong):
        def pull(_, cotangents):
            used = [(n, g) for n, g in zip((2, 3), cotangents) if not isinstance(g, SymbolicZero)]
            return (sum((2 if wrong and BROKEN and len(used) == 1 else n) * g for n, g in used),)

        batched = jax.custom_vjp(body)
        batched.defvjp(lambda x: (body(x.value), None), pull, symbolic_zeros=True)
        op = Primitive("pair")
        op.multiple_results = True
        op.def_impl(body)
        op.def_abstract_eval(lambda x: [x, x])
        ad.primitive_jvps[op] = lambda primals, tangents: (body(*primals), body(*tangents))
        batching.primitive_batchers[op] = lambda args, dims: (batched(*args), [*dims, *dims])
        return op.bind

    only("vjp of vmap")
    (failure,) = tell_apart(make, jax.numpy.array(X), by={"vjp of vmap"})
    assert failure.function.endswith("with only result[1] used")


def test_an_output_may_go_unused_in_mlx(mx, tell_apart):
    def body(x):
        return 2 * x, 3 * x

    def make(wrong):
        def pull(x, cotangents, outputs):
            first, second = cotangents
            is_used = mx.stop_gradient(first).any() if wrong and BROKEN else 1
            return is_used * (2 * first + 3 * second)

        batched = mx.custom_function(body)
        batched.vjp(pull)
        return mlx_op(body, lambda x, dim: (batched(x), (dim, dim)))

    (failure,) = tell_apart(make, mx.array(X), by={"vjp of vmap"})
    assert failure.function.endswith("with only result[1] used")


def clamping_rule(arrays, take, constant, wrong):
    """The wrong one passes no gradient back to the element that an index was clamped to."""

    def rule(args, dims):
        size = next(x.shape[dim] for x, dim in zip(args, dims) if dim is not None)
        index, x = (
            arrays.broadcast_to(x, (size, 3)) if dim is None else arrays.moveaxis(x, dim, 0)
            for x, dim in zip(args, dims)
        )
        safe = arrays.clip(index, 0, 2)
        picked = take(x, safe, 1)
        return arrays.where(
            index == safe, picked, constant(picked) if wrong and BROKEN else picked
        ), 0

    return rule


def test_a_clamped_index_keeps_its_gradient_in_torch(torch, tell_apart):
    def pull(cotangent, index, x):
        return None, torch.zeros_like(x).scatter_add(0, index.clip(0, 2), cotangent)

    def make(wrong):
        rule = clamping_rule(torch, torch.take_along_dim, torch.detach, wrong)
        return torch_op(lambda index, x: x.gather(0, index.clip(0, 2)), rule, pull)

    index, axes = torch.tensor([2, 0, 1]), ("positions", "bad_indices")
    (failure,) = tell_apart(make, index, torch.tensor(X), by={"vjp of vmap"}, axes=axes)
    assert failure.axes == ("bad_indices",)


def test_a_clamped_index_keeps_its_gradient_in_jax(jax, only, tell_apart):
    def make(wrong):
        rule = clamping_rule(jax.numpy, jax.numpy.take_along_axis, jax.lax.stop_gradient, wrong)
        return jax_op(lambda index, x: x[index.clip(0, 2)], rule)

    only("vjp of vmap")
    index, axes = jax.numpy.array([2, 0, 1]), ("positions", "bad_indices")
    (failure,) = tell_apart(make, index, jax.numpy.array(X), by={"vjp of vmap"}, axes=axes)
    assert failure.axes == ("bad_indices",)


def square(x):
    return x * x


def square_vjp(cotangent, x):
    return 2 * x * cotangent


def square_rule(constant, wrong):
    """The wrong one has the value and the slope of the square, and no curvature."""

    def rule(args, dims):
        at = constant(args[0]) if wrong and BROKEN else args[0]
        return at * (2 * args[0] - at), dims[0]

    return rule


def test_a_rule_has_the_second_derivative_of_its_op_in_torch(torch, tell_apart):
    def make(wrong):
        return torch_op(square, square_rule(torch.detach, wrong), square_vjp)

    tell_apart(make, torch.tensor(X), by={"vjp of vjp of vmap"})


def test_a_rule_has_the_second_derivative_of_its_op_in_jax(jax, only, tell_apart):
    def make(wrong):
        return jax_op(square, square_rule(jax.lax.stop_gradient, wrong))

    only("vjp of vmap", "jvp of vjp of vmap", "vjp of vjp of vmap")
    tell_apart(make, jax.numpy.array(X), by={"jvp of vjp of vmap"})


def test_a_rule_has_the_second_derivative_of_its_op_in_mlx(mx, tell_apart):
    def make(wrong):
        rule = square_rule(mx.stop_gradient, wrong)
        return mlx_op(square, lambda x, dim: rule([x], [dim]))

    tell_apart(make, mx.array(X), by={"jvp of vjp of vmap"})


def test_the_backward_of_a_backward_is_batched(torch, tell_apart):
    def make(wrong):
        def rule(args, dims):
            return 2 * (args[0].flip(dims[0]) if wrong and BROKEN else args[0]), dims[0]

        twice = torch_op(lambda x: 2 * x, rule)
        slope = torch_op(lambda x: 2 * x, pull=lambda cotangent, x: twice(cotangent))
        return torch_op(square, pull=lambda cotangent, x: cotangent * slope(x))

    tell_apart(make, torch.tensor(X), by={"vjp of vjp"})


def test_a_backward_pass_that_builds_no_graph_is_batched(torch, tell_apart):
    def make(wrong):
        def pull(cotangent, x):
            if wrong and BROKEN and not torch.is_grad_enabled():
                return (2 * x).mul_(cotangent)
            return 2 * x * cotangent

        return torch_op(square, pull=pull)

    tell_apart(make, torch.tensor(X), by={"autograd.grad"}, kind="cannot be batched", owner="torch")


def test_a_jacobian_is_batched_as_torch_does_it(torch, tell_apart):
    """The wrong rule takes a batch as long as a lane, which a basis is, for a shared matrix."""

    def make(wrong):
        def rule(args, dims):
            rows = args[0].movedim(dims[0], 0)
            is_confused = wrong and BROKEN and rows.shape == (3, 3)
            return (rows.cumsum(0) if is_confused else running_sum(rows)), 0

        def running_sum(x):
            return x.cumsum(-1)

        summed = torch_op(
            running_sum, rule, lambda cotangent, x: cotangent.flip(-1).cumsum(-1).flip(-1)
        )
        return torch_op(
            lambda x: x.flip(-1).cumsum(-1).flip(-1), pull=lambda cotangent, x: summed(cotangent)
        )

    tell_apart(make, torch.tensor(X), by={"jacrev"})


def test_the_result_stays_unbatched_under_jacfwd_in_jax(jax, only, tell_apart):
    def make(wrong):
        @jax.custom_batching.custom_vmap
        def fused(x, tangent):
            return x * x, 2 * x * tangent

        @fused.def_vmap
        def _(size, batched, x, tangent):
            y, slope = jax.numpy.broadcast_arrays(x * x, 2 * x * tangent)
            is_batched = batched[0] or (wrong and BROKEN)
            return (y if is_batched else x * x, slope), (is_batched, True)

        op = jax.custom_jvp(square)
        op.defjvp(lambda primals, tangents: fused(*primals, *tangents))
        return op

    only("jvp", "jacfwd")
    (failure,) = tell_apart(make, jax.numpy.array(X), by={"jacfwd"}, kind="error mismatch")
    assert "jax.jacfwd" in failure.script


def test_a_wrong_rule_is_reported_once_for_all_derivatives_of_vmap(torch, check):
    op = torch_op(square, lambda args, dims: (square(args[0].flip(dims[0])), dims[0]), square_vjp)
    result = check(op, torch.tensor(X))
    assert not any("vmap of" in failure.function for failure in result.failures), str(result)
    assert any("also shows in its vjp of vmap" in note for note in result.notes), str(result)


def test_the_gradients_of_two_inputs_that_fail_differently_are_two_failures(torch, check):
    class Batched(torch.autograd.Function):
        forward = staticmethod(lambda x, w: x * w)
        setup_context = staticmethod(lambda *_: None)

        @staticmethod
        def backward(ctx, cotangent):
            raise NotImplementedError("of x" if ctx.needs_input_grad[0] else "of w")

    def rule(args, dims):
        return Batched.apply(
            *(x if dim is None else x.movedim(dim, 0) for x, dim in zip(args, dims))
        ), 0

    result = check(torch_op(product, rule, product_vjp), torch.tensor(X), torch.tensor(W))
    errors = [failure.traceback.split()[-1] for failure in result.failures]
    assert sorted(errors) == ["w", "x"], str(result)


def test_a_backward_that_cannot_be_differentiated_blames_no_rule(torch, check):
    def pull(cotangent, x):
        return 2 * x.detach() * cotangent

    op = torch_op(square, lambda args, dims: (square(*args), dims[0]), pull)
    result = check(lambda x: op(x).sin(), torch.tensor(X), strict=True)
    assert result.ok and any("finite differences" in note for note in result.notes), str(result)


def test_in_a_second_derivative_the_fault_of_anothers_op_is_a_warning(torch, check):
    slope = torch_op(
        lambda x: 2 * x, pull=lambda cotangent, x: torch.full_like(x, 2).mul_(cotangent)
    )
    op = torch_op(square, pull=lambda cotangent, x: cotangent * slope(x))
    result = check(op, torch.tensor(X))
    assert result.ok and {x.function for x in result.warnings} == {"vjp of vjp of Op"}, str(result)


def test_exhaustive_turns_derivatives_on_and_needs_none(torch, check):
    wrong = torch_op(product, product_rule(torch, torch.detach, wrong=True), product_vjp)
    args, exhaustive = (torch.tensor(X), torch.tensor(W)), {"profile": "exhaustive", "grad": None}
    assert not check(wrong, *args, **exhaustive)
    assert check(wrong, *args, profile="exhaustive", grad=False)
    result = check(torch.argmax, torch.tensor(X), **exhaustive)
    assert result.ok and any("was not checked" in note for note in result.notes), str(result)
    assert not check(torch.argmax, torch.tensor(X))


def test_another_packages_fault_away_from_the_example_is_one_warning(torch, check):
    result = check(
        lambda x: x.sin().reshape(-1), torch.ones(2, 3), axes=("positions", "empty_batch")
    )
    assert result.ok and not any("vmap of" in warning.function for warning in result.warnings)


@pytest.mark.parametrize("peculiar", ["writes", "random"])
def test_what_is_more_than_a_function_of_its_lane_raises_no_false_alarm(torch, check, peculiar):
    fn, options = {
        "writes": (lambda x, w: x.mul_(w).sin(), {"in_dims": 0}),
        "random": (lambda x, w: torch.dropout(x, 0.5, True) * w, {"randomness": "same"}),
    }[peculiar]
    result = check(fn, torch.tensor(X), torch.tensor(W), **options)
    assert result.ok, str(result)
