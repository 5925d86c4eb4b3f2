"""The subcommand `audit`: its own options, and what it adds to the report of any run."""

from __future__ import annotations

import argparse
from pathlib import Path

from .. import _audit, _frameworks
from .._command import CannotRunError, running
from .._run.runner import Findings

EXAMPLES = (
    "audit torch index_fill 'linalg.*' --scripts bugs",
    "audit jax --profile quick --json",
)


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("framework", choices=_frameworks.NAMES)
    add("ops", nargs="*", default=[], metavar="OP", help="names or patterns (default: all)")
    add(
        "--samples",
        type=running.count,
        default=4,
        metavar="N",
        help="the most to try for each op (default: 4)",
    )
    running.add_options(parser)
    add_report_options(parser)


def add_report_options(parser: argparse.ArgumentParser) -> None:
    """Those that `conclude` reads."""
    parser.add_argument(
        "--scripts",
        type=Path,
        metavar="DIR",
        help="write each failure's standalone script here, replacing no file",
    )


def run(options: argparse.Namespace) -> int:
    command = "audit", options.framework, "--samples", str(options.samples)
    settings = running.settings_of(options, command)
    try:
        names = _audit.select(options.framework, options.ops)
    except LookupError as error:
        raise CannotRunError(error) from error
    if options.scripts:  # a mistake in the path must not cost a run
        options.scripts.mkdir(parents=True, exist_ok=True)
    return conclude(_audit.run(options.framework, names, options.samples, settings), options)


def conclude(findings: Findings, options: argparse.Namespace) -> int:
    """It needs no framework, since the findings may have been merged from results files."""
    if options.scripts:
        options.scripts.mkdir(parents=True, exist_ok=True)
        _audit.write_scripts(findings, options.scripts)
    reasons = _audit.not_verified(findings)
    return running.conclude(findings, options, not_verified=reasons, text=findings.text)
