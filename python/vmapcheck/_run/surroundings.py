"""Where a process runs and finds its modules, for another process to adopt."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path

from .. import _engine
from .modules import Loaded


def environment_for_workers() -> dict[str, str]:
    """OpenMP's idle threads would spin, and take the cores from other workers. JAX would ask for
    three quarters of a GPU's memory, which the caller has taken already."""
    return {"OMP_WAIT_POLICY": "passive", **os.environ, "XLA_PYTHON_CLIENT_PREALLOCATE": "false"}


def lasting(environment: Mapping[str, str]) -> dict[str, str]:
    return {name: text for name, text in environment.items() if name != "PYTEST_CURRENT_TEST"}


class _Finder:
    """Finds modules where the caller did, which `sys.path` may no longer lead to."""

    def __init__(self, modules: Mapping[str, Loaded]) -> None:
        self.places = {
            name: (spec.origin, folders if folders is None else list(folders))
            for name, (spec, _, _) in modules.items()
            if spec.origin is None or spec.origin.endswith(".py")
            for folders in [spec.submodule_search_locations]
        }

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name not in self.places:
            return None
        file, folders = self.places[name]
        if file is None:
            spec = ModuleSpec(name, None)
            spec.submodule_search_locations = folders
            return spec
        if not Path(file).is_file():  # as in a zip file
            return None
        return spec_from_file_location(name, file, submodule_search_locations=folders)


class Surroundings:
    """What this process has around it now."""

    def __init__(self, modules: Mapping[str, Loaded]) -> None:
        self.folder = os.getcwd()
        self.path = list(map(str, sys.path))
        self.environment = environment_for_workers()
        self._arguments = list(sys.argv)
        self._cores = _engine.unbound_cores()
        self.finder = _Finder(modules)

    def adopt(self) -> None:
        os.chdir(self.folder)
        sys.path[:], sys.argv[:] = self.path, self._arguments
        os.environ.update(self.environment.items() - os.environ.items())
        for name in os.environ.keys() - self.environment.keys():
            del os.environ[name]
        os.sched_setaffinity(0, self._cores)
        _engine.unbind_from_place()
        sys.meta_path[:] = [self.finder, *(f for f in sys.meta_path if type(f) is not _Finder)]
