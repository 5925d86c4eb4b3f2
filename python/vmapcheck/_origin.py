"""Telling libraries from the user's own code."""

from __future__ import annotations

import sys
import sysconfig
from pathlib import Path


def is_installed(module: object) -> bool:
    """Whether the module of this name came with Python, a framework or another package."""
    root = str(module).partition(".")[0]
    if root in ("torch", "jax", "jaxlib", "mlx", *sys.builtin_module_names):
        return True
    path = Path(getattr(sys.modules.get(root), "__file__", None) or "")
    in_packages = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return root != "__main__" and (in_packages or path.is_relative_to(sysconfig.get_path("stdlib")))
