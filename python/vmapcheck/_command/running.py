"""The options and the ending of any run over many functions."""

from __future__ import annotations

import argparse
import json
from collections.abc import Mapping, Sequence

from .._engine import AXES, PROFILES, usable_cores
from .._run.runner import Findings, Settings
from . import FOUND, OK, CannotRunError

_MOST_COUNT = 1000


def count(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= _MOST_COUNT:
        raise argparse.ArgumentTypeError(f"{text!r} is no whole number from 1 to {_MOST_COUNT}")
    return int(text)


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--profile", choices=PROFILES, default="default", help="how much of the plan to follow")
    add("--seed", type=int, default=1, metavar="N", help="for the values (default: 1)")
    add(
        "--skip",
        action="append",
        choices=AXES,
        default=[],
        metavar="AXIS",
        help=f"leave out an axis of the plan; may be repeated. There are {', '.join(AXES)}",
    )
    add(
        "--jobs",
        type=count,
        metavar="N",
        default=usable_cores(),
        help="worker processes (default: one for each core, within any CPU quota)",
    )
    add(
        "--timeout",
        type=float,
        default=Settings.timeout,
        metavar="SECONDS",
        help="the limit on one case (default: %(default)s)",
    )


def settings_of(options: argparse.Namespace, command: Sequence[str]) -> Settings:
    """`command` has the subcommand, and those of its own arguments that decide the samples."""
    try:
        return Settings(
            profile=options.profile,
            seed=options.seed,
            left_out=frozenset(options.skip),
            workers=options.jobs,
            timeout=options.timeout,
            survey=True,
            progress=True,
        )
    except ValueError as error:
        raise CannotRunError(error) from error


def conclude(
    findings: Findings,
    options: argparse.Namespace,
    *,
    not_verified: Mapping[str, str],
    text: str,
    fields: Mapping[str, object] = {},
) -> int:
    """Prints the text, or else the summary and the fields as JSON. Gives the exit status."""
    summary = findings.summary
    if not (summary["compared"] or summary["failed"] or summary["interrupted"]):
        why = "".join(f"\n  {name}: {reason}" for name, reason in not_verified.items())
        raise CannotRunError(f"no case compared any values{why or ', as none can be batched'}")
    if options.json:
        print(json.dumps({**summary, "not_verified": not_verified, **fields}))
    else:
        lines = [f"SKIP {name}: {reason}\n" for name, reason in not_verified.items()]
        print(*lines, "\n" * bool(lines), text, sep="", end="")
    if summary["interrupted"]:
        raise KeyboardInterrupt
    return FOUND if summary["failed"] else OK
