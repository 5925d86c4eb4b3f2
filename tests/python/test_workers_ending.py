"""However the caller ends or forks, it leaves no process behind; and a terminal shows progress."""

import os
import pty
import re
import signal
import subprocess
import sys
import time
import uuid
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import pytest

PRELUDE = """
import os, signal, subprocess, sys, time
import mlx.core as mx, vmapcheck

signal.signal(signal.SIGINT, signal.default_int_handler)

def hanging(x):
    def rule(x, axis):
        subprocess.Popen(["sleep", "600"])
        print("hanging")
        time.sleep(600)

    negate = mx.custom_function(lambda x: -x)
    negate.vmap(rule)
    return negate(x)

def check(function, **options):
    result = vmapcheck.check(function, mx.array([0.5, -2]), timeout=600, **options)
    assert not any("this process" in note for note in result.notes), result
    return result
"""


def marked(mark):
    """The processes that have it in their environment."""
    found = set()
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            found |= {int(folder.name)} if mark in (folder / "environ").read_bytes() else set()
    return found


def wait_until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.01)
    raise TimeoutError


@pytest.fixture
def start(tmp_path):
    """Gives the process of a program, and a way to list all that it has started."""
    if not find_spec("mlx"):
        pytest.skip("MLX is not installed")
    mark = uuid.uuid4().hex

    def start_program(text, prelude=PRELUDE, **streams):
        environment = {**os.environ, "MARK": mark, "TMPDIR": str(tmp_path)}
        process = subprocess.Popen(
            [sys.executable, "-c", prelude + text], env=environment, **streams
        )
        return process, lambda: marked(mark.encode())

    yield start_program
    for pid in marked(mark.encode()):
        os.kill(pid, signal.SIGKILL)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_nothing_outlives_a_signal(start, number):
    process, processes = start("check(hanging)", stderr=subprocess.PIPE)
    with process:
        assert process.stderr.readline().startswith(b"hanging")
        assert len(processes()) >= 4  # with a template, a worker and what that has started
        process.send_signal(number)
        assert process.wait() == -number
        wait_until(lambda: not processes())


def test_nothing_outlives_an_exit_and_nothing_is_said(start):
    process, processes = start("assert check(mx.negative)", stderr=subprocess.PIPE)
    assert process.communicate()[1] == b"" and process.returncode == 0
    wait_until(lambda: not processes())


def test_a_check_works_after_ctrl_c(start):
    text = "try:\n  check(hanging)\nexcept KeyboardInterrupt:\n  assert check(mx.negative)"
    process, _ = start(text, stderr=subprocess.PIPE)
    process.stderr.readline()
    process.send_signal(signal.SIGINT)
    process.communicate()
    assert process.returncode == 0


FORKING = """
import os, sys, time, torch, vmapcheck
def check():
    assert not vmapcheck.check(torch.neg, torch.ones(2), profile="quick", isolate=True).failures
check()
if (child := os.fork()) == 0:
    check()
    sys.exit()
assert os.waitpid(child, 0)[1] == 0
check()
if os.fork() == 0:
    print(os.getpid(), flush=True)
    time.sleep(600)
os._exit(0)
"""


def test_a_fork_has_workers_of_its_own_and_keeps_no_others_alive(start):
    pytest.importorskip("torch")
    process, processes = start(FORKING, "", stdout=subprocess.PIPE)
    with process:
        child = int(process.stdout.readline())
        wait_until(lambda: processes() == {child})


SLOW = """
def slow(x):
    time.sleep(0.01)
    return -x
check(slow, isolate={})
"""


@pytest.mark.parametrize("isolate", [None, False])
def test_a_terminal_shows_progress_within_one_function_and_is_left_clean(start, isolate):
    screen, terminal = pty.openpty()
    process, _ = start(SLOW.format(isolate), stderr=terminal)
    os.close(terminal)
    shown = b""
    with open(screen, "rb", 0) as stream, suppress(OSError):
        while text := stream.read(4096):
            shown += text
    assert process.wait() == 0, shown
    shares = list(map(int, re.findall(rb"(\d+)% .*? slow", shown)))
    assert len(set(shares)) > 3 and shares == sorted(shares)
    assert shown.endswith(b"\r\033[K") and b"\n" not in shown
