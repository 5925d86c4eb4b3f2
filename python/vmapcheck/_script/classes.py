"""The definitions of a user's classes, with their entries in the framework's pytree registry."""

from __future__ import annotations

import abc
import ast
import dataclasses
import enum
import inspect
import re
import sys
from collections.abc import Iterator
from copy import deepcopy
from textwrap import dedent, indent
from types import FunctionType, MemberDescriptorType
from typing import Any

from . import source
from .names import assignment, is_name
from .source import UnwritableError
from .writer import Writer

# An annotation that says what kind of field it is, and so cannot be dropped.
_TELLING = re.compile(r"\b(ClassVar|InitVar|KW_ONLY|Static|AbstractVar|AbstractClassVar)\b")
_INTERNAL = ("__", "_abc_", "_backward_cls")


def _function_of(member: Any) -> Any:
    return getattr(member, "fget", None) or getattr(member, "__func__", member)


def _scope_of(kind: type) -> FunctionType:
    """A function that sees the names that the class's statement saw, as far as they are known."""
    names = {"__annotations__": {}, **vars(sys.modules[kind.__module__])}
    for member in vars(kind).values():
        function = inspect.unwrap(_function_of(member))
        if source.is_users(function):
            names |= source.surroundings(function)
    return FunctionType(compile("", "", "exec"), names)


def _statement_of(kind: type) -> tuple[ast.ClassDef, FunctionType] | None:
    """Its `class` statement, without what running it does not need, if the rest is in sight."""
    try:
        (node,) = ast.parse(dedent(inspect.getsource(kind))).body
    except (OSError, TypeError, SyntaxError):
        return None
    if not isinstance(node, ast.ClassDef):
        return None
    scope = _scope_of(kind)
    node = source.Simplifier(scope).visit(node)
    for field in (part for part in node.body if isinstance(part, ast.AnnAssign)):
        if not _TELLING.search(ast.unparse(field.annotation)):
            field.annotation = ast.Name("object", ast.Load())
    fields = [part for part in node.body if isinstance(part, (ast.Assign, ast.AnnAssign))]
    needed = [*node.decorator_list, *fields]
    return (node, scope) if all(source.is_in_sight(part, scope) for part in needed) else None


def _as_written(writer: Writer, node: ast.ClassDef, scope: FunctionType) -> Iterator[str]:
    for part in node.body[ast.get_docstring(node) is not None :]:
        if isinstance(part, (ast.Assign, ast.AnnAssign)):  # the name that it binds must stay
            for field in ("annotation", "value"):
                if value := getattr(part, field, None):
                    setattr(part, field, ast.Name(writer.linked(deepcopy(value), scope)))
            yield ast.unparse(part)
        else:
            yield writer.linked(part, scope)


def own_fields(kind: type) -> list[dataclasses.Field[Any]]:
    """Those of a dataclass that no base has, and that a base did not add to it."""
    if not dataclasses.is_dataclass(kind):
        return []
    inherited = {name for base in kind.__mro__[1:] for name in inspect.get_annotations(base)}
    return [field for field in dataclasses.fields(kind) if field.name not in inherited]


def _members(writer: Writer, kind: type) -> Iterator[str]:
    for field in own_fields(kind):
        default = vars(kind).get(field.name, dataclasses.MISSING)
        is_absent = default is dataclasses.MISSING or isinstance(default, MemberDescriptorType)
        options = {} if is_absent else {"default": default}
        options |= {"metadata": dict(field.metadata)} if field.metadata else {}
        value = f" = {writer.expression(dataclasses.field)}({writer.arguments((), options)})"
        yield f"{field.name}: object{value * bool(options)}"
    for name, member in vars(kind).items():
        is_wrapped = isinstance(member, (staticmethod, classmethod, property))
        function = _function_of(member)
        if not is_name(name) or name in getattr(kind, "__dataclass_fields__", ()):
            continue
        if source.has_def(function):
            yield writer.definition(function, name, [type(member).__name__] * is_wrapped)
        elif _is_worth_writing(name, member):
            yield f"{name} = {_member(writer, member)}"


def _is_worth_writing(name: str, member: object) -> bool:
    is_own = not name.startswith(_INTERNAL) or name == "__torch_function__"
    return is_own and not isinstance(member, MemberDescriptorType)


def _member(writer: Writer, member: object) -> str:
    text = writer.expression(_function_of(member))
    is_wrapped = isinstance(member, (staticmethod, classmethod, property))
    return f"{type(member).__name__}({text})" if is_wrapped else text


def _has_generating_base(kind: type) -> bool:
    """Whether a library's class adds to those that derive from it."""
    return any(
        "__init_subclass__" in vars(base) or type(base) not in (type, abc.ABCMeta)
        for base in kind.__mro__[1:-1]
        if source.is_library(base.__module__)
        and base.__module__.partition(".")[0] not in ("typing", "torch")
    )


def _statement(writer: Writer, kind: type, name: str) -> bool:
    """Writes it. True if it is as in the source, where something may have registered it."""
    program, afterwards = writer.program, []
    bases = ", ".join(writer.expression(base) for base in kind.__bases__ if base is not object)
    # What a decorator or a base has added to a class is best added again.
    is_generated = dataclasses.is_dataclass(kind) or _has_generating_base(kind)
    written = _statement_of(kind) if is_generated else None
    if written:
        node, scope = written
        decorators = [writer.linked(decorator, scope) for decorator in node.decorator_list]
        body = list(_as_written(writer, node, scope))
    else:
        is_dataclass = dataclasses.is_dataclass(kind) and not _has_generating_base(kind)
        maker = f"{program.module('dataclasses')}.dataclass" if is_dataclass else ""
        decorators = [f"{maker}(unsafe_hash=True)"] * is_dataclass
        body = list(_members(writer, kind))
        afterwards = [
            assignment(name, key, _member(writer, member))
            for key, member in vars(kind).items()
            if not is_name(key) and _is_worth_writing(key, member)
        ]
    header = [*(f"@{text}" for text in decorators), f"class {name}{f'({bases})' * bool(bases)}:"]
    program.definitions.append("\n".join([*header, indent("\n".join(body) or "pass", "    ")]))
    program.definitions += afterwards
    return bool(written and (bases or any("dataclasses" not in text for text in decorators)))


def _registration(writer: Writer, kind: type, name: str) -> str | None:
    """None if there is none, or if a library made it, as it will again in the script."""
    call = writer.program.framework.registration(kind)
    if call is None:
        return None
    functions = [f for f in (*call.args, *call.keywords.values()) if inspect.isfunction(f)]
    if all(map(source.has_source, functions)):
        return f"{writer.expression(call.func)}({writer.arguments(call.args, call.keywords)})"
    if str(functions[0].__module__).startswith("torch.") and dataclasses.is_dataclass(kind):
        return f"{writer.program.module('torch.export')}.register_dataclass({name})"
    return None


def define(writer: Writer, kind: Any) -> str:
    program, title = writer.program, str.__repr__(kind.__name__)
    if source.is_library(kind.__module__):
        raise UnwritableError
    if hasattr(kind, "_make") and not program.framework.registration(kind):
        maker = f"{program.module('collections')}.namedtuple"
        renames = ", rename=True" * any(field.startswith("_") for field in kind._fields)
        return writer.assign(kind, kind.__name__, f"{maker}({title}, {kind._fields}{renames})")
    if issubclass(kind, enum.Enum):
        members = writer.expression({member.name: member.value for member in kind})
        maker = f"{program.module('enum')}.{'Int' * issubclass(kind, int)}Enum"
        mixed_in = ", type=str" * issubclass(kind, str)
        return writer.assign(kind, kind.__name__, f"{maker}({title}, {members}{mixed_in})")
    name = program.name(kind, kind.__name__)
    may_be_registered = _statement(writer, kind, name)
    if text := _registration(writer, kind, name):
        if may_be_registered:
            suppress = f"{program.module('contextlib')}.suppress"
            text = f"with {suppress}(ValueError):  # it may be registered already\n    {text}"
        program.definitions.append(text)
    return name
