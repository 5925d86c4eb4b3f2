"""Each kind of argument is the same to a worker."""

import dataclasses

import numpy as np
import pytest

from twins import POSITIONS, jax_double, kinds, torch_double
from vmapcheck import check


def test_torch_arguments_keep_their_registration_class_and_strides():
    torch = pytest.importorskip("torch")
    op = torch_double(wrong=True)

    @dataclasses.dataclass
    class Local:
        metres: object
        stepped: object

    class Metres(torch.Tensor):
        pass

    def fn(local):
        is_kept = type(local.metres) is Metres and local.stepped.stride() == (5,)
        return Local(None, op(local.stepped) if is_kept else local.stepped * 2)

    torch.export.register_dataclass(Local, serialized_type_name="test_isolate_trees.Local")
    x = torch.linspace(-2, 3, 15)
    example = Local(x[:3].clone().as_subclass(Metres), x[::5])
    result = check(fn, example, unbatched="local.metres", isolate=True, **POSITIONS)
    assert kinds(result) == {"values"} and "strides" in result.failures[0].function


def test_jax_arguments_keep_their_registration_and_may_be_numpys_or_refs():
    jax = pytest.importorskip("jax")
    op = jax_double(wrong=True)

    @jax.tree_util.register_dataclass
    @dataclasses.dataclass
    class Local:
        held: object

    def fn(local, ref, mask):
        return Local(op(local.held + ref[...])[mask])

    x = np.array([0.5, -1.5, 2.0], "float32")
    ref = getattr(jax, "new_ref", jax.numpy.array)(x)
    result = check(fn, Local(x), ref, x > 0, unbatched="mask", isolate=True, **POSITIONS)
    assert kinds(result) == {"values"} and result.batched == ("local.held", "ref")
