"""The results of several checks, judged and reported as one run."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from ._entries import Entry, entries_of, with_standing
from ._result import Result
from ._run import runner
from ._run.runner import Expectations, Findings, Path, Reporting


class Report:
    """It is true if it is `ok`. Several of the results may be of one function.

    Args:
        results: Of `check`, in this process or unpickled from another.
        expect: A file of known failures, in place of the one that the checks had.
    """

    def __init__(
        self, results: Iterable[Result], *, expect: Path | Expectations | None = None
    ) -> None:
        self.results = (results,) if isinstance(results, Result) else tuple(results)
        for result in self.results:
            if not isinstance(result, Result):
                raise TypeError(
                    f"a report is of results of check, not of a {type(result).__name__}"
                )
        if not self.results:
            raise ValueError("a report needs at least one result")
        self._reporting = Reporting(None if expect is None else runner.read_expectations(expect))
        self._findings = self._merge(self._reporting)
        self.entries = entries_of(self._findings)

    def _merge(self, reporting: Reporting, caption: str | None = None) -> Findings:
        sources = (result._stored for result in self.results)
        findings = runner.merge(sources, reporting, caption=caption)
        if findings.unwritten:
            raise OSError(*findings.unwritten)
        return findings

    @property
    def ok(self) -> bool:
        """Something was checked, every failure is expected, and no entry is stale."""
        return not (self._findings.has_failed or self._findings.why_empty)

    @property
    def stale(self) -> tuple[Entry, ...]:
        """The entries that none of the results has met, though their cases all ran."""
        return with_standing(self.entries, "stale")

    @property
    def suggestions(self) -> str:
        """Lines for a file of known failures, which expect those that are not expected yet."""
        return self._findings.suggestions

    def write_html(self, path: Path) -> None:
        self._merge(replace(self._reporting, html=path))

    def write_junit(self, path: Path) -> None:
        self._merge(replace(self._reporting, junit=path))

    def write_results(self, path: Path) -> None:
        """For `python -m vmapcheck merge` and `suggest`."""
        self._merge(replace(self._reporting, results=path))

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        return self._findings.text.rstrip()

    def __repr__(self) -> str:
        return f"<Report of {len(self.results)} results: {'ok' if self.ok else 'not ok'}>"

    def _repr_html_(self) -> str:
        return self._merge(self._reporting, caption="").section
