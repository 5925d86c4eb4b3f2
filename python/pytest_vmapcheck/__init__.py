"""`pytest --vmapcheck`. pytest loads this in every run, so it only declares options and a hook."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import pytest

_OPTIONS: Mapping[str, Mapping[str, Any]] = {
    "ops": {
        "metavar": "PATTERN",
        "action": "append",
        "help": "also check the ops with such a name, or of such a package: 'aten::index_*'",
    },
    "expect": {"metavar": "FILE", "help": "a file of known failures"},
    "skip": {
        "metavar": "AXIS",
        "action": "append",
        "help": "leave a dimension of the plan out, such as empty_batch",
    },
    "profile": {"metavar": "NAME", "help": "quick, default or exhaustive"},
    "grad": {"action": "store_const", "const": True, "help": "also check derivatives"},
    "compile": {"action": "store_const", "const": True, "help": "also check the compiled vmap"},
    "calls": {"metavar": "N", "type": int, "help": "the most calls of one op to check"},
    "seconds": {"metavar": "S", "type": float, "help": "begin no call of an op after this time"},
    "replay": {"metavar": "ID", "help": "run only this case, in pytest's own process"},
    "html": {"metavar": "FILE", "help": "write the findings as a page"},
    "suggest": {"metavar": "FILE", "help": "add an entry for each failure to this file"},
}
# These can be set for good in pytest's own file, where they wait for the flag.
_SETTINGS: Mapping[str, Any] = {"ops": "args", "skip": "args", "expect": "string"}


class Hooks:
    @pytest.hookspec(firstresult=True)
    def pytest_vmapcheck_options(self, op: str) -> Mapping[str, Any] | None:
        """The options of `vmapcheck.check` for one op, such as `unbatched`, `domains` or `rtol`."""


def pytest_addhooks(pluginmanager: pytest.PytestPluginManager) -> None:
    pluginmanager.add_hookspecs(Hooks)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("vmapcheck", "batching rules; each option implies --vmapcheck")
    group.addoption(
        "--vmapcheck",
        action="store_true",
        help="check the batching rules of your custom ops, on the calls that the tests make",
    )
    for name, details in _OPTIONS.items():
        group.addoption(f"--vmapcheck-{name}", **details)
    for name, kind in _SETTINGS.items():
        parser.addini(f"vmapcheck_{name}", f"as --vmapcheck-{name}", kind)


def pytest_configure(config: pytest.Config) -> None:
    values = {name: config.getoption(f"vmapcheck_{name}") for name in _OPTIONS}
    given = {name: value for name, value in values.items() if value is not None}
    if (config.getoption("vmapcheck") or given) and not config.getoption("collectonly"):
        from .session import start

        start(config, given)
