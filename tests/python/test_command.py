"""`python -m vmapcheck`. MLX serves wherever a worker is needed, since it is quick to import."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import vmapcheck
from vmapcheck import _audit
from vmapcheck._audit import report
from vmapcheck._run import runner

COMMAND = (sys.executable, "-m", "vmapcheck")
QUICKLY = ("--profile", "quick", "--jobs", "1", "--samples", "1")


@pytest.mark.parametrize("command", [(), ("audit",), ("coverage",), ("merge",), ("suggest",)])
def test_version_and_help_work_everywhere(run, command):
    assert run(*command, "--version") == (0, f"vmapcheck {vmapcheck.__version__}\n", "")
    status, text, complaint = run(*command, "--help")
    assert (status, complaint) == (0, "")
    assert f"examples:\n  python -m vmapcheck {''.join(command)}" in text


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("", "COMMAND"),
        ("audit numpy", "invalid choice: 'numpy'"),
        ("audit mlx --jobs 0", "'0' is no whole number"),
        ("audit mlx --skip sizes", "invalid choice: 'sizes'"),
        ("audit mlx --seed -1", "the seed must be"),
        ("audit mlx --timeout 0", "the timeout must be positive"),
        ("audit mlx --missing", "unrecognized arguments: --missing"),
        ("coverage torch add", "ops are named only for --suggest"),
        ("coverage mlx", "only by running: python -m vmapcheck audit mlx"),
    ],
)
def test_what_cannot_run_exits_2(run, arguments, complaint):
    status, out, err = run(*arguments.split())
    assert (status, out) == (2, "") and complaint in err


@pytest.mark.parametrize("command", ["audit", "coverage"])
def test_a_missing_framework_gets_one_line(command):
    program = (
        "import runpy, sys; sys.modules['jax'] = None; "
        "runpy.run_module('vmapcheck', run_name='__main__')"
    )
    ended = subprocess.run(
        [sys.executable, "-c", program, command, "jax"], capture_output=True, text=True, check=False
    )
    assert ended.returncode == 2
    assert ended.stderr == "vmapcheck: this needs jax, which is not installed (pip install jax)\n"


def test_an_unknown_op_gets_the_nearest_names(run):
    pytest.importorskip("mlx.core")
    status, _, err = run("audit", "mlx", "cumsun")
    assert status == 2 and "no op matches 'cumsun'; the nearest are" in err and "cumsum" in err


def test_a_function_may_be_named_as_it_is_imported():
    pytest.importorskip("jax")
    names = _audit.select("jax", ["jax.numpy.sin?", "jax.lax.sin", "jax.nn.relu"])
    assert names == ["jax.nn.relu", "jnp.sinc", "jnp.sinh", "lax.sin"]


def test_an_audit_takes_patterns_on_either_side_of_options(run):
    pytest.importorskip("mlx.core")
    status, out, _ = run("audit", "mlx", "tan?", *QUICKLY, "--json", "exp")
    summary = json.loads(out)
    assert status == 0 and summary["compared"] > 0 and summary["failures"] == []
    assert sorted(result["op"] for result in summary["results"]) == ["mx.exp", "mx.tanh"]


def _children(pid):
    return [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


@pytest.mark.usefixtures("ctrl_c_works")
def test_ctrl_c_leaves_a_partial_summary_and_no_process():
    pytest.importorskip("mlx.core")
    command = [*COMMAND, "audit", "mlx", "--jobs", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as audit:
        while not (workers := _children(audit.pid)):
            assert audit.poll() is None
            time.sleep(0.02)
        time.sleep(0.2)
        audit.send_signal(signal.SIGINT)
        out, _ = audit.communicate(timeout=60)
    assert audit.returncode == -signal.SIGINT and "this summary is partial" in out
    for _ in range(3000):  # the kernel ends it with the audit, and init then reaps it
        time.sleep(0.01 * Path(f"/proc/{workers[0]}").exists())
    with pytest.raises(ProcessLookupError):
        os.kill(workers[0], 0)


def _audit_torch(*patterns, profile="quick", left_out=()):
    pytest.importorskip("torch")
    pytest.importorskip("expecttest")
    settings = runner.Settings(profile=profile, left_out=frozenset(left_out), survey=True)
    return _audit.run("torch", _audit.select("torch", patterns), 1, settings)


def test_the_audit_finds_index_fills_spill_and_its_script_shows_it(tmp_path):
    others = set(vmapcheck.AXES) - {"bad_indices"}
    findings = _audit_torch("index_fill", profile="default", left_out=others)
    _audit.write_scripts(findings, tmp_path)
    failure = next(f for f in findings.summary["failures"] if f["kind"] == "values")
    script = Path(failure["script"]).read_text()
    assert "torch.index_fill(" in script and "import vmapcheck" not in script
    with pytest.raises(AssertionError):
        exec(script, {"__name__": "__main__"})


def test_ops_that_opinfo_wraps_or_that_are_not_unique_pass():
    findings = _audit_torch("where", "einsum", "mT", "linalg.eigh", "topk", "acos")
    assert findings.summary["failures"] == []
    assert [result["op"] for result in findings.summary["results"] if not result["compared"]] == []


def test_a_sample_whose_result_is_empty_does_not_come_first():
    assert _audit_torch("repeat").summary["compared"] > 0


@pytest.mark.parametrize("name", ["bincount", "one_hot"])
def test_a_shape_that_depends_on_the_values_is_no_fault(name):
    summary = _audit_torch(name).summary
    assert summary["failures"] == [] and summary["skipped"] > 0


def test_a_running_mean_may_be_updated_once_for_each_chunk():
    others = set(vmapcheck.AXES) - {"chunks"}
    findings = _audit_torch("_native_batch_norm_legit", profile="default", left_out=others)
    assert findings.summary["failures"] == []


def test_ops_with_nothing_to_compare_are_passed_over_with_the_reason():
    findings = _audit_torch("empty_like", "svd_lowrank", "as_strided", "eye")
    reasons = report.not_verified(findings)
    assert findings.summary["failures"] == []
    assert "undefined" in reasons["empty_like"] and "random" in reasons["svd_lowrank"]
    assert "layout" in reasons["as_strided"] and "no sample" in reasons["eye"]


def _statuses(run, framework):
    pytest.importorskip(framework)
    status, out, _ = run("coverage", framework, "--json")
    assert status == 0
    return {op["name"]: op["status"] for op in json.loads(out)["ops"]}


def test_a_composite_of_pytorchs_counts_only_if_vmap_decomposes_it(run):
    expected = {
        "aten::add.Tensor": "rule",
        "aten::eye": "rule",
        "aten::matmul": "composite",
        "aten::histc": "fallback",
        "aten::isclose": "fallback",
        "aten::quantile": "fallback",
        "aten::vander": "fallback",
        "aten::nonzero": "unbatchable",
        "aten::bincount": "unbatchable",
    }
    assert expected.items() <= _statuses(run, "torch").items()


def test_structural_primitives_of_jaxs_need_no_rule(run):
    expected = {
        "add": "rule",
        "iota": "rule",
        "custom_jvp_call": "composite",
        "cholesky_update": "fallback",
    }
    assert expected.items() <= _statuses(run, "jax").items()


def test_missing_lists_only_the_gaps_and_exits_1(run):
    pytest.importorskip("jax")
    status, out, _ = run("coverage", "jax", "--missing")
    names = [line.split()[0] for line in out.splitlines()]
    assert status == 1 and "cholesky_update" in names and "add" not in names
