"""Checks on a device, without a GPU: on JAX's second CPU, and on a stand-in for PyTorch's.

Each set has an interpreter of its own, since what it sets up cannot be taken back.
"""

import os
import subprocess
import sys
from pathlib import Path

import pytest


def run_apart(name, **variables):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
    run = subprocess.run(
        [*command, Path(__file__).with_name(name)],
        env=os.environ | variables,
        capture_output=True,
        text=True,
        check=False,
    )
    assert run.returncode == 0, run.stdout + run.stderr


def test_pytorch_on_a_stand_in():
    run_apart("on_stand_in.py")


def test_jax_on_its_second_cpu():
    run_apart("on_second_cpu.py", XLA_FLAGS="--xla_force_host_platform_device_count=2")


@pytest.mark.parametrize(
    ("framework", "device", "words"),
    [
        ("torch", "abacus", "PyTorch has no device 'abacus'"),
        ("torch", "cuda:99", "PyTorch has no device 'cuda:99'"),
        ("torch", "meta", "has no values"),
        ("mlx", "gpu", "only the CPU can be checked"),
    ],
)
def test_the_audit_names_a_device_that_is_not_there(run, framework, device, words):
    status, _, errors = run("audit", framework, "--device", device)
    assert status == 2 and words in errors, errors
