"""The arithmetic and the checks of `./dev peers`, with NumPy standing in for a peer."""

import os
from contextlib import closing, nullcontext
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from peers.outcome import Outcome
from peers.processes import PEERS, Peer, Settings, run_bench
from peers.table import OURS, Limit, Row, Table, as_json, as_text
from peers.worker import Entry

ROOT = Path(__file__).parents[2]
MACHINE = {"cpu": "Abacus", "threads": 2, "isa": "avx2", "dtype": "f32", "blas_kernel": "Haswell"}


def row_of(name, **turns):
    row = Row(name)
    for framework, times in turns.items():
        for time in times:
            row.add(framework, Outcome(time) if isinstance(time, str) else Outcome("timed", time))
    return row


def table_of(*rows):
    return Table(list(rows), {OURS: "1", "A": "2", "B": "3"}, 2, MACHINE)


def test_ratios_come_from_the_best_turn_of_the_best_peer():
    table = table_of(
        row_of("quick", vmapcheck=[20, 10], A=[80, 90], B=[200, 100]),
        row_of("slow", vmapcheck=[100, 300], A=["no rule"], B=[50, 60]),
    )
    table.add_limit(table.rows[0], Limit(4000, 1000, 1e9, 1e9))
    table.add_limit(table.rows[0], Limit(4000, 1000, 5e8, 1e9))
    table.add_limit(table.rows[1], Limit(4000, 60000, 1e9, 5e8))
    report = as_json(table)
    assert [row["ratio"] for row in report["workloads"]] == [8, 0.5]
    assert report["geometric_mean"] == pytest.approx(2)
    assert report["worst_ratio"] == 0.5
    assert table.exit_status == 0
    text = as_text(table, markdown=True)
    assert "| `quick` | 10.0 | 80.0 | 100 | 8.00 | 4.00 | 1 GB/s | 40% |" in text
    assert "| `slow` | 100 | no rule | 50.0 | 0.50 | 60.0 | FMA | 60% |" in text
    assert "ratios: 2.00, over 2 of 2. Worst: 0.50, on slow." in text
    assert "The limit for slow is wrong: B beats it." in text


def test_a_disagreement_in_any_turn_leaves_no_ratio_and_fails_the_run():
    table = table_of(row_of("tanh", vmapcheck=[1], A=[5, "wrong", 4], B=[3]))
    assert table.ratios == {}
    assert table.exit_status == 1
    assert "WRONG tanh in A" in as_text(table, markdown=False)


@pytest.fixture
def settings(tmp_path):
    saved = Settings(str(ROOT / "build/vmapcheck"), str(tmp_path), "f64", None, 1e-4, False)
    run_bench(saved, "tanh", "--batch=3", "--time=1e-4", f"--save={tmp_path}")
    return saved


def without_rule(x):
    raise NotImplementedError("Batching rule for 'tanh' not implemented")


@pytest.mark.parametrize(
    ("forms", "status"),
    [
        ([np.tanh, without_rule], "timed"),
        ([without_rule], "no rule"),
        ([lambda x: np.tanh(x.astype(np.float32))], "no f64"),
        ([lambda x: x.no_such_method()], "error"),
        ([np.tanh, lambda x: np.tanh(x)[::-1]], "wrong"),
        ([lambda x: np.where(x == x.max(), np.nan, np.tanh(x))], "wrong"),
        ([lambda x: np.tanh(x)[None]], "wrong"),
        ([lambda x: (np.tanh(x), x)], "wrong"),
        ([lambda x: np.where(abs(x) < 0.01, np.tanh(x) + 1e-13, np.tanh(x))], "no f64"),
    ],
)
def test_every_idiom_is_held_against_our_results(settings, forms, status):
    peer = SimpleNamespace(
        FORMS={"tanh": dict(enumerate(forms))},
        vmap=lambda function, in_dims: function,
        from_numpy=np.array,
        to_numpy=np.array,
        calling=nullcontext,
    )
    entry = Entry(peer, {"eager": lambda f, inputs: partial(f, *inputs)}, settings, "tanh")
    entry.take_turn(1e-4)
    assert entry.outcome().status == status


FRAGILE_PEER = """
import contextlib, ctypes, functools, os
import numpy as np

getenv = ctypes.CDLL(None).getenv
getenv.restype = ctypes.c_char_p
VERSION = str(getenv(b"OMP_PROC_BIND"))
FORMS = {"tanh": {"tanh": np.tanh}, "softmax": {"fatal": lambda *inputs: os._exit(3)}}
MODES = {"eager": lambda function, inputs: functools.partial(function, *inputs)}
from_numpy = to_numpy = np.array
calling = contextlib.nullcontext

def vmap(function, in_dims):
    return function
"""


def test_a_peer_keeps_its_binding_and_is_started_again_after_a_crash(settings, monkeypatch):
    Path(settings.folder, "fragile.py").write_text(FRAGILE_PEER)
    monkeypatch.setitem(PEERS, "PyTorch", "fragile")
    monkeypatch.setenv("PYTHONPATH", f"{settings.folder}:{ROOT / 'bench'}", prepend=":")
    with closing(Peer("PyTorch", settings)) as peer:
        assert peer.await_import() == "b'true'"
        assert peer.take_turn("softmax") == Outcome(
            "error", note="its process ended: called exit(3)"
        )
        assert peer.take_turn("tanh").status == "timed"
        pid = peer.process.pid
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)
