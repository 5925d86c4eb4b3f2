"""Settings that the frameworks read when they are first imported, and shared fixtures."""

import os
import signal
from importlib.util import find_spec

import pytest

# The tests' tensors are tiny, and the workers of xdist already fill the cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")
# JAX's first device is the CPU. Only test_gpu.py asks for another.
_HAS_CUDA = os.path.exists("/dev/nvidiactl") and find_spec("jax_plugins")
os.environ.setdefault("JAX_PLATFORMS", "cpu,cuda" if _HAS_CUDA else "cpu")
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


@pytest.fixture
def ctrl_c_works():
    """A shell starts a background job with SIGINT ignored, and children inherit that."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.fixture
def run(capsys):
    """Runs `python -m vmapcheck` in this process."""
    from vmapcheck.__main__ import main  # it imports NumPy, which reads the settings above

    def status_and_output(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as ending:
            status = ending.code
        return status, *capsys.readouterr()

    return status_and_output
