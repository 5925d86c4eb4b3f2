"""`./dev peers`."""

import argparse
import fnmatch
import json
import math
import shlex
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing
from dataclasses import fields
from itertools import product
from operator import itemgetter
from pathlib import Path

from peers.calls import Call, calls
from peers.outcome import Outcome
from peers.processes import (
    ISA_CAPS,
    PEERS,
    PEERS_ON_OPS,
    CannotRunError,
    Peer,
    Settings,
    Workload,
    time_ours,
)
from peers.table import OURS, Limit, Row, Table, as_json, as_text
from peers.workloads import IN_DIMS


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./dev peers", description="Time the standard workloads beside PyTorch, JAX and MLX."
    )
    add = parser.add_argument
    add("patterns", nargs="*", metavar="WORKLOAD", help="may hold * and ? (default: all)")
    add("--ops", action="store_true", help="time every op instead, the worst first")
    add("--seed", type=int, default=1, metavar="N", help="for the sizes of --ops (default 1)")
    add("--rounds", type=int, default=3, metavar="N", help="turns for each (default 3)")
    add("--time", type=float, metavar="SECONDS", help="of a turn (default 0.15; for --ops 0.02)")
    add("--dtype", choices=["f32", "f64"], default="f32", help="(default f32)")
    add("--isa", choices=ISA_CAPS, help="the widest instruction set that any may use")
    add("--torch-compile", action="store_true", help="try that too; it takes many minutes")
    add("--command", required=True, help=argparse.SUPPRESS)
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help="print one JSON object")
    output.add_argument("--markdown", action="store_true", help="print the table in Markdown")
    arguments = parser.parse_intermixed_args()
    if arguments.rounds < 1 or not (arguments.time is None or 0 < arguments.time < math.inf):
        parser.error("--rounds and --time must be positive")
    if arguments.ops and arguments.torch_compile:
        parser.error("--torch-compile is for the workloads, and not for --ops")
    return arguments


def take_our_turn(settings: Settings, table: Table, row: Row, workload: Workload) -> None:
    report = time_ours(settings, workload, save=OURS not in row.outcomes)
    [ours] = report["workloads"]
    table.machine = {key: report[key] for key in ("cpu", "threads", "isa", "dtype", "blas_kernel")}
    row.add(OURS, Outcome(ours["status"], ours["batched_us"], note=ours["note"]))
    if ours["limit"]:
        limit = Limit(*(ours["limit"][field.name] for field in fields(Limit)))
        limit.flops = workload.flops if isinstance(workload, Call) else limit.flops
        table.add_limit(row, limit)


def take_turns(
    settings: Settings,
    table: Table,
    peers: dict[str, Peer],
    row: Row,
    workload: Workload,
    index: int,
) -> None:
    """The order rotates. We open the first round, which gives the peers their inputs."""
    names = [OURS, *peers]
    first = index % len(names)
    if sys.stderr.isatty():
        print(f"round {index + 1}: {row.name}\x1b[K", end="\r", file=sys.stderr, flush=True)
    for name in filter(row.may_run, names[first:] + names[:first]):
        if name == OURS:
            take_our_turn(settings, table, row, workload)
        else:
            row.add(name, peers[name].take_turn(workload))


def choose(arguments: argparse.Namespace) -> dict[str, Workload]:
    """By the names of their rows. An op's name stands for all of its own."""
    known: dict[str, Workload] = {name: name for name in IN_DIMS}
    if arguments.ops:
        known = {call.name: call for call in calls(arguments.command, arguments.seed)}
    chosen: set[str] = set()
    for pattern in arguments.patterns or ["*"]:
        if not (found := fnmatch.filter(known, pattern) + fnmatch.filter(known, f"{pattern}[:/]*")):
            others = (
                "`./dev ops` lists the ops" if arguments.ops else f"there are {', '.join(known)}"
            )
            raise CannotRunError(
                f"unknown {'op' if arguments.ops else 'workload'} '{pattern}'; {others}"
            )
        chosen.update(found)
    return {name: workload for name, workload in known.items() if name in chosen}


def measure(arguments: argparse.Namespace) -> Table:
    workloads = choose(arguments)
    our_version = subprocess.check_output([arguments.command, "--version"], text=True).split()[-1]
    with ExitStack() as stack:
        settings = Settings(
            command=arguments.command,
            folder=stack.enter_context(tempfile.TemporaryDirectory(prefix="peers-")),
            dtype=arguments.dtype,
            isa=arguments.isa,
            seconds=arguments.time or (0.02 if arguments.ops else 0.15),
            torch_compile=arguments.torch_compile,
        )
        names = PEERS_ON_OPS if arguments.ops else PEERS
        peers = {name: stack.enter_context(closing(Peer(name, settings))) for name in names}
        versions = {name: peer.await_import() for name, peer in peers.items()}
        table = Table(list(map(Row, workloads)), {OURS: our_version, **versions}, arguments.rounds)
        turns = list(product(table.rows, range(arguments.rounds)))
        # The inputs of all the calls would take gigabytes, so each has its rounds at once.
        for row, index in turns if arguments.ops else sorted(turns, key=itemgetter(1)):
            if isinstance(workload := workloads[row.name], Call) and index == 0:
                row.call = shlex.join(workload.operands)
                for file in Path(settings.folder).glob("*.npy"):
                    file.unlink()
            take_turns(settings, table, peers, row, workload, index)
    if sys.stderr.isatty():
        print(end="\x1b[K", file=sys.stderr, flush=True)
    if arguments.ops:
        table.rows.sort(key=lambda row: row.ratio or 0)
    return table


def main() -> int:
    arguments = parse_arguments()
    # So that the peers are ended and the inputs removed.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        table = measure(arguments)
    except (CannotRunError, OSError) as error:
        print(f"peers: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    if arguments.json:
        print(json.dumps(as_json(table), indent=2))
    else:
        print(as_text(table, markdown=arguments.markdown))
    return table.exit_status


if __name__ == "__main__":
    sys.exit(main())
