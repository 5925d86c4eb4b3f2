"""PyTorch's OpenMP binds the thread that imports it, and workers must not inherit that."""

import os
import subprocess
import sys

import pytest

SCRIPT = """
import os, torch, vmapcheck
from vmapcheck import _engine

parent = os.getpid()

def tell(x):
    if os.getpid() != parent:
        os.write(2, b"worker %d\\n" % len(os.sched_getaffinity(0)))
    return -x

torch.ones(1 << 20).exp()
before = os.sched_getaffinity(0)
assert vmapcheck.check(tell, torch.ones(2), profile="quick", isolate=True)
print(_engine.usable_cores(), before == os.sched_getaffinity(0))
"""


def test_an_isolated_worker_has_all_cores_and_the_caller_stays_bound():
    pytest.importorskip("torch")
    from vmapcheck import _engine

    cores = len(os.sched_getaffinity(0))
    environment = {**os.environ, "OMP_PROC_BIND": "true", "OMP_NUM_THREADS": "2"}
    run = subprocess.run(
        [sys.executable, "-c", SCRIPT], env=environment, capture_output=True, text=True, check=True
    )
    assert run.stdout.split() == [str(_engine.usable_cores()), "True"]
    assert {line for line in run.stderr.splitlines() if "worker" in line} == {f"worker {cores}"}
