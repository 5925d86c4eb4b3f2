"""The names, imports and definitions of a script."""

from __future__ import annotations

import ast
import builtins
import keyword
import re
import sys
from collections.abc import Sequence
from itertools import count

from .._frameworks.base import Framework
from .source import TooLargeError, bound_names
from .spelling import ALIASES, SPELLINGS

_MOST_VALUES = 1_000_000  # characters

# The script's own code relies on these.
_RESERVED = {
    *dir(builtins),
    *keyword.kwlist,
    *ALIASES.values(),
    *("torch", "jax", "nan", "inf", "i", "j", "k", "loop", "vmap", "error", "before", "heap"),
    *("taped_vjp", "Usage", "tensor", "wrapped", "outlines"),
} - {"input"}
_LOADED_WITH_ROOT = re.compile(
    r"torch\.(_C|nn|linalg|fft|special|func|library|autograd|ops|testing)(\.[a-z]\w*)*"
    r"|torch\._C\..*|jax\.(lax|nn|random)"
)


class Program:
    def __init__(self, framework: Framework, *, makes_up_values: bool = False) -> None:
        self.framework = framework
        self.makes_up_values = makes_up_values  # large tensors are drawn at random, not written out
        self.is_compiled = False  # so that an op needs its fake kernel
        self.differentiates = False  # so a primitive needs the rules of its derivatives
        self._room = _MOST_VALUES
        self.spelling = SPELLINGS[framework.name]
        self.imports: set[str] = set()
        self.settings: list[str] = []  # statements, which come first
        self.definitions: list[str] = []
        self.namespaces: set[str] = set()  # of `torch.library`, in which it defines ops
        self.imported_ops: set[str] = set()  # that come with a module, perhaps into one of those
        self.known: dict[int, tuple[str, object]] = {}  # by id; holding the value keeps that unique
        self._taken = set(_RESERVED)
        self._helpers: dict[str, str] = {}  # the names of functions, by their text
        self._modules: dict[str, str] = {}
        self.arrays = self.module(self.spelling.arrays)
        self.transforms = self.module(self.spelling.transforms)

    def spend(self, characters: int) -> None:
        """On the values of a tensor."""
        self._room -= characters
        if self._room < 0:
            raise TooLargeError(f"its tensors would take over {_MOST_VALUES:,} characters")

    def fresh(self, wish: str) -> str:
        """A name that nothing else has."""
        stem = re.sub(r"\W+", "_", wish, flags=re.ASCII).strip("_") or "value"
        stem = stem if stem.isidentifier() else f"value{stem}"
        names = (f"{stem}{number}" if number > 1 else stem for number in count(1))
        name = next(name for name in names if name not in self._taken)
        self._taken.add(name)
        return name

    def name(self, value: object, wish: str) -> str:
        """The name of a value that is about to be defined."""
        name = self.fresh(wish)
        self.known[id(value)] = name, value
        return name

    def function(self, wish: str, parameters: Sequence[str], body: Sequence[str]) -> str:
        return self.helper(wish, "\n    ".join([f"def {{name}}({', '.join(parameters)}):", *body]))

    def helper(self, wish: str, text: str) -> str:
        """Defines a function once. The text has `{name}` for what it is called."""
        if text not in self._helpers:
            self._helpers[text] = self.fresh(wish)
            self.definitions.append(text.replace("{name}", self._helpers[text], 1))
        return self._helpers[text]

    def module(self, path: str) -> str:
        """Imports it, and gives what the script calls it."""
        for parent, alias in ALIASES.items():
            if f"{path}.".startswith(f"{parent}."):
                self.imports.add(f"import {parent} as {alias}")
                return alias + path[len(parent) :]
        root, dot, rest = path.partition(".")
        if root not in self._modules:
            self._modules[root] = root if root in ("torch", "jax") else self.fresh(root)
        alias = self._modules[root]
        self.imports.add(f"import {root}" if alias == root else f"import {root} as {alias}")
        if (
            rest
            and not _LOADED_WITH_ROOT.fullmatch(path)
            and path in {*sys.modules, self.spelling.trees}
        ):
            self.imports.add(f"import {path}")
        return alias + dot + rest

    def include(self, statements: str) -> None:
        """Code that is to be used as it is, and so must come before any name is given out."""
        tree = ast.parse(statements)
        lines = statements.splitlines()
        for node in reversed(tree.body):
            if isinstance(node, (ast.Import, ast.ImportFrom)):
                self.imports.add(ast.unparse(node))
                self._taken.update(alias.asname for alias in node.names if alias.asname)
                if lines[node.lineno - 1] == ast.unparse(node):
                    del lines[node.lineno - 1]
            else:
                self._taken |= (
                    {node.name} if isinstance(node, ast.FunctionDef) else bound_names(node)
                )
        self.definitions.append("\n".join(lines).strip())

    def preamble(self, *, with_settings: bool = True) -> str:
        imports = sorted(self.imports, key=lambda line: (line.startswith("from"), line))
        text = "\n".join([f"# {self.framework.title} {self.framework.version}", *imports])
        was_block = True
        for definition in *dict.fromkeys(self.settings * with_settings), *self.definitions:
            is_block = "\n" in definition
            text += "\n" * (1 + (is_block or was_block)) + definition
            was_block = is_block
        return text
