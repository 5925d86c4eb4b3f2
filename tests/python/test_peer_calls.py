"""The calls that `./dev peers --ops` draws."""

import json
import subprocess
from pathlib import Path

import pytest

from peers.calls import Slot, calls

COMMAND = str(Path(__file__).parents[2] / "build/vmapcheck")


@pytest.fixture(scope="module")
def drawn():
    return {call.name: call for call in calls(COMMAND, 1)}


def test_the_seed_alone_decides_the_sizes(drawn):
    assert calls(COMMAND, 1) == list(drawn.values())
    others = calls(COMMAND, 2)
    assert [call.name for call in others] == list(drawn)
    assert sum(call.sample != drawn[call.name].sample for call in others) > len(others) * 0.8


def test_a_call_has_every_argument_and_each_layout(drawn):
    call = drawn["cat:rows/large/shared"]
    first, second = call.arguments["tensors"]
    assert (second, call.arguments["dim"], call.in_dims) == (Slot(1, first.shape), 0, (0, None))
    assert drawn["cat:rows/large/first shared"].in_dims == (None, 0)
    assert drawn["cat:rows/large/last"].in_dims == (-1, -1)
    assert "permute/tiny/first" not in drawn


def test_the_runtime_takes_every_tiny_call_and_agrees_with_its_loop(drawn):
    tiny = [call.operands[0] for name, call in drawn.items() if name.endswith("/tiny/first")]
    command = [COMMAND, "bench", "--json", "--batch=3", "--time=1e-5", "--methods=rule", *tiny]
    rows = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)["workloads"]
    assert len(rows) == len(tiny) > 150
    assert [row for row in rows if row["status"] != "timed"] == []
