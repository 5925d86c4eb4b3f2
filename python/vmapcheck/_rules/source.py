"""The text of a module of rules: the helpers that they share, and its layout."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Mapping
from inspect import currentframe
from traceback import walk_stack

from .._frameworks.calls import PLATFORM, Place

_WIDTH = 88


def _by_name(source: str) -> dict[str, str]:
    return {re.findall(r"def (\w+)", text)[0]: text for text in source.strip().split("\n\n\n")}


TORCH_HELPERS = _by_name('''
def ranks(args, in_dims):
    """Of the lanes of the tensors."""
    pairs = zip_longest(args, in_dims[: len(args)])
    return [x.dim() - (dim is not None) for x, dim in pairs if torch.is_tensor(x)]


def dtypes(args):
    return [x.dtype for x in args if torch.is_tensor(x)]


def front(x, dim, size):
    """With a lane for each index of the first axis, even if it is shared."""
    return (x.expand(size, *x.shape) if dim is None else x.movedim(dim, 0)).contiguous()


def back(x, dim):
    """With the lanes last, where they broadcast whatever the ranks."""
    if dim is None:
        return x[..., None] if x.dim() else x
    return x.movedim(dim, -1)


def from_back(result):
    if isinstance(result, tuple):
        return tuple(map(from_back, result))
    return result.movedim(-1, 0)


def are_uneven(args, in_dims, places):
    """Whether the lanes of these arguments differ in their first extent."""
    return len({args[i].shape[int(in_dims[i] == 0)] for i in places}) > 1


def fold(x, dim, size):
    """The lanes end to end, along their first axis."""
    return front(x, dim, size).flatten(0, 1)


def unfold(result, size):
    if isinstance(result, tuple):
        return tuple(unfold(x, size) for x in result)
    return None if result is None else result.unflatten(0, (size, len(result) // size))


def loop(op, size, args, in_dims, /, **kwargs):
    """Lane by lane. With no lanes, one of zeros shows the shapes."""

    def lane(x, dim, i):
        if dim is not None:
            x = x.select(dim, i) if size else x.sum(dim, dtype=x.dtype)
        return x.contiguous() if torch.is_tensor(x) else x

    def stack(xs):
        if isinstance(xs[0], tuple):
            return tuple(map(stack, zip(*xs)))
        return None if xs[0] is None else torch.stack(xs)[:size]

    pairs = [*zip_longest(args, in_dims[: len(args)])]
    pairs = [(x, dim if torch.is_tensor(x) else None) for x, dim in pairs]
    lanes = ([lane(x, dim, i) for x, dim in pairs] for i in range(size or 1))
    return stack([op(*own, **kwargs) for own in lanes])


def by_position(op):
    """The op, taking its keywords by position."""
    names = [x.name for x in op._schema.arguments if x.kwarg_only]
    count = len(op._schema.arguments) - len(names)
    return lambda *args: op(*args[:count], **dict(zip(names, args[count:])))


def register_vmap_by_position(op):
    """For an op with a tensor among its keywords, which `register_vmap` refuses."""
    from torch._functorch.autograd_function import custom_function_call_vmap_helper
    from torch._functorch.pyfunctorch import retrieve_current_functorch_interpreter

    def register(rule):
        def kernel(*args, **kwargs):
            later = op._schema.arguments[len(args) :]
            args = *args, *(kwargs.get(x.name, x.default_value) for x in later)
            level = retrieve_current_functorch_interpreter()
            return custom_function_call_vmap_helper(level, rule, by_position(op), *args)

        rule.library = torch.library.Library(op.namespace, "FRAGMENT")
        rule.library.impl(op, kernel, "FuncTorchBatched")
        return rule

    return register
''')

JAX_HELPERS = _by_name('''
def batch_size(args, in_dims):
    return next(x.shape[dim] for x, dim in zip(args, in_dims) if dim is not None)


def ranks(args, in_dims):
    """Of the lanes."""
    return [jnp.ndim(x) - (dim is not None) for x, dim in zip(args, in_dims)]


def front(x, dim, size):
    """With a lane for each index of the first axis, even if it is shared."""
    if dim is None:
        return jnp.broadcast_to(x, (size, *jnp.shape(x)))
    return jnp.moveaxis(x, dim, 0)


def back(x, dim):
    """With the lanes last, where they broadcast whatever the ranks."""
    if dim is None:
        return x[..., None] if jnp.ndim(x) else x
    return jnp.moveaxis(x, dim, -1)


def from_back(result):
    return jax.tree.map(lambda x: jnp.moveaxis(x, -1, 0), result)


def are_uneven(args, in_dims, places):
    """Whether the lanes of these arguments differ in their first extent."""
    return len({args[i].shape[int(in_dims[i] == 0)] for i in places}) > 1


def fold(x, dim, size):
    """The lanes end to end, along their first axis."""
    return jax.lax.collapse(front(x, dim, size), 0, 2)


def unfold(result, size):
    return jax.tree.map(lambda x: x.reshape(size, len(x) // size, *x.shape[1:]), result)


def loop(op, args, in_dims, /, **params):
    def on_lane(own):
        return op(*(x if y is None else y for x, y in zip(args, own)), **params)

    pairs = zip(args, in_dims)
    lanes = [None if dim is None else jnp.moveaxis(x, dim, 0) for x, dim in pairs]
    return jax.lax.map(on_lane, lanes)
''')


def innermost_own(stack: Iterable[Place] | None = None) -> str:
    """The first line that is not a framework's or this package's; by default, of this call."""
    if stack is None:
        stack = (
            Place(frame.f_code.co_filename, line) for frame, line in walk_stack(currentframe())
        )
    return next((str(place) for place in stack if place.package not in PLATFORM), "")


def comment(text: str) -> str:
    return textwrap.fill(
        text,
        _WIDTH,
        initial_indent="# ",
        subsequent_indent="# ",
        break_long_words=False,
        break_on_hyphens=False,
    )


def _wrapped(line: str) -> str:
    """A line that is too long is broken inside its brackets, or a test before each "or"."""
    indent = line[: len(line) - len(line.lstrip())]
    inner = indent + " " * 4
    if len(line) <= _WIDTH:
        return line
    if test := re.fullmatch(r" *if (.*):", line):
        return f"{indent}if (\n{inner}" + test[1].replace(" or ", f"\n{inner}or ") + f"\n{indent}):"
    parts = re.fullmatch(r"""([^#(\[]*[(\[])([^"']*)([)\]](?::|, 0)?)""", line)
    if not parts:
        return line
    items = textwrap.fill(
        parts[2],
        _WIDTH,
        initial_indent=inner,
        subsequent_indent=inner,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return f"{parts[1]}\n{items}\n{indent}{parts[3]}"


def module_of(
    definitions: Iterable[str], helpers: Mapping[str, str], imports: Mapping[str, str]
) -> str:
    """The definitions, after those of the imports and the helpers that they come to use."""
    parts = ["\n".join(map(_wrapped, text.splitlines())) for text in definitions]
    for name in reversed([*helpers]):  # each uses only those before it
        if re.search(rf"(?<![\w.]){name}\(", "\n".join(parts)):
            parts.insert(0, helpers[name])
    used = [line for word, line in imports.items() if re.search(rf"\b{word}[.(]", "\n".join(parts))]
    return "\n\n\n".join(filter(None, ["\n".join(used), *parts])) + "\n"
