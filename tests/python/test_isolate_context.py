"""Workers get what the caller's thread has set, and functions that a framework has wrapped."""

import pytest

import test_isolate_verdicts

run = test_isolate_verdicts.run

LIBRARY = """
import contextvars, threading, torch

class Config:
    shared = threading.local()

    def __init__(self):
        self.lock, self.fast = threading.Lock(), contextvars.ContextVar("fast")

class Mode(threading.local):
    fast = False

FAST = contextvars.ContextVar("fast", default=False)
config, mode, guard = Config(), Mode(), threading.local()
guard.safe = True

def is_fast():
    flags = FAST.get(), config.fast.get(False), mode.fast, getattr(Config.shared, "fast", False)
    return any(flags) or not hasattr(guard, "safe")

class Sums(torch.autograd.Function):
    forward = staticmethod(lambda x: x.cumsum(-1))
    setup_context = staticmethod(lambda *_: None)

    @staticmethod
    def vmap(info, in_dims, x):
        return x.movedim(in_dims[0], 0).cumsum(0 if is_fast() else -1), 0
"""


@pytest.mark.parametrize("folder", [".", "site-packages"])
def test_a_rule_that_the_threads_settings_make_wrong_fails(run, tmp_path, folder):
    (tmp_path / folder).mkdir(exist_ok=True)
    main = f"""
    import contextvars, sys, threading, torch
    from unittest.mock import patch
    sys.path.append({str(tmp_path / folder)!r})
    import library

    arguments = library.Sums.apply, torch.arange(3.0)
    for variable in library.FAST, library.config.fast:
        token = variable.set(True)
        both(["values"], *arguments)
        variable.reset(token)
    for local in library.mode, library.Config.shared:
        with patch.object(local, "fast", True, create=True):
            both(["values"], *arguments)
    both([], *arguments)
    with patch.object(library.mode, "fast", threading.Lock()):
        refused("library.mode.fast", *arguments)
    del library.guard.safe
    both(["values"], *arguments)
    """
    run("torch", main, **{f"{folder}/library": LIBRARY})


def test_jaxs_wrappers_are_sent(run):
    main = """
    import jax

    wrong = jax.custom_batching.custom_vmap(lambda x: x * 2)
    wrong.def_vmap(lambda size, batched, x: (x * 3, True))

    @jax.checkpoint
    def decorated(x):
        return wrong(x)

    custom = jax.custom_vjp(lambda x: wrong(x))
    custom.defvjp(lambda x: (x * 2, None), lambda _, cotangent: (cotangent * 2,))
    precise = jax.default_matmul_precision("float32")(lambda x: wrong(x))
    for function in decorated, jax.jit(decorated), custom, precise:
        both(["values"], function, jax.numpy.arange(3.0))
    """
    run("jax", main)


def test_mlxs_transforms_arrive_as_themselves_or_are_refused(run):
    main = """
    import gc
    import mlx.core as mx

    def cubes(x):
        return (x * x * x).sum()

    x = mx.arange(3.0)
    both([], mx.compile(cubes), x)
    both([], mx.compile(cubes, inputs=[x]), x)

    # Compiled, it keeps the first of the scales that it has seen, and follows its state.
    scales, state = [2.0], [mx.ones(3)]
    scaled = mx.compile(lambda x: x * scales[0] * state[0], inputs=[state, mx.random.state])

    def changing(x):
        scales[0], state[0] = 2.0, mx.ones(3)
        scaled(mx.ones(3))
        scales[0], state[0] = 3.0, mx.ones(3) * 5
        assert scaled(mx.ones(3)).tolist() == [10] * 3
        return -x

    both([], changing, x)
    both([], mx.vmap(cubes, in_axes=1), mx.arange(6.0).reshape(2, 3))
    for transform in mx.grad, mx.value_and_grad, mx.checkpoint:
        function = transform(cubes)
        if any(type(part).__name__ == "nb_func" for part in gc.get_referents(function)):
            both([], function, x)
        else:
            refused("cannot be read", function, x)
    refused("cannot be read", mx.grad(lambda x, y: (x * y).sum(), argnums=1), x, x)
    """
    run("mlx", main)


def test_the_main_programs_library_is_checked_in_forks_with_all_the_hazards(run):
    main = """
    import ctypes, torch

    torch.set_num_threads(2)
    torch.ones(1 << 20).exp()  # a fork lacks the threads that this starts
    library = torch.library.Library("own", "DEF")
    rules = {
        "right": lambda x: 2 * x,
        "needs_lanes": lambda x: 2 * x + 0 * x.max(),
        "spreads_nan": lambda x: 2 * x + 0 * x.sum(),
        "crashes": lambda x: ctypes.string_at(0),
    }
    found = []
    for name, rule in rules.items():
        library.define(f"{name}(Tensor x) -> Tensor")
        library.impl(name, lambda x: x * 2 * torch.ones(1 << 16).max(), "CPU")
        torch.library.register_vmap(f"own::{name}", lambda _, dims, x, f=rule: (f(x), dims[0]))
        skip = set(vmapcheck.AXES) - {"positions", "empty_batch", "poison"}
        result = vmapcheck.check(getattr(torch.ops.own, name), torch.tensor([0.5, -2]), skip=skip)
        assert any(f"lacks the op own::{name}" in note for note in result.notes), result
        found.append({failure.kind for failure in result.failures})
    assert found == [set(), {"error mismatch", "values"}, {"values"}, {"crash"}], found
    """
    run("torch", main)


def test_a_packages_sentinel_keeps_its_identity(run, tmp_path):
    (tmp_path / "site-packages").mkdir()
    main = f"""
    import sys, mlx.core as mx
    sys.path.append({str(tmp_path / "site-packages")!r})
    import library

    held = library.MISSING
    both([], lambda x: -x if held is library.MISSING else None, mx.arange(3.0))
    """
    run("mlx", main, **{"site-packages/library": "class Missing: pass\nMISSING = Missing()"})


def test_a_package_is_found_where_it_was_imported_from(run, tmp_path):
    (tmp_path / "site-packages").mkdir()
    main = f"""
    import sys, mlx.core as mx
    sys.path.append({str(tmp_path / "site-packages")!r})
    import library
    sys.path.pop()

    both([], library.negated, mx.arange(3.0))
    """
    run("mlx", main, **{"site-packages/library": "def negated(x): return -x"})
