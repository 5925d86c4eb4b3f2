"""MLX's containers and strides."""

import types

import pytest

import twins
from twins import POSITIONS, assert_reproduces, assert_tells_apart, kinds
from vmapcheck import check

mx = pytest.importorskip("mlx.core")
nn = pytest.importorskip("mlx.nn")

BROKEN = twins.BROKEN
X = mx.array([0.5, -1.5, 2.0])


def mlx_double(wrong):
    op = mx.custom_function(lambda x: x * 2)
    op.vmap(lambda x, axis: (x * (3 if wrong and BROKEN else 2), axis))
    return op


def test_a_module_is_a_tree_of_its_parameters():
    def make(op):
        return lambda norm: op(norm.weight) + norm.eps

    assert assert_tells_apart(make, mlx_double, nn.RMSNorm(3)).batched == ("norm['weight']",)


def test_an_array_in_another_object_is_refused():
    assert kinds(check(lambda x, box: x + box.y, X, types.SimpleNamespace(y=X))) == {"unverified"}


def test_an_example_may_have_any_strides():
    example = mx.arange(-5.0, 7).reshape(3, 4).T[::-2]
    assert_tells_apart(lambda op: op, mlx_double, example)


def test_a_result_of_another_structure_fails():
    def fn(x):
        try:
            x.tolist()
        except ValueError:
            return {"b" if BROKEN else "a": x * 2}
        return {"a": x * 2}

    result = check(fn, X, **POSITIONS)
    assert kinds(result) == {"shape"}
    assert_reproduces(result)
