"""mx.linalg.eigvals ends the process for a matrix that holds a NaN, without vmap too."""

import subprocess
import sys

import mlx.core as mx

if len(sys.argv) > 1:
    mx.eval(mx.linalg.eigvals(mx.full((3, 3), float("nan")), stream=mx.cpu))
    print("returned")
else:  # LAPACK may exit with the status 0, so the call is made in a child
    child = subprocess.run(
        [sys.executable, __file__, "call"], capture_output=True, check=False, timeout=10
    )
    assert b"returned" in child.stdout, (child.returncode, child.stdout + child.stderr)
