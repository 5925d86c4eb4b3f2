"""Checking a framework's own batching rules.

Each framework has a module here, whose `entries(device)` maps the name of a function to a maker of
its samples. A maker runs only in a worker, gives the same samples each time, and puts the most
telling ones first. If the framework shows its primitives, `primitives_with_rules()` names them.
"""

from __future__ import annotations

import difflib
import importlib
import re
import sys
import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import partial
from itertools import count
from pathlib import Path
from types import ModuleType

from .. import _frameworks
from .._blame.trail import shared_file
from .._run import runner
from .._run.subject import Subject
from .source import SampleMaker
from .subjects import Audited, Depth

# How a function's name begins, for each module that is not written as it is imported.
_PREFIXES = {"jax.numpy.": "jnp.", "jax.lax.": "lax.", "mlx.core.": "mx.", "torch.": ""}


def _module(framework: str) -> ModuleType:
    _frameworks.load(framework)  # it refuses a release that is too old
    with redirect_stdout(sys.stderr):  # some releases of PyTorch's table print as they load
        return importlib.import_module(f"{__name__}.{framework}")


def entries(framework: str, device: str = "") -> Mapping[str, SampleMaker]:
    table: Mapping[str, SampleMaker] = _module(framework).entries(device)
    return table


def _spellings(name: str) -> list[str]:
    """The name, and the name without each of its leading modules."""
    parts = name.split(".")
    return [".".join(parts[start:]) for start in range(len(parts))]


def _matches(names: Sequence[str], pattern: str) -> list[str]:
    for module in filter(pattern.startswith, _PREFIXES):
        pattern = _PREFIXES[module] + pattern.removeprefix(module)
    if found := [name for name in names if fnmatchcase(name, pattern)]:
        return found
    if found := [n for n in names if any(fnmatchcase(s, pattern) for s in _spellings(n))]:
        return found
    spelled = {spelling: name for name in reversed(names) for spelling in _spellings(name)}
    nearest = dict.fromkeys(spelled[s] for s in difflib.get_close_matches(pattern, spelled))
    hint = f"; the nearest are {', '.join(nearest)}" if nearest else ""
    raise LookupError(f"no op matches {pattern!r}{hint}")


def select(framework: str, patterns: Iterable[str]) -> list[str]:
    """The names that match any pattern, or all if there is none. Raises `LookupError`."""
    names = list(entries(framework))
    chosen = {name for pattern in patterns for name in _matches(names, pattern)}
    return [name for name in names if name in chosen or not chosen]


def _subjects(framework: str, names: Sequence[str], depth: Depth, trail: str) -> Sequence[Subject]:
    adapter = _frameworks.on_device(framework, depth.device)
    makers = entries(framework, depth.device)
    # Poisoned lanes, odd shapes and deprecated functions draw thousands of warnings.
    warnings.simplefilter("ignore")
    functions = (Audited(name, adapter, makers[name], depth, trail) for name in names)
    subjects = [subject for function in functions for subject in function.subjects()]
    subjects[0].with_rules = getattr(_module(framework), "primitives_with_rules", tuple)
    return subjects


def run(
    framework: str,
    names: Sequence[str],
    most_samples: int,
    settings: runner.Settings,
    *,
    grad: bool = False,
    compile: bool = False,
    device: str = "",
) -> runner.Findings:
    depth, adapter = (
        Depth(most_samples, grad, compile, device),
        _frameworks.on_device(framework, device),
    )
    settings = replace(settings, known_ops=tuple(entries(framework)))
    with (
        warnings.catch_warnings(),
        adapter.placing(),
        adapter.full_precision(),
        shared_file() as trail,
    ):
        return runner.run(partial(_subjects, framework, names, depth, trail), settings)


def _write_beside_others(text: bytes, folder: Path, stem: str) -> Path:
    """A file that is there may have been edited, so it serves only if it has this very text."""
    paths = (folder / f"{stem}{f'_{copy}' * (copy > 1)}.py" for copy in count(1))
    while True:
        path = next(paths)
        try:
            with path.open("xb") as file:
                file.write(text)
        except FileExistsError:
            if not path.is_file() or path.read_bytes() != text:
                continue
        return path


def write_scripts(findings: runner.Findings, folder: Path) -> None:
    """One file for each failure that has a case. Its record in the summary gets the path."""
    for number, record in enumerate(findings.summary["failures"], 1):
        if script := record.get("attachments", {}).get("script"):
            # The number keeps a file from shadowing a module that the scripts import.
            stem = re.sub(r"\W+", "_", f"{number:03} {record['op']} {record['kind']}")
            text = f"{script.rstrip()}\n".encode()
            record["script"] = str(_write_beside_others(text, folder, stem))
