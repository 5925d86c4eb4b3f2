"""Custom ops whose rule is right or wrong as asked, and a way to hold a check to both."""

import subprocess
import sys
from unittest.mock import patch

import vmapcheck
from vmapcheck._blame import Blame

# The wrong rules consult this, so it is copied into their scripts, where `mended` can flip it.
BROKEN = True

POSITIONS = {"skip": set(vmapcheck.AXES) - {"positions"}}
# A short plan that keeps to the call as given, and to ordinary values.
AS_GIVEN = {"profile": "quick", "skip": POSITIONS["skip"] - {"idle_level", "layouts"}}


def torch_double(wrong):
    """It doubles. The wrong rule gives each lane another's result."""
    import torch

    class Double(torch.autograd.Function):
        @staticmethod
        def forward(x):
            return x * 2

        @staticmethod
        def setup_context(ctx, inputs, output):
            pass

        @staticmethod
        def vmap(info, in_dims, x):
            return (x.flip(in_dims[0]) if wrong and BROKEN else x) * 2, in_dims[0]

    return Double.apply


def jax_double(wrong):
    import jax

    op = jax.custom_batching.custom_vmap(lambda x: x * 2)
    op.def_vmap(lambda size, batched, x: ((x[::-1] if wrong and BROKEN else x) * 2, True))
    return op


def kinds(result):
    return {failure.kind for failure in result.failures}


def check_whole(fn, *args, **options):
    """As if no op failed alone, so that each script holds the whole function."""
    with patch.object(Blame, "_of_difference", Blame._unnamed):
        return vmapcheck.check(fn, *args, **{"isolate": False, **options})


def run(script, *, apart=False):
    """Whether it passes. One that registers a class or an op by name must run `apart`."""
    assert script and "vmapcheck" not in script, script
    if apart:
        done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=False)
        assert done.returncode == 0 or b"AssertionError" in done.stderr, (script, done.stderr)
        return done.returncode == 0
    try:
        exec(script, {"__name__": "__main__"})
    except AssertionError:
        return False
    return True


def assert_reproduces(result, **options):
    script = result.failures[0].script
    assert not run(script, **options), script
    assert run(script.replace("BROKEN = True", "BROKEN = False"), **options), script


def assert_tells_apart(make, double, *args, kind="values", **options):
    """`make` gives the function to check from an op. Gives the result for the right op."""
    options = POSITIONS | options
    wrong = check_whole(make(double(wrong=True)), *args, **options)
    assert kinds(wrong) == {kind}, wrong
    assert_reproduces(wrong)
    return vmapcheck.assert_batches(make(double(wrong=False)), *args, **options)
