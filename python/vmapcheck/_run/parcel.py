"""Giving a fresh interpreter what it is to check, and all else that could change its verdict.

Pickle sends a module, and the functions and classes in it, by name. So a worker has them as
importing makes them, without what has been assigned or registered since. A parcel adds that.
"""

from __future__ import annotations

import dis
import io
import pickle
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from itertools import islice
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, NoReturn

from .. import _frameworks
from .._frameworks.base import Framework
from .._frameworks.sending import Binding, Refuse
from .._functions.example import describe_error
from .._objects.captures import Captures
from .._objects.origin import is_installed, namespace_of, package_of
from .._objects.reach import is_a, reachable
from . import classes

_ABSENT = ...
_CHANGED = "{}, which has changed since it was imported"

# Its module, the classes around it, and its name.
_Variable = tuple[str, tuple[str, ...], str]


class CannotSendError(TypeError):
    def __init__(self, cause: str) -> None:
        super().__init__(
            "isolate=True sends the function and all that it uses to a fresh interpreter, and "
            f"something cannot be sent: {cause}. Define or register it in a module that can be "
            "imported, or check without isolate."
        )


def _reduce_module(value: Any) -> tuple[Any, ...] | None:
    """cloudpickle knows no module with a class of its own, such as `torch.backends.mkldnn`."""
    is_special = type(value) is not ModuleType and is_a(value, ModuleType)
    name = value.__name__ if is_special else ""
    return (import_module, (name,)) if is_special and sys.modules.get(name) is value else None


def _dumps(framework: Framework, value: object) -> bytes:
    import cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, value: object) -> object:
            own = framework.reduce(value) or _reduce_module(value)
            usual = own or super().reducer_override(value)
            return classes.reduce(value, usual, framework) if isinstance(value, type) else usual

    data = io.BytesIO()
    Pickler(data).dump(value)
    return data.getvalue()


def _functions_in(value: object) -> list[FunctionType]:
    """Itself, or those that it closely wraps."""
    nearest = islice(reachable({"": value}), 16)
    return [held for _, held in nearest if type(held) is FunctionType]


def _outline(value: object) -> list[str]:
    """All that can be compared of what cannot be pickled: its type, and any code that it runs."""
    if is_a(value, io.IOBase):  # a test runner puts its own in place of `sys.stdout`
        return ["a stream"]
    codes = [f.__code__ for f in _functions_in(value)] if callable(value) else []
    return [type(value).__qualname__, *(f"{c.co_name}:{c.co_firstlineno}" for c in codes)]


@dataclass(frozen=True)
class _Value:
    """What a binding reads in one interpreter."""

    pickled: bytes | None
    outline: list[str]

    @classmethod
    def of(cls, framework: Framework, value: object) -> _Value:
        try:
            return cls(_dumps(framework, value), _outline(value))
        except Exception:  # noqa: BLE001 - the worker's imports may make it just the same
            return cls(None, _outline(value))

    def replace(self, framework: Framework, binding: Binding) -> None:
        """Only what differs is replaced, since a copy is not the object that others refer to."""
        present = binding.read()
        if self.pickled is None:
            if self.outline != _outline(present):
                raise CannotSendError(_CHANGED.format(binding.label))
        elif self != _Value.of(framework, present):
            try:
                binding.write(pickle.loads(self.pickled))
            except Exception:
                # Many a library's object pickles but does not unpickle. The worker has its like.
                home = type(present).__module__
                is_librarys = home != "builtins" and is_installed(home)
                if not is_librarys or self.outline != _outline(present):
                    raise


def _owner(module: str, path: Sequence[str]) -> Any:
    """A module that is not loaded is not in use: any function of it came as a copy."""
    owner: Any = sys.modules.get(module)
    for name in path:
        owner = getattr(owner, name, None)
    return owner


def _read(module: str, path: Sequence[str], name: str) -> object:
    return vars(_owner(module, path)).get(name, _ABSENT)


def _write(module: str, path: Sequence[str], name: str, value: object) -> None:
    setattr(_owner(module, path), name, value)


def _may_be_replaced(value: object, module: str) -> bool:
    """An installed package may have been configured or patched. Its other state is its own."""
    if is_a(value, (type, ModuleType)):
        return False
    if not is_installed(module) or isinstance(value, (FunctionType, staticmethod)):
        return True
    return not any(callable(held) for _, held in reachable({"": value}))


def _is_packages_own(key: _Variable) -> bool:
    """Whether it is an installed package's, and none of the user's code has been put there."""
    homes = (function.__globals__.get("__name__") for function in _functions_in(_read(*key)))
    return all(map(is_installed, (key[0], *homes)))


class _Unsent:
    """Stands for an attribute of a class. All are sent, and a function may use few of them."""

    def __init__(self, refuse: Callable[[], NoReturn]) -> None:
        self._refuse = refuse

    def __get__(self, instance: object, owner: type | None = None) -> NoReturn:
        self._refuse()


def _variables(captures: Captures) -> Iterator[_Variable]:
    for namespace, names in captures.globals:
        module = namespace.get("__name__", "")
        is_loaded = getattr(sys.modules.get(module), "__dict__", None) is namespace
        for name in sorted(names & namespace.keys()) if is_loaded else ():
            if _may_be_replaced(namespace[name], module):
                yield module, (), name
    for kind in captures.classes:
        module, path = kind.__module__, tuple(kind.__qualname__.split("."))
        for name, value in vars(kind).items() if _owner(module, path) is kind else ():
            is_pythons = name.startswith("_") and name.endswith("_") and name != "__call__"
            if not is_pythons and _may_be_replaced(value, module):
                yield module, path, name


def _assigned_globals(captures: Captures, module: str) -> set[_Variable]:
    return {
        (module, (), instruction.argval)
        for function in captures.objects
        if type(function) is FunctionType and function.__globals__.get("__name__") == module
        for instruction in dis.get_instructions(function)
        if instruction.opname == "STORE_GLOBAL"
    }


def _values_of_variables(framework: Framework, captures: Captures) -> dict[_Variable, _Value]:
    """Code that makes such a thing as a library's handle on first use is left to make it again."""
    variables = [key for key in _variables(captures) if key[0] != "__main__"]
    values = {key: _Value.of(framework, _read(*key)) for key in variables}
    unsent = {key for key, value in values.items() if value.pickled is None}
    for module in {key[0] for key in unsent}:
        if unsent & (assigned := _assigned_globals(captures, module)):
            values = {key: value for key, value in values.items() if key not in assigned}
    return values


def _importable_modules() -> Iterator[tuple[str, dict[str, Any]]]:
    """Not one that is still being imported, which may be what started this check."""
    for name, module in sys.modules.copy().items():
        namespace = namespace_of(module) if is_a(module, ModuleType) else {}
        spec: Any = namespace.get("__spec__")
        is_complete = spec and spec.has_location and not getattr(spec, "_initializing", False)
        if is_complete and spec.name == name and package_of(name) != "vmapcheck":
            yield name, namespace


def _imports(namespace: dict[str, Any], package: str) -> bool:
    modules = (v for v in namespace.copy().values() if is_a(v, ModuleType))
    return any(package_of(namespace_of(module).get("__name__")) == package for module in modules)


def _mentions(file: str, words: set[bytes]) -> bool:
    with suppress(OSError):
        return bool(words and words.intersection(re.findall(rb"\w+", Path(file).read_bytes())))
    return False


def _registering_modules(framework: Framework, captures: Captures) -> list[str]:
    """Those whose import may register something that the function needs, though it names none.

    These are the installed packages that build on the framework. A module of the user's may do
    anything when it is imported, so it is among them only if it speaks of such a thing, or the
    function would import it anyway.
    """
    modules = dict(_importable_modules())
    installed = set(filter(is_installed, modules))
    packages = {package_of(name) for name in installed if _imports(modules[name], framework.name)}
    words = {word.encode() for word in framework.words_of_registrations(captures)}
    return [
        name
        for name, namespace in modules.items()
        if package_of(name) in packages
        or (name in captures.imports and name not in installed)
        or (name not in installed and _mentions(namespace["__spec__"].origin, words))
    ]


class Parcel:
    """Each part is pickled by itself, since one can be unpickled only once the last has acted."""

    def __init__(self, framework: Framework, content: object) -> None:
        self._framework_name = framework.name
        self._arguments = sys.argv
        dumps, value_of = partial(_dumps, framework), partial(_Value.of, framework)
        try:
            contexts = framework.contexts()
            captures = Captures(framework, [content, contexts], lambda module: True)
            self._modules = _registering_modules(framework, captures)
            self._bindings = [(dumps(b), value_of(b.read())) for b in framework.bindings(captures)]
            self._variables = _values_of_variables(framework, captures)
            self._packages_own = set(filter(_is_packages_own, self._variables))
            # A class brings its entry in the pytree registry.
            nodes = [kind for kind in captures.classes if framework.registration(kind)]
            self._content = dumps((nodes, content, contexts, framework.guard()))
            self._settings = dumps(framework.read_settings())
        except Exception as error:
            raise CannotSendError(describe_error(error)) from error

    def _import_modules(self) -> None:
        """They have said what they had to say, and one that fails may well not be needed."""
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            for name in self._modules:
                with suppress(Exception):
                    import_module(name)

    def _set_variables(self, framework: Framework, refuse: Refuse) -> None:
        for key, value in self._variables.items():
            module, path, name = key
            if _owner(module, path) is None:
                continue
            label = ".".join((module, *path, name))
            binding = Binding(label, partial(_read, *key), partial(_write, *key))
            try:
                value.replace(framework, binding)
            except Exception:
                if key in self._packages_own:
                    continue
                if not path:
                    raise
                binding.write(_Unsent(partial(refuse, _CHANGED.format(label))))

    def open(self, stack: ExitStack, report: Callable[[Exception], None]) -> Any:
        """What was sent. Any use of what was not is reported, since the function may catch it."""

        def refuse(what: str) -> NoReturn:
            report(error := CannotSendError(what))
            raise error

        sys.argv = self._arguments
        framework = _frameworks.load(self._framework_name)
        if framework.settings_come_first:
            framework.adopt_settings(pickle.loads(self._settings))
        self._import_modules()
        for binding, value in self._bindings:
            value.replace(framework, pickle.loads(binding))
        _, content, contexts, guard = pickle.loads(self._content)
        self._set_variables(framework, refuse)
        if guard:
            guard(refuse)
        for make_context in contexts:
            stack.enter_context(make_context())
        framework.adopt_settings(pickle.loads(self._settings))
        return content
