"""One run with the flag: recording the tests, and checking afterwards.

Under xdist each worker records and checks its own tests' calls, since only it has their ops. The
controller joins the verdicts, and reports them as a run without xdist does.
"""

from __future__ import annotations

import pickle
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pytest

from vmapcheck import Recording, Verdicts
from vmapcheck._frameworks.calls import Place

from .reporter import Reporter
from .settings import Settings

_KEY = "vmapcheck"
_SOURCE_FOLDERS = ("src", "python")


def _packages_of(root: Path, tests: Iterable[Path]) -> Iterator[str]:
    """Those of the project. Its tests may well import an installed copy of them."""
    yield from (file.parent.name for file in root.glob("*/__init__.py"))
    yield from (path.stem for folder in _SOURCE_FOLDERS for path in root.glob(f"{folder}/*"))
    yield from (Place(str(test)).package for test in tests)


@contextmanager
def _muted(config: pytest.Config) -> Iterator[None]:
    """A kernel may print a complaint at each of thousands of calls. `-s` shows them."""
    capture = config.pluginmanager.get_plugin("capturemanager")
    if capture is None or config.getoption("vmapcheck_replay"):  # a debugger needs the terminal
        yield
        return
    capture.resume_global_capture()
    try:
        yield
    finally:
        capture.suspend_global_capture()
        capture.read_global_capture()


class Session:
    def __init__(self, config: pytest.Config, settings: Settings) -> None:
        self._config, self._settings = config, settings
        self._recording = Recording(settings.ops, ()).__enter__()
        config.add_cleanup(self._recording.__exit__)
        self._of_workers: dict[str, Verdicts] = {}

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        tests = {item.path for item in session.items}
        self._recording.own_packages.update(_packages_of(self._config.rootpath, tests))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._recording.credit(nodeid)

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        lost = f"the calls that the tests made in the worker {node.gateway.id} went unchecked"
        self._of_workers[node.gateway.id] = Verdicts((), (lost,))

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        if sent := getattr(node, "workeroutput", {}).get(_KEY):
            self._of_workers[node.gateway.id] = pickle.loads(sent)

    def _verdicts(self) -> Verdicts:
        if self._config.pluginmanager.has_plugin("dsession"):
            return Verdicts.of_all(self._of_workers.values())
        with _muted(self._config):
            return self._recording.check(
                options_for=lambda op: self._config.hook.pytest_vmapcheck_options(op=op),
                **self._settings.for_check,
            )

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        """A run that is cut short, as by `-x` or Ctrl-C, checks nothing."""
        outcome = yield
        self._recording.__exit__()
        if session.shouldfail or session.shouldstop:
            return outcome
        if (output := getattr(self._config, "workeroutput", None)) is not None:
            output[_KEY] = pickle.dumps(self._verdicts())
        else:
            reporter = Reporter(self._verdicts(), self._settings)
            self._config.pluginmanager.register(reporter)
            reporter.log(self._config)
            reporter.write_files()
        return outcome


def start(config: pytest.Config, given: Mapping[str, Any]) -> None:
    config.pluginmanager.register(Session(config, Settings(config, given)))
