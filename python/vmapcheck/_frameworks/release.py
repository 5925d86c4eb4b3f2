"""Which releases of a framework will do."""

from __future__ import annotations

import re


def numbers(version: str) -> tuple[int, ...]:
    """The first three, so that a nightly or a vendor's build counts as its release."""
    return tuple(map(int, re.findall(r"\d+", version)[:3]))


def require(title: str, installed: str, oldest: str) -> None:
    if numbers(installed) < numbers(oldest):
        raise ImportError(f"vmapcheck needs {title} {oldest} or later, and this is {installed}")
