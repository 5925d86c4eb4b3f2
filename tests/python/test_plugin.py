"""`pytest --vmapcheck`, run on a small library as its maintainers would run it."""

import re
import shlex
import subprocess
import sys
from textwrap import dedent
from xml.etree import ElementTree

import pytest

LIBRARY = """
    import torch

    @torch.library.custom_op("toy::total", mutates_args=())
    def total(x: torch.Tensor, mode: str) -> torch.Tensor:
        return x.sum(-1) if mode != "mean of rows" else x.mean(-1)

    @total.register_vmap
    def rule(info, in_dims, x, mode):
        x = x.movedim(in_dims[0], 0)
        return (x.sum(-1) if x.ndim > 1 else x.clone()), 0

    @torch.library.custom_op("toy::bare", mutates_args=())
    def bare(x: torch.Tensor) -> torch.Tensor:
        return -x

    class Idle(torch.autograd.Function):
        generate_vmap_rule = True
        forward = staticmethod(lambda x: -x)
        setup_context = staticmethod(lambda *_: None)

    class Rough(Idle):
        generate_vmap_rule = False
        forward = staticmethod(lambda x, _: print("chatter") or 2 * x)
        vmap = staticmethod(lambda info, in_dims, x, _: (2 * x + 0.25, in_dims[0]))
"""
TESTS = """
    import pytest

    @pytest.mark.parametrize("mode", ["sum of rows", "mean of rows"])
    def test_total(mode):
        import torch, toy

        assert toy.total(toy.Rough.apply(torch.ones(2, 3), mode), mode).shape == (2,)

    def test_nothing():
        pass
"""
HOOK = """
    def pytest_vmapcheck_options(op):
        return {"isolate": None, "atol": 0.5 * (op == "Rough")}
"""
FAILING = "test_toy.py::test_total[mean of rows]"
CHEAP = "--vmapcheck-profile=quick", "--vmapcheck-skip=ranks,extents,dtypes,attributes,mixtures"


@pytest.fixture
def run(tmp_path):
    def run(*arguments):
        command = sys.executable, "-m", "pytest", *arguments
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        return done.returncode, done.stdout + done.stderr

    for name, text in ("test_toy", TESTS), ("toy", LIBRARY), ("conftest", HOOK):
        (tmp_path / f"{name}.py").write_text(dedent(text))
    return run


def assert_the_wrong_rule_fails(run, folder, *flags):
    status, output = run(*CHEAP, *flags, "--junitxml=j.xml", "--vmapcheck-html=page.html")
    assert status == 1 and "3 passed, 1 failed under vmap in" in output
    assert re.findall(r"^FAIL (\S+): ", output, re.MULTILINE) == ["toy::total"]
    assert f"made by    {FAILING}" in output
    assert "PASSED Rough: 2 distinct calls" in output  # by the options that the hook gives it
    assert not re.search("^chatter", output, re.MULTILINE)
    assert re.search(r"no batching rule:\n  toy::bare  \S+toy.py:\d+\n\n", output)
    assert re.search(r"never called.*\n  Idle  \S+toy.py:\d+\n\n", output)
    cases = ElementTree.parse(folder / "j.xml").iterfind(".//testcase[@classname='vmapcheck']")
    assert {case.get("name"): [part.tag for part in case] for case in cases} == {
        "vmap[Rough]": [],
        "vmap[Idle]": ["skipped"],
        "vmap[toy::bare]": ["skipped"],
        "vmap[toy::total]": ["failure"],
    }
    assert "toy::total" in (folder / "page.html").read_text()
    assert run("--lf", "--collect-only", "-q")[1].startswith(f"{FAILING}\n\n")
    (replay,) = re.findall(r"^  replay +pytest (.*)", output, re.MULTILINE)
    status, output = run(*shlex.split(replay))
    assert status == 1 and "FAILED toy::total: 1 of 1 distinct call, 1 case" in output


def test_a_wrong_rule_fails_the_run_under_xdist(run, tmp_path):
    pytest.importorskip("torch")
    assert_the_wrong_rule_fails(run, tmp_path, "-n", "2")


def test_a_wrong_rule_fails_the_run_and_then_is_known_until_it_is_mended(run, tmp_path):
    """Each run imports PyTorch, so the first serves two ends."""
    pytest.importorskip("torch")
    assert_the_wrong_rule_fails(run, tmp_path, "--vmapcheck-suggest=known.txt")
    assert "xfail('toy::total'" in (tmp_path / "known.txt").read_text()
    (tmp_path / "pytest.ini").write_text("[pytest]\nvmapcheck_expect = known.txt")
    # A worker would import PyTorch once more.
    (tmp_path / "conftest.py").write_text(dedent(HOOK).replace("None", "False"))
    status, output = run(*CHEAP)
    assert status == 0 and "known failure" in output
    status, output = run(*CHEAP, "-k", "sum")  # the entry is for a call that this leaves out
    assert status == 0 and "STALE" not in output
    (tmp_path / "toy.py").write_text(dedent(LIBRARY).replace("x.mean(-1)", "x.sum(-1)"))
    status, output = run(*CHEAP)
    assert status == 1 and "STALE" in output


@pytest.mark.parametrize(("flags", "allowed"), [((), ()), (("--vmapcheck",), ("vmapcheck",))])
def test_it_imports_no_framework(run, tmp_path, flags, allowed):
    names = {"torch", "jax", "mlx", "vmapcheck"} - {*allowed}
    hook = f"def pytest_unconfigure():\n    print('loaded', sorted({names} & sys.modules.keys()))"
    (tmp_path / "conftest.py").write_text(f"import sys\n{hook}")
    status, output = run("-k", "nothing", *flags)
    assert status == 0 and "loaded []" in output
    assert ("No op with a rule of your own was called" in output) == bool(flags)


@pytest.mark.parametrize(
    ("option", "complaint"),
    [
        ("skip=rank", "unknown axis 'rank'"),
        ("expect=absent.txt", "absent.txt"),
        ("html=absent/page.html", "absent/page.html"),
        ("calls=0", "calls must be positive"),
    ],
)
def test_a_wrong_option_stops_the_run_before_any_test(run, option, complaint):
    status, output = run(f"--vmapcheck-{option}")
    assert status == pytest.ExitCode.USAGE_ERROR and complaint in output


def test_a_worker_that_dies_is_not_taken_for_a_pass(run, tmp_path):
    (tmp_path / "test_toy.py").write_text("import os\ndef test_end():\n    os._exit(1)")
    assert "went unchecked" in run("--vmapcheck", "-n", "1")[1]
