"""The option `examples`: further calls of the function."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from ._functions.batching import Batching
from ._functions.function import Function


class Call:
    """The arguments of one call, written as they are passed: `Call(x, dim=0)`."""

    def __init__(self, /, *args: Any, **kwargs: Any) -> None:
        self.args = args
        self.kwargs = kwargs

    def __repr__(self) -> str:
        keywords = (f"{key}={value!r}" for key, value in self.kwargs.items())
        return f"Call({', '.join([*map(repr, self.args), *keywords])})"


def functions_of(
    fn: Callable[..., Any],
    args: Sequence[Any],
    kwargs: Mapping[str, Any] | None,
    examples: Iterable[Call | tuple[Any, ...]] | None,
    batching: Batching,
    name: str | None = None,
) -> list[Function]:
    """One for each call. A tuple also gets those of `kwargs` that it does not give by position."""
    if isinstance(examples, Call) or not isinstance(examples, Iterable | None):
        raise TypeError(f"examples is a list of calls, not a {type(examples).__name__}")
    calls = [] if examples is None else list(examples)
    functions = [Function(fn, args, kwargs, name, batching=batching)] if args or not calls else []
    for place, call in enumerate(calls):
        if not isinstance(call, Call | tuple):
            raise TypeError(
                f"examples[{place}] is a {type(call).__name__}; "
                "each is a tuple of arguments, such as (x,), or a vmapcheck.Call"
            )
        name = f"{functions[0].name} on examples[{place}]" if functions else name
        given = (call.args, call.kwargs) if isinstance(call, Call) else (call, kwargs)
        function = Function(fn, *given, name, batching=batching)
        for parameter in function.parameters if isinstance(call, tuple) else ():
            function.kwargs.pop(parameter, None)
        if functions and function.framework.name != functions[0].framework.name:
            raise TypeError(f"examples[{place}] has tensors of another framework than the first")
        functions.append(function)
    return functions
