"""Settings that the frameworks read when they are first imported."""

import os

# The tests' tensors are tiny, and the workers of xdist already fill the cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("JAX_PLATFORMS", "cpu")
