"""Giving a fresh interpreter what it is to check, and all else that could change its verdict.

Pickle sends a module, and the functions and classes in it, by name. So a worker has them as
importing makes them, without what has been assigned or registered since. A parcel adds that.
"""

from __future__ import annotations

import dis
import io
import pickle
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module, invalidate_caches
from itertools import filterfalse, islice
from types import CodeType, FunctionType, ModuleType
from typing import Any, NoReturn

from .. import _frameworks
from .._frameworks.base import Framework
from .._frameworks.sending import Binding, Refuse, by_name, can_be_imported, imported
from .._functions.example import describe_error
from .._objects.captures import Captures
from .._objects.origin import is_installed, is_platform, namespace_of, package_of
from .._objects.reach import is_a, reachable
from . import classes, modules, scoped
from .surroundings import Surroundings, lasting

_ABSENT = ...
_CHANGED = "{}, which has changed since it was imported"

# Its module, the classes around it, and its name.
_Variable = tuple[str, tuple[str, ...], str]


class CannotSendError(TypeError):
    def __init__(self, cause: str) -> None:
        self.cause = cause
        super().__init__(
            "isolate=True sends the function and all that it uses to a fresh interpreter, and "
            f"something cannot be sent: {cause}. Define or register it in a module that can be "
            "imported, or check without isolate."
        )


def _reduce_unpicklable(value: Any) -> tuple[Any, ...] | None:
    """cloudpickle knows no module with a class of its own, such as `torch.backends.mkldnn`."""
    if type(value).__module__ == "nanobind":  # nor the functions of such an extension
        return by_name(value)
    is_special = type(value) is not ModuleType and is_a(value, ModuleType)
    name = value.__name__ if is_special else ""
    return (import_module, (name,)) if is_special and sys.modules.get(name) is value else None


def _reduce_code(value: object) -> tuple[Any, ...] | None:
    """cloudpickle drops the name of its file, by which tracebacks and scripts find its lines."""
    if type(value) is not CodeType:
        return None
    make, parts = _pickler_class().dispatch_table[CodeType](value)
    return make, tuple(value.co_filename if part == "<dynamic-code>" else part for part in parts)


def _is_blank(value: object) -> bool:
    """Whether it has no state: no attributes, and no more room than any plain class gives."""
    kind = type(value)
    is_plain = kind.__bases__ == (object,) and kind.__basicsize__ == _Unsent.__basicsize__
    return is_plain and "__dict__" in vars(kind) and not object.__getattribute__(value, "__dict__")


def _sentinel(kind: type, name: str) -> object:
    """The caller may have put it there in place of something else."""
    present = getattr(sys.modules.get(kind.__module__), name, None)
    return present if type(present) is kind and _is_blank(present) else object.__new__(kind)


def _reduce_sentinel(value: object) -> tuple[Any, ...] | None:
    """A package knows such a thing as its `MISSING` by identity, so a copy will not do."""
    module = type(value).__module__
    if not (_is_blank(value) and can_be_imported(module) and is_installed(module)):
        return None
    held = namespace_of(sys.modules[module]).items()
    return next(((_sentinel, (type(value), name)) for name, known in held if known is value), None)


def _function_in(module: str, make: Callable[..., object], code: CodeType, *rest: object) -> object:
    return make(code, namespace_of(import_module(module)), *rest)


def _with_real_globals(function: FunctionType, usual: Any) -> Any:
    """For a wrapper that the platform has made, as `jax.checkpoint` does.

    cloudpickle would copy the globals that it names, which may be private caches and registries.
    """
    module = str(function.__globals__.get("__name__"))
    is_shared = is_platform(module) and is_installed(module) and can_be_imported(module)
    if not is_shared or namespace_of(sys.modules[module]) is not function.__globals__:
        return usual
    make, (code, _, *rest), (attributes, slots), *others = usual
    state = attributes, slots | {"__globals__": {}}
    return _function_in, (module, make, code, *rest), state, *others


@cache
def _pickler_class() -> Any:
    import cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        framework: Framework
        homes: set[object]

        def reducer_override(self, value: Any) -> object:
            own = self.framework.reduce(value) or _reduce_unpicklable(value) or _reduce_code(value)
            own = own or _reduce_sentinel(value)
            usual = own or super().reducer_override(value)
            if usual is NotImplemented and is_a(value, (type, FunctionType, ModuleType)):
                self.homes.add(value.__name__ if is_a(value, ModuleType) else value.__module__)
            elif own and own[0] is imported:
                self.homes.add(own[1][0])
            elif not own and type(value) is FunctionType:
                return _with_real_globals(value, usual)
            return classes.reduce(value, usual, self.framework) if is_a(value, type) else usual

    return Pickler


def _forget_classes() -> None:
    """cloudpickle would fill in a class that it has received before, and keep the rest of it."""
    import cloudpickle

    cloudpickle.cloudpickle._DYNAMIC_CLASS_TRACKER_BY_ID.clear()


def _dumps(framework: Framework, value: object, homes: set[object] | None = None) -> bytes:
    """`homes` gets the modules of what is sent by name."""
    pickler = _pickler_class()(data := io.BytesIO())
    pickler.framework, pickler.homes = framework, set() if homes is None else homes
    pickler.dump(value)
    return data.getvalue()


def _functions_in(value: object) -> list[FunctionType]:
    """Itself, or those that it closely wraps."""
    nearest = islice(reachable({"": value}), 16)
    return [held for _, held in nearest if type(held) is FunctionType]


def _outline(value: object) -> tuple[str, ...]:
    """All that can be compared of what cannot be pickled: its type, and any code that it runs."""
    if is_a(value, io.IOBase):  # a test runner puts its own in place of `sys.stdout`
        return ("a stream",)
    codes = [f.__code__ for f in _functions_in(value)] if callable(value) else []
    return type(value).__qualname__, *(f"{c.co_name}:{c.co_firstlineno}" for c in codes)


@dataclass(frozen=True)
class _Value:
    """What a binding reads in one interpreter."""

    pickled: bytes | None
    outline: tuple[str, ...]

    @classmethod
    def of(cls, framework: Framework, value: object) -> _Value:
        try:
            return cls(_dumps(framework, value), _outline(value))
        except Exception:  # noqa: BLE001 - the worker's imports may make it just the same
            return cls(None, _outline(value))

    def replace(self, framework: Framework, binding: Binding, undoing: ExitStack) -> None:
        """Only what differs is replaced, since a copy is not the object that others refer to."""
        present = binding.read()
        if self.pickled is None:
            if self.outline != _outline(present):
                raise CannotSendError(_CHANGED.format(binding.label))
        elif self != _Value.of(framework, present):
            try:
                binding.write(pickle.loads(self.pickled))
                undoing.callback(binding.write, present)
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
    if value is _ABSENT:
        delattr(_owner(module, path), name)
    else:
        setattr(_owner(module, path), name, value)


def _binding_of(key: _Variable) -> Binding:
    module, path, name = key
    return Binding(".".join((module, *path, name)), partial(_read, *key), partial(_write, *key))


def _is_as_defined(value: Any, module: str, name: str) -> bool:
    """Whether it is a package's own function, under its own name. Most variables are."""
    if is_a(value, (staticmethod, classmethod, property)):
        value = value.fget if is_a(value, property) else value.__func__
    if type(value) is not FunctionType or value.__name__ != name:
        return False
    return is_installed(module) and is_installed(value.__globals__.get("__name__"))


def _may_be_replaced(value: Any, module: str, name: str) -> bool:
    """An installed package may have been configured or patched. Its other state is its own."""
    if _is_as_defined(value, module, name):
        return False
    if is_a(value, ModuleType):
        return not is_installed(module)
    if is_a(value, type):
        return not (is_installed(module) and is_installed(value.__module__))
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


def _is_patch(value: Any) -> bool:
    home = value.__globals__.get("__name__") if type(value) is FunctionType else None
    home = home or (value if is_a(value, type) else type(value)).__module__
    return home == "unittest.mock" or not (is_platform(home) or is_installed(home))


def _patches(namespace: dict[str, Any], names: set[str]) -> Iterator[_Variable]:
    """What the user has put in the platform's modules that some code names, as `torch.sin`."""
    namespaces = [namespace]
    for known in namespaces:
        for name in names & known.keys():
            if is_a(known[name], ModuleType):
                inner = namespace_of(known[name])
                namespaces += [inner] * all(inner is not other for other in namespaces)
            elif is_platform(known.get("__name__")) and _is_patch(known[name]):
                yield known["__name__"], (), name


def _variables(captures: Captures) -> Iterator[_Variable]:
    """The globals and class attributes that a function leads to."""
    for namespace, names in captures.globals:
        module = namespace.get("__name__", "")
        is_loaded = getattr(sys.modules.get(module), "__dict__", None) is namespace
        for name in sorted(names & namespace.keys()) if is_loaded else ():
            yield module, (), name
    for kind in captures.classes:
        module, path = kind.__module__, tuple(kind.__qualname__.split("."))
        for name in vars(kind) if _owner(module, path) is kind else ():
            is_pythons = name.startswith("_") and name.endswith("_") and name != "__call__"
            if not is_pythons:
                yield module, path, name


def _assigned_globals(captures: Captures, module: str) -> set[_Variable]:
    return {
        (module, (), instruction.argval)
        for function in captures.objects
        if type(function) is FunctionType and function.__globals__.get("__name__") == module
        if dis.opmap["STORE_GLOBAL"] in function.__code__.co_code[::2]
        for instruction in dis.get_instructions(function)
        if instruction.opname == "STORE_GLOBAL"
    }


def _values_of_variables(framework: Framework, captures: Captures) -> dict[_Variable, _Value]:
    """Code that makes such a thing as a library's handle on first use is left to make it again."""
    variables = [key for named in captures.globals for key in _patches(*named)]
    variables += (k for k in _variables(captures) if _may_be_replaced(_read(*k), k[0], k[2]))
    values = {key: _Value.of(framework, _read(*key)) for key in variables if key[0] != "__main__"}
    unsent = {key for key, value in values.items() if value.pickled is None}
    for module in {key[0] for key in unsent}:
        if unsent & (assigned := _assigned_globals(captures, module)):
            values = {key: value for key, value in values.items() if key not in assigned}
    return values


def _scoped_bindings(framework: Framework, captures: Captures) -> Iterator[tuple[str, Binding]]:
    """Each comes after the module that holds it."""
    if any(map(scoped.is_scoped, captures.objects)):
        held = [(key[0], _binding_of(key)) for key in _variables(captures) if key[0] != "__main__"]
        held += ((framework.name, binding) for binding in framework.bindings(captures))
        for index, binding in scoped.bindings([holder for _, holder in held]):
            yield held[index][0], binding


def _captures(framework: Framework, roots: list[object], builders: Sequence[str]) -> Captures:
    """Through the user's code, the packages that it uses, and those that use the framework.

    What they in turn use, such as SymPy, may be vast, and is no more the user's than NumPy is.
    """
    packages: set[str] = set()

    def is_users(module: object) -> bool:
        if installed := is_installed(module):
            packages.add(package_of(module))
        return not installed

    captures = Captures(framework, roots, is_users)
    if not packages:
        return captures
    packages.update(map(package_of, builders))
    return Captures(framework, roots, lambda m: package_of(m) in packages or not is_installed(m))


class Parcel:
    """Each part is pickled by itself, since one can be unpickled only once the last has acted."""

    def __init__(self, framework: Framework, content: object) -> None:
        self.framework_name, self.device = framework.name, framework.device
        try:
            present = modules.present()
            # A worker imports these, whatever the content, and then the `named_modules`.
            self.installed_modules = present.builders_on(framework.name)
            self.surroundings = Surroundings(present.users | present.off_the_path())
            with present.sent_whole():
                needed = self._pack(framework, content, present.users)
        except Exception as error:
            raise CannotSendError(describe_error(error)) from error
        needed = {name for name in needed if not is_platform(name)} - {"cloudpickle.cloudpickle"}
        needed.difference_update(self.installed_modules if needed else ())
        self.named_modules = [name for name in present.loaded if name in needed] if needed else []
        self.size = len(self._content)

    @property
    def framework(self) -> Framework:
        return _frameworks.on_device(self.framework_name, self.device)

    def _pack(
        self, framework: Framework, content: object, users: Mapping[str, modules.Loaded]
    ) -> set[object]:
        """Gives the modules that it needs."""
        needed: set[object] = set()
        dumps, value_of = partial(_dumps, framework, homes=needed), partial(_Value.of, framework)
        contexts, settings = framework.contexts(), framework.read_settings()
        captures = _captures(framework, [content, contexts], self.installed_modules)
        modules.require_sources_unchanged(captures, users)
        bindings = list(framework.bindings(captures))
        self._bindings = [(dumps(binding), value_of(binding.read())) for binding in bindings]
        self._variables = _values_of_variables(framework, captures)
        self._packages_own = set(filter(_is_packages_own, self._variables))
        self._scoped = [
            (module, dumps(binding), value_of(binding.read()))
            for module, binding in _scoped_bindings(framework, captures)
        ]
        # A class brings its entry in the pytree registry.
        nodes = [kind for kind in captures.classes if framework.registration(kind)]
        self._content = dumps(
            ([nodes, framework.definitions(captures)], content, contexts, framework.guard())
        )
        self._settings = dumps(settings)
        settings.pop("random state", None)
        self.premises = self._premises(bindings, dumps(settings))
        self.registrations = frozenset(framework.words_of_registrations(captures))
        return needed | modules.users_registering(self.registrations, captures, users)

    def _premises(self, bindings: Sequence[Binding], settings: bytes) -> dict[object, int]:
        """What a trace or another cache may be made from. The checks of a worker agree on these."""
        patches: list[object] = [binding.label for binding in bindings if binding.is_patch]
        patches += (key for key in self._variables if is_platform(key[0]))
        premises: dict[object, object] = {
            "patches": frozenset(patches),
            "device": self.device,
            "settings": settings,
            "environment": frozenset(lasting(self.surroundings.environment).items()),
        }
        premises.update(self._variables.items())
        premises.update(self._bindings)
        premises.update((binding, value) for _, binding, value in self._scoped)
        return {name: hash(value) for name, value in premises.items()}

    def prepare(self) -> None:
        """Imports its modules. They have had their say, and one that fails may not be needed."""
        self.surroundings.adopt()
        framework = self.framework
        if framework.settings_come_first:
            framework.adopt_settings(pickle.loads(self._settings))
        names = *self.installed_modules, *self.named_modules
        for name in filterfalse(sys.modules.__contains__, names):
            invalidate_caches()
            quiet = io.StringIO()
            with redirect_stdout(quiet), redirect_stderr(quiet), suppress(Exception):
                import_module(name)
        with suppress(Exception):  # it will show again, where it can be told
            framework.require_device()

    def _set_variables(self, framework: Framework, refuse: Refuse, stack: ExitStack) -> None:
        for key, value in self._variables.items():
            module, path, _ = key
            if _owner(module, path) is None:
                continue
            binding = _binding_of(key)
            try:
                value.replace(framework, binding, stack)
            except Exception:
                if key in self._packages_own:
                    continue
                if not path:
                    raise
                stack.callback(binding.write, binding.read())
                binding.write(_Unsent(partial(refuse, _CHANGED.format(binding.label))))

    def open(self, stack: ExitStack, end: Callable[[Exception], NoReturn]) -> Any:
        """What was sent, once it is prepared. The stack takes back what this has set up.

        A use of what was not sent ends the worker, since an error could be caught.
        """

        def refuse(what: str) -> NoReturn:
            end(CannotSendError(what))

        framework = self.framework
        stack.callback(_forget_classes)
        stack.callback(framework.forget)
        for binding, value in self._bindings:
            value.replace(framework, pickle.loads(binding), stack)
        _, content, contexts, guard = pickle.loads(self._content)
        self._set_variables(framework, refuse, stack)
        for module, binding, value in self._scoped:
            if module in sys.modules:
                value.replace(framework, pickle.loads(binding), stack)
        if guard:
            guard(refuse)
        for make_context in contexts:
            stack.enter_context(make_context())
        framework.adopt_settings(pickle.loads(self._settings))
        return content
