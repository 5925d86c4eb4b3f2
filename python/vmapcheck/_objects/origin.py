"""Telling libraries from the user's own code, by the name of a module."""

from __future__ import annotations

import sys
import sysconfig
from types import ModuleType
from typing import Any

_FRAMEWORKS = ("torch", "jax", "jaxlib", "mlx", "triton")
# Users define nothing in these, and the state that they keep is no business of a check's.
_PLATFORM = frozenset({*sys.stdlib_module_names, *_FRAMEWORKS, "numpy", "_pytest", "vmapcheck"})
_STANDARD_LIBRARY = sysconfig.get_path("stdlib") + "/"


def package_of(module: object) -> str:
    return str(module).partition(".")[0]


def namespace_of(module: ModuleType) -> dict[str, Any]:
    """As `vars`, which would make a lazy module load."""
    namespace: dict[str, Any] = object.__getattribute__(module, "__dict__")
    return namespace


def is_platform(module: object) -> bool:
    return package_of(module) in _PLATFORM


def is_installed(module: object) -> bool:
    """Whether it came with Python, a framework or another package."""
    if package_of(module) in (*_FRAMEWORKS, *sys.builtin_module_names):
        return True
    # A namespace package has no file, but the modules in it do.
    loaded = (sys.modules.get(name) for name in (package_of(module), str(module)))
    files = (namespace_of(m).get("__file__") for m in loaded if isinstance(m, ModuleType))
    file = str(next(filter(None, files), ""))
    is_in_packages = "/site-packages/" in file or "/dist-packages/" in file
    return module != "__main__" and (is_in_packages or file.startswith(_STANDARD_LIBRARY))
