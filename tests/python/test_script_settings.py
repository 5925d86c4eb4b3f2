"""A script reproduces a failure that shows only under the settings in force at the check."""

from contextlib import ExitStack, contextmanager
from functools import partial

import pytest

import vmapcheck
from twins import POSITIONS
from vmapcheck import _frameworks

torch = pytest.importorskip("torch")

# The rules below consult this, so it is copied into their scripts.
BROKEN = True


@contextmanager
def settings_restored(name):
    with _frameworks.load(name).state_preserved(None):
        yield


def assert_reproduces(name, script):
    with settings_restored(name), pytest.raises(AssertionError):
        exec(script, {})
    with settings_restored(name):
        exec(script.replace("BROKEN = True", "BROKEN = False"), {})


# How to change a setting, or the context that does, and how a function can tell.
TORCH_SETTINGS = {
    "autocast": (
        partial(torch.autocast, "cpu", torch.float16),
        lambda: (torch.eye(2) @ torch.eye(2)).dtype == torch.float16,
    ),
    "no_grad": (torch.no_grad, lambda: not torch.is_grad_enabled()),
    "inference": (torch.inference_mode, torch.is_inference_mode_enabled),
    "default dtype": (
        partial(torch.set_default_dtype, torch.float64),
        lambda: torch.ones(1).dtype == torch.float64,
    ),
    "precision": (
        partial(torch.set_float32_matmul_precision, "medium"),
        lambda: torch.get_float32_matmul_precision() == "medium",
    ),
    "determinism": (
        partial(torch.use_deterministic_algorithms, True),
        torch.are_deterministic_algorithms_enabled,
    ),
    "attention": (
        partial(torch.backends.cuda.enable_flash_sdp, False),
        lambda: not torch.backends.cuda.flash_sdp_enabled(),
    ),
}


@pytest.mark.parametrize("setting", TORCH_SETTINGS)
def test_pytorchs_settings_are_in_the_script(setting):
    change, is_changed = TORCH_SETTINGS[setting]

    def fn(x):
        if x.dtype != torch.float32:
            raise TypeError("the input has lost its dtype")
        return x * (3 if BROKEN and is_changed() and torch._C._functorch.is_batchedtensor(x) else 2)

    x = torch.tensor([0.5, -1.5])
    with settings_restored("torch"), ExitStack() as stack:
        if context := change():
            stack.enter_context(context)
        script = vmapcheck.check(fn, x, **POSITIONS).failures[0].script
    assert_reproduces("torch", script)


def test_default_settings_are_not_written():
    def fn(x):
        return x * (3 if torch._C._functorch.is_batchedtensor(x) else 2)

    script = vmapcheck.check(fn, torch.tensor([0.5, -1.5]), **POSITIONS).failures[0].script
    assert not any(word in script for word in ("with ", "set_", "backends"))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("default_matmul_precision", "bfloat16"),
        ("numpy_rank_promotion", "raise"),
        ("numpy_dtype_promotion", "strict"),
        ("disable_jit", True),
    ],
)
def test_jaxs_settings_are_in_the_script(name, value):
    jax = pytest.importorskip("jax")

    @jax.custom_batching.custom_vmap
    def double(x):
        return x * 2

    @double.def_vmap
    def rule(size, is_batched, x):
        return x * (3 if BROKEN and getattr(jax.config, f"jax_{name}") == value else 2), True

    with getattr(jax, name)(value):
        result = vmapcheck.check(double, jax.numpy.array([0.5, -1.5]), **POSITIONS)
    assert_reproduces("jax", result.failures[0].script)
