"""The main paths, in terms that every supported release of the frameworks has."""

import itertools
import json
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import vmapcheck
from vmapcheck import _audit
from vmapcheck._run import runner

ROOT = Path(__file__).parents[2]
VALUES = [[0.5, -1.0, 2.0], [1.5, 3.0, -2.5]]
_numbers = itertools.count()


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=False)


def all_but(*axes):
    return set(vmapcheck.AXES) - {"positions", *axes}


def torch_running_sum(is_right):
    torch = pytest.importorskip("torch")

    @torch.library.custom_op(f"releases::op{next(_numbers)}", mutates_args=())
    def running_sum(x: torch.Tensor) -> torch.Tensor:
        return x.cumsum(0)

    @running_sum.register_vmap
    def rule(info, in_dims, x):
        return x.movedim(in_dims[0], 0).cumsum(1 if is_right else 0), 0

    running_sum.register_autograd(lambda _, gradient: running_sum(gradient.flip(0)).flip(0))
    return running_sum, torch.tensor(VALUES)


def jax_running_sum(is_right):
    jax = pytest.importorskip("jax")
    running_sum = jax.custom_batching.custom_vmap(lambda x: x.cumsum(0))
    running_sum.def_vmap(lambda size, batched, x: (x.cumsum(1 if is_right else 0), True))
    return running_sum, jax.numpy.array(VALUES)


def mlx_running_sum(is_right):
    mx = pytest.importorskip("mlx.core")

    def running_sum(x):
        @mx.custom_function
        def custom(x):
            return x.cumsum(0)

        @custom.vmap
        def rule(x, axis):
            return mx.moveaxis(x, axis, 0).cumsum(1 if is_right else 0), 0

        return custom(x)

    return running_sum, mx.array(VALUES)


in_each_framework = pytest.mark.parametrize(
    "make", [torch_running_sum, jax_running_sum, mlx_running_sum]
)


def test_the_readmes_example_passes():
    pytest.importorskip("torch")
    example = re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]
    ended = python("-c", example)
    assert ended.returncode == 0, ended.stderr


@in_each_framework
def test_a_right_rule_passes(make):
    fn, x = make(is_right=True)
    # The rules take a lane to have a first axis, as the example has.
    assert not vmapcheck.assert_batches(fn, x, skip="ranks").fallback_ops


@in_each_framework
@pytest.mark.parametrize("isolate", [False, True])
def test_a_wrong_rule_fails_and_its_script_shows_it(make, isolate):
    (failure,) = vmapcheck.check(*make(is_right=False), skip=all_but(), isolate=isolate).failures
    assert failure.kind == "values"
    if not isolate:
        with pytest.raises(AssertionError):
            exec(failure.script, {"__name__": "__main__"})


@pytest.mark.parametrize("name", ["torch", "jax.numpy", "mlx.core"])
def test_derivatives_and_timings_work(name):
    arrays = pytest.importorskip(name)
    x = getattr(arrays, "tensor", None) or arrays.array
    vmapcheck.assert_batches(arrays.sin, x([1.0, -2.0]), grad=True, skip=all_but())
    assert vmapcheck.bench(arrays.sin, x([1.0, -2.0]), batch_size=2).speed_up > 0


def test_the_derivative_of_a_custom_op_is_checked_in_inference_mode_too():
    fn, x = torch_running_sum(is_right=False)
    with import_module("torch").inference_mode():
        failures = vmapcheck.check(fn, x, grad=True, skip=all_but()).failures
    assert any(failure.function.startswith("vjp") for failure in failures)


def test_outputs_that_nothing_batched_reaches_take_any_out_dim():
    torch = pytest.importorskip("torch")
    constant = torch.tensor(VALUES)
    vmapcheck.assert_batches(
        lambda x, y: (x + 1, y, constant, constant[0, 0]),
        torch.tensor(VALUES),
        torch.tensor(VALUES[0]),
        skip=all_but("idle_level", "nesting", "chunks", "batch_sizes"),
    )


def test_the_audit_finds_pytorchs_bug_with_such_outputs_where_it_is():
    pytest.importorskip("expecttest")
    has_bug = python(ROOT / "tests/python/unbatched_out_dim.py").returncode
    ended = python("-m", "vmapcheck", "audit", "torch", "vmap", "sin", "--profile=quick", "--json")
    failed = {failure["op"] for failure in json.loads(ended.stdout)["failures"]}
    assert (ended.returncode, failed) == ((1, {"vmap"}) if has_bug else (0, set()))


@pytest.mark.parametrize("name", ["jax", "mlx"])
def test_the_audit_passes_a_right_rule(name):
    pytest.importorskip(name)
    settings = runner.Settings(profile="quick", survey=True)
    summary = _audit.run(name, _audit.select(name, ["tanh"]), 1, settings).summary
    assert summary["compared"] > 0 and summary["failures"] == []


def test_the_audit_replaces_no_script(tmp_path):
    pytest.importorskip("mlx.core")
    wrong, x = mlx_running_sum(is_right=False)
    sample = vmapcheck._check.make_sample(vmapcheck._functions.function.Function(wrong, [x]))
    subject = vmapcheck._run.subject.Subject("../a b", sample.function.framework, lambda: [sample])
    findings = runner.run(lambda: [subject], runner.Settings(left_out=frozenset(all_but())))
    for _ in range(2):
        _audit.write_scripts(findings, tmp_path)
    (first,) = tmp_path.iterdir()
    script = first.read_text()
    first.write_text("edited")
    _audit.write_scripts(findings, tmp_path)
    assert {path.read_text() for path in tmp_path.iterdir()} == {"edited", script}


def test_missing_rules_sees_a_custom_op_of_pytorchs():
    torch = pytest.importorskip("torch")

    @torch.library.custom_op("releases::bare", mutates_args=())
    def bare(x: torch.Tensor) -> torch.Tensor:
        return -x

    missing = vmapcheck.missing_rules(lambda x: torch.ops.aten.histc(bare(x)), torch.ones(2))
    assert missing == ["aten::histc", "releases::bare"]


def test_missing_rules_follows_batched_values_into_a_jit():
    jax = pytest.importorskip("jax")
    first, second, unreached = map(import_module("jax.extend.core").Primitive, "abc")
    for primitive in first, second, unreached:
        primitive.def_abstract_eval(lambda x: x)
        mlir = import_module("jax.interpreters.mlir")
        mlir.register_lowering(primitive, mlir.lower_fun(abs, multiple_results=False))
    fn = jax.jit(lambda x, y: second.bind(first.bind(x) + 1) * unreached.bind(y))
    assert vmapcheck.missing_rules(fn, *jax.numpy.ones((2, 3)), unbatched=1) == ["a", "b"]


def test_missing_rules_sees_a_primitive_of_mlxs():
    mx = pytest.importorskip("mlx.core")
    assert vmapcheck.missing_rules(lambda x: mx.as_strided(-x, (2,), (1,)), mx.ones(3)) == [
        "AsStrided"
    ]


@pytest.mark.parametrize(
    ("name", "rule", "gap"),
    [("torch", "aten::add.Tensor", "aten::histc"), ("jax", "add", "rng_uniform")],
)
def test_coverage_tells_rules_from_gaps(name, rule, gap):
    pytest.importorskip(name)
    ops = json.loads(python("-m", "vmapcheck", "coverage", name, "--json").stdout)["ops"]
    statuses = {op["name"]: op["status"] for op in ops}
    assert (statuses[rule], statuses[gap]) == ("rule", "fallback")


@pytest.mark.parametrize(
    ("name", "module", "version", "sentence"),
    [
        ("torch", "torch", "2.4.1+cpu", "PyTorch 2.5 or later, and this is 2.4.1+cpu"),
        ("jax", "jax", "0.4.9", "JAX 0.4.38 or later, and this is 0.4.9"),
        ("mlx", "mlx.core", "0.27.1", "MLX 0.28 or later, and this is 0.27.1"),
    ],
)
def test_an_older_release_gets_one_sentence(name, module, version, sentence):
    pytest.importorskip(module)
    program = (
        f"import runpy, {module}; {module}.__version__ = {version!r}; "
        "runpy.run_module('vmapcheck', run_name='__main__')"
    )
    ended = python("-c", program, "audit", name)
    assert ended.returncode == 2 and ended.stderr.endswith(f"vmapcheck needs {sentence}\n")


def test_the_fallback_prints_nothing_during_a_check_and_warns_again_after(capfd):
    torch = pytest.importorskip("torch")
    torch._C._functorch._set_vmap_fallback_warning_enabled(True)
    result = vmapcheck.check(lambda x: torch.ops.aten.histc(x, 3), torch.ones(2), skip=all_but())
    assert result.fallback_ops == ("aten::histc",) and capfd.readouterr().err == ""
    with pytest.warns(UserWarning, match="performance drop"):
        torch.vmap(torch.histc)(torch.ones(1, 1))
