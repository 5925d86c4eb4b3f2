"""A tensor that vmap cannot reach is refused, and a result says what was not batched."""

import collections
import dataclasses
import functools
import sys
import types
import weakref

import numpy as np
import pytest

import vmapcheck
from twins import POSITIONS, assert_tells_apart, kinds, torch_double
from vmapcheck import assert_batches, check

torch = pytest.importorskip("torch")

X = torch.tensor([0.5, -1.5, 2.0])
KEPT = {}


@dataclasses.dataclass(slots=True)
class Slot:
    held: object


class Annotated(dict):
    pass


class Slotted(dict):
    __slots__ = ("held",)


class Node:
    """It flattens only `child`, and derives the rest from that."""

    def __init__(self, child):
        self.child, self.square = child, child * child

    @functools.cached_property
    def cube(self):
        return self.square * self.child


torch.utils._pytree.register_pytree_node(
    Node, lambda node: ([node.child], None), lambda children, _: Node(*children)
)


def overwritten(tensor):
    node = Node(torch.ones(3))
    node.square = tensor
    return node


def on(holder, tensor):
    holder.held = tensor
    return holder


HOLDERS = {
    "two objects deep": lambda x: types.SimpleNamespace(inner=[Slot(x)]),
    "attribute of a class": lambda x: type("Settings", (), {"held": x})(),
    "weak reference": lambda x: weakref.ref(KEPT.setdefault(id(x), x)),
    "weak proxy": lambda x: weakref.proxy(KEPT.setdefault(str(id(x)), on(torch.nn.Identity(), x))),
    "attribute that is not flattened": lambda x: on(Node(torch.ones(3)), x),
    "attribute that unflattening resets": overwritten,
    "factory of a defaultdict": lambda x: collections.defaultdict(lambda: x),
    "slot of a dict": lambda x: on(Slotted(), x),
    "hand-made Python module": lambda x: on(types.ModuleType("settings"), x),
    "set": lambda x: {x},
    "key": lambda x: {x: 1},
    "attribute of a dict": lambda x: on(Annotated(), x),
    "attribute of a tensor": lambda x: on(torch.ones(2), x),
    "closure": lambda x: lambda: x,
    "partial": lambda x: functools.partial(torch.add, x),
    "module": lambda x: torch.nn.Sequential(on(torch.nn.Identity(), x)),
    "iterator": lambda x: iter([x]),
    "distribution": lambda x: torch.distributions.Normal(x, 1, validate_args=False),
}


@pytest.mark.parametrize("holder", HOLDERS)
def test_a_hidden_argument_is_refused_unless_it_is_said_to_be_constant(holder):
    def fn(x, other):
        return x * 2

    other = HOLDERS[holder](X)
    result = check(fn, X, other)
    assert kinds(result) == {"unverified"} and "cannot be batched" in str(result)
    assert not result.batched
    for entry in (vmapcheck.bench, vmapcheck.missing_rules):
        with pytest.raises(TypeError, match="`other"):
            entry(fn, X, other)
    pinned = assert_batches(fn, X, other, unbatched=1, **POSITIONS)
    assert pinned.batched == ("x",) and all(name.startswith("other") for name in pinned.constant)
    assert_batches(fn, X, kwargs={"other": other}, **POSITIONS)


@pytest.mark.parametrize("holder", HOLDERS)
def test_a_hidden_result_is_refused(holder):
    result = check(lambda x: (x + 1, HOLDERS[holder](x * 2)), X)
    assert kinds(result) == {"unverified"} and "cannot be compared" in str(result)


def test_the_refusal_names_the_tensor_and_the_way_out():
    model = torch.nn.Linear(3, 2)
    text = str(check(lambda model, x: model(x), model, X))
    assert "model._parameters['weight']" in text and "unbatched='model'" in text
    with pytest.raises(TypeError, match=r"nothing to batch: `box\.held`"):
        check(lambda box: box.held, Slot(X))


def test_a_pinned_module_is_in_the_script():
    make = lambda op: lambda model, x: op(model(x))  # noqa: E731
    assert_tells_apart(make, torch_double, torch.nn.Linear(3, 2), X, unbatched="model")


def test_objects_without_tensors_are_constants():
    arguments = torch.nn.ReLU(), lambda x: x, torch.relu, Slot("text"), torch.float32, torch.nn
    assert_batches(lambda x, *rest: (rest[0](x), Slot(None)), X, *arguments, **POSITIONS)


def test_an_imported_module_is_a_constant_whatever_it_holds():
    this = sys.modules[__name__]
    assert_batches(lambda x, module: x * module.X, X, this, **POSITIONS)


def test_what_a_registered_class_derives_from_its_children_is_in_reach():
    def fn(node):
        result = Node(node.cube + node.square)
        return result, result.cube

    node = Node(X)
    assert node.cube is not None
    assert assert_batches(fn, node, **POSITIONS).batched == ("node[0]",)


def test_jax_refuses_an_attribute_that_is_not_flattened():
    jax = pytest.importorskip("jax")

    class Box:
        def __init__(self, child):
            self.child = child

    jax.tree_util.register_pytree_node(Box, lambda box: ([box.child], None), lambda _, c: Box(*c))
    x = jax.numpy.ones(3)
    assert "`box.held`" in str(check(lambda box: box.child, on(Box(x), x + 1)))
    assert "`result.held`" in str(check(lambda x: on(Box(x), x + 1), x))


def test_a_result_may_hold_a_tensor_that_the_function_did_not_make():
    model = torch.nn.Linear(3, 2)
    assert_batches(lambda x: (model(x), model), X, **POSITIONS)


def test_a_wrapper_of_two_tensors_is_refused():
    from torch.testing._internal.two_tensor import TwoTensor

    result = check(torch.add, X, TwoTensor(X, -X))
    assert kinds(result) == {"unverified"} and "TwoTensor" in str(result)


def test_the_result_lists_what_was_batched_and_why_the_rest_was_not():
    def fn(params, x, scale, table, seed, *, shift, dim):
        return (params["w"] * x * scale + params["b"] + shift + seed).sum(dim)

    arguments = {"w": X, "b": X}, X, 0.5, np.ones(2), torch.tensor(77)
    options = {"kwargs": {"shift": X, "dim": 0}, "unbatched": "params['b']"}
    result = assert_batches(fn, *arguments, **options, **POSITIONS)
    assert result.batched == ("params['w']", "x", "seed")
    words = {
        "params['b']": "pinned",
        "scale": "number",
        "table": "NumPy",
        "seed": "one value",
        "shift": "keyword",
        "dim": "keyword",
    }
    assert result.constant.keys() == words.keys()
    assert all(word in result.constant[name] for name, word in words.items())
    assert "  batched    params['w'], x, seed\n" in str(result)
    assert "  constant   shift, dim: a keyword argument\n" in str(result)
