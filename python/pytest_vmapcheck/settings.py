"""What a run is asked for, checked before any test so that a mistake costs no time."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pytest

from vmapcheck._recording.recording import require_valid
from vmapcheck._run.runner import Reporting, read_expectations, require_writable

_FOR_CHECK = ("profile", "grad", "compile", "calls", "seconds", "replay")
_SELECTING = ("keyword", "markexpr", "deselect", "lf", "ignore", "ignore_glob")


def _is_selection(config: pytest.Config) -> bool:
    """Whether some of the project's tests may be left out."""
    root = config.rootpath
    given = {(config.invocation_params.dir / arg).resolve() for arg in config.args}
    suites = {root / name for name in config.getini("testpaths") or ("test", "tests")}
    suites = {suite.resolve() for suite in suites if suite.exists()}
    is_whole = root.resolve() in given or bool(suites and suites <= given)
    return not is_whole or any(config.getoption(name, None) for name in _SELECTING)


class Settings:
    def __init__(self, config: pytest.Config, given: Mapping[str, Any]) -> None:
        def words(name: str) -> list[str]:
            values = *config.getini(f"vmapcheck_{name}"), *given.get(name, ())
            return [word for value in values for word in value.split(",") if word]

        def path(name: str) -> Path | None:
            return config.invocation_params.dir / given[name] if name in given else None

        self.is_selection = _is_selection(config)
        self.ops = words("ops")
        self.html, self.suggest, self.expect = path("html"), path("suggest"), path("expect")
        if not self.expect and (name := config.getini("vmapcheck_expect")):
            self.expect = (config.inipath.parent if config.inipath else config.rootpath) / name
        self.expect = self.expect or self.suggest  # so that no entry is added twice
        self.for_check = {name: given[name] for name in _FOR_CHECK if name in given}
        self.for_check |= {"skip": words("skip")}
        try:
            require_valid(self.for_check)
            # The file that is to get the first entries need not be there yet.
            if self.expect and (self.expect != self.suggest or self.expect.exists()):
                self.for_check["expect"] = read_expectations(self.expect)
            require_writable(Reporting(self.for_check.get("expect"), html=self.html))
            if self.suggest:
                self.suggest.open("a").close()
        except (OSError, ValueError) as error:
            raise pytest.UsageError(f"--vmapcheck: {error}") from None
