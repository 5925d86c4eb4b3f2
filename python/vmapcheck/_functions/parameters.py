"""What a function declares of its parameters: in a signature, or in an op's schema."""

from __future__ import annotations

import inspect
import typing
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from inspect import Parameter, Signature
from types import SimpleNamespace
from typing import Any

from .._frameworks.base import Framework

_BY_POSITION = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)


def _resolved(parameter: Parameter, source: Callable[..., Any]) -> Parameter:
    """Each annotation is evaluated alone, since another may name what only type checkers see."""
    if isinstance(parameter.annotation, str):
        holder = SimpleNamespace(__annotations__={"it": parameter.annotation})
        names = getattr(inspect.unwrap(source), "__globals__", {})
        with suppress(Exception):
            return parameter.replace(annotation=typing.get_type_hints(holder, names)["it"])
    return parameter


def _declared(fn: Any) -> Iterable[Sequence[Parameter]]:
    """An `autograd.Function` and a module declare them on `forward`, and a custom op of PyTorch's
    on the function that it was made from."""
    owner = getattr(fn, "__self__", None)
    is_apply = isinstance(owner, type) and getattr(fn, "__name__", None) == "apply"
    source = getattr(owner if is_apply else fn, "forward", fn)
    source = getattr(source, "_init_fn", source)
    with suppress(TypeError, ValueError):
        parameters = inspect.signature(source).parameters.values()
        yield [_resolved(p, source) for p in parameters if not (is_apply and p.name == "ctx")]


def signatures_of(framework: Framework, fn: Any) -> Iterable[Sequence[Parameter]]:
    """One for each overload, or none if it declares nothing."""
    return framework.overloads(fn) or _declared(fn)


def parameters_of(
    framework: Framework, fn: Any, args: Sequence[Any], kwargs: Mapping[str, Any]
) -> tuple[list[Parameter], dict[str, Parameter]]:
    """Those that the call gives by position, as far as they are known, and the others by name.

    Of an op's overloads, the fullest that fits is taken. What `partial` has fixed is left out.
    """
    if isinstance(fn, partial):
        given, rest = parameters_of(
            framework, fn.func, (*fn.args, *args), {**fn.keywords, **kwargs}
        )
        is_free = {*kwargs, *rest.keys() - fn.keywords.keys()}
        return given[len(fn.args) :], {name: rest[name] for name in rest if name in is_free}
    fitting: list[Sequence[Parameter]] = [()]
    for parameters in signatures_of(framework, fn):
        with suppress(TypeError, ValueError):
            Signature(parameters).bind(*args, **kwargs)
            fitting.append(parameters)
    fullest = max(fitting, key=len)
    given = [p for p in fullest if p.kind in _BY_POSITION][: len(args)]
    by_name = (
        p for p in fullest[len(given) :] if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)
    )
    return given, {p.name: p for p in by_name}
