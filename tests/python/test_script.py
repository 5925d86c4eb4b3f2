"""Each script is run: it must fail while a rule is wrong, and pass once that is mended."""

import atexit
import ctypes
import dataclasses
import functools
import itertools
import os
import subprocess
import sys
import types
from typing import NamedTuple

import numpy as np
import pytest

import vmapcheck
from twins import check_whole
from vmapcheck import _frameworks
from vmapcheck._arrays.host import STORAGE, Host, Staged, Strided
from vmapcheck._script import tensors
from vmapcheck._script.program import Program
from vmapcheck._script.values import Values

# The rules below consult this, so it is copied into their scripts, where `run` can flip it.
BROKEN = True

SERIAL = itertools.count()


class Pair(NamedTuple):
    left: object
    right: object


@pytest.fixture
def torch():
    torch = pytest.importorskip("torch")
    yield torch
    torch._C._functorch._set_vmap_fallback_enabled(True)


@pytest.fixture
def jax():
    return pytest.importorskip("jax")


@pytest.fixture
def mx():
    return pytest.importorskip("mlx.core")


def run(script):
    exec(script, {"__name__": "__main__"})


def mend(script):
    assert "BROKEN = True" in script
    return script.replace("BROKEN = True", "BROKEN = False")


def scripts_of(fn, *args, only=(), **options):
    """By kind of failure. `only` names the axes that are wanted besides the positions."""
    skip = set(vmapcheck.AXES) - {"positions", *only}
    failures = check_whole(fn, *args, skip=skip, **options).failures
    for failure in failures:
        assert "vmapcheck" not in failure.script and "pytest" not in failure.script
    return {failure.kind: failure.script for failure in reversed(failures)}


def assert_reproduces(script, error=AssertionError):
    with pytest.raises(error):
        run(script)
    run(mend(script))


def custom_op(torch, body, wrong, right=None, schema="(Tensor x) -> Tensor", mutates=()):
    """Its rule hands `wrong` the tensor with the batch in front."""
    name = f"scripts::op{next(SERIAL)}"
    op = torch.library.custom_op(name, body, mutates_args=mutates, schema=schema)
    right = right or body

    def rule(info, in_dims, x):
        result = (wrong if BROKEN else right)(x.movedim(in_dims[0], 0))
        return result, None if result is None else 0

    torch.library.register_vmap(op, rule)
    return op


def double(x):
    return x * 2


def test_script_of_a_decorated_op_is_short_and_prints_both_sides(torch, capsys):
    unrelated = torch.ones(7)

    @torch.library.custom_op("scripts::center", mutates_args=())
    def center(x: torch.Tensor) -> torch.Tensor:
        return x - x.mean()

    @center.register_vmap
    def _(info, in_dims, x):
        x = x.movedim(in_dims[0], 0)
        return x - (x.mean() if BROKEN else x.mean(1, keepdim=True)), 0

    script = scripts_of(center, unrelated[:3] * torch.arange(3))["values"]
    assert script.startswith(f"# PyTorch {torch.__version__}\nimport torch\n")
    assert len(script.splitlines()) < 25 and "unrelated" not in script
    assert_reproduces(script)
    printed = capsys.readouterr().out
    assert "loop:" in printed and "vmap:" in printed


def test_script_of_a_custom_ops_backward_takes_the_vjp_without_torch_func(torch):
    backward = custom_op(torch, double, lambda x: x.flip(0) * 2)
    forward = custom_op(torch, double, double)
    forward.register_autograd(lambda ctx, cotangent: backward(cotangent))
    script = scripts_of(forward, torch.tensor([1.0, -2.0]), grad=True)["values"]
    assert "torch.autograd.grad" in script
    assert_reproduces(script)


def write_past_the_end(x):
    x.as_strided((1,), (1,), x.storage_offset() + x.numel()).fill_(7)
    return x * 2


def lose_memory(x):
    ctypes.pythonapi.PyMem_RawMalloc(ctypes.c_size_t(4096))
    return x * 2


WRONG_RULES = {
    "lanes reversed": ("values", lambda x: x.flip(0) * 2, ()),
    "lost precision": ("values", lambda x: (x * 2).half().float(), ()),
    "shared maximum": ("values", lambda x: x * 2 + x.max() * 0, ["poison"]),
    "layout": ("values", lambda x: x * (2 if not x.storage_offset() else 3), ["layouts"]),
    "narrow lane number": (
        "values",
        lambda x: x[[i % 256 for i in range(len(x))]] * 2,
        ["wide_batch"],
    ),
    "last chunk": ("values", lambda x: x * (2 if len(x) > 1 else 3), ["chunks"]),
    "squeeze": ("shape", lambda x: x[:, None] * 2, ()),
    "empty batch": ("shape", lambda x: x * 2 if len(x) else x[:, :0], ["empty_batch"]),
    "dtype": ("dtype", lambda x: x.double() * 2, ()),
    "overwritten input": ("aliasing", lambda x: x.mul_(2).clone(), ()),
    "overrun": ("memory", write_past_the_end, ()),
    "leak": ("memory", lose_memory, ["leaks"]),
}


@pytest.mark.parametrize("fault", WRONG_RULES)
def test_script_fails_until_the_rule_is_mended(torch, fault):
    kind, wrong, axes = WRONG_RULES[fault]
    op = custom_op(torch, double, wrong)
    assert_reproduces(scripts_of(op, torch.tensor([0.3, -1.7, 2.1]), only=axes)[kind])


def test_script_of_a_nan_that_is_dropped(torch):
    op = custom_op(torch, double, lambda x: x.nan_to_num(0, torch.inf, -torch.inf) * 2)
    x = torch.tensor([1.0, -2])
    assert_reproduces(scripts_of(lambda x, y: op(x) * y, x, x, only=["masking"])["values"])


def test_script_tolerates_rounding(torch):
    op = custom_op(torch, double, lambda x: x * 2.01, lambda x: x / 3 * 6.0000005)
    assert_reproduces(scripts_of(op, torch.tensor([0.3, -1.7, 2.1]))["values"])


@pytest.mark.parametrize("dtype", ["float32", "complex64"])
def test_script_holds_no_large_element_to_a_small_ones_allowance(torch, dtype):
    scale = torch.tensor([1e-3, 1e6, 1e6])
    op = custom_op(torch, double, lambda x: x * 3, lambda x: x / 3 * 6.0000005)
    x = torch.tensor([0.3, -1.7, 2.1]).to(getattr(torch, dtype))
    assert_reproduces(scripts_of(lambda x: op(x) * scale, x)["values"])


def test_script_of_an_error_under_vmap_raises_it(torch):
    op = custom_op(torch, double, lambda x: x.reshape(len(x), -1) * 2)
    scripts = scripts_of(op, torch.ones(3), only=["empty_batch"])
    assert_reproduces(scripts["error mismatch"], RuntimeError)


def test_script_of_an_error_in_the_loop_alone(torch):
    def finite(x):
        if x.isnan().any():
            raise ValueError("NaN")
        return x * 2

    op = custom_op(torch, finite, double)
    assert_reproduces(scripts_of(op, torch.ones(3), only=["poison"])["error mismatch"])


def test_script_of_nested_levels(torch):
    if torch.__version__ < "2.6":
        pytest.skip("PyTorch 2.5 cannot nest vmap over an op with `register_vmap`")
    is_batched = torch._C._functorch.is_batchedtensor
    op = custom_op(torch, double, lambda x: x * (3 if is_batched(x) else 2))
    assert_reproduces(scripts_of(op, torch.tensor([1.0, -2]), only=["nesting"])["values"])


def test_script_of_an_idle_level(torch):
    def deep(x):
        return x * (3 if BROKEN and (torch._C._functorch.maybe_current_level() or 0) > 1 else 2)

    script = scripts_of(deep, torch.tensor([1.0, -2]), only=["idle_level"])["values"]
    assert "torch.zeros(" in script
    assert_reproduces(script)


def test_script_of_an_in_place_op(torch):
    def double_(x):
        x.mul_(2)

    def first_lane_only(x):
        x[0].mul_(2)

    op = custom_op(torch, double_, first_lane_only, schema="(Tensor(a!) x) -> ()", mutates=["x"])
    assert_reproduces(scripts_of(op, torch.tensor([1.0, -2]))["values"])


def test_script_of_a_result_that_should_be_no_view(torch):
    op = custom_op(torch, lambda x: x.clone(), lambda x: x)
    assert_reproduces(scripts_of(op, torch.tensor([1.0, -2]))["aliasing"])


def test_script_of_what_cannot_be_batched(torch):
    scripts = scripts_of(lambda x: x * (x[0].item() if BROKEN else x[0]), torch.ones(2))
    assert_reproduces(scripts["cannot be batched"], RuntimeError)


def test_script_switches_the_fallback_off(torch):
    scripts = scripts_of(lambda x: x.histc(3) if BROKEN else x + 1, torch.ones(2), fallback=False)
    assert_reproduces(scripts["cannot be batched"], RuntimeError)


def test_script_of_a_crash_runs_on_its_own(mx):
    def exits_under_vmap(x):
        try:
            x.tolist()
        except ValueError:
            if BROKEN:
                os._exit(9)
        return x * 2

    script = scripts_of(exits_under_vmap, mx.array(1.0), isolate=True)["crash"]
    for text, status in ((script, 9), (mend(script), 0)):
        done = subprocess.run([sys.executable, "-I", "-c", text], capture_output=True, check=False)
        assert done.returncode == status and b"loop:" in done.stdout, done.stderr


def test_script_keeps_nested_arguments_and_keywords(torch):
    op = custom_op(torch, double, lambda x: x.flip(0) * 2)

    def model(params, pair, *, scale, shift):
        return {"sum": pair.left + pair.right, "rest": [None, op(params["w"]) * scale + shift]}

    x = torch.tensor([1.0, -2])
    kwargs = {"scale": 0.5, "shift": x}
    script = scripts_of(model, {"w": x, "n": 3}, Pair(x, 2), kwargs=kwargs)["values"]
    assert "{'w': params_w, 'n': 3}, Pair(pair_0, 2), scale=0.5" in script
    assert_reproduces(script)


def test_script_uses_the_given_comparison(torch):
    op = custom_op(torch, double, lambda x: x * 3, lambda x: x * -2)

    def same_size(a, b):
        torch.testing.assert_close(a["y"].abs(), b["y"].abs())

    x = torch.tensor([1.0, -2])
    assert_reproduces(scripts_of(lambda x: {"x": -x, "y": op(x)}, x, compare=same_size)["values"])


def test_script_of_the_derivatives_of_an_autograd_function(torch):
    skew = custom_op(torch, double, lambda x: x.flip(0) * 2)

    class Double(torch.autograd.Function):
        generate_vmap_rule = True

        @staticmethod
        def forward(x, n):
            return x * 2

        @staticmethod
        def setup_context(ctx, inputs, output):
            pass

        @staticmethod
        def backward(ctx, cotangent):
            with torch.no_grad():
                return skew(cotangent), None

        @staticmethod
        def jvp(ctx, tangent, _):
            return skew(tangent)

    args = torch.tensor([1.0, -2]), torch.tensor(1)
    skip = set(vmapcheck.AXES) - {"positions"}
    failures = vmapcheck.check(Double.apply, *args, grad=True, skip=skip).failures
    assert {failure.function for failure in failures} == {"vjp of Double", "jvp of Double"}
    for failure in failures:
        assert_reproduces(failure.script)


def test_script_of_an_op_made_with_define(torch):
    torch.library.define("scripts::defined", "(Tensor x) -> Tensor")

    @torch.library.impl("scripts::defined", "cpu")
    def kernel(x):
        return x * 2

    @torch.library.register_vmap("scripts::defined")
    def rule(info, in_dims, x):
        return x * (3 if BROKEN else 2), in_dims[0]

    script = scripts_of(lambda x: -torch.ops.scripts.defined(x), torch.ones(2))["values"]
    # A name can be defined only once in a process.
    with pytest.raises(AssertionError):
        run(script.replace("defined", "defined_again"))
    run(mend(script).replace("defined", "defined_well"))


def test_script_of_an_op_in_the_namespace_of_a_native_one(torch, monkeypatch):
    monkeypatch.setitem(sys.modules, "extension", types.ModuleType("extension"))
    library = torch.library.Library("extension", "FRAGMENT")
    # Ended, it would leave a dead op in `torch.ops`, on which any later `torch.compile` fails.
    atexit.register(library._destroy)
    library.m.define("native(Tensor x) -> Tensor", "")  # as C++ does, unknown to `torch.library`
    library.impl("native", torch.neg, "CPU")

    @torch.library.custom_op("extension::outer", mutates_args=())
    def outer(x: torch.Tensor) -> torch.Tensor:
        return torch.ops.extension.native(x) * 2

    @outer.register_vmap
    def rule(info, in_dims, x):
        return x * (-3 if BROKEN else -2), in_dims[0]

    assert_reproduces(scripts_of(outer, torch.ones(2))["values"])


def test_script_takes_a_functions_own_text(torch):
    text = "import torch\nBROKEN = True\ndef f(x):\n    return x * (x.item() if BROKEN else x)"
    namespace = {}
    exec(text, namespace)
    assert not scripts_of(namespace["f"], torch.ones(()))["cannot be batched"]
    namespace["f"].__vmapcheck_source__ = text
    assert_reproduces(scripts_of(namespace["f"], torch.ones(()))["cannot be batched"], RuntimeError)


def test_script_of_a_jax_rule_with_keys_and_derivatives(jax):
    @jax.custom_batching.custom_vmap
    def op(x):
        return x * 2

    op.def_vmap(lambda size, batched, x: (x * (3 if BROKEN else 2), True))

    @functools.partial(jax.jit, static_argnames="n")
    def noisy(key, x, n):
        return jax.random.fold_in(key, n), op(x)

    key, weak = jax.random.key(0), jax.numpy.array(1.5)
    assert_reproduces(scripts_of(noisy, key, weak, kwargs={"n": 1}, unbatched=0)["values"])

    outer = jax.custom_vjp(double)
    outer.defvjp(lambda x: (x * 2, None), lambda _, cotangent: (op(cotangent),))
    script = scripts_of(outer, weak, grad=True)["values"]
    assert "jax.vjp(" in script
    assert_reproduces(script)


def test_script_of_a_jax_primitive(jax):
    from jax.extend.core import Primitive
    from jax.interpreters import batching

    twice = Primitive("twice")
    twice.def_impl(double)
    twice.def_abstract_eval(lambda x: x)
    batching.primitive_batchers[twice] = lambda xs, dims: (xs[0] * (3 if BROKEN else 2), dims[0])
    assert_reproduces(scripts_of(twice.bind, jax.numpy.ones(2))["values"])


def test_script_of_an_mlx_rule(mx):
    @mx.custom_function
    def op(x):
        return x * 2

    @op.vjp
    def backward(x, cotangent, output):
        return cotangent * 2

    @op.vmap
    def _(x, axis):
        return x * (3 if BROKEN else 2), axis

    assert_reproduces(scripts_of(op, mx.array([1.0, -2]))["values"])


def test_script_of_a_compiled_mlx_function(mx):
    op = mx.custom_function(double)
    op.vmap(lambda x, axis: (x * (3 if BROKEN else 2), axis))
    assert_reproduces(scripts_of(mx.compile(op), mx.array([1.0, -2]))["values"])


def test_script_of_an_mlx_derivative(mx):
    @mx.custom_function
    def op(x):
        return x * 2

    @op.vmap
    def _(x, axis):
        return x * (3 if BROKEN else 2), axis

    @mx.custom_function
    def outer(x):
        return x * 2

    outer.vjp(lambda x, cotangent, output: op(cotangent))
    script = scripts_of(outer, mx.array([1.0, -2]), grad=True)["values"]
    assert "mx.vjp(" in script
    assert_reproduces(script)


@pytest.mark.parametrize("name", ["torch", "mlx"])
@pytest.mark.parametrize("strides", [(1, 2), (8, 2), (0, 1)])
def test_inputs_keep_their_layout(name, strides):
    pytest.importorskip(name)
    framework = _frameworks.load(name)
    memory = memoryview(bytearray(np.arange(16, dtype="f4")))
    staged = Staged(Strided(memory, "f32", (2, 3), strides, lead=1))
    program = Program(framework)
    host = framework.to_host(evaluate(program, tensors.laid_out(program, staged)))
    assert host.equals(staged.host) and host.data.strides == staged.host.data.strides


def evaluate(program, text):
    namespace = {}
    exec(program.preamble(), namespace)
    return eval(text, namespace)


def rebuilt(framework, value):
    program = Program(_frameworks.load(framework))
    text = Values(program).expression(value)
    return evaluate(program, text), text


def test_library_functions_go_by_their_public_names(torch, jax, mx):
    names = {
        "torch": [
            "torch.index_fill",
            "torch.Tensor.add_",
            "torch.ops.aten.sum.dim_IntList",
            "torch.linalg.solve",
            "torch.nn.functional.softplus",
            "torch.float16",
        ],
        "jax": ["jnp.sort", "jnp.add", "jnp.linalg.solve", "jax.nn.relu", "jax.lax.cumsum"],
        "mlx": ["mx.sum", "mx.linalg.norm", "mx.array.reshape", "mx.bfloat16"],
    }
    modules = {"torch": torch, "jax": jax, "jnp": jax.numpy, "mx": mx}
    for framework, spellings in names.items():
        for name in spellings:
            assert rebuilt(framework, eval(name, modules))[1] == name


def test_closures_keep_their_own_values(torch):
    def scaler(scale):
        return lambda x, *, shift=scale: x * scale + shift

    @dataclasses.dataclass
    class Settings:
        depth: int = 2

    def countdown(n):
        return 0 if n == 0 else 1 + countdown(n - 1)

    steps = [scaler(2), scaler(torch.tensor(3.0)), (lambda x: x + 1, lambda x: x - 1)[1]]
    settings, loop = Settings(5), np.float32(0.25)

    def chain(x, sum):
        for step in steps:
            x = step(x)
        return x + countdown(settings.depth) + loop + sum

    fn = functools.partial(chain, sum=100)
    assert rebuilt("torch", fn)[0](1) == fn(1)


def test_a_captured_value_is_not_hidden_by_a_parameter(torch):
    x = weight = torch.ones(())
    steps = (lambda y: y + x, lambda x: x + weight)
    assert [step(5) for step in rebuilt("torch", steps)[0]] == [6, 6]


def test_modules_keep_their_parameters(torch):
    class Net(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.layers = torch.nn.Sequential(torch.nn.Linear(2, 3), torch.nn.BatchNorm1d(3))

        def forward(self, x):
            return self.layers(x).relu()

    net, x = Net().eval(), torch.ones(1, 2)
    assert torch.equal(rebuilt("torch", net)[0](x), net(x))


@pytest.mark.filterwarnings("ignore:invalid value")  # random bits hold signalling NaNs
@pytest.mark.parametrize("name", _frameworks.NAMES)
def test_literals_give_back_the_same_values(name):
    pytest.importorskip(name)
    framework, random = _frameworks.load(name), np.random.default_rng(0)
    # JAX compiles for each dtype and shape, and MLX has no c128.
    for dtype in {"jax": ("bf16", "u32"), "mlx": list(STORAGE)[:-1]}.get(name, STORAGE):
        bits = np.frombuffer(random.bytes(2000 * STORAGE[dtype].itemsize), STORAGE[dtype])
        bits = bits.view("u1") > 127 if dtype == "bool" else bits
        arrays = [bits[0, ...], bits[:0].reshape(2, 0), bits[:60].reshape(6, 10), bits]
        if dtype in ("f32", "bf16", "c64"):
            arrays.append(Host.of(dtype, [np.nan, np.inf, -np.inf, -0.0]).data)
            arrays.append(np.resize(bits[:34], (263, 2)))
        for data in arrays:
            program = Program(framework)
            text = tensors.literal(program, Host(dtype, data))
            assert framework.to_host(evaluate(program, text)).equals(Host(dtype, data)), text
            assert data.shape != (263, 2) or "% 17" in text
