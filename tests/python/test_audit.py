"""The audit's samples, its derivatives and its report. test_command.py has its options."""

import json
from dataclasses import replace
from unittest.mock import Mock

import pytest

import vmapcheck
from vmapcheck import _audit
from vmapcheck.__main__ import main
from vmapcheck._audit import primitives, report
from vmapcheck._audit.docstrings import run_examples
from vmapcheck._blame.owners import Owners
from vmapcheck._engine import ANY_ALIAS, NO_ALIAS
from vmapcheck._frameworks import calls, load
from vmapcheck._functions.derivatives import Derivative
from vmapcheck._functions.example import study
from vmapcheck._functions.function import Function
from vmapcheck._run import runner


def audit(framework, *patterns, samples=1, only=(), **suites):
    pytest.importorskip({"torch": "expecttest", "mlx": "mlx.core"}.get(framework, framework))
    pytest.importorskip(framework)
    left_out = frozenset(vmapcheck.AXES) - {"positions", *only}
    settings = runner.Settings(profile="quick", left_out=left_out, survey=True)
    return _audit.run(framework, _audit.select(framework, patterns), samples, settings, **suites)


def samples_of(framework, name):
    pytest.importorskip("mlx.core" if framework == "mlx" else framework)
    return _audit.entries(framework)[name]()


def compared(findings):
    return {result["op"] for result in findings.summary["results"] if result["compared"]}


def test_examples_run_past_an_error_and_import_nothing_foreign():
    docstring = """
    >>> seen(1)
    >>> 1 / 0
    >>> import json; seen(2)
    >>> seen(json)

    .. code-block:: python

        import math
        seen(math.floor(3.5))
    """
    seen = []
    run_examples("f", docstring, {"seen": seen.append})
    assert seen == [1, 2, 3]


def test_a_call_in_a_docstring_of_jaxs_is_a_sample():
    functions = [sample.function for sample in samples_of("jax", "jnp.tensordot")]
    shapes = [[x.data.shape for x in function.examples] for function in functions]
    assert [(2, 3, 4), (3, 4, 5)] in shapes


def test_an_example_may_call_its_function_by_the_bare_name():
    pytest.importorskip("jax")
    calls = _audit._module("jax")._Jax().recorded("lax.dynamic_slice")
    assert [call.args[1:] for call in calls[:1]] == [((1, 1), (2, 3))]


@pytest.mark.parametrize(("framework", "name"), [("jax", "lax.cumsum"), ("mlx", "mx.cumsum")])
def test_a_function_without_examples_gets_calls_along_several_axes(framework, name):
    axes = {sample.function.kwargs.get("axis") for sample in samples_of(framework, name)}
    assert {0, 1} <= axes


def test_a_function_whose_shape_would_depend_on_values_is_given_a_size():
    assert all("size" in x.function.kwargs for x in samples_of("jax", "jnp.flatnonzero"))


def test_a_sample_that_reaches_a_primitive_comes_before_one_that_reaches_none():
    assert "Imag" in primitives.reached_by(samples_of("mlx", "mx.imag")[0].function)


@pytest.mark.parametrize(
    ("framework", "name", "reached", "unreached"),
    [
        ("jax", "lax.tanh", "tanh", "sort"),
        ("jax", "lax.psum", "psum", "tanh"),
        ("mlx", "mx.tanh", "Tanh", "Sort"),
    ],
)
def test_primitives_with_a_rule_are_listed_by_whether_they_were_reached(
    framework, name, reached, unreached
):
    coverage = primitives.coverage(audit(framework, name))
    assert coverage["reached"] == [reached] and unreached in coverage["unreached"]


def test_the_text_names_the_shorter_list_of_primitives():
    assert "a rule: a." in report.primitives_as_text({"reached": ["a"], "unreached": ["b", "c"]})
    most = {"reached": ["a", "b"], "unreached": ["c"]}
    assert "2 of the 3 primitives with a rule, and not these: c." in report.primitives_as_text(most)


def test_derivatives_are_checked_and_reach_primitives_of_their_own():
    findings = audit("mlx", "mx.sin", grad=True)
    assert {"mx.sin", "vjp of mx.sin", "vjp of vmap of mx.sin"} <= compared(findings)
    assert findings.summary["failures"] == [] and report.not_verified(findings) == {}
    assert "Cos" in primitives.coverage(findings)["reached"]


@pytest.mark.parametrize(("flags", "is_compiled"), [((), False), (("--compile",), True)])
def test_the_compiled_vmap_is_checked_if_asked_for(capsys, flags, is_compiled):
    pytest.importorskip("mlx.core")
    assert main(["audit", "mlx", "mx.sin", "--samples=1", "--jobs=1", "--json", *flags]) == 0
    assert bool(json.loads(capsys.readouterr().out)["axes"]["compiled"]) == is_compiled


def failure(subject, kind, as_given=1, **attachments):
    common = {"headline": f"its {kind}", "axes": ["ranks"], "remarks": [], "id": f"{subject}/0"}
    return {"op": subject, "kind": kind, "as_given": as_given, "attachments": attachments, **common}


def test_failures_are_grouped_by_the_op_at_fault_with_silent_ones_first():
    failures = [
        failure("f", "raises", op="a"),
        failure("f", "shape", as_given=0, op="b"),
        failure("g", "values", op="c", known="c.py"),
        failure("vjp of vmap of h", "values", op="c"),
        failure("jvp of vjp of i", "crash"),
        failure("j", "raises", excuse="it does not compile without vmap either"),
    ]
    faults = report.faults(runner.Findings({"failures": failures}, "", {}))
    assert [(fault.op, fault.subjects) for fault in faults] == [
        ("c", ["g", "vjp of vmap of h"]),
        ("b", ["f"]),
        ("a", ["f"]),
        ("i", ["jvp of vjp of i"]),
    ]
    text = report.faults_as_text([faults[0], faults[1], replace(faults[2], op="c")])
    assert text.split("first:\n\n")[1] == (
        "c\n  its values\n    in       g, vjp of vmap of h\n    case     g/0\n    like     c.py\n"
        "  its raises\n    in       f\n    case     f/0\n"
        "b\n  its shape\n    in       f\n    only on  ranks\n    case     f/0\n"
    )


ADDMM = """
mx.addmm
  vmap fails where the loop does not
    in       mx.addmm, vjp of vmap of mx.addmm, jvp of vmap of mx.addmm, jvp of mx.addmm and 1 more
    case     mx.addmm/f32/s0/x0=f32:2x2/x1=f32:2x2/x2=f32:2x2/in=0,-,-/b=2/whole/seed=1
    like     docs/bugs/mlx_addmm_batched_bias.py
"""


def test_a_rule_that_is_wrong_in_its_derivatives_too_is_listed_once():
    lines = report.faults_as_text(report.faults(audit("mlx", "mx.addmm", grad=True))).splitlines()
    # Releases have other derivatives, so the end of their list differs.
    assert [line[:48] for line in lines[2:]] == [line[:48] for line in ADDMM.splitlines()]


@pytest.mark.parametrize("method", ["describe", "run", "attach", "notes"])
@pytest.mark.parametrize("answer", [Mock(side_effect=KeyError), Mock(return_value=0)])
def test_a_fault_of_the_checkers_costs_only_its_function(monkeypatch, method, answer):
    def subjects(*arguments):
        first, *others = real(*arguments)
        setattr(first, method, answer)
        return [first, *others]

    real = _audit._subjects
    monkeypatch.setattr(_audit, "_subjects", subjects)
    findings = audit("mlx", "mx.addmm", "mx.not_equal", "mx.sin")
    assert [*report.not_audited(findings)] == ["mx.addmm"] and "mx.sin" in compared(findings)
    assert [fault.op for fault in report.faults(findings)] == ["mx.not_equal"]


def test_a_random_op_of_pytorchs_is_checked_in_both_modes():
    findings = audit("torch", "rand_like", samples=2)
    assert compared(findings) == {"rand_like"} and findings.summary["failures"] == []
    modes = {x.function.batching.randomness for x in samples_of("torch", "rand_like")[:2]}
    assert modes == {"different", "same"}


def test_unpooling_gets_no_index_twice_in_a_plane():
    np = pytest.importorskip("numpy")
    pytest.importorskip("expecttest")
    sample = samples_of("torch", "nn.functional.max_unpool2d")[0]
    indices = np.asarray(sample.domains[1](np.random.default_rng(0)))
    planes = indices.reshape(-1, indices.shape[-2] * indices.shape[-1])
    assert all(len({*plane}) == len(plane) > 1 for plane in planes)


def test_statistics_that_a_momentum_of_0_leaves_as_they_are_count_as_written():
    torch = pytest.importorskip("torch")

    def norm(x, mean, variance):
        return torch.nn.functional.batch_norm(x, mean, variance, training=True, momentum=0.0)

    example = torch.randn(3, 2), torch.randn(2), torch.ones(2)
    skip = {*vmapcheck.AXES} - {"poison"}
    result = vmapcheck.check(norm, *example, skip=skip, strict=True, profile="quick")
    assert result.cases and "not declared to write" not in str(result)


def test_a_refusal_to_update_shared_statistics_is_no_fault_of_a_derivative():
    findings = audit("torch", "native_batch_norm", grad=True)
    assert "jvp of native_batch_norm" in {result["op"] for result in findings.summary["results"]}
    assert findings.summary["failures"] == []


def test_a_result_that_is_a_view_only_of_column_major_matrices_is_not_promised_to_be_a_copy():
    torch = pytest.importorskip("torch")
    function = Function(lambda x: x.mT.contiguous(), [torch.ones(2, 3, 4)])
    assert study(function).aliases == (ANY_ALIAS,)


def test_a_tangent_that_pytorch_may_pass_on_is_not_promised_to_be_a_copy():
    torch = pytest.importorskip("torch")
    function = Function(lambda x: x + 1, [torch.ones(3)])
    assert study(function).aliases == (NO_ALIAS,)
    assert study(Derivative(function, "jvp")).aliases == (ANY_ALIAS,)


def test_a_rule_that_pytorch_writes_in_python_is_not_taken_for_the_users():
    torch = pytest.importorskip("torch")
    torch.vmap(torch.sin)(torch.ones(2))  # this registers those rules
    seen = []
    with calls.recorder_of(load("torch")).recording(lambda call, go: seen.append(call) or go()):
        torch.addr(torch.ones(1, 1), torch.ones(1), torch.ones(1))
    assert [list(call.rules) for call in seen if call.op == "torch.addr"] == [[]]


@pytest.mark.parametrize("name", ["nn.functional.rrelu", "bernoulli"])
def test_what_pytorch_says_it_cannot_batch_is_no_fault(name):
    summary = audit("torch", name, "sin", samples=2).summary
    assert summary["failures"] == [] and summary["skipped"] > 0


def test_a_shape_may_be_varied_to_its_default_of_none():
    findings = audit("mlx", "mx.random.bernoulli", only=["attributes"])
    assert findings.summary["axes"]["attributes"] and findings.summary["failures"] == []


def test_an_axis_that_may_be_several_is_several_in_one_of_the_first_samples():
    functions = (sample.function for sample in samples_of("mlx", "mx.expand_dims")[:4])
    assert any(x == (0, 1) for f in functions for x in f.args if isinstance(x, tuple))


def test_an_assignment_is_not_blamed_on_the_only_other_op():
    mx = pytest.importorskip("mlx.core")

    def assign(x):
        y = x * 1
        y[0] = 2
        return y

    assert Owners(Function(assign, [mx.ones(3)])).sole_call is None


def test_a_tangent_that_has_no_memory_is_a_view_of_no_input():
    torch = pytest.importorskip("torch")
    x = torch.eye(2) + 0.5
    _, tangents = torch.func.jvp(torch.vmap(torch.linalg.slogdet), (x[None],), (x[None],))
    outputs = [*tangents, torch._efficientzerotensor(2), x.T]
    assert load("torch").aliases_of(outputs, [x]) == [NO_ALIAS, NO_ALIAS, NO_ALIAS, 0]
