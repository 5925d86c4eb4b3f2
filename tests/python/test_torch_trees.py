"""PyTorch's pytrees, tensor subclasses and strides."""

import collections
import dataclasses

import pytest

import twins
import vmapcheck
from twins import POSITIONS, assert_reproduces, assert_tells_apart, kinds, torch_double
from vmapcheck import assert_batches, check

torch = pytest.importorskip("torch")
pytree = torch.utils._pytree

BROKEN = twins.BROKEN
X = torch.tensor([0.5, -1.5, 2.0])
MATRIX = torch.tensor([[0.5, -1.5, 2.0], [3.0, 0.25, -1.0]])


@dataclasses.dataclass
class Ray:
    origin: object
    direction: object


class Tagged:
    def __init__(self, tag, content):
        self.tag, self.content = tag, content


torch.export.register_dataclass(Ray, serialized_type_name="test_torch_trees.Ray")
pytree.register_pytree_node(
    Tagged, lambda node: ([node.content], node.tag), lambda items, tag: Tagged(tag, *items)
)


class Metres(torch.Tensor):
    pass


class Boxed(torch.Tensor):
    """A wrapper. Each op runs on the tensor inside, and its result goes through `after`."""

    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, inner):
        layout = inner.shape, inner.stride(), inner.storage_offset()
        boxed = torch.Tensor._make_wrapper_subclass(cls, *layout, dtype=inner.dtype)
        boxed.inner = inner
        return boxed

    def __repr__(self):
        return f"Boxed({self.inner})"

    @classmethod
    def __torch_dispatch__(cls, op, types, args=(), kwargs=None):
        args = torch.utils._pytree.tree_map_only(Boxed, lambda boxed: boxed.inner, args)
        result = cls.after(op, op(*args, **kwargs or {}))
        return torch.utils._pytree.tree_map_only(torch.Tensor, cls, result)

    @staticmethod
    def after(op, result):
        return result


class Centring(Boxed):
    @staticmethod
    def after(op, result):
        return result - result.mean() if BROKEN and op is torch.ops.aten.sin.default else result


def is_batched(x):
    return torch._C._functorch.is_batchedtensor(x)


def test_a_registered_dataclass_is_batched_field_by_field():
    result = assert_tells_apart(
        lambda op: lambda ray: ray.origin + op(ray.direction), torch_double, Ray(X, -X)
    )
    assert result.batched == ("ray.origin", "ray.direction")


def test_a_class_registered_without_keys_is_batched_inside_others():
    result = assert_tells_apart(
        lambda op: lambda x: op(x["a"].content[0].origin) * len(x["a"].tag),
        torch_double,
        {"a": Tagged("ab", collections.deque([Ray(X, None)]))},
    )
    assert result.batched == ("x['a'][0][0].origin",)


@pytest.mark.parametrize(
    "hold",
    [lambda y: collections.deque([y]), lambda y: Tagged("a", Ray(None, y))],
    ids=["deque", "nested classes"],
)
def test_results_in_registered_classes_are_compared(hold):
    assert_tells_apart(lambda op: lambda x: (x + 1, hold(op(x))), torch_double, X)


def test_a_comparison_gets_the_registered_class():
    def same(loop, vmap):
        return torch.allclose(loop.direction, vmap.direction)

    assert_tells_apart(lambda op: lambda x: Ray(x + 1, op(x)), torch_double, X, compare=same)


def test_a_field_can_be_pinned_and_given_a_domain():
    def fn(ray):
        assert not is_batched(ray.origin)
        assert is_batched(ray.direction) or ray.direction.max() < 9
        return ray.origin * ray.direction

    options = {"unbatched": "ray.origin", "domains": {"ray.direction": (7, 8)}}
    result = assert_batches(fn, Ray(X, X), **options, **POSITIONS)
    assert result.batched == ("ray.direction",) and list(result.constant) == ["ray.origin"]


def test_a_function_may_change_its_containers_but_not_the_callers():
    def fn(ray):
        ray.origin = ray.origin + ray.direction
        return ray

    ray = Ray(X, X)
    assert_batches(fn, ray, grad=True, **POSITIONS)
    assert ray.origin is X


def test_bench_and_missing_rules_reach_into_a_registered_class():
    def fn(ray):
        return ray.direction.histc(3)

    assert vmapcheck.missing_rules(fn, Ray(X, X)) == ["aten::histc"]
    assert vmapcheck.bench(fn, Ray(X, X), batch_size=2).fallback_ops == ("aten::histc",)


@pytest.mark.parametrize(
    ("loop", "vmap"),
    [
        (lambda x: {"a": x}, lambda x: {"b": x}),
        (lambda x: (x, None), lambda x: (None, x)),
        (lambda x: [x, x], lambda x: [[x], x]),
        (lambda x: (x, x), lambda x: (x,)),
        (lambda x: (x, x), lambda x: [x, x]),
        (lambda x: (x, 1), lambda x: (x, 2)),
        (lambda x: Tagged("a", x), lambda x: Tagged("b", x)),
    ],
    ids=["key", "place", "depth", "count", "class", "number", "static part"],
)
def test_a_result_of_another_structure_fails(loop, vmap):
    result = check(lambda x: (vmap if BROKEN and is_batched(x) else loop)(x * 2), X, **POSITIONS)
    assert kinds(result) == {"shape"} and "another structure" in str(result)
    assert_reproduces(result)


def test_the_order_of_a_dict_is_no_part_of_its_structure():
    def fn(x):
        return {"a": x + 1, "b": x * 2} if is_batched(x) else {"b": x * 2, "a": x + 1}

    assert_batches(fn, X, **POSITIONS)


@pytest.mark.parametrize(
    "example",
    [X.as_subclass(Metres), torch.nn.Parameter(X), Boxed(X)],
    ids=lambda x: type(x).__name__,
)
def test_a_subclass_keeps_its_class(example):
    kind = type(example)

    def make(op):
        return lambda x, y: op(y) + x * (1 if is_batched(x) or type(x) is kind else y.item())

    assert_tells_apart(make, torch_double, example, X)


def test_a_subclass_keeps_its_attributes():
    example = X.as_subclass(Metres)
    example.scale = 100
    make = lambda op: lambda x, y: op(y) * x.scale  # noqa: E731
    assert_tells_apart(make, torch_double, example, X, unbatched="x")


def test_a_wrapper_that_mixes_lanes_fails():
    result = check(torch.sin, Centring(X), **POSITIONS)
    assert kinds(result) == {"values"}
    assert_reproduces(result)
    assert_batches(torch.cos, Centring(X), profile="quick")


def test_an_override_that_vmap_skips_fails_as_it_does_for_the_user():
    class Shifted(torch.Tensor):
        @classmethod
        def __torch_function__(cls, function, types, args=(), kwargs=None):
            result = super().__torch_function__(function, types, args, kwargs)
            return result + 1 if function is torch.sin and BROKEN else result

    batch = MATRIX.as_subclass(Shifted)
    assert not torch.equal(torch.vmap(torch.sin)(batch)[0], torch.sin(batch[0]))
    result = check(torch.sin, batch[0], **POSITIONS)
    assert kinds(result) == {"values"} and "__torch_function__" in result.notes[0]
    assert_reproduces(result)


STRIDED = {
    "transposed": MATRIX.t(),
    "every fifth": torch.linspace(-2, 3, 15)[::5],
    "expanded": X.expand(2, 3),
    "windows": torch.linspace(-2, 3, 5).unfold(0, 3, 1),
    "channels last": torch.linspace(-2, 3, 24)
    .reshape(1, 2, 3, 4)
    .contiguous(memory_format=torch.channels_last),
}


@pytest.mark.parametrize("layout", ["every fifth", "windows", "channels last"])
def test_a_rule_that_mixes_lanes_only_at_the_examples_strides_fails(layout):
    example = STRIDED[layout]
    strides = example.stride()

    def make(op):
        return lambda x: op(x) if x.stride() == strides and x.storage_offset() < 999 else x * 2

    result = assert_tells_apart(make, torch_double, example)
    assert result.cases > check(torch.sin, example.contiguous(), **POSITIONS).cases


@pytest.mark.parametrize("layout", STRIDED)
def test_a_function_that_needs_the_examples_strides_passes(layout):
    example = STRIDED[layout]

    def fn(x, *, like):
        assert x.stride() == like.stride() == example.stride()
        return x.sin().sum(-1)

    assert assert_batches(fn, example, kwargs={"like": example}).compared > 20


def test_a_function_whose_values_depend_on_the_strides_passes():
    assert_batches(lambda x: x.as_strided((6,), (1,)) * 2, MATRIX.t(), skip="ranks")


def test_a_write_lands_through_the_examples_strides():
    def make(op):
        return lambda x: x.t().view(-1).copy_(op(x).t().reshape(-1)).sum() * 0

    assert_tells_apart(make, torch_double, MATRIX.t())
