"""The subcommand `coverage`."""

from __future__ import annotations

import argparse
import json
import statistics
import sys
from dataclasses import asdict

from .. import _coverage, _frameworks
from .._command import FOUND, OK, CannotRunError
from .._words import counted
from .suggestions import Suggestion, Suggestions
from .survey import suggest_for_torch

EXAMPLES = ("coverage torch --missing", "coverage torch --suggest 'linalg_*' > rules.py")


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("framework", choices=_frameworks.NAMES)
    parser.add_argument(
        "ops",
        nargs="*",
        default=[],
        metavar="OP",
        help="for --suggest: names or patterns (default: all)",
    )
    modes = parser.add_mutually_exclusive_group()
    modes.add_argument(
        "--missing", action="store_true", help="list only the ops without one, and exit 1 if any"
    )
    modes.add_argument(
        "--suggest",
        action="store_true",
        help="print a module of checked rules for PyTorch's ops that fall back",
    )


def _tell(op: str, found: Suggestion | str) -> None:
    outcome = found if isinstance(found, str) else f"{found.pattern}, {found.speed_up:.2f}x"
    print(f"{op}: {outcome}", file=sys.stderr)


def _summary(found: Suggestions) -> str:
    tried = counted(len(found.rules) + len(found.without), "op")
    text = f"a rule was found for {len(found.rules)} of {tried}"
    speed_ups = [rule.speed_up for rule in found]
    return (
        f"{text}; the median speed-up is {statistics.median(speed_ups):.2f}x" if speed_ups else text
    )


def _suggest(options: argparse.Namespace) -> int:
    if options.framework != "torch":
        raise CannotRunError(
            "--suggest is for PyTorch, whose ops fall back; for a JAX primitive of your own, "
            "call vmapcheck.rank_missing_rules(fn, *example).suggest()"
        )
    try:
        found = suggest_for_torch(options.ops, _tell)
    except LookupError as error:
        raise CannotRunError(error) from None
    print(_summary(found), file=sys.stderr)
    if options.json:
        rules = [asdict(rule) | {"speed_up": rule.speed_up} for rule in found]
        print(json.dumps({"rules": rules, "without": found.without, "module": str(found)}))
    else:
        print(found, end="")
    return OK


def run(options: argparse.Namespace) -> int:
    if options.suggest:
        return _suggest(options)
    if options.ops:
        raise CannotRunError("ops are named only for --suggest")
    ops = _coverage.ops_of(options.framework)
    if ops is None:
        raise CannotRunError(
            f"{options.framework} keeps no list of its rules, so it can be asked only by running: "
            f"python -m vmapcheck audit {options.framework}"
        )
    shown = [op for op in ops if op.status == "fallback" or not options.missing]
    if options.json:
        print(json.dumps({"ops": [op._asdict() for op in shown]}))
    else:
        print(_coverage.as_text(shown, ops, gaps_only=options.missing))
    return FOUND if options.missing and shown else OK
