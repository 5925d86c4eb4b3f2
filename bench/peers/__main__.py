"""`./dev peers`."""

import argparse
import fnmatch
import json
import math
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing
from dataclasses import fields

from peers.outcome import Outcome
from peers.processes import ISA_CAPS, PEERS, CannotRunError, Peer, Settings, time_ours
from peers.table import OURS, Limit, Row, Table, as_json, as_text
from peers.workloads import IN_DIMS


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./dev peers", description="Time the standard workloads beside PyTorch, JAX and MLX."
    )
    add = parser.add_argument
    add("patterns", nargs="*", metavar="WORKLOAD", help="may hold * and ? (default: all)")
    add("--rounds", type=int, default=3, metavar="N", help="turns for each (default 3)")
    add("--time", type=float, default=0.15, metavar="SECONDS", help="of a turn (default 0.15)")
    add("--dtype", choices=["f32", "f64"], default="f32", help="(default f32)")
    add("--isa", choices=ISA_CAPS, help="the widest instruction set that any may use")
    add("--torch-compile", action="store_true", help="try that too; it takes many minutes")
    add("--command", required=True, help=argparse.SUPPRESS)
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help="print one JSON object")
    output.add_argument("--markdown", action="store_true", help="print the table in Markdown")
    arguments = parser.parse_intermixed_args()
    if arguments.rounds < 1 or not 0 < arguments.time < math.inf:
        parser.error("--rounds and --time must be positive")
    for pattern in arguments.patterns:
        if not fnmatch.filter(IN_DIMS, pattern):
            parser.error(f"unknown workload '{pattern}'; there are {', '.join(IN_DIMS)}")
    return arguments


def take_our_turn(settings: Settings, table: Table, row: Row) -> None:
    report = time_ours(settings, row.name, save=OURS not in row.outcomes)
    [ours] = report["workloads"]
    table.machine = {key: report[key] for key in ("cpu", "threads", "isa", "dtype", "blas_kernel")}
    row.add(OURS, Outcome(ours["status"], ours["batched_us"], note=ours["note"]))
    if ours["limit"]:
        table.add_limit(row, Limit(*(ours["limit"][field.name] for field in fields(Limit))))


def run_round(settings: Settings, table: Table, peers: dict[str, Peer], index: int) -> None:
    """The order rotates. We open the first round, which gives the peers their inputs."""
    names = [OURS, *peers]
    first = index % len(names)
    for row in table.rows:
        if sys.stderr.isatty():
            print(f"round {index + 1}: {row.name}\x1b[K", end="\r", file=sys.stderr, flush=True)
        for name in filter(row.may_run, names[first:] + names[:first]):
            if name == OURS:
                take_our_turn(settings, table, row)
            else:
                row.add(name, peers[name].take_turn(row.name))
    if sys.stderr.isatty():
        print(end="\x1b[K", file=sys.stderr, flush=True)


def measure(arguments: argparse.Namespace) -> Table:
    patterns = arguments.patterns or ["*"]
    rows = [Row(name) for name in IN_DIMS if any(fnmatch.fnmatch(name, p) for p in patterns)]
    our_version = subprocess.check_output([arguments.command, "--version"], text=True).split()[-1]
    with ExitStack() as stack:
        settings = Settings(
            command=arguments.command,
            folder=stack.enter_context(tempfile.TemporaryDirectory(prefix="peers-")),
            dtype=arguments.dtype,
            isa=arguments.isa,
            seconds=arguments.time,
            torch_compile=arguments.torch_compile,
        )
        peers = {name: stack.enter_context(closing(Peer(name, settings))) for name in PEERS}
        versions = {name: peer.await_import() for name, peer in peers.items()}
        table = Table(rows, {OURS: our_version, **versions}, arguments.rounds)
        for index in range(arguments.rounds):
            run_round(settings, table, peers, index)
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
