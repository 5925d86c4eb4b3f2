"""What a run is asked for, checked before any test so that a mistake costs no time."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pytest

from vmapcheck._recording.recording import require_valid

_FOR_CHECK = ("profile", "grad", "compile", "calls", "seconds")


class Settings:
    def __init__(self, config: pytest.Config, given: Mapping[str, Any]) -> None:
        def words(name: str) -> list[str]:
            values = *config.getini(f"vmapcheck_{name}"), *given.get(name, ())
            return [word for value in values for word in value.split(",") if word]

        def path(name: str) -> Path | None:
            return config.invocation_params.dir / given[name] if name in given else None

        self.ops = words("ops")
        self.html, self.suggest, self.expect = path("html"), path("suggest"), path("expect")
        if not self.expect and (name := config.getini("vmapcheck_expect")):
            self.expect = (config.inipath.parent if config.inipath else config.rootpath) / name
        self.for_check = {name: given[name] for name in _FOR_CHECK if name in given}
        self.for_check |= {"skip": words("skip")}
        try:
            require_valid(self.for_check)
        except (OSError, ValueError) as error:
            raise pytest.UsageError(f"--vmapcheck: {error}") from None
