"""`vmap=`: another vmap in place of the framework's own."""

import jax
import jax.numpy as jnp
import mlx.core as mx
import pytest
import torch

import vmapcheck

QUICK = {"profile": "quick"}


def only_keywords(function, *, in_axes=0, out_axes=0):
    return jax.vmap(function, in_axes, out_axes)


def other_names(function, ins, outs):
    return mx.vmap(function, ins, outs)


def reverses_the_lanes(function, in_dims=0, out_dims=0):
    def mapped(*args):
        flipped = [x if dim is None else x.flip(dim) for x, dim in zip(args, in_dims)]
        return torch.vmap(function, in_dims, out_dims)(*flipped)

    return mapped


@pytest.mark.parametrize(
    ("vmap", "fn", "x"),
    [
        (torch.func.vmap, torch.sin, torch.randn(3)),
        (only_keywords, jnp.sin, jnp.array([0.5, -2.0])),
        (other_names, mx.sin, mx.array([0.5, -2.0])),
        (mx.vmap, mx.sin, mx.array([0.5, -2.0])),
    ],
)
def test_a_right_vmap_passes_however_it_takes_the_dims(vmap, fn, x):
    vmapcheck.assert_batches(fn, x, vmap=vmap, **QUICK)


def test_a_wrong_vmap_fails_and_its_script_calls_it():
    result = vmapcheck.check(torch.sin, torch.randn(3), vmap=reverses_the_lanes, **QUICK)
    assert result.failures[0].kind == "values"
    script = result.failures[0].script
    with pytest.raises(AssertionError):
        exec(script, {})
    exec(script.replace("x.flip(dim)", "x"), {})


def test_chunks_are_left_out_for_a_vmap_without_them():
    def plain(function, in_dims, out_dims):
        return torch.vmap(function, in_dims, out_dims)

    result = vmapcheck.assert_batches(torch.sin, torch.randn(3), vmap=plain)
    assert "chunk_size" in result.left_out["chunks"]


@pytest.mark.parametrize("vmap", ["torch.vmap", lambda function: function])
def test_what_cannot_be_called_as_vmap_is_refused(vmap):
    with pytest.raises(TypeError, match="vmap is"):
        vmapcheck.check(torch.sin, torch.randn(3), vmap=vmap)
