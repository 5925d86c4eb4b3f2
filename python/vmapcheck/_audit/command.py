"""The subcommand `audit`: its own options, and what it adds to the report of any run."""

from __future__ import annotations

import argparse
from dataclasses import asdict
from pathlib import Path

from .. import _audit, _frameworks
from .._command import CannotRunError, running
from .._run.runner import Findings
from .._words import some_of
from . import primitives, report

EXAMPLES = (
    "audit torch index_fill 'linalg.*' --scripts bugs",
    "audit jax --profile quick --json",
    "audit torch --device cuda 'nn.functional.*'",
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
    add(
        "--device",
        metavar="NAME",
        default="cpu",
        help="where the ops run, such as cuda or cuda:1 (default: cpu)",
    )
    for name, what in ("grad", "derivatives, under vmap and of it"), ("compile", "compiled vmap"):
        add(
            f"--{name}",
            action=argparse.BooleanOptionalAction,
            help=f"also check the {what} (default: only in the profile exhaustive)",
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
    asked = {"grad": options.grad, "compile": options.compile}
    by_default = options.profile == "exhaustive" or options.replay is not None  # of any suite's id
    suites = {name: by_default if x is None else x for name, x in asked.items()}
    flags = (f"--{'no-' * (not x)}{name}" for name, x in asked.items() if x is not None)
    place = ("--device", options.device) * (options.device != "cpu")
    command = "audit", options.framework, "--samples", str(options.samples), *flags, *place
    settings = running.settings_of(options, command, is_on_gpu=not options.device.startswith("cpu"))
    try:
        device = _frameworks.load(options.framework).device_named(options.device)
        names = _audit.select(options.framework, options.ops)
    except (LookupError, ValueError) as error:
        raise CannotRunError(error) from error
    if options.scripts:  # a mistake in the path must not cost a run
        options.scripts.mkdir(parents=True, exist_ok=True)
    findings = _audit.run(
        options.framework, names, options.samples, settings, **suites, device=device
    )
    return conclude(findings, options)


def conclude(findings: Findings, options: argparse.Namespace) -> int:
    """It needs no framework, since the findings may have been merged from results files."""
    if options.scripts:
        options.scripts.mkdir(parents=True, exist_ok=True)
        _audit.write_scripts(findings, options.scripts)
    faults, coverage = report.faults(findings), primitives.coverage(findings)
    not_audited = report.not_audited(findings)
    status = running.conclude(
        findings,
        options,
        not_verified=report.not_verified(findings),
        text=findings.text + report.primitives_as_text(coverage) + report.faults_as_text(faults),
        fields={
            "faults": [*map(asdict, faults)],
            "primitives": coverage,
            "not_audited": not_audited,
        },
    )
    if not_audited:
        raise CannotRunError(
            f"{some_of([*not_audited], 4)} could not be audited, which is a bug in vmapcheck; "
            "--json and --junit have the traceback"
        )
    return status
