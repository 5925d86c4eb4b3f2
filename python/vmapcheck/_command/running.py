"""The options and the ending of any run over many functions."""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Mapping, Sequence

from .._engine import AXES, PROFILES, usable_cores
from .._run.runner import Findings, Reporting, Settings, read_expectations, require_writable
from . import CANNOT_RUN, FOUND, OK, CannotRunError

_MOST_JOBS_ON_GPU = 4  # each holds a part of its memory
_MOST_COUNT = 1000
_PROGRAM = "python", "-m", "vmapcheck"


def count(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= _MOST_COUNT:
        raise argparse.ArgumentTypeError(f"{text!r} is no whole number from 1 to {_MOST_COUNT}")
    return int(text)


def add_report_options(parser: argparse.ArgumentParser) -> None:
    """Those that `reporting_of` reads."""
    add = parser.add_argument
    add("--expect", metavar="FILE", help="known failures, as xfail(...) and skip(...)")
    add("--today", metavar="DATE", help="for --expect: the date, as YYYY-MM-DD")
    add("--results", metavar="FILE", help="write the results as JSON Lines, for merge and suggest")
    add("--junit", metavar="FILE", help="write a JUnit XML report")
    add("--html", metavar="FILE", help="write a report as one HTML page")


def reporting_of(options: argparse.Namespace, shard: str | None = None) -> Reporting:
    expect = None if options.expect is None else read_expectations(options.expect)
    reporting = Reporting(
        expect, options.today, shard, options.results, options.junit, options.html
    )
    require_writable(reporting)
    return reporting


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
        help="worker processes (default: one for each core, within any CPU quota; "
        f"on a GPU, at most {_MOST_JOBS_ON_GPU})",
    )
    add(
        "--timeout",
        type=float,
        default=Settings.timeout,
        metavar="SECONDS",
        help="the limit on one case (default: %(default)s)",
    )
    add("--shard", metavar="I/N", help="run part I of N, counting from 1")
    add("--replay", metavar="ID", help="run only the case of a failure, in this process")
    add_report_options(parser)


def settings_of(
    options: argparse.Namespace, command: Sequence[str], *, is_on_gpu: bool = False
) -> Settings:
    """`command` has the subcommand, and those of its own arguments that decide the samples."""
    if options.replay is not None and options.shard is not None:
        raise CannotRunError("--replay runs one case; leave out --shard")
    profile = ("--profile", options.profile) * (options.profile == "exhaustive")
    jobs = options.jobs or min(usable_cores(), _MOST_JOBS_ON_GPU if is_on_gpu else _MOST_COUNT)
    try:
        return Settings(
            profile=options.profile,
            seed=options.seed,
            left_out=frozenset(options.skip),
            workers=jobs if options.replay is None else 0,
            timeout=options.timeout,
            survey=True,
            progress=True,
            reporting=reporting_of(options, options.shard),
            replay=options.replay,
            command=(*_PROGRAM, *command, *profile, "--replay"),
        )
    except ValueError as error:
        raise CannotRunError(error) from error


def subcommand_of(findings: Findings) -> str | None:
    """The one that made them, if any did."""
    program, rest = findings.command[: len(_PROGRAM)], findings.command[len(_PROGRAM) :]
    return rest[0] if program == _PROGRAM and rest else None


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
    for problem in findings.unwritten:
        print(f"vmapcheck: {problem}", file=sys.stderr)
    if findings.why_empty:
        why = "".join(f"\n  {name}: {reason}" for name, reason in not_verified.items())
        raise CannotRunError(f"no case compared any values{why}" if why else findings.why_empty)
    if options.json:
        print(json.dumps({**summary, "not_verified": not_verified, **fields}))
    else:
        lines = [f"SKIP {name}: {reason}\n" for name, reason in not_verified.items()]
        print(*lines, "\n" * bool(lines), text, sep="", end="")
    if summary["interrupted"]:
        raise KeyboardInterrupt
    return CANNOT_RUN if findings.unwritten else FOUND if findings.has_failed else OK
