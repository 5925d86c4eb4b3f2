"""A user's function and example, as a function of tensors alone."""

from __future__ import annotations

import inspect
import sys
import warnings
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from .. import _frameworks
from .._arrays import layout
from .._arrays.host import Host, is_inexact
from .._frameworks import taps
from .._frameworks.base import Framework, InDims, Tensor
from .._objects.snapshot import Snapshot, after_first_call
from .._objects.tree import Tree
from .._words import some_of
from .batching import Batching
from .hidden import held_by

_MOST_LANES_TRIED = 32
_MOST_TYPES_SHOWN = 8
NOTHING_TO_BATCH = (
    "no positional argument is a tensor of PyTorch, JAX or MLX, so there is nothing to batch; "
    "keyword arguments are never batched, and NumPy arrays only by JAX"
)


@dataclass(frozen=True)
class Leaf:
    """One tensor among the positional arguments."""

    name: str  # such as params['w']
    argument: int
    example: Tensor


def _printable(name: str) -> str:
    return name if name.isprintable() else repr(name)[1:-1]


def name_of(fn: object) -> str:
    while isinstance(fn, partial):
        fn = fn.func
    owner = getattr(fn, "__self__", None)
    if isinstance(owner, type):  # such as an autograd.Function's apply
        return owner.__name__
    return str(getattr(fn, "_qualname", None) or getattr(fn, "__name__", type(fn).__name__))


def is_within(path: str, whole: str) -> bool:
    return path == whole or path.startswith((f"{whole}[", f"{whole}."))


def _parameter_names(fn: Callable[..., Any], count: int) -> list[str]:
    try:
        # A custom op of PyTorch's keeps its signature on the function that it was made from.
        parameters = inspect.signature(getattr(fn, "_init_fn", fn)).parameters.values()
    except (TypeError, ValueError):
        parameters = inspect.Signature().parameters.values()
    names = [p.name for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    return [names[i] if i < len(names) else f"arg{i}" for i in range(count)]


def _framework_name(args: tuple[Any, ...], held: Iterable[object]) -> str:
    """The framework whose tensors are among the leaves. NumPy's arrays alone are for JAX."""
    names = sorted(filter(None, {*map(_frameworks.name_of, held)}))
    if len(names) > 1:
        trees = {name: _frameworks.load(name).tree(args) for name in names}
        names = [
            name
            for name, tree in trees.items()
            if any(_frameworks.name_of(leaf.value) == name for leaf in tree.leaves())
        ] or names
    if len(names) > 1:
        raise TypeError(f"the arguments mix tensors of {' and '.join(names)}")
    if not names and "jax" not in sys.modules:
        raise TypeError(NOTHING_TO_BATCH)
    return names[0] if names else "jax"


def _framework_of(args: tuple[Any, ...]) -> Framework:
    """On the device of the first tensor that is not on the CPU."""
    held = [value for _, value in held_by("", args)]
    framework = _frameworks.load(_framework_name(args, held))
    tensors = [*filter(framework.is_tensor, held)] or [*filter(framework.is_convertible, held)]
    device = next(filter(None, map(framework.device_of, tensors)), "")
    return _frameworks.on_device(framework.name, device)


def _is_cached(name: str) -> bool:
    return isinstance(getattr(Function, name, None), cached_property)


class Function:
    """Calling it with a tensor for each leaf gives the tensors among the result, as a tuple."""

    # If its call under vmap is not just vmap of its plain call: from the levels to that call.
    under: Callable[..., Callable[..., tuple[Tensor, ...]]] | None = None
    # For each output: None, or a leaf. Lanes that share that leaf each get the sum of all lanes.
    summed_like: Sequence[int | None] = ()
    has_own_aliasing = True  # whether a result is a view or a copy is its doing

    def __init__(
        self,
        fn: Callable[..., Any],
        args: Sequence[Any],
        kwargs: Mapping[str, Any] | None = None,
        name: str | None = None,
        *,
        unconverted: Collection[str] = (),
        batching: Batching | None = None,
    ) -> None:
        """`unconverted` has the paths of NumPy arrays that are to be passed as they are."""
        if not callable(fn):
            raise TypeError(f"the function to check must be callable, not {type(fn).__name__}")
        if not isinstance(kwargs, Mapping | None):
            raise TypeError(
                f"kwargs maps names to values, as in {{'dim': 1}}; it is not {kwargs!r}"
            )
        self.fn = fn
        self.args = tuple(args)
        self.kwargs = dict(kwargs or {})
        self.name = _printable(name or name_of(fn))
        self.unconverted = unconverted
        self.framework = _framework_of(self.args)
        self.compiler = self.framework.compiler() if self.framework.compiler else None
        self.batching = batching or Batching()
        # If a call uses up what the next one needs, as it does a `State` of Equinox's.
        self._before_each_call: Snapshot | None = None
        self.has_run_rules = False  # since it was last rewound
        self.draw = 0  # the seed of its next call, if it is random
        self.batching.require_fit(self.framework)

    def __reduce__(self) -> tuple[Any, ...]:
        """The trees are not sent, since they hold parts of this process's registry."""
        make = partial(Function, unconverted=self.unconverted, batching=self.batching)
        return make, (self.fn, self.args, self.kwargs, self.name), {"count": len(self.leaves)}

    def __setstate__(self, sent: Mapping[str, int]) -> None:
        if len(self.leaves) != sent["count"]:
            raise TypeError("a class among the arguments is not registered there as it is here")

    def varied(
        self, changes: Mapping[str, Any], examples: Sequence[Host] | None = None
    ) -> Function:
        """The call with other values at these paths, which hold no tensors, and perhaps with other
        tensors for its leaves. It shares this one's state."""

        def changed(tree: Tree) -> Any:
            if tree.path in changes or not any(is_within(path, tree.path) for path in changes):
                return changes.get(tree.path, tree.value)
            return tree.node.rebuild([*map(changed, tree.branches)]) if tree.node else tree.value

        other = object.__new__(Function)
        shared = {name: getattr(self, name) for name in ("_state", "leaves", "collective_lanes")}
        own = {name: value for name, value in vars(self).items() if not _is_cached(name)}
        vars(other).update(own | shared, examples=examples or self.examples)
        given = {part.path for tree in self.arguments for part in tree.walk()} if changes else ()
        defaults = {path: changes[path] for path in changes if path.isidentifier()}
        other.args = tuple(map(changed, self.arguments))
        other.kwargs = {name: value for name, value in defaults.items() if name not in given}
        other.kwargs |= {key: changed(tree) for key, tree in self.keywords.items()}
        return other

    @property
    def origin(self) -> Function:
        """The user's function, of which this may be a derivative."""
        return self

    @cached_property
    def parameters(self) -> list[str]:
        return _parameter_names(self.fn, len(self.args))

    @cached_property
    def arguments(self) -> list[Tree]:
        return list(map(self.framework.tree, self.args, self.parameters))

    @cached_property
    def keywords(self) -> dict[str, Tree]:
        return {key: self.framework.tree(value, str(key)) for key, value in self.kwargs.items()}

    def is_varied(self, leaf: Tree) -> bool:
        """Whether a leaf of the positional arguments is one of `leaves`."""
        if self.framework.is_convertible(leaf.value):
            return leaf.path not in self.unconverted
        return self.framework.is_tensor(leaf.value)

    @cached_property
    def leaves(self) -> list[Leaf]:
        framework = self.framework
        return [
            Leaf(
                _printable(leaf.path),
                index,
                leaf.value if framework.is_tensor(leaf.value) else framework.as_tensor(leaf.value),
            )
            for index, argument in enumerate(self.arguments)
            for leaf in filter(self.is_varied, argument.leaves())
        ]

    @cached_property
    def examples(self) -> list[Host]:
        """The values of the leaves, with their strides."""
        return [self.framework.to_host(leaf.example) for leaf in self.leaves]

    @cached_property
    def _tensors(self) -> list[Tensor]:
        return [leaf.example for leaf in self.leaves]

    @cached_property
    def _fillers(self) -> list[Callable[[Iterator[Tensor]], Any]]:
        return [argument.filler(self.is_varied) for argument in self.arguments]

    def wrapped(self, tensors: Iterable[Tensor]) -> list[Tensor]:
        """A plain tensor or batch for each leaf, as the user would hand it to vmap."""
        return list(map(self.framework.wrap, tensors, self._tensors))

    def placed(self, tensors: Iterable[Tensor]) -> list[Tensor]:
        """The same, but each only moves to the device of its leaf, and keeps its class."""
        return list(map(self.framework.placed, tensors, self._tensors))

    def bound_to(self, *tensors: Tensor) -> partial[Any]:
        """The user's call, with these for its leaves and with copies of any keyword tensors."""
        framework = self.framework
        dressed = map(framework.dress, tensors, self._tensors)
        args = [fill(dressed) for fill in self._fillers]
        kwargs = {
            key: tree.map(lambda leaf: framework.expendable(leaf.value))
            for key, tree in self.keywords.items()
        }
        return partial(self.fn, *args, **kwargs)

    @property
    def bare(self) -> Callable[..., Any] | None:
        """`fn` itself, if a call of it is no more than passing it the tensors."""
        is_direct = type(self) is Function and not (self.compiler or self._before_each_call)
        are_tensors = all(type(arg) is self.framework.plain_class for arg in self.args)
        return self.fn if is_direct and are_tensors and not self.kwargs else None

    def _result_tree(self, *tensors: Tensor) -> Tree:
        if self._before_each_call:
            self._before_each_call.rewind()
        return self.framework.tree(self.bound_to(*tensors)(), "result")

    def _among_copies(self, tensors: Sequence[Tensor], count: int) -> Tree:
        """The result in the first of so many equal lanes, between which collectives work."""
        traced: list[Tree] = []

        def flat(*tracers: Tensor) -> tuple[Tensor, ...]:
            traced.append(self._result_tree(*tracers))
            return self.tensors_in(traced[0])

        outputs = self.framework.run_in_step(flat, self.batching.axis_name, [tensors] * count)[0]
        return self.framework.tree(traced[0].replace(self.is_output, iter(outputs)), "result")

    @cached_property
    def collective_lanes(self) -> int:
        """A number of lanes that its collectives take, or 0 if it has no axis name.

        Some take just one, as `all_to_all` does. Otherwise it is unlike the example's extents.
        """
        if self.batching.axis_name is None:
            return 0
        extents = {extent for example in self.examples for extent in example.data.shape}
        counts = sorted(range(2, _MOST_LANES_TRIED + 1), key=lambda n: (n in extents, n))
        for count in counts:
            with suppress(Exception), self.left_as_found():
                self._among_copies(self.fresh_inputs(), count)
                return count
        return counts[0]

    def result_tree(self, *tensors: Tensor) -> Tree:
        axis_name = self.batching.axis_name
        call: Callable[..., Tree] = self._result_tree
        if axis_name is not None and not self.framework.is_axis_bound(axis_name):
            call, tensors = self._among_copies, (tensors, self.collective_lanes)
        return self.compiler.plainly(call, *tensors) if self.compiler else call(*tensors)

    def tensors_in(self, result: Tree) -> tuple[Tensor, ...]:
        as_tensor = self.framework.as_tensor
        return tuple([t for leaf in result.leaves() if (t := as_tensor(leaf.value)) is not None])

    def is_output(self, value: object) -> bool:
        """Whether a leaf of a result is among `tensors_in`."""
        return self.framework.as_tensor(value) is not None

    def __call__(self, *tensors: Tensor) -> tuple[Tensor, ...]:
        return self.tensors_in(self.result_tree(*tensors))

    @cached_property
    def _state(self) -> Snapshot:
        """Of an argument that is a tensor, a call gets only the attributes, so only those count."""
        framework = self.framework
        args = [framework.extras(arg) if framework.is_tensor(arg) else arg for arg in self.args]
        roots = self.fn, args, self.kwargs
        unused = Snapshot(framework, roots)
        used = after_first_call(framework, roots, lambda: self(*self.fresh_inputs()))
        if self._works():
            return used
        unused.restore()
        self._before_each_call = unused if self._works() else None
        return self._before_each_call or used

    def _works(self) -> bool:
        with suppress(Exception):
            self(*self.fresh_inputs())
            return True
        return False

    @contextmanager
    def left_as_found(self) -> Iterator[None]:
        """Poisoned lanes and odd shapes draw warnings that are no news, so those are silenced."""
        state = self.framework.state_preserved(self.fn, self.args, self.kwargs)
        with taps.paused(), self.framework.placing(), state, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield

    def _restore(self) -> None:
        self._state.rewind(is_after_vmap=self.has_run_rules)
        self.has_run_rules = False

    def rewind(self) -> None:
        """Undoes what calls have left behind, such as NaN statistics or a batched tensor."""
        self._restore()
        if self.batching.randomness:
            self.framework.seed(self.draw)

    def has_records(self) -> bool:
        """Whether calls have left behind what is not undone, such as a count of them."""
        self.rewind()
        return self._state.has_changed()

    def fresh_inputs(self) -> list[Tensor]:
        """Copies of the example's tensors, which the function may write to."""
        return self.fresh_batch((None,) * len(self.examples), 0)

    def fresh_batch(self, in_dims: InDims, size: int) -> list[Tensor]:
        """As `fresh_inputs`, with each leaf repeated along a new axis at its in-dim."""

        def fresh(example: Host, dim: int | None) -> Tensor:
            values, axes = (example, []) if dim is None else (example.repeated(size, dim), [dim])
            if not layout.is_strided(example):
                return self.framework.from_host(values)
            return self.framework.from_strided(layout.like_example(values, example, axes))

        return self.wrapped(map(fresh, self.examples, in_dims))

    def leading_dims(self, batched: Container[int]) -> InDims:
        """The in-dims that batch the leaves at these places along their first axis."""
        return tuple(0 if place in batched else None for place in range(len(self.leaves)))

    def spell_batch(self, in_dims: InDims) -> str:
        """The types of the leaves, with B for each batch axis."""

        def spelled(example: Host, dim: int | None) -> str:
            shape = [*map(str, example.data.shape)]
            if dim is not None:
                shape.insert(dim, "B")
            return f"{example.dtype}[{', '.join(shape)}]"

        types = [*map(spelled, self.examples, in_dims)]
        batched = [text for text, dim in zip(types, in_dims) if dim is not None]
        if len(types) <= _MOST_TYPES_SHOWN or len(batched) == len(types):
            return some_of(types, _MOST_TYPES_SHOWN)
        return f"{some_of(batched, _MOST_TYPES_SHOWN)}; {len(types) - len(batched)} shared"

    def without_rules(self, batched: Container[int]) -> list[str]:
        """The ops that lack a rule when these leaves are batched. Other errors are raised."""
        self.rewind()
        in_dims = self.leading_dims(batched)
        return self.framework.ops_without_rules(self, self.fresh_batch(in_dims, 2), in_dims)

    def inexact(self, tensors: Sequence[Tensor]) -> list[int]:
        """The places of those that hold floats or complex numbers."""
        to_host = self.framework.to_host
        return [i for i, tensor in enumerate(tensors) if is_inexact(to_host(tensor).dtype)]

    def path_of(self, key: int | str) -> str:
        """An argument may be given by its position or its name, and a part of one by its path."""
        is_position = isinstance(key, int) and 0 <= key < len(self.args)
        return self.parameters[int(key)] if is_position else str(key)

    def leaves_within(self, path: str) -> list[int]:
        return [i for i, leaf in enumerate(self.leaves) if is_within(leaf.name, path)]

    def no_such_tensor(self, key: int | str) -> ValueError:
        known = ", ".join(leaf.name for leaf in self.leaves)
        return ValueError(f"{key!r} names no tensor argument of {self.name}; there are {known}")
