"""A failure names the op at fault, and only some differences in others' ops are mere warnings."""

import contextlib
import inspect
import itertools
import os
import subprocess
import sys

import pytest

import vmapcheck

SERIAL = itertools.count()


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def jax():
    return pytest.importorskip("jax")


@pytest.fixture
def mx():
    return pytest.importorskip("mlx.core")


def check(fn, *args, only=(), **options):
    return vmapcheck.check(fn, *args, skip=set(vmapcheck.AXES) - {"positions", *only}, **options)


def line_of(function, text):
    lines, first = inspect.getsourcelines(function)
    return f"{__file__}:{first + next(i for i, line in enumerate(lines) if text in line)}"


def error_of(script):
    """The last line that it prints in a fresh interpreter."""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=False
    )
    assert done.returncode == 1, script
    return done.stderr.strip().splitlines()[-1]


def torch_op(torch, rule):
    """It doubles. `rule` is given the batch in front."""
    name = f"blame::op{next(SERIAL)}"
    op = torch.library.custom_op(
        name, lambda x: x * 2, mutates_args=(), schema="(Tensor x) -> Tensor"
    )
    op.register_vmap(lambda info, dims, x: (rule(x.movedim(dims[0], 0)), 0))
    return op


def jax_op(jax, rule):
    @jax.custom_batching.custom_vmap
    def double(x):
        return x * 2

    double.def_vmap(lambda size, batched, x: (rule(x), True))
    return double


def mlx_op(mx, rule):
    @mx.custom_function
    def double(x):
        return x * 2

    double.vmap(lambda x, axis: (rule(mx.moveaxis(x, axis, 0)), 0))
    return double


def right(x):
    return x * 2


def mixing(x):
    return x * 2 + x[:1] - x[-1:]


def wrong_if_empty(x):
    return x.reshape(len(x), -1).reshape(x.shape) * 2


def spreading_nan(x):
    return x * 2 + x.sum() * 0


def test_an_op_in_a_deep_model_is_named_and_gets_a_short_script(torch):
    op = torch_op(torch, mixing)

    class Middle(torch.nn.Module):
        def forward(self, x):
            return op(x)

    layers = [layer for _ in range(10) for layer in (torch.nn.Linear(64, 64), torch.nn.Tanh())]
    model = torch.nn.Sequential(*layers[:3], Middle(), *layers[3:])
    (failure,) = check(model, torch.randn(8, 64)).failures
    assert (failure.op, failure.owner) == (op._qualname, "user")
    assert failure.where == line_of(Middle.forward, "op(x)") and failure.where in str(failure)
    assert failure.id and not failure.traceback
    assert len(failure.script) < 1000 and "Linear" not in failure.script
    assert error_of(failure.script) == "AssertionError"


def test_a_frameworks_fault_at_batch_size_0_is_a_brief_warning(torch):
    def scaled(x, s):
        y = x.sin()
        return y * s

    args = scaled, torch.randn(3), torch.tensor(2.0)
    result = check(*args, only=["empty_batch"])
    (warning,) = result.warnings
    assert result.ok and not result.failures
    assert (warning.op, warning.owner) == ("torch.Tensor.mul", "torch")
    assert warning.where == line_of(scaled, "y * s") and "y * s" in warning.traceback
    assert "sin" not in warning.script and "torch.vmap" in warning.script
    assert str(warning) in str(result) and len(str(warning).splitlines()) == 4
    assert "torch_empty_batch_scalar.py" in str(warning)
    strict = check(*args, only=["empty_batch"], strict=True)
    assert not strict.warnings and [failure.id for failure in strict.failures] == [warning.id]


def test_a_frameworks_fault_on_the_call_as_given_is_a_failure(torch):
    (failure,) = check(torch.nn.LSTM(16, 32), torch.randn(5, 16)).failures
    assert (failure.op, failure.owner) == ("torch.lstm", "torch")
    assert "rnn.py" in failure.where and "rnn.py" in failure.traceback
    assert "vmapcheck/" not in failure.traceback and len(failure.script) < 3000
    assert "aten::lstm" in error_of(failure.script)


def conv_first(torch, op):
    return lambda x, s: op(torch.conv1d(x, torch.ones(2, 2, 1))) + s.sum()


HIDING_PLACES = {
    "after an op that raises": lambda torch, op: lambda x, s: op(x * s),
    "after an op of the wrong shape": conv_first,
    "on another input": lambda torch, op: lambda x, s: (op(x), s * torch.ones(3)),
    "on a later input": lambda torch, op: lambda x, s: (x.reshape(-1), op(s[None])),
}


@pytest.mark.parametrize("place", HIDING_PLACES)
def test_own_rule_at_batch_size_0_does_not_hide_behind_the_framework(torch, place):
    def checked(op):
        function = HIDING_PLACES[place](torch, op)
        return check(function, torch.randn(1, 2, 3), torch.tensor(2.0), only=["empty_batch"])

    wrong = torch_op(torch, wrong_if_empty)
    assert {(f.op, f.owner) for f in checked(wrong).failures} == {(wrong._qualname, "user")}
    result = checked(torch_op(torch, right))
    assert result.ok and {warning.owner for warning in result.warnings} == {"torch"}


def adding(torch, fault, in_dims):
    """Its rule applies `fault`, which doubles, only at these in-dims."""

    def rule(info, dims, *inputs):
        a, b = (x[None] if dim is None else x.movedim(dim, 0) for x, dim in zip(inputs, dims))
        return (fault if tuple(dims) == in_dims else right)(a + b), 0

    name, schema = f"blame::op{next(SERIAL)}", "(Tensor a, Tensor b) -> Tensor"
    op = torch.library.custom_op(name, lambda a, b: (a + b) * 2, mutates_args=(), schema=schema)
    op.register_vmap(rule)
    return op


@pytest.mark.parametrize("in_dims", [(1, 1), (None, 2), (2, 0)])
def test_own_rule_at_batch_size_0_does_not_hide_at_other_in_dims(torch, in_dims):
    def checked(fault):
        op, x = adding(torch, fault, in_dims), torch.randn(3, 4)
        return check(lambda a, b: op(a, b).reshape(-1), x, x + 1, only=["empty_batch"])

    assert {failure.owner for failure in checked(wrong_if_empty).failures} == {"user"}
    assert checked(right).ok


def test_own_rule_on_poison_does_not_hide_at_other_in_dims(torch):
    def checked(fault):
        op, x = adding(torch, fault, (1, 1)), torch.randn(3, 3)
        return check(lambda a, b: torch.linalg.svdvals(op(a, b)), x, x + 1, only=["poison"])

    assert {failure.owner for failure in checked(spreading_nan).failures} == {"user"}
    assert checked(right).ok


def test_own_rule_is_found_after_an_op_with_no_rule(torch):
    op, lstm = torch_op(torch, mixing), torch.nn.LSTM(2, 3)
    (failure,) = check(lambda x: op(lstm(x)[0]), torch.randn(4, 2)).failures
    assert failure.op == op._qualname and "torch.lstm" in failure.details


@pytest.mark.parametrize("order", [1, -1])
def test_own_rule_on_poison_does_not_hide_behind_the_framework_on_another_input(torch, order):
    def checked(rule):
        op = torch_op(torch, rule)

        def function(*args):
            a, x = args[::order]
            return torch.linalg.svdvals(a), op(x)

        return check(function, *(torch.randn(3, 3), torch.randn(3))[::order], only=["poison"])

    assert {failure.owner for failure in checked(spreading_nan).failures} == {"user"}
    assert checked(right).ok


def autograd_function(torch, forward_rule, in_backward):
    class Double(torch.autograd.Function):
        @staticmethod
        def forward(x):
            return x * 2

        @staticmethod
        def setup_context(ctx, inputs, output):
            pass

        @staticmethod
        def backward(ctx, grad):
            return in_backward(grad)

        @staticmethod
        def vmap(info, dims, x):
            return forward_rule(x.movedim(dims[0], 0)), 0

    return Double.apply


def test_a_rule_is_found_in_a_backward_pass(torch):
    inner = autograd_function(torch, mixing, right)

    def in_backward(grad):
        return inner(grad)

    outer = autograd_function(torch, right, in_backward)
    (failure,) = check(torch.func.grad(lambda x: outer(x).sin().sum()), torch.randn(3)).failures
    assert (failure.op, failure.owner) == ("Double", "user")
    assert failure.where == line_of(in_backward, "inner(grad)")
    assert "grad(" not in failure.script.replace("in_backward(grad)", "")


def test_a_built_in_backward_is_blamed_on_the_line_of_its_op(torch):
    def loss(x):
        y = x.unfold(0, 2, 1)
        return (y * y).sum()

    (failure,) = check(torch.func.grad(loss), torch.randn(4), fallback=False).failures
    assert failure.op == "backward of torch.Tensor.unfold"
    assert failure.where == line_of(loss, "unfold") and "torch.func.vjp" in failure.script


def test_a_generated_rule_is_looked_into(torch):
    def scale(x, s):
        return x * s

    class Scale(torch.autograd.Function):
        generate_vmap_rule = True
        forward = staticmethod(scale)
        setup_context = staticmethod(lambda ctx, inputs, output: None)

    result = check(Scale.apply, torch.randn(3), torch.tensor(2.0), only=["empty_batch"])
    assert result.ok and [warning.where for warning in result.warnings] == [line_of(scale, "x * s")]


def test_a_difference_in_no_op_is_a_failure_only_if_an_own_rule_ran(torch):
    def checked(op):
        def function(x):
            is_batched = torch._C._functorch.is_batchedtensor(x)
            if is_batched and not torch._C._functorch.get_unwrapped(x).numel():
                raise ValueError("empty")
            return op(x).sin()

        return check(function, torch.randn(3), only=["empty_batch"])

    assert [(f.op, f.owner) for f in checked(torch_op(torch, right)).failures] == [("", "user")]
    assert [(w.op, w.owner) for w in checked(torch.cos).warnings] == [("", "")]


def test_a_rule_that_the_user_has_registered_on_a_built_in_op_is_their_own(torch):
    library = torch.library.Library("aten", "FRAGMENT")

    def rule(info, dims, x, *args):
        lanes = [torch.histc(lane, *args) for lane in x.unbind(dims[0])]
        return torch.stack(lanes), 0

    def within(x):
        return torch.histc(x, 3)

    torch.library.register_vmap("aten::histc", rule, lib=library)
    try:
        (failure,) = check(within, torch.randn(4), only=["empty_batch"], isolate=False).failures
    finally:
        library._destroy()
    assert failure.owner == "user" and not failure.script and "registered" in str(failure)


def test_such_a_rule_is_seen_in_the_backward_of_another_op(torch):
    library = torch.library.Library("aten", "FRAGMENT")

    def rule(info, dims, grad, *args):
        lanes = [torch.ops.aten.unfold_backward(lane, *args) for lane in grad.unbind(dims[0])]
        return torch.stack(lanes), 0

    gradient = torch.func.grad(lambda x: x.unfold(0, 2, 1).sin().sum())
    torch.library.register_vmap("aten::unfold_backward", rule, lib=library)
    try:
        (failure,) = check(gradient, torch.randn(4), only=["empty_batch"], isolate=False).failures
    finally:
        library._destroy()
    assert (failure.op, failure.owner) == ("backward of torch.Tensor.unfold", "user")


def test_an_op_whose_error_the_function_catches_is_not_blamed(torch):
    def function(x):
        with contextlib.suppress(RuntimeError):
            x.sum().item()
        return x.nonzero()

    assert [f.op for f in check(function, torch.randn(3)).failures] == ["torch.Tensor.nonzero"]


def test_own_rule_that_is_right_only_on_whole_numbers_fails_from_such_an_example(torch):
    op = torch_op(torch, lambda x: x.round() * 2)
    result = check(op, torch.tensor([1.0, -2]), only=["poison"])
    assert {failure.owner for failure in result.failures} == {"user"} and not result.warnings


@pytest.mark.parametrize(
    ("hidden", "example"),
    [
        (lambda x: x.round(), [1.0, 4, 2]),
        (lambda x: x.sort().values, [0.5, 2.5, 3.5]),
        (lambda x: x.sort().values, [1, 4, 9]),
    ],
)
def test_a_form_does_not_hide_an_own_rules_fault_from_a_quick_check(torch, hidden, example):
    op = torch_op(torch, lambda x: hidden(x) * 2)
    result = vmapcheck.check(op, torch.tensor(example), profile="quick")
    assert {failure.owner for failure in result.failures} == {"user"}


def test_rounding_in_a_right_rule_is_not_blamed(torch):
    close = torch_op(torch, lambda x: x / 3 * 6.0000005)
    wrong = torch_op(torch, mixing)
    (failure,) = check(lambda x: wrong(close(x)), torch.randn(5)).failures
    assert failure.op == wrong._qualname


def test_a_rule_is_the_users_if_it_is_in_the_package_of_the_function(torch, tmp_path, monkeypatch):
    (folder := tmp_path / "site-packages").mkdir()
    (folder / "blame_ops.py").write_text(
        "import torch\n"
        "@torch.library.custom_op('blame_ops::flat', mutates_args=())\n"
        "def flat(x: torch.Tensor) -> torch.Tensor:\n"
        "    return x.flatten().clone()\n"
        "flat.register_vmap(lambda info, dims, x: "
        "(x.movedim(dims[0], 0).reshape(info.batch_size, -1).clone(), 0))\n"
        "def model(x):\n"
        "    return flat(x).sin()\n"
    )
    monkeypatch.syspath_prepend(folder)
    package = __import__("blame_ops")

    def owners(fn):
        result = check(fn, torch.randn(2, 3), only=["empty_batch"])
        return [f.owner for f in result.failures], [w.owner for w in result.warnings]

    for fn in package.model, package.flat, torch.ops.blame_ops.flat:
        assert owners(fn) == (["user"], [])
    assert owners(lambda x: -package.model(x)) == ([], ["blame_ops"])


def test_a_crash_is_put_down_to_its_op(torch):
    op = torch_op(torch, lambda x: os.abort())

    def function(x):
        return op(x.sin()).cos()

    (failure,) = check(function, torch.randn(2), isolate=True, profile="quick").failures
    assert (failure.kind, failure.op, failure.owner) == ("crash", op._qualname, "user")
    assert failure.where == line_of(function, "op(x")


def test_a_plain_call_that_crashes_on_a_made_up_value_is_a_warning(torch):
    op = torch_op(torch, right)

    def function(x):
        if not torch._C._functorch.is_batchedtensor(x) and x.isnan().any():
            os.abort()
        return op(x)

    result = check(function, torch.randn(2), only=["poison"], isolate=True)
    assert result.ok and "values that the check made up" in result.warnings[0].headline


def test_a_script_that_would_not_reproduce_is_withheld(torch):
    def rule(x):
        return x * (2 if globals()["__name__"] == "__main__" else 3)

    (failure,) = check(torch_op(torch, rule), torch.randn(3)).failures
    assert not failure.script and "does not show the failure" in str(failure)
    assert "reproduces" not in str(failure) and f"({failure.count} cases)" in str(failure)


JAX_PLACES = {
    "jit": lambda jax, f: jax.jit(lambda x: f(x + 1)),
    "scan": lambda jax, f: jax.jit(
        lambda x: jax.lax.scan(lambda c, y: (f(c) + y, c), x, jax.numpy.ones(2))[0]
    ),
    "while": lambda jax, f: jax.jit(
        lambda x: jax.lax.while_loop(lambda s: s[0] < 2, lambda s: (s[0] + 1, f(s[1])), (0, x))[1]
    ),
    "cond": lambda jax, f: lambda x: jax.lax.cond(x > -9, f, jax.numpy.sin, x),
    "checkpoint": lambda jax, f: jax.checkpoint(lambda x: f(x) + 1),
    "custom_jvp": lambda jax, f: (g := jax.custom_jvp(f), g.defjvp(lambda p, t: (f(*p), *t)))[0],
    "backward": lambda jax, f: (
        g := jax.custom_vjp(lambda x: x * 2),
        g.defvjp(lambda x: (x * 2, None), lambda _, cotangent: (f(cotangent),)),
        jax.grad(lambda x: jax.numpy.sin(g(x)).sum()),
    )[-1],
}


@pytest.mark.parametrize("place", JAX_PLACES)
def test_a_rule_is_found_inside_jaxs_transforms(jax, place):
    op = jax_op(jax, mixing)

    def layer(x):
        return op(x)

    (failure,) = check(
        JAX_PLACES[place](jax, layer), jax.numpy.array(1.5), profile="quick"
    ).failures
    assert failure.op.startswith("custom_vmap") and failure.owner == "user"
    assert failure.where == line_of(layer, "op(x)")
    assert "layer" not in failure.script and "def_vmap" in failure.script


def test_jaxs_fault_at_batch_size_0_is_a_warning_unless_an_own_rule_is_wrong(jax):
    def checked(rule):
        op = jax_op(jax, rule)
        sequential = jax.custom_batching.sequential_vmap(lambda x: x + 1)

        def function(x):
            first = jax.lax.while_loop(lambda y: y.sum() < 1, lambda y: abs(y) + 1, x)
            bits = jax.lax.rng_bit_generator(jax.numpy.zeros(4, "uint32") + (x[0] > 9), (3,))[0]
            return op(sequential(first) + bits[0] * 0)

        return check(jax.jit(function), jax.numpy.array([1.0, -2, 3]), only=["empty_batch"])

    assert {failure.owner for failure in checked(wrong_if_empty).failures} == {"user"}
    result = checked(right)
    assert result.ok and {warning.owner for warning in result.warnings} == {"jax"}, result


def test_a_primitive_with_a_stock_rule_is_its_authors(jax):
    from jax.extend.core import Primitive
    from jax.interpreters import batching

    centre = Primitive("centre")
    centre.def_impl(lambda x: x - x.mean())
    batching.defvectorized(centre)
    (failure,) = check(lambda x: centre.bind(x) + 1, jax.numpy.array([1.0, -2, 3])).failures
    assert (failure.op, failure.owner) == ("centre", "user")


def test_a_rule_in_an_installed_packages_wrapper_is_still_its_authors(jax):
    from jax.extend.core import Primitive
    from jax.interpreters import batching

    library = {}
    text = "def wrap(f): return lambda *args: f(*args)\ndef double(x): return x * 2"
    exec(compile(text, "/site-packages/helpers.py", "exec"), library)
    double = Primitive("double")
    double.def_impl(library["double"])
    batching.primitive_batchers[double] = library["wrap"](lambda x, d: (wrong_if_empty(*x), *d))
    result = check(
        lambda x: -double.bind(x), jax.numpy.ones(()), only=["empty_batch"], isolate=False
    )
    assert [(failure.op, failure.owner) for failure in result.failures] == [("double", "user")]


def test_mlx_names_its_own_op_and_the_users(mx):
    def striding(x):
        return mx.as_strided(mx.exp(x), (2,), (2,)) + 1

    x = mx.array([1.0, -2, 3])
    failure = check(striding, x).failures[0]
    assert (failure.op, failure.owner) == ("mx.as_strided", "mlx")
    assert failure.where == line_of(striding, "mx.as_strided") and "exp" not in failure.script
    op = mlx_op(mx, mixing)
    compiled = mx.compile(lambda x: op(mx.as_strided(x, (2,), (2,))).sum())
    (failure,) = check(compiled, x).failures
    assert (failure.op, failure.owner) == ("double", "user") and "as_strided" in failure.details
