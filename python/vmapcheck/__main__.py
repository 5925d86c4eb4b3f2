"""The command `python -m vmapcheck`."""

from __future__ import annotations

import argparse
import contextlib
import signal
import sys
from collections.abc import Sequence

from . import _audit
from ._audit import command as audit
from ._command import CANNOT_RUN, CannotRunError, running, suggest
from ._engine import VERSION, InputError
from ._rules import command as coverage
from ._run import runner

_EXAMPLES = (
    *audit.EXAMPLES,
    *coverage.EXAMPLES,
    "merge shard-*.jsonl --junit report.xml --html report.html",
    *suggest.EXAMPLES,
)


def _add_merge_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("operands", nargs="+", metavar="RESULTS", help="what --results wrote")
    running.add_report_options(parser)
    audit.add_report_options(parser)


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
        ("audit", audit.run, audit.add_options, "hold a framework's own rules against a loop"),
        ("coverage", coverage.run, coverage.add_options, "list which ops have a rule"),
        ("merge", _run_merge, _add_merge_options, "join results to the verdict of a single run"),
        ("suggest", suggest.run, suggest.add_options, "turn failures into lines for --expect"),
    ):
        command = commands.add_parser(name, help=summary, description=summary)
        add_options(command)
        command.add_argument("--json", action="store_true", help="print one JSON object")
        command.set_defaults(run=run)
        _finish_help(command, name)
    return parser


def _parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = _parser()
    # argparse takes a list of operands only in one piece, so those after an option are left over.
    options, rest = parser.parse_known_args(arguments)
    operands = getattr(options, "operands", getattr(options, "ops", None))
    if rest and (operands is None or any(word.startswith("-") and word != "-" for word in rest)):
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    if operands is not None:
        operands += rest
    return options


def _run_merge(options: argparse.Namespace) -> int:
    findings = runner.merge(options.operands, running.reporting_of(options))
    if running.subcommand_of(findings) == "audit":
        return audit.conclude(findings, options)
    if options.scripts:
        options.scripts.mkdir(parents=True, exist_ok=True)
        _audit.write_scripts(findings, options.scripts)
    return running.conclude(findings, options, not_verified={}, text=findings.text)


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
    except (CannotRunError, ImportError, InputError, OSError, RuntimeError) as error:
        print(f"vmapcheck: {_explain(error)}", file=sys.stderr)
        return CANNOT_RUN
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
