"""Running vmapcheck and the peers, each in a process of its own and only one at a time."""

import json
import os
import platform
import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from peers.calls import Call
from peers.outcome import ERROR, Outcome

Workload = str | Call  # the name of a standard one, or a call of one op

PEERS = {"PyTorch": "peers.with_torch", "JAX": "peers.with_jax", "MLX": "peers.with_mlx"}
PEERS_ON_OPS = "PyTorch", "JAX"

# Our results come from a cache of buffers in huge pages. These give malloc the same advantage:
# without them a peer may pay for fresh pages from the kernel in every call.
MALLOC_TUNABLES = {
    "mmap_threshold": 32 << 20,
    "trim_threshold": 1 << 30,
    "top_pad": 64 << 20,
    "hugetlb": 1,
}

# How each library is told to stay within an instruction set.
ISA_CAPS = {
    "baseline": {
        "ATEN_CPU_CAPABILITY": "default",
        "MKL_ENABLE_INSTRUCTIONS": "SSE4_2",
        "ONEDNN_MAX_CPU_ISA": "SSE41",
        "OPENBLAS_CORETYPE": "Nehalem",
        "XLA_FLAGS": "--xla_cpu_max_isa=SSE4_2",
    },
    "avx2": {
        "ATEN_CPU_CAPABILITY": "avx2",
        "MKL_ENABLE_INSTRUCTIONS": "AVX2",
        "ONEDNN_MAX_CPU_ISA": "AVX2",
        "OPENBLAS_CORETYPE": "Haswell",
        "XLA_FLAGS": "--xla_cpu_max_isa=AVX2",
    },
    "avx512": {},
}


class CannotRunError(Exception):
    pass


@dataclass(frozen=True)
class Settings:
    command: str  # vmapcheck
    folder: str  # of the inputs and our results
    dtype: str
    isa: str | None
    seconds: float
    torch_compile: bool


def _cores() -> int:
    return len(os.sched_getaffinity(0))


def _common_environment(settings: Settings) -> dict[str, str]:
    caps = ISA_CAPS[settings.isa] if settings.isa and platform.machine() == "x86_64" else {}
    limits = ("OMP_NUM_THREADS", "OMP_THREAD_LIMIT", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")
    return {**os.environ, **caps, **dict.fromkeys(limits, str(_cores()))}


def _peer_environment(name: str, settings: Settings) -> dict[str, str]:
    own = {
        # Our threads are bound too.
        "PyTorch": {"OMP_PROC_BIND": "true", "OMP_WAIT_POLICY": "active"},
        "JAX": {"JAX_PLATFORMS": "cpu", "JAX_ENABLE_X64": str(settings.dtype == "f64")},
    }
    return {
        **_common_environment(settings),
        **own.get(name, {}),
        "GLIBC_TUNABLES": ":".join(f"glibc.malloc.{k}={v}" for k, v in MALLOC_TUNABLES.items()),
    }


def run_bench(settings: Settings, workload: Workload, *options: str) -> Any:
    """Gives the JSON of `vmapcheck bench`."""
    operands = workload.operands if isinstance(workload, Call) else [workload]
    arguments = [settings.command, "bench", *operands, "--json", f"--dtype={settings.dtype}"]
    arguments += [f"--isa={settings.isa}"] if settings.isa else []
    run = subprocess.run(
        [*arguments, *options],
        env=_common_environment(settings),
        stdout=subprocess.PIPE,
        check=False,
    )
    if not run.stdout:
        raise CannotRunError(f"vmapcheck bench ended with status {run.returncode}")
    return json.loads(run.stdout)


def time_ours(settings: Settings, workload: Workload, *, save: bool) -> Any:
    options = ["--methods=rule", "--limits", f"--time={settings.seconds}", f"--threads={_cores()}"]
    return run_bench(settings, workload, *options, *([f"--save={settings.folder}"] if save else []))


class Peer:
    """One of the engine's workers. It is paused between its turns, so its threads cannot spin."""

    def __init__(self, name: str, settings: Settings) -> None:
        self.name = name
        self.settings = settings
        self._start()

    def _spawn(self, channel: int, lifeline: int) -> int:
        """A fork would not do, since malloc and OpenMP read their settings as a program starts."""
        files = (channel, channel), (lifeline, lifeline), (2, 1)
        return os.posix_spawn(
            sys.executable,
            [sys.executable, "-m", "peers.worker", str(channel), str(lifeline)],
            _peer_environment(self.name, self.settings),
            file_actions=[(os.POSIX_SPAWN_DUP2, *pair) for pair in files],
            setpgroup=0,
        )

    def _start(self) -> None:
        # `./dev peers --help` imports this module before the package has been built.
        from vmapcheck._run.process import Process

        self.process = Process(self._spawn)
        self.process.channel.send((PEERS[self.name], self.settings))

    def _answer(self) -> Any:
        """None if the process has ended."""
        answer = None
        with suppress(EOFError):
            answer, _ = self.process.channel.receive()
            os.kill(self.process.pid, signal.SIGSTOP)
        os.waitid(os.P_PID, self.process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
        return answer

    def await_import(self) -> str:
        """Gives the peer's version."""
        if (version := self._answer()) is None:
            raise CannotRunError(f"{self.name} could not be imported")
        return str(version)

    def take_turn(self, workload: Workload) -> Outcome:
        os.kill(self.process.pid, signal.SIGCONT)
        self.process.channel.send(workload)
        if isinstance(outcome := self._answer(), Outcome):
            return outcome
        code = os.waitstatus_to_exitcode(self.process.close())
        cause = f"killed by signal {-code}" if code < 0 else f"called exit({code})"
        self._start()
        self.await_import()
        return Outcome(ERROR, note=f"its process ended: {cause}")

    def close(self) -> None:
        self.process.close()
