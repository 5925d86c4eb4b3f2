"""What differs between releases of JAX. Importing this refuses one that is too old."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from typing import Any

import jax
from jax.interpreters import batching

from ..release import numbers, require
from ..sending import as_it_is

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


_core: Any = import_module("jax._src.core")  # what is public of these has moved between modules
EvalTrace: Any = _core.EvalTrace
set_current_trace: Any = _core.set_current_trace
type_of: Any = getattr(_core, "typeof", None) or _core.get_aval
apply_primitive: Any = import_module("jax._src.dispatch").apply_primitive


def is_outside_any_trace() -> bool:
    return _core.trace_ctx.trace is _core.eval_trace


@cache
def quick_options() -> dict[str, Any]:
    """Those that make XLA compile quickest, as far as this release knows them."""
    wanted: dict[str, Any] = {
        "xla_backend_optimization_level": 0,
        "xla_gpu_autotune_level": 0,
        "xla_llvm_disable_expensive_passes": True,
        "xla_cpu_parallel_codegen_split_count": 1,
        "xla_cpu_use_fusion_emitters": False,
    }
    while wanted:
        with suppress(Exception):
            jax.jit(lambda: ()).lower().compile(wanted)
            break
        wanted.popitem()
    return wanted


def bind(equation: Any, operands: Sequence[Any]) -> list[Any]:
    """Runs one equation of a jaxpr. Older releases pass its functions apart from its parameters."""
    found = equation.primitive.get_bind_params(equation.params)
    functions, params = found if isinstance(found, tuple) else ((), found)
    results = equation.primitive.bind(*functions, *operands, **params)
    return list(results) if equation.primitive.multiple_results else [results]


JITTED = type(jax.jit(abs))

# The class of a mutable array, which has had two homes and two names.
REFS: tuple[type, ...] = tuple(
    kind
    for name in ("Ref", "ArrayRef", "MutableArray")
    if isinstance(kind := vars(_core).get(name), type)
)


def rule_tables() -> dict[tuple[str, str], dict[Any, Any]]:
    """Each maps primitives to rules of one kind. Releases add and drop tables, so all are taken."""
    tables = {
        (module, name): table
        for module in ("batching", "ad", "mlir", "partial_eval")
        for name, table in vars(import_module(f"jax._src.interpreters.{module}")).items()
        if isinstance(table, dict) and not name.startswith("__")
    }
    lowerings = tables["mlir", "_platform_specific_lowerings"]
    return tables | {("mlir", name): lowerings[name] for name in ("cpu", "cuda", "rocm")}


def meshes() -> list[Callable[[], Any]]:
    """Makers of the contexts for the meshes in force: by `with mesh`, and by `jax.set_mesh`."""
    makers: list[Callable[[], Any]] = []
    entered = import_module("jax._src.mesh").thread_resources.env.physical_mesh
    if not entered.empty:
        makers.append(partial(as_it_is, entered))
    if hasattr(jax.sharding, "get_mesh") and not jax.sharding.get_mesh().empty:
        makers.append(partial(jax.set_mesh, jax.sharding.get_mesh()))
    return makers


def carry_count(scan: Any) -> int:
    """From the parameters of a `scan`."""
    return int(scan["num_carry"]) if "num_carry" in scan else len(scan["ft_in"].unpack()[1])
