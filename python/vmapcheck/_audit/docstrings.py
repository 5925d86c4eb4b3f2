"""Running the examples in a docstring, so that the calls which they make can be recorded."""

from __future__ import annotations

import ast
import doctest
import io
import linecache
import re
from collections.abc import Iterator, Mapping
from contextlib import redirect_stdout, suppress
from textwrap import dedent
from typing import Any

_CODE_BLOCK = re.compile(r"^( *)\.\. code-block:: python\n((?:\n|\1 +.*\n)+)", re.MULTILINE)
# An example that imports anything else may open a window, as a plot does.
_HARMLESS = frozenset({"functools", "jax", "math", "mlx", "numpy", "operator"})


def _sources(docstring: str) -> Iterator[str]:
    with suppress(ValueError):  # its prompts are misaligned
        yield from (example.source for example in doctest.DocTestParser().get_examples(docstring))
    yield from (dedent(block) for _, block in _CODE_BLOCK.findall(docstring))


def _is_harmless(statement: ast.stmt) -> bool:
    modules = set[str]()
    for node in ast.walk(statement):
        if isinstance(node, ast.Import):
            modules |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            modules.add(node.module or "")
    return {module.partition(".")[0] for module in modules} <= _HARMLESS


def run_examples(name: str, docstring: str | None, names: Mapping[str, object]) -> None:
    """`names` are those that the examples take for granted. A statement that raises is passed over,
    since many show an error, or need a device that is not there."""
    scope: dict[str, Any] = {"__name__": "__main__", **names}
    for number, source in enumerate(_sources(docstring or "")):
        try:
            statements = ast.parse(source).body
        except SyntaxError:
            continue
        # A failure's script holds the source of any function that an example defines.
        file = f"<example {number} of {name}>"
        linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file
        for statement in filter(_is_harmless, statements):
            with suppress(Exception), redirect_stdout(io.StringIO()):
                exec(compile(ast.Module([statement], []), file, "exec"), scope)
