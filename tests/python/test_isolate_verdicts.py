"""`isolate=True` gives the verdict that the same check gives without it, or a clear error.

A fresh interpreter costs seconds, so each test's function looks at many things in one check.
"""

import subprocess
import sys
import textwrap

import pytest

PRELUDE = """
import vmapcheck

def kinds(fn, *args, **options):
    skip = set(vmapcheck.AXES) - {"positions"}
    try:
        result = vmapcheck.check(fn, *args, skip=skip, profile="quick", **options)
    except TypeError as error:
        return str(error)
    return [failure.kind for failure in result.failures], result.fallback_ops, str(result)

def both(expected, fn, *args):
    for isolate in (False, True):
        found = kinds(fn, *args, isolate=isolate)
        assert found[:2] == (expected, ()), (isolate, found)

def refused(cause, fn, *args):
    found = kinds(fn, *args, isolate=True)
    assert "cannot be sent" in found and cause in found, found
"""


@pytest.fixture
def run(tmp_path):
    """Runs a main program beside some modules."""

    def run_program(framework, main, **modules):
        pytest.importorskip(framework)
        for name, text in {**modules, "main": PRELUDE + textwrap.dedent(main)}.items():
            (tmp_path / f"{name}.py").write_text(textwrap.dedent(text))
        ended = subprocess.run(
            [sys.executable, tmp_path / "main.py"], capture_output=True, text=True, check=False
        )
        assert ended.returncode == 0, ended.stderr

    return run_program


def test_pytorchs_settings_and_modes_are_carried_over(run):
    main = """
    import numpy, torch
    from torch.nn.attention import SDPBackend, sdpa_kernel

    class Marking(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, function, types, args=(), kwargs=None):
            return "marked" if function is torch.lgamma else function(*args, **kwargs or {})

    def needs_them(x):
        assert torch.get_default_dtype() is torch.float64
        assert (x @ x).dtype is torch.float16
        assert torch.is_inference_mode_enabled() and not torch.is_grad_enabled()
        assert torch.get_float32_matmul_precision() == "high"
        assert torch.is_deterministic_algorithms_warn_only_enabled()
        assert not torch.backends.mkldnn.enabled and not torch.backends.cuda.flash_sdp_enabled()
        assert torch.lgamma(x) == "marked" and numpy.geterr()["under"] == "raise"
        assert torch.nn.Identity()(x) == "hooked"
        return -x

    torch.set_default_dtype(torch.float64)
    torch.set_float32_matmul_precision("high")
    torch.use_deterministic_algorithms(True, warn_only=True)
    torch.backends.mkldnn.enabled = False
    torch.nn.modules.module.register_module_forward_hook(lambda *_: "hooked")
    numpy.seterr(under="raise")
    x = torch.tensor([[1, -2], [3, 4]], dtype=torch.float32)
    with torch.autocast("cpu", torch.float16), torch.inference_mode(), Marking():
        with sdpa_kernel(SDPBackend.MATH):
            both([], needs_them, x)
    """
    run("torch", main)


def test_a_custom_op_keeps_all_that_is_registered_for_it(run):
    main = """
    import inspect, torch

    has_tags = "tags" in inspect.signature(torch.library.custom_op).parameters
    tags = {"tags": [torch.Tag.pointwise]} if has_tags else {}

    @torch.library.custom_op("carried::double", mutates_args=(), **tags)
    def double(x: torch.Tensor) -> torch.Tensor:
        raise NotImplementedError

    double.register_kernel("cpu", lambda x: 2 * x)
    double.register_vmap(lambda info, dims, x: (double(x) + 1, dims[0]))
    has_autocast = hasattr(double, "register_autocast")
    if has_autocast:
        double.register_autocast("cpu", torch.float64)

    def by_name(x):
        op = torch.ops.carried.double.default
        assert (torch.Tag.pointwise in op.tags) == has_tags
        with torch.autocast("cpu"):
            assert (op(torch.ones(1)).dtype is torch.float64) == has_autocast
        return op(x)

    both(["values"], by_name, torch.tensor([1.0, -2.0]))
    """
    run("torch", main)


LIBRARY = """
import torch

SCALE = 2
OPTIONS = {"offset": 0}

@torch.library.custom_op("library::double", mutates_args=())
def double(x: torch.Tensor) -> torch.Tensor:
    return 2 * x

double.register_vmap(lambda info, dims, x: (x, dims[0]))

class Triple(torch.autograd.Function):
    forward = staticmethod(lambda x: 3 * x)
    setup_context = staticmethod(lambda *_: None)
    vmap = staticmethod(lambda info, dims, x: (x, dims[0]))

def entry(x):
    assert SCALE == 5 and OPTIONS["offset"] == 1
    from late import MODE
    assert MODE == "changed"
    return double(x), Triple.apply(x)
"""


def test_what_was_changed_in_a_module_since_its_import_is_carried_over(run):
    main = """
    import torch, late, library

    late.MODE = "changed"
    library.SCALE = 5
    library.OPTIONS["offset"] = 1
    library.double.register_vmap(lambda info, dims, x: (2 * x, dims[0]))
    library.Triple.vmap = staticmethod(lambda info, dims, x: (3 * x, dims[0]))
    both([], library.entry, torch.tensor([1.0, -2.0]))
    """
    run("torch", main, library=LIBRARY, late="MODE = None")


DEFINITION = """
import torch
torch.library.define("plain::halve", "(Tensor x) -> Tensor")
torch.library.impl("plain::halve", "cpu", lambda x: x / 2)
"""
WRONG_RULE = """
import torch
torch.library.register_vmap("plain::halve", lambda info, dims, x: (x * 2, dims[0]))
"""


def test_modules_that_register_an_op_are_imported_though_the_function_names_none(run, tmp_path):
    main = """
    import torch, definition, rule, unrelated

    both(["values"], lambda x: torch.ops.plain.halve(x), torch.tensor([1.0, -2.0]))
    """
    unrelated = "import torch\nwith open(__file__ + '.log', 'a') as log:\n    log.write('ran')"
    run("torch", main, definition=DEFINITION, rule=WRONG_RULE, unrelated=unrelated)
    assert (tmp_path / "unrelated.py.log").read_text() == "ran"


@pytest.mark.parametrize("definition", [DEFINITION, "import definition"], ids=["op", "rule"])
def test_what_main_registers_through_torch_library_counts(run, definition):
    call = "both(['values'], lambda x: torch.ops.plain.halve(x), torch.ones(2))"
    run("torch", definition + WRONG_RULE + call, definition=DEFINITION)


def test_jaxs_settings_are_carried_over(run):
    main = """
    import jax, numpy

    def needs_them(x):
        assert x.dtype == "float64" and jax.config.jax_default_matmul_precision == "highest"
        assert jax.config.jax_numpy_rank_promotion == "raise"
        assert jax.config.jax_default_device is jax.devices()[0]
        assert str(jax.random.key_impl(jax.random.key(0))) == "rbg"
        return -x

    jax.config.update("jax_enable_x64", True)
    jax.config.update("jax_default_prng_impl", "rbg")
    with jax.default_matmul_precision("highest"), jax.numpy_rank_promotion("raise"):
        with jax.default_device(jax.devices()[0]):
            both([], needs_them, jax.numpy.array([1.0, -2.0]))
    """
    run("jax", main)


PRIMITIVE = """
import jax
from jax.extend.core import Primitive
from jax.interpreters import batching, mlir

twice = Primitive("twice")
twice.def_impl(lambda x: 2 * x)
twice.def_abstract_eval(lambda x: x)
mlir.register_lowering(twice, mlir.lower_fun(lambda x: 2 * x, multiple_results=False))
batching.primitive_batchers[twice] = lambda args, dims: (twice.bind(*args), dims[0])
"""
REPLACEMENT = """
import jax
from jax.interpreters import batching
batching.primitive_batchers[twice] = lambda args, dims: (args[0], dims[0])
"""


@pytest.mark.parametrize(
    ("setup", "expected"),
    [
        (PRIMITIVE, []),
        (f"from primitive import twice{REPLACEMENT}", ["values"]),
        (f"from jax.lax import neg_p as twice{REPLACEMENT}", ["values"]),
    ],
    ids=["defined in main", "imported", "built in"],
)
def test_a_primitive_keeps_its_rules(run, setup, expected):
    call = f"both({expected}, jax.jit(lambda x: twice.bind(x)), jax.numpy.array([1.0, -2.0]))"
    run("jax", setup + call, primitive=PRIMITIVE)


LAZY = """
import ctypes

library, is_loaded, hook = None, False, None

def entry(x):
    global library, is_loaded
    if not is_loaded:
        library, is_loaded = ctypes.CDLL(None), True
    return x * library.abs(-2) if hook is None else hook(x)
"""


def test_a_handle_that_is_made_on_first_use_is_made_again_but_a_patch_must_be_sent(run):
    main = """
    import threading, mlx.core as mx, lazy

    x = mx.array([1.0, -2.0], mx.bfloat16)
    lazy.entry(x)
    both([], lazy.entry, x)
    lock = threading.Lock()
    lazy.hook = lambda x: x + lock.locked()
    refused("lazy.hook", lazy.entry, x)
    """
    run("mlx.core", main, lazy=LAZY)


PACKAGE = """
import sys, threading

monitor, limits, hook = None, sys.float_info, None

class Bar:
    lock = None

def start():
    global monitor
    monitor = Bar.lock = threading.Lock()

def entry(x):
    return x * limits.radix if hook is None else hook(x, monitor, Bar.lock)
"""


def test_an_installed_packages_own_state_is_no_cause_to_refuse_but_a_patch_is(run, tmp_path):
    folder = tmp_path / "site-packages"
    folder.mkdir()
    (folder / "package.py").write_text(PACKAGE)
    main = f"""
    import sys
    sys.path.append({str(folder)!r})
    import mlx.core as mx, package

    x = mx.array([1.0, -2.0])
    package.start()
    both([], package.entry, x)
    lock = package.monitor
    package.hook = lambda x, *_: x + lock.locked()
    refused("package.hook", package.entry, x)
    """
    run("mlx.core", main)


SUITE = """
import threading, unittest
from sys import float_info, stdout

def double(x):
    stdout.flush()
    return Suite.scaled(x, float_info.radix)

class Suite(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.lock = threading.Lock()

    @classmethod
    def scaled(cls, x, scale):
        return x * scale

    @classmethod
    def guarded(cls, x):
        with cls.lock:
            return x * 2
"""


def test_an_attribute_of_a_class_that_cannot_be_sent_is_refused_only_if_it_is_used(run):
    main = """
    import contextlib, io, mlx.core as mx

    class Capture(io.TextIOWrapper):
        pass

    with contextlib.redirect_stdout(Capture(io.BytesIO())):
        from suite import Suite, double

    x = mx.array([1.0, -2.0])
    Suite.setUpClass()
    both([], double, x)
    refused("suite.Suite.lock", Suite.guarded, x)
    """
    run("mlx.core", main, suite=SUITE)


def test_a_class_that_main_registers_is_a_pytree_there_too(run):
    main = """
    import jax, shapes

    jax.tree_util.register_dataclass(shapes.Pair, data_fields=["a"], meta_fields=["b"])
    both([], shapes.entry, jax.numpy.array([1.0, -2.0]))
    """
    shapes = """
    import dataclasses

    Pair = dataclasses.make_dataclass("Pair", ["a", "b"])
    Pair.__module__ = __name__

    def entry(x):
        return Pair(-x, "static")
    """
    run("jax", main, shapes=shapes)
