"""What a function can get at: through its closure, its object, and the globals that it names."""

from __future__ import annotations

import dis
import site
import sys
import sysconfig
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from types import CodeType, FunctionType, ModuleType
from typing import TYPE_CHECKING, Any

from ._reach import Member, members, reachable

if TYPE_CHECKING:
    from ._frameworks.state import State

# Users define nothing in these, and the state that they keep is no business of a check's.
_PLATFORM = frozenset(
    {*sys.stdlib_module_names, "numpy", "torch", "jax", "jaxlib", "mlx", "_pytest", "vmapcheck"}
)


def package_of(module_name: object) -> str:
    return str(module_name).partition(".")[0]


def is_platform(module_name: object) -> bool:
    return package_of(module_name) in _PLATFORM


def namespace_of(module: ModuleType) -> dict[str, Any]:
    """As `vars`, which would make a lazy module load."""
    namespace: dict[str, Any] = object.__getattribute__(module, "__dict__")
    return namespace


@cache
def _installation_folders() -> tuple[str, ...]:
    folders = *site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib")
    return tuple(f"{folder}/" for folder in folders)


def is_installed(namespace: dict[str, Any]) -> bool:
    return str(namespace.get("__file__")).startswith(_installation_folders())


def _words_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _words_in(constant)
        elif isinstance(constant, str) and constant.isidentifier():  # perhaps for `getattr`
            yield constant


def _imported_in(function: FunctionType) -> Iterator[str]:
    """The loaded modules that its own import statements may name, outright or relatively."""
    code, package = function.__code__, function.__globals__.get("__package__")
    has_imports = dis.opmap["IMPORT_NAME"] in code.co_code[::2]
    for instruction in dis.get_instructions(code) if has_imports else ():
        if instruction.opname == "IMPORT_NAME":
            names = instruction.argval, f"{package}.{instruction.argval}".rstrip(".")
            yield from (name for name in names if isinstance(sys.modules.get(name), ModuleType))


class Captures:
    """Every object that some roots lead to, nearest first.

    Code is followed to the globals that it names, and an object to its class's methods, in the
    modules whose namespace `follows` accepts. The platform's own code never is.
    """

    def __init__(
        self, framework: State, roots: Iterable[object], follows: Callable[[dict[str, Any]], bool]
    ) -> None:
        self.words: set[str] = set()  # the names in that code
        self.classes: list[type] = []  # those that were followed
        self.imports: set[str] = set()  # the modules that it imports as it runs
        self._globals: dict[int, tuple[dict[str, Any], set[str]]] = {}
        self._framework = framework
        self._follows = follows
        self.objects: list[Any] = [
            value for _, value in reachable({"": tuple(roots)}, self._members)
        ]

    @property
    def globals(self) -> list[tuple[dict[str, Any], set[str]]]:
        """Each namespace, with the names that the code may refer to. Not all are defined there."""
        return list(self._globals.values())

    def _is_followed(self, namespace: dict[str, Any]) -> bool:
        return not is_platform(namespace.get("__name__")) and self._follows(namespace)

    def _named(self, namespace: dict[str, Any], words: list[str]) -> Iterator[object]:
        """`a.b.c` shows as three words, so each is tried in each module that the others lead to."""
        namespaces = [namespace]
        for namespace in filter(self._is_followed, namespaces):
            self._globals.setdefault(id(namespace), (namespace, set()))[1].update(words)
            value: Any
            for value in map(namespace.get, words):
                if not issubclass(type(value), ModuleType):
                    yield value
                elif all(namespace_of(value) is not known for known in namespaces):
                    namespaces.append(namespace_of(value))

    def _of_function(self, function: FunctionType) -> Iterator[object]:
        if self._is_followed(function.__globals__):
            words = list(dict.fromkeys(_words_in(function.__code__)))
            self.words.update(words)
            yield from self._named(function.__globals__, words)
            for name in _imported_in(function):
                self.imports.add(name)
                yield from self._named(namespace_of(sys.modules[name]), words)
            yield from self._framework.ops_named(words)

    def _of_class(self, kind: type) -> Iterator[object]:
        module = sys.modules.get(kind.__module__)
        if isinstance(module, ModuleType) and self._is_followed(namespace_of(module)):
            self.classes.append(kind)
            yield from vars(kind).values()
        yield from kind.__bases__

    def _members(self, value: Any) -> Iterator[Member]:
        found = self._framework.members(value)
        if found is None:
            found = [member for _, member in members(value)]
        if type(value) is FunctionType:
            found += self._of_function(value)
        found += self._of_class(value) if issubclass(type(value), type) else [type(value)]
        return (("", member) for member in found)
