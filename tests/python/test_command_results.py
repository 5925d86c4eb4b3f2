"""Shards, `merge`, `suggest`, known failures and replay in `python -m vmapcheck`."""

import json
import shlex
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

import broken_subjects
import vmapcheck
from faulty import check
from vmapcheck import _audit

RELEASE_1_0 = Path(__file__).parents[1] / "compatibility" / "1.0"
# PyTorch's rule for index_fill spills an index that is out of range into the next lane.
SKIPS = [f"--skip={axis}" for axis in vmapcheck.AXES if axis not in ("positions", "bad_indices")]
AUDIT = "audit", "mlx", "exp", "tanh", "--profile=quick", "--jobs=1", "--samples=2"


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_merged_shards_are_a_single_run(run):
    pytest.importorskip("mlx.core")
    Path("known.txt").write_text("xfail('mx.exp', kind='dtype')")
    audit = *AUDIT, "--expect=known.txt"
    for shard in 1, 2:
        assert run(*audit, f"--shard={shard}/2", f"--results={shard}.jsonl")[0] == 0
    status, single, _ = run(*audit, "--json")
    merged = run("merge", "2.jsonl", "--json", "1.jsonl", "--junit=r.xml", "--html=r.html")
    assert (status, merged[0]) == (1, 1)
    assert json.loads(merged[1]) | {"seconds": 0} == json.loads(single) | {"seconds": 0}
    assert [x.get("type") for x in ElementTree.parse("r.xml").iter("failure")] == ["stale_xfail"]
    assert "1 op passed against an xfail" in Path("r.html").read_text()
    assert "1 is missing: 2/2" in run("merge", "1.jsonl")[2]
    run(*audit, "--seed=2", "--shard=2/2", "--results=2.jsonl")
    assert "its seed is 2, not 1" in run("merge", "1.jsonl", "2.jsonl")[2]


def test_an_entry_must_name_an_op_of_the_framework_but_not_of_the_run(run):
    pytest.importorskip("mlx.core")
    Path("known.txt").write_text("xfail('mx.cumsum')\nxfail('vjp of mx.exp')")
    status, out, _ = run(*AUDIT, "--expect=known.txt", "--results=r.jsonl")
    assert status == 0 and "2 of the entries in known.txt" in out
    Path("known.txt").write_text("xfail('mx.cumsun')")
    for command in AUDIT, ("merge", "r.jsonl"):
        status, _, err = run(*command, "--expect=known.txt")
        assert status == 2 and "'mx.cumsun' matches no op; nearest: mx.cumsum" in err


def test_a_failure_of_an_audit_is_replayed_suggested_and_expected(run):
    pytest.importorskip("torch")
    pytest.importorskip("expecttest")
    audit = "audit", "torch", "index_fill", "--samples=1", "--jobs=1", *SKIPS
    status, out, _ = run(*audit, "--results=r.jsonl")
    line = next(line for line in out.splitlines() if line.startswith("  replay "))
    assert status == 1 and shlex.split(line)[1:4] == ["python", "-m", "vmapcheck"]
    status, out, _ = run(*shlex.split(line)[4:])
    assert status == 1 and out.startswith("FAIL index_fill")
    suggested = run("suggest", "r.jsonl")[1]
    assert "xfail('index_fill', kind=" in suggested and "axes=['bad_indices']" in suggested
    Path("known.txt").write_text(suggested)
    assert run("merge", "r.jsonl", "--expect=known.txt")[0] == 0


def test_the_id_of_a_derivatives_case_is_enough_to_replay_it(run):
    pytest.importorskip("mlx.core")
    case = "vjp of mx.exp/f32/s0/in=0,0/b=2/seed=1"
    status, out, _ = run("audit", "mlx", "exp", "--replay", case)
    assert status == 0 and out.startswith("PASS vjp of mx.exp")


def test_an_exception_of_the_checkers_in_a_worker_is_reported_and_exits_2(run, monkeypatch):
    pytest.importorskip("mlx.core")
    monkeypatch.setattr(_audit, "_subjects", broken_subjects.in_running_mx_exp)
    status, out, err = run(*AUDIT, "--results=r.jsonl", "--junit=r.xml")
    assert status == 2 and "mx.exp could not be audited" in err
    assert out.startswith("FAIL mx.exp: not audited") and "KeyError: 'planted'" in out
    assert "FAILED mx.exp (1 of 2 ops)" in out and "By the op at fault" not in out
    (failure,) = ElementTree.parse("r.xml").iter("failure")
    assert "broken_subjects.py" in failure.text
    status, out, _ = run("merge", "r.jsonl", "--json")
    merged = json.loads(out)
    assert status == 2 and merged["not_audited"] == {"mx.exp": "KeyError: 'planted'"}
    assert [x["op"] for x in merged["results"] if x["compared"]] == ["mx.tanh"]
    Path("known.txt").write_text(run("suggest", "r.jsonl")[1])
    assert run("merge", "r.jsonl", "--expect=known.txt")[0] == 0


def test_the_results_of_separate_reports_are_joined(run):
    pytest.importorskip("torch")
    vmapcheck.Report([check(""), check("empty", "other")]).write_results("a.jsonl")
    vmapcheck.Report([check("one_lane")]).write_results("b.jsonl")
    status, out, _ = run("merge", "a.jsonl", "b.jsonl", "--scripts=found")
    assert status == 1 and "FAILED other, double on call 2 (2 of 3 ops)" in out
    assert len(list(Path("found").iterdir())) == 2
    assert run("suggest", "a.jsonl", "b.jsonl", "--no-narrow")[1] == (
        "# vmap_exhaustive\nxfail('double'),\nxfail('other'),\n"
    )
    Path("known.txt").write_text("# vjp\nxfail('f'),")
    with Path("known.txt").open("a") as known:
        command = sys.executable, "-m", "vmapcheck", "suggest", "a.jsonl", "b.jsonl"
        subprocess.run(command, stdout=known, check=True)
    assert run("merge", "a.jsonl", "b.jsonl", "--expect=known.txt")[0] == 0


def test_the_results_of_release_1_0_are_merged(run):
    status, out, _ = run("merge", RELEASE_1_0 / "results.jsonl", "--json")
    assert status == 1 and json.loads(out)["failures"][0]["op"] == "old::identity"


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("audit mlx --html none/r.html", "none/r.html: cannot write"),
        ("audit mlx --results none/r.jsonl", "none/r.jsonl: cannot write"),
        ("audit mlx --expect known.txt --junit ./known.txt", "name the same file"),
        ("audit mlx --junit r --html r", "name the same file"),
        ("audit mlx --expect none.txt", "cannot read none.txt"),
        ("audit mlx --today soon", "there is no date 'soon'"),
        ("audit mlx --shard 3/2", "numbered from 1 to 2"),
        ("audit mlx --shard 1/2 --replay x", "leave out --shard"),
        ("merge known.txt", "known.txt:1: expected a line"),
        ("merge known.txt --html known.txt", "name the same file"),
        ("suggest known.txt", "known.txt is not from"),
    ],
)
def test_a_mistake_exits_2_and_costs_no_file(run, arguments, complaint):
    Path("known.txt").write_text("xfail('exp')")
    status, out, err = run(*arguments.split())
    assert (status, out) == (2, "") and complaint in err
    assert [(x.name, x.read_text()) for x in Path().iterdir()] == [("known.txt", "xfail('exp')")]
