"""The command `python -m vmapcheck`."""

from __future__ import annotations

import argparse
import contextlib
import json
import signal
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from . import _audit, _coverage, _frameworks
from ._engine import AXES, PROFILES, VERSION, usable_cores
from ._run import runner

_OK, _FOUND, _CANNOT_RUN = range(3)
_MOST_COUNT = 1000

_EXAMPLES = (
    "audit torch index_fill 'linalg.*' --scripts bugs",
    "audit jax --profile quick --json",
    "coverage torch --missing",
)


class _CannotRunError(Exception):
    pass


def _count(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= _MOST_COUNT:
        raise argparse.ArgumentTypeError(f"{text!r} is no whole number from 1 to {_MOST_COUNT}")
    return int(text)


def _add_audit_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_count = partial(add, type=_count, metavar="N")
    add("ops", nargs="*", default=[], metavar="OP", help="names or patterns (default: all)")
    add("--profile", choices=PROFILES, default="default", help="how much of the plan to follow")
    add("--seed", type=int, default=1, metavar="N", help="for the values (default: 1)")
    add_count("--samples", default=4, help="the most to try for each op (default: 4)")
    add(
        "--skip",
        action="append",
        choices=AXES,
        default=[],
        metavar="AXIS",
        help=f"leave out an axis of the plan; may be repeated. There are {', '.join(AXES)}",
    )
    add_count(
        "--jobs",
        default=usable_cores(),
        help="worker processes (default: one for each core, within any CPU quota)",
    )
    add(
        "--timeout",
        type=float,
        default=runner.Settings.timeout,
        metavar="SECONDS",
        help="the limit on one case (default: %(default)s)",
    )
    add(
        "--scripts",
        type=Path,
        metavar="DIR",
        help="write each failure's standalone script here, replacing no file",
    )


def _add_coverage_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--missing", action="store_true", help="list only the ops without one, and exit 1 if any"
    )


def _finish_help(parser: argparse.ArgumentParser, command: str = "") -> None:
    examples = (f"  python -m vmapcheck {line}\n" for line in _EXAMPLES if line.startswith(command))
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.epilog = (
        f"examples:\n{''.join(examples)}\n"
        "The exit status is 0 if all is well, 1 if a check failed and 2 if it could not run."
    )
    parser.add_argument("--version", action="version", version=f"vmapcheck {VERSION}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m vmapcheck",
        description="Checks the batching rules that PyTorch, JAX and MLX come with.",
    )
    _finish_help(parser)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, run, add_options, summary in (
        ("audit", _run_audit, _add_audit_options, "hold a framework's own rules against a loop"),
        ("coverage", _run_coverage, _add_coverage_options, "list which ops have a rule"),
    ):
        command = commands.add_parser(name, help=summary, description=summary)
        command.add_argument("framework", choices=_frameworks.NAMES)
        add_options(command)
        command.add_argument("--json", action="store_true", help="print one JSON object")
        command.set_defaults(run=run)
        _finish_help(command, name)
    return parser


def _parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = _parser()
    # argparse takes a list of operands only in one piece, so those after an option are left over.
    options, rest = parser.parse_known_args(arguments)
    if rest and ("ops" not in options or any(word.startswith("-") for word in rest)):
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    if rest:
        options.ops = options.ops + rest
    return options


def _run_audit(options: argparse.Namespace) -> int:
    try:
        settings = runner.Settings(
            profile=options.profile,
            seed=options.seed,
            left_out=frozenset(options.skip),
            workers=options.jobs,
            timeout=options.timeout,
            survey=True,
            progress=True,
        )
        names = _audit.select(options.framework, options.ops)
    except (ValueError, LookupError) as error:
        raise _CannotRunError(error) from error
    if options.scripts:
        options.scripts.mkdir(parents=True, exist_ok=True)
    findings = _audit.run(options.framework, names, options.samples, settings)
    if options.scripts:
        _audit.write_scripts(findings, options.scripts)
    summary, reasons = findings.summary, _audit.not_verified(findings)
    if not (summary["compared"] or summary["failed"] or summary["interrupted"]):
        why = "".join(f"\n  {name}: {reason}" for name, reason in reasons.items())
        raise _CannotRunError(f"no case compared any values{why or ', as none can be batched'}")
    if options.json:
        print(json.dumps({**summary, "not_verified": reasons}))
    else:
        lines = [f"SKIP {name}: {reason}\n" for name, reason in reasons.items()]
        print(*lines, "\n" * bool(lines), findings.text, sep="", end="")
    if summary["interrupted"]:
        raise KeyboardInterrupt
    return _FOUND if summary["failed"] else _OK


def _run_coverage(options: argparse.Namespace) -> int:
    ops = _coverage.ops_of(options.framework)
    if ops is None:
        raise _CannotRunError(
            f"{options.framework} keeps no list of its rules, so it can be asked only by running: "
            f"python -m vmapcheck audit {options.framework}"
        )
    shown = [op for op in ops if op.status == "fallback" or not options.missing]
    if options.json:
        print(json.dumps({"ops": [op._asdict() for op in shown]}))
    else:
        print(_coverage.as_text(shown, ops, gaps_only=options.missing))
    return _FOUND if options.missing and shown else _OK


def _explain(error: Exception) -> str:
    if isinstance(error, ModuleNotFoundError) and error.name:
        package = error.name.partition(".")[0]
        return f"this needs {package}, which is not installed (pip install {package})"
    return str(error)


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parse(arguments)
    try:
        status: int = options.run(options)
        sys.stdout.flush()
    except (_CannotRunError, ImportError, OSError, RuntimeError) as error:
        print(f"vmapcheck: {_explain(error)}", file=sys.stderr)
        return _CANNOT_RUN
    return status


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        exit_status = main()
        # What a closed pipe or a full disk has refused would fail again as Python ends.
        with contextlib.suppress(OSError):
            sys.stdout.close()
        sys.exit(exit_status)
    except KeyboardInterrupt:
        # A shell stops its script only if the command died of the signal.
        sys.stdout.flush()
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.raise_signal(signal.SIGINT)
