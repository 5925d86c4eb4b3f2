"""The subcommand `suggest`."""

from __future__ import annotations

import argparse
import os
import sys

from .. import _engine
from . import OK

EXAMPLES = ("suggest results.jsonl >> known.txt",)


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "operands",
        nargs="+",
        metavar="RESULTS",
        help="what --results wrote or --json printed, or a pytest log; - is standard input",
    )
    add(
        "--narrow",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="name each failure's kind and axes, so that it hides no other",
    )
    add("--ops", metavar="FILE", help="the op names in a log of PyTorch's tests, one a line")


def run(options: argparse.Namespace) -> int:
    paths = tuple(map(os.fsencode, options.operands))
    ops = None if options.ops is None else os.fsencode(options.ops)
    entries, as_json, remarks = _engine.suggest(paths, ops, options.narrow)
    print((as_json + b"\n" if options.json else entries).decode(errors="replace"), end="")
    print(remarks.decode(errors="replace"), end="", file=sys.stderr)
    return OK
