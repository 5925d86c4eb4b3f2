"""What crosses between the engine and Python: arrays, texts, and the work of several workers."""

import ctypes
import tempfile
from functools import partial

import numpy as np
import pytest

import vmapcheck
from vmapcheck import _check, _frameworks
from vmapcheck._arrays.host import Staged, Strided
from vmapcheck._functions.function import Function
from vmapcheck._run import runner

POSITIONS_ONLY = set(vmapcheck.AXES) - {"positions"}
ODD_TEXT = "a\0b\udcffc"


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def mx():
    return pytest.importorskip("mlx.core")


def lent(values):
    strides = tuple(stride // values.itemsize for stride in values.strides)
    return Strided(memoryview(values).cast("B"), "f32", values.shape, strides)


@pytest.mark.parametrize("name", _frameworks.NAMES)
def test_a_tensor_that_is_kept_does_not_share_the_engines_memory(name):
    pytest.importorskip(name)
    framework = _frameworks.load(name)
    memory = np.zeros(1 << 16, "f4")
    for start in range(16):  # a framework may keep only memory that is aligned
        values = memory[start : start + (1 << 15)]
        values[:] = 1
        array = lent(values)
        tensor = framework.from_strided(Staged(array) if framework.mutable else array)
        values[:] = 2
        assert (framework.to_host(tensor).data == 1).all()


def test_the_fallback_starts_from_inputs_that_the_first_try_has_not_written_to(torch):
    def function(x):
        return x.add_(1).histc(4, -3, 3)

    result = vmapcheck.check(function, torch.randn(5), skip=POSITIONS_ONLY)
    assert result.ok and result.fallback_ops == ("aten::histc",)


def test_a_problem_keeps_its_nuls_and_surrogates(mx):
    def function(x):
        raise ValueError(ODD_TEXT)

    (failure,) = vmapcheck.check(function, mx.ones(2)).failures
    assert failure.kind == "unverified" and failure.details.endswith(ODD_TEXT)


def test_an_error_of_vmaps_shows_its_nuls_and_surrogates_escaped(mx):
    identity = mx.custom_function(lambda x: x + 0)

    @identity.vmap
    def rule(x, axis):
        raise ValueError(ODD_TEXT)

    (failure,) = vmapcheck.check(identity, mx.ones(2), skip=POSITIONS_ONLY).failures
    assert r"a\x00b\udcffc" in failure.details and "def rule" in failure.script


def test_agreeing_on_the_example_alone_verifies_nothing(torch):
    example = torch.tensor([-12.5, 3.25, 15.5])

    def function(x):
        return torch.where(x == example, x, torch.nan)

    (failure,) = vmapcheck.check(function, example, skip=POSITIONS_ONLY).failures
    assert failure.kind == "unverified"


def test_an_overrun_on_the_examples_own_values_is_caught(torch):
    @torch.library.custom_op("test_boundary::spill", mutates_args=())
    def spill(x: torch.Tensor) -> torch.Tensor:
        storage, end = x.untyped_storage(), x.data_ptr() + x.nbytes
        has_guard = storage.data_ptr() + storage.nbytes() == end + len(Staged.GUARD)
        if x.max() == 15 and has_guard:
            ctypes.memset(end, 0, 4)
        return x + 1

    (failure,) = vmapcheck.check(spill, torch.tensor([-12.0, 3, 15]), skip=POSITIONS_ONLY).failures
    assert "it writes out of bounds" in failure.details


def test_a_view_that_only_a_dense_input_allows_is_not_held_against_a_transposed_example(torch):
    assert vmapcheck.check(lambda x: x.reshape(12), torch.randn(4, 3).T, skip=POSITIONS_ONLY)


@pytest.mark.parametrize("name", ["jax", "mlx"])
def test_a_transposed_example_passes_in_a_worker(name):
    pytest.importorskip(name)
    example = np.arange(6, dtype="f4").reshape(2, 3)
    example = (example if name == "jax" else pytest.importorskip("mlx.core").array(example)).T
    check = partial(vmapcheck.check, lambda x: x + 1, example, skip=POSITIONS_ONLY)
    isolated = check(isolate=True)
    assert isolated.ok, isolated
    assert isolated.cases == check().cases


@pytest.mark.parametrize("is_right", [True, False])
def test_two_workers_find_just_what_one_does(mx, is_right, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))

    def function(x, seed):
        centre = mx.custom_function(lambda x: x - x.mean())

        @centre.vmap
        def rule(x, axis):
            others = [a for a in range(x.ndim) if a != axis] if is_right else None
            return x - x.mean(others, keepdims=True), axis

        return centre(x) * seed

    example = mx.array([[0.5, -1, 2], [3, -2, 0.25]]).T, mx.array(-3)
    sample = _check.make_sample(Function(function, example))

    def found(workers):
        settings = runner.Settings(workers=workers, left_out=frozenset({"nesting", "leaks"}))
        findings = runner.run(partial(_check._subjects, sample, grad=False), settings)
        return {**findings.summary, "seconds": None}, findings.notes

    summary, notes = found(1)
    assert (summary, notes) == found(2)
    assert summary["compared"] > 0
    assert [failure["kind"] for failure in summary["failures"]] == ["values"] * (not is_right)
    assert list(notes["function", "constant"]) == ["seed"]
    assert not any(tmp_path.iterdir())
