"""What differs between releases of JAX. Importing this refuses one that is too old."""

from __future__ import annotations

from importlib import import_module
from typing import Any

import jax
from jax.interpreters import batching

from ..release import numbers, require

require("JAX", jax.__version__, "0.4.38")

_RELEASE = numbers(jax.__version__)

jaxprs_in_params = import_module(
    "jax.extend.core" if _RELEASE >= (0, 10) else "jax.core"
).jaxprs_in_params

JIT = "jit" if _RELEASE >= (0, 7) else "pjit"  # the name of its primitive

# Each maps primitives to batching rules. Later releases keep the second only to be written to.
BATCHERS: list[dict[Any, Any]] = [
    table
    for table in (batching.fancy_primitive_batchers, batching.primitive_batchers)
    if isinstance(table, dict)
]


def has_rule(primitive: object) -> bool:
    return any(primitive in table for table in BATCHERS)
