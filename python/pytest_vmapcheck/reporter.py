"""Showing the verdicts: on the terminal, and as test reports for `--junitxml` and the like."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import pytest

from vmapcheck import Report, Verdicts
from vmapcheck._recording.verdicts import CHECKED, NO_RULE, SKIPPED, UNCALLED, OpVerdict

from .settings import Settings

_FILE = "vmapcheck"  # in the place of a test's, and so the class in a JUnit file
_LAST_FAILED = "cache/lastfailed"
_REASONS = {NO_RULE: "it has no batching rule", UNCALLED: "no test called it"}
_ADVICE = (
    "To live with a failure, list it with --vmapcheck-suggest=FILE and then pass\n"
    "--vmapcheck-expect=FILE, or leave its cases out with --vmapcheck-skip=AXIS."
)


class Reporter:
    def __init__(self, verdicts: Verdicts, settings: Settings) -> None:
        if (case := settings.for_check.get("replay")) and not verdicts.results:
            verdicts = replace(verdicts, problems=(f"no call of these tests has the case {case}",))
        self._verdicts = replace(verdicts, is_partial=settings.is_selection)
        self._settings = settings
        self._remarks: list[str] = []

    def _log_case(
        self, config: pytest.Config, name: str, outcome: Any, text: Any, seconds: float = 0
    ) -> None:
        """pytest splits an id at each `::` that comes before a bracket."""
        nodeid, location = f"{_FILE}::vmap[{name}]", (_FILE, None, name)
        for when in "call", "teardown":
            report = pytest.TestReport(
                nodeid, location, {}, outcome, text, when, duration=seconds, is_of_vmapcheck=True
            )
            config.hook.pytest_runtest_logreport(report=report)
            outcome, text, seconds = "passed", None, 0

    def _log_op(self, config: pytest.Config, op: OpVerdict) -> None:
        if op.standing == CHECKED:
            outcome = "passed" if op.ok else "failed"
            self._log_case(config, op.op, outcome, op.failure_text or None, op.seconds)
        else:
            reason = _REASONS.get(op.standing) or "; ".join(op.notes)
            self._log_case(config, op.op, "skipped", (op.where, 0, reason))

    def log(self, config: pytest.Config) -> None:
        """A failed report makes pytest exit with 1."""
        for op in self._verdicts.with_standing(CHECKED, SKIPPED, NO_RULE, UNCALLED):
            self._log_op(config, op)
        for name in "problems", "stale":
            if found := getattr(self._verdicts, name):
                self._log_case(config, name, "failed", "\n".join(map(str, found)))

    def write_files(self) -> None:
        html, suggest = self._settings.html, self._settings.suggest
        if self._verdicts.wrong and not suggest:
            self._remarks.append(_ADVICE)
        if not ((html or suggest) and self._verdicts.results):
            return
        report = Report(self._verdicts.results)
        if html:
            report.write_html(html)
            self._remarks.append(f"The page is {html}.")
        if suggest and report.suggestions:
            with suggest.open("a", encoding="utf-8") as file:
                file.write("\n" * bool(file.tell()) + report.suggestions)
            self._remarks.append(f"These were added to {suggest}:\n{report.suggestions.rstrip()}")

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> tuple[str, str, str] | None:
        """The counts of the tests stay as they are without the flag."""
        if not getattr(report, "is_of_vmapcheck", False):
            return None
        return "failed under vmap" if report.failed else "", "", ""

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        """`--lf` cannot collect an op, so it is given the tests that made the failing calls."""
        if cache := getattr(session.config, "cache", None):
            before = cache.get(_LAST_FAILED, {})
            calls = (call for op in self._verdicts.ops for call in op.checked if call.failures)
            tests = [test for test in before if not test.startswith(f"{_FILE}::")]
            tests += filter(None, (call.caller.test for call in calls))
            if (after := dict.fromkeys(tests, True)) != before:
                cache.set(_LAST_FAILED, after)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        is_ok = self._verdicts.ok
        terminalreporter.section("vmapcheck", red=not is_ok, green=is_ok)
        terminalreporter.write_line("\n\n".join([str(self._verdicts), *self._remarks]))
