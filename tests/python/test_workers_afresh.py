"""A worker has the function as the caller has it now, whatever was checked before."""

import importlib
import importlib.util
import os
import sys
import textwrap

import pytest

import vmapcheck

torch = pytest.importorskip("torch")

POSITIONS = {"skip": set(vmapcheck.AXES) - {"positions"}, "profile": "quick"}

LIBRARY = """
import os, pathlib, torch

with open(__file__ + ".log", "a") as log:
    log.write("imported ")

ERROR = {error}

def error():
    file = pathlib.Path("error")
    return ERROR + int(os.environ.get("RULE_ERROR", 0)) + file.exists() + torch.sgn(torch.zeros(()))

class Negate(torch.autograd.Function):
    forward = staticmethod(lambda x: -x)
    setup_context = staticmethod(lambda *_: None)
    vmap = staticmethod(lambda info, dims, x: (error() - x + {code}, dims[0]))

class Wrong(Negate):
    vmap = staticmethod(lambda info, dims, x: (x, dims[0]))

def entry(x):
    return Negate.apply(x)
"""


def passes(function, x=None):
    x = torch.tensor([0.5, -2.0]) if x is None else x
    return vmapcheck.check(function, x, isolate=True, **POSITIONS).ok


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a module, and gives its name."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def write_module(text, name="library"):
        (tmp_path / f"{name}.py").write_text(textwrap.dedent(text))
        importlib.invalidate_caches()
        return name

    yield write_module
    for file in tmp_path.rglob("*.py"):
        sys.modules.pop(file.stem, None)


@pytest.fixture
def library(write):
    return importlib.import_module(write(LIBRARY.format(error=0, code=0)))


def test_a_module_is_imported_once_for_many_checks(library, tmp_path):
    assert all(passes(library.entry) for _ in range(3))
    assert (tmp_path / "library.py.log").read_text() == "imported " * 2


def test_a_change_counts_only_while_it_lasts(library, tmp_path):
    (folder := tmp_path / "other").mkdir()
    (folder / "error").touch()
    changes = [
        lambda patch: patch.setattr(library, "ERROR", 1),
        lambda patch: patch.setattr(library, "Negate", library.Wrong),
        lambda patch: patch.setattr(library.Negate, "vmap", library.Wrong.vmap),
        lambda patch: patch.setattr(torch, "sgn", lambda x: x + 1),
        lambda patch: patch.setenv("RULE_ERROR", "1"),
        lambda patch: patch.chdir(folder),
    ]
    for number, change in enumerate(changes):
        with pytest.MonkeyPatch.context() as patch:
            change(patch)
            assert not passes(library.entry), number
        assert passes(library.entry), number


def test_a_module_is_checked_as_it_was_last_loaded(library, write):
    assert passes(library.entry)
    write(LIBRARY.format(error=0, code=100))
    result = vmapcheck.check(library.entry, torch.ones(2), **POSITIONS)
    assert result.ok and any("has changed since" in note for note in result.notes)
    importlib.reload(library)
    assert not passes(library.entry)


def test_a_module_that_the_path_no_longer_leads_to_is_found(tmp_path, write, monkeypatch):
    write(LIBRARY.format(error=0, code=0))
    (file := tmp_path / "elsewhere.txt.py").write_text(LIBRARY.format(error=0, code=1))
    spec = importlib.util.spec_from_file_location("library", file)
    module = sys.modules["library"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    assert not passes(module.entry)


def test_a_module_may_check_its_function_as_it_is_imported(write, tmp_path):
    text = LIBRARY.format(error=1, code=0)
    text += "import vmapcheck\n"
    text += "RESULT = vmapcheck.check(entry, torch.ones(2), isolate=True, skip='dtypes')"
    result = importlib.import_module(write(text)).RESULT
    assert {failure.kind for failure in result.failures} == {"values"}
    assert (tmp_path / "library.py.log").read_text() == "imported "


def test_an_op_that_is_defined_again_has_only_its_new_rule():
    def define(rule):
        op = torch.library.custom_op(
            "afresh::negate", lambda x: -x, mutates_args=(), schema="(Tensor x) -> Tensor"
        )
        if rule:
            op.register_vmap(lambda info, dims, x: (rule(x), dims[0]))
        return op

    assert [passes(define(rule)) for rule in (torch.neg, torch.abs, torch.neg)] == [1, 0, 1]
    result = vmapcheck.check(define(None), torch.ones(2), **POSITIONS)
    assert result.fallback_ops == ("afresh::negate",)


def test_what_a_function_does_to_its_worker_goes_with_it():
    here = os.getpid()

    def spoiling(x):
        if os.getpid() != here:
            torch.Tensor.__neg__ = lambda x: x.flip(0)
        return x * 2

    assert passes(spoiling) and passes(lambda x: -x)


@pytest.mark.parametrize("folder", [".", "site-packages"])
def test_a_module_that_computes_as_it_is_imported_hangs_no_worker(write, folder, tmp_path):
    jnp = pytest.importorskip("jax.numpy")
    text = """
    import jax.numpy as jnp
    WEIGHTS = jnp.ones(2) @ jnp.eye(2)
    def entry(x):
        return x * WEIGHTS
    """
    (tmp_path / folder).mkdir(exist_ok=True)
    sys.path.insert(0, str(tmp_path / folder))  # the fixture puts the path back
    name = f"computing_{len(folder)}"
    write(text, f"{folder}/{name}")
    assert passes(importlib.import_module(name).entry, jnp.ones(2))


def test_a_rule_that_a_module_registered_before_the_fork_is_still_the_users(tmp_path, monkeypatch):
    source = """
        import torch

        torch.library.define("elsewhere::negate", "(Tensor x) -> Tensor")
        torch.library.impl("elsewhere::negate", "cpu", lambda x: -x)
        torch.library.register_vmap(
            "elsewhere::negate", lambda info, dims, x: (-x + 0 * x.max(), dims[0])
        )

        def entry(x):
            return torch.ops.elsewhere.negate(x) + 1
    """
    (tmp_path / "registering.py").write_text(textwrap.dedent(source))
    monkeypatch.syspath_prepend(tmp_path)
    entry = importlib.import_module("registering").entry
    skip = set(vmapcheck.AXES) - {"positions", "empty_batch"}
    result = vmapcheck.check(entry, torch.randn(3), skip=skip, isolate=True)
    assert [failure.owner for failure in result.failures] == ["user"]
