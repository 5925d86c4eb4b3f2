"""Settings that the frameworks read when they are first imported, and shared fixtures."""

import os
import signal

import pytest

# The tests' tensors are tiny, and the workers of xdist already fill the cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("JAX_PLATFORMS", "cpu")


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
