"""What a function can get at: through its closure, its object, and the globals that it names."""

from __future__ import annotations

import dis
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from types import CodeType, FunctionType, ModuleType
from typing import Any

from .origin import is_platform, namespace_of
from .reach import Member, is_a, members, reachable


class Explorer:
    """What a framework knows of where its own objects lead."""

    def members(self, value: Any) -> list[object] | None:
        """What one of its objects leads to, if that is not what the object holds in Python."""
        return None

    def ops_named(self, words: Iterable[str]) -> Iterable[object]:
        """The custom ops that code with these names in it may look up."""
        return ()


def _words_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _words_in(constant)
        elif isinstance(constant, str) and constant.isidentifier():  # perhaps for `getattr`
            yield constant


@lru_cache(maxsize=4096)
def _import_statements(code: CodeType) -> list[str]:
    """Taking code apart is slow, and every check of a library's function would do it again."""
    return [step.argval for step in dis.get_instructions(code) if step.opname == "IMPORT_NAME"]


def _imported_in(function: FunctionType) -> Iterator[str]:
    """The loaded modules that its own import statements may name, outright or relatively."""
    code, package = function.__code__, function.__globals__.get("__package__")
    has_imports = dis.opmap["IMPORT_NAME"] in code.co_code[::2]
    for module in _import_statements(code) if has_imports else ():
        names = module, f"{package}.{module}".rstrip(".")
        yield from (name for name in names if isinstance(sys.modules.get(name), ModuleType))


class Captures:
    """Every object that some roots lead to, nearest first.

    Code is followed to the globals that it names, and an object to its class's methods, in the
    modules whose name `follows` accepts. The platform's own code never is.
    """

    def __init__(
        self, framework: Explorer, roots: Iterable[object], follows: Callable[[object], bool]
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
        name = namespace.get("__name__")
        return not is_platform(name) and self._follows(name)

    def _named(self, namespace: dict[str, Any], words: list[str]) -> Iterator[object]:
        """`a.b.c` shows as three words, so each is tried in each module that the others lead to."""
        namespaces = [namespace]
        for namespace in filter(self._is_followed, namespaces):
            self._globals.setdefault(id(namespace), (namespace, set()))[1].update(words)
            value: Any
            for value in map(namespace.get, words):
                if not is_a(value, ModuleType):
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
        # A worker may have a copy of a class without its module.
        if self._is_followed({"__name__": getattr(kind, "__module__", "builtins")}):
            self.classes.append(kind)
            yield from vars(kind).values()
        yield from kind.__bases__

    def _members(self, value: Any) -> Iterator[Member]:
        found = self._framework.members(value)
        if found is None:
            found = [member for _, member in members(value)]
        if type(value) is FunctionType:
            found += self._of_function(value)
        found += self._of_class(value) if is_a(value, type) else [type(value)]
        return (("", member) for member in found)
