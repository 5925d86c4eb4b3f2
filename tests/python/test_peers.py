"""The arithmetic and the checks of `./dev peers`, with NumPy standing in for a peer."""

from contextlib import nullcontext
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from peers.outcome import Outcome
from peers.table import OURS, Limit, Row, Table, as_json, as_text
from peers.worker import Entry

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
    ],
)
def test_every_idiom_is_held_against_our_results(tmp_path, forms, status):
    x = np.linspace(-1, 2, 12).reshape(3, 4)
    np.save(tmp_path / "tanh-3-input0.npy", x)
    np.save(tmp_path / "tanh-3-result0.npy", np.tanh(x))
    peer = SimpleNamespace(
        FORMS={"tanh": dict(enumerate(forms))},
        vmap=lambda function, in_dims: function,
        from_numpy=np.array,
        to_numpy=np.array,
        calling=nullcontext,
    )
    entry = Entry(peer, {"eager": lambda f, inputs: partial(f, *inputs)}, tmp_path, "tanh")
    entry.take_turn(1e-4)
    assert entry.outcome().status == status
