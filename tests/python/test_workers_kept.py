"""A worker serves many checks, and none can change the verdict of a later one."""

import ctypes
import importlib
import os
import sys
import threading
import time

import pytest

import test_workers_afresh
import vmapcheck

torch = pytest.importorskip("torch")

write, POSITIONS = test_workers_afresh.write, test_workers_afresh.POSITIONS

LIBRARY = """
import contextvars, functools, os, threading, torch

ERROR, ERRORS, OPTIONS, LOCK = 0, [], {"inner": {}}, threading.Lock()
local, variable = threading.local(), contextvars.ContextVar("error", default=0)

class Config:
    error = 0

config = Config()

def error():
    # The parcel cannot see these names, and so leaves the variables as the worker has them.
    find = lambda name: globals()[name.strip()]
    if not find(" LOCK").acquire(blocking=False):
        os.abort()
    find(" LOCK").release()
    errors = find(" ERROR"), len(find(" ERRORS")), len(find(" OPTIONS")["inner"])
    errors += find(" config").error, getattr(find(" local"), "error", 0), find(" variable").get()
    return sum(errors) + ("ERROR" in os.environ) + (torch.get_default_dtype() is torch.float64)

class Negate(torch.autograd.Function):
    forward = staticmethod(lambda x: -x)
    setup_context = staticmethod(lambda *_: None)

    @staticmethod
    def vmap(info, dims, x):
        return torch.nn.Identity()(error() - x.abs() * x.sign()), dims[0]
"""


@pytest.fixture
def worker_of(tmp_path, monkeypatch):
    """Checks a function, and gives the id of its worker. That first does `act`."""
    monkeypatch.setenv("PYTEST_XDIST_WORKER", "gw0")
    file, here = tmp_path / "worker", os.getpid()

    def check(function, act=int, *, ok=True):
        def acting(x):
            if os.getpid() != here:
                with file.open("a") as log:
                    print(os.getpid(), file=log)
                act()
            return function(x)

        file.write_text("")
        result = vmapcheck.check(acting, torch.tensor([0.5, -2.0]), isolate=True, **POSITIONS)
        assert result.ok == ok, result
        # A failure is run again at the end, in a worker of its own.
        return int(file.read_text().split()[-1 if ok else 0])

    return check


def vmap_rule(rule):
    op = torch.library.custom_op(
        "kept::negate", torch.neg, mutates_args=(), schema="(Tensor x) -> Tensor"
    )
    op.register_vmap(lambda info, dims, x: (rule(x), dims[0]))
    return op


def test_a_worker_outlasts_what_is_sent_to_it_and_a_wrong_rule(worker_of, write):
    library = importlib.import_module(write("SCALE = 2\ndef scaled(x): return x * SCALE"))
    library.SCALE, scaled = 3, library.scaled

    class Wrong(torch.autograd.Function):
        forward = staticmethod(lambda x: -x)
        setup_context = staticmethod(lambda *_: None)
        vmap = staticmethod(lambda info, dims, x: (x, dims[0]))

    def worker(function, **expected):
        return worker_of(lambda x: scaled(function(x)), **expected)

    worker(vmap_rule(torch.neg))  # a first op and a first failure import more modules
    worker(Wrong.apply, ok=False)
    first = worker(vmap_rule(torch.neg))
    assert worker(Wrong.apply, ok=False) == worker(torch.nn.Linear(2, 2)) == first
    assert worker(lambda x: torch.ops.aten.erfinv.default(x / 8)) == first
    assert worker(vmap_rule(torch.abs), ok=False) == first


DEEDS = [
    "library.ERROR = 1",
    "library.ERRORS.append(1)",
    "library.OPTIONS['inner']['error'] = 1",
    "library.OPTIONS['inner'][torch.float32] = 1",
    "library.Config.error = 1",
    "library.config.error = 1",
    "library.local.error = 1",
    "library.variable.set(1)",
    "library.LOCK.acquire(blocking=False)",
    "os.environ['ERROR'] = '1'",
    "torch.set_default_dtype(torch.float64)",
    "torch.Tensor.abs = torch.Tensor.neg",
    "torch.nn.Identity.forward = torch.nn.Tanh.forward",
    "torch.nn.modules.module.register_module_forward_hook(lambda *_: torch.ones(()))",
    "torch.library.register_vmap('aten::sign', lambda info, dims, x: (x, dims[0]))",
    "torch.library.impl('aten::sign', 'cpu', torch.clone)",
]


@pytest.mark.parametrize("folder", [".", "site-packages"])
def test_nothing_that_a_function_does_reaches_the_next_check(worker_of, write, folder, tmp_path):
    (tmp_path / folder).mkdir(exist_ok=True)
    sys.path.insert(0, str(tmp_path / folder))  # the fixture puts the path back
    name = f"kept_{len(folder)}"
    write(LIBRARY, f"{folder}/{name}")
    library = importlib.import_module(name)
    for deed in DEEDS:
        names = {"library": library, "torch": torch, "os": os}
        worker_of(torch.neg, lambda: names.get("done") or exec(f"{deed}; done = 1", names))  # noqa: B023
        worker_of(library.Negate.apply)


def hoard():
    if not hasattr(threading.current_thread(), "hoard"):
        threading.current_thread().hoard = b"x" * (100 << 20)


@pytest.mark.parametrize(
    "act",
    [
        hoard,
        lambda: threading.active_count() > 1 or threading.Timer(600, int).start(),
        lambda: os.posix_spawnp("true", ["true"], {}),
    ],
    ids=["memory", "a thread", "a process"],
)
def test_a_worker_that_has_gained_something_is_replaced(worker_of, act):
    first = worker_of(torch.neg, lambda: act and None)
    assert worker_of(torch.neg, act) == first != worker_of(torch.neg, lambda: act and None)


def test_damage_that_cannot_be_seen_is_no_later_checks_crash(worker_of):
    """The environment of C stands for any memory that Python knows nothing of."""
    first = worker_of(torch.neg, lambda: os.putenv("DAMAGE", "1"))

    def fragile(x):
        if torch._C._functorch.is_batchedtensor(x) and ctypes.CDLL(None).getenv(b"DAMAGE"):
            os.abort()
        return -x

    assert worker_of(fragile) != first


def test_a_worker_that_is_killed_while_idle_is_replaced(worker_of):
    first = worker_of(torch.neg)
    time.sleep(0.05)
    os.kill(first, 9)
    assert worker_of(torch.neg) != first


def test_a_class_that_is_sent_again_has_only_what_it_has_now():
    class Negate(torch.autograd.Function):
        forward = staticmethod(lambda x: -x)
        setup_context = staticmethod(lambda *_: None)
        vmap = staticmethod(lambda info, dims, x: (getattr(Negate, "error", 0) - x, dims[0]))
        error = 1

    assert not test_workers_afresh.passes(Negate.apply)
    del Negate.error
    assert test_workers_afresh.passes(Negate.apply)


JITTED = """
import jax
from jax.extend.core import Primitive
from jax.interpreters import batching, mlir

ERROR = 0
negate = Primitive("negate")
negate.def_impl(lambda x: -x)
negate.def_abstract_eval(lambda x: x)
mlir.register_lowering(negate, mlir.lower_fun(lambda x: -x, multiple_results=False))
batching.primitive_batchers[negate] = lambda args, dims: (ERROR - args[0], dims[0])

@jax.jit
def entry(x):
    return jax.lax.abs(negate.bind(x))
"""


def test_no_trace_outlasts_what_it_was_made_from(write):
    jax = pytest.importorskip("jax")
    library = importlib.import_module(write(JITTED))
    batching = importlib.import_module("jax._src.interpreters.batching")
    tables = batching.fancy_primitive_batchers, batching.primitive_batchers
    rules = next(table for table in tables if jax.lax.abs_p in table)

    def passes():
        return test_workers_afresh.passes(library.entry, jax.numpy.array(0.5))

    def doubling(*arguments):
        (x,), (dim,) = arguments[-2:]
        return 2 * x, dim

    assert passes()
    for change in (
        lambda patch: patch.setattr(library, "ERROR", 1),
        lambda patch: patch.setitem(rules, library.negate, doubling),
        lambda patch: patch.setitem(rules, jax.lax.abs_p, doubling),
    ):
        with pytest.MonkeyPatch.context() as patch:
            change(patch)
            assert not passes()
        assert passes()
