"""`isolate=True` survives crashes and hangs, and refuses what it cannot send."""

import os
import signal
import subprocess
import sys
import threading
import time

import pytest

import vmapcheck

ONE_AXIS = set(vmapcheck.AXES) - {"positions"}

MAIN = """
import torch, vmapcheck

@torch.library.custom_op("isolated::double", mutates_args=())
def double(x: torch.Tensor) -> torch.Tensor:
    return 2 * x

double.register_vmap(lambda info, in_dims, x: (double(x) + 1, in_dims[0]))
result = vmapcheck.check(torch.ops.isolated.double, torch.randn(3), profile="quick", isolate=True)
print([failure.kind for failure in result.failures], result.fallback_ops)
"""


@pytest.fixture
def mx():
    return pytest.importorskip("mlx.core")


def when_vmap_calls(mx, mishap):
    """An identity whose rule does this."""
    identity = mx.custom_function(lambda x: x + 0)
    identity.vmap(lambda x, axis: (mishap() or x, axis))
    return identity


def isolated(mx, mishap, **options):
    def function(x):
        return when_vmap_calls(mx, mishap)(x)

    return vmapcheck.check(function, mx.array(0.5), isolate=True, skip=ONE_AXIS, **options)


def test_a_crash_is_a_failure(mx):
    (failure,) = isolated(mx, lambda: os.kill(os.getpid(), signal.SIGSEGV)).failures
    assert failure.kind == "crash" and "signal 11" in failure.details


def test_a_check_gives_up_after_six_crashes(mx, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTEST_XDIST_WORKER", "gw0")  # a second worker would have its own sample

    def crash():
        (tmp_path / str(os.getpid())).touch()
        os.kill(os.getpid(), signal.SIGSEGV)

    def function(x):
        return when_vmap_calls(mx, crash)(x)

    assert not vmapcheck.check(function, mx.ones((2, 3)), isolate=True)
    assert len(list(tmp_path.iterdir())) == 6 + 1  # the last runs the smallest case afresh


def test_a_hang_is_a_failure(mx):
    (failure,) = isolated(mx, lambda: time.sleep(600), timeout=1).failures
    assert (failure.kind, failure.headline) == ("crash", "hangs")


def test_an_exception_in_a_generator_comes_back(mx):
    with pytest.raises(ZeroDivisionError):
        isolated(mx, lambda: None, domains={0: lambda _: 1 / 0})


def test_an_exception_comes_back_however_slowly_it_is_written_down(mx):
    class SlowError(LookupError):
        def __str__(self):
            time.sleep(0.2)
            return "slow"

    def generator(_):
        raise SlowError

    with pytest.raises(LookupError, match="slow"):
        isolated(mx, lambda: None, domains={0: generator})


def test_a_function_that_cannot_be_sent_gets_a_clear_error(mx):
    lock = threading.Lock()
    with pytest.raises(TypeError, match=r"cannot be sent.*lock"):
        isolated(mx, lock.locked)


def test_a_custom_op_defined_in_main_is_sent_with_its_rule():
    pytest.importorskip("torch")
    assert subprocess.check_output([sys.executable, "-c", MAIN], text=True) == "['values'] ()\n"
