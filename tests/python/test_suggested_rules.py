"""Each rule is pasted into a fresh interpreter, and checked on calls that it was not made from."""

import importlib
import json
import subprocess
import sys

import pytest

import vmapcheck

TORCH_OPS = """
from typing import Optional, Sequence

import torch
from torch import Tensor


def op(function):
    return torch.library.custom_op(f"stock::{function.__name__}", mutates_args=())(function)


@op
def blend(x: Tensor, y: Tensor, share: float = 0.25) -> Tensor:
    return x * share + y


@op
def running(x: Tensor, dim: int) -> Tensor:
    return x.cumsum(dim)


@op
def total(x: Tensor, dim: Sequence[int], keepdim: bool = False) -> Tensor:
    return x.sum(dim, keepdim)


@op
def filtered(x: Tensor, weight: Tensor, bias: Optional[Tensor] = None) -> Tensor:
    if x.dim() != 3:
        raise ValueError("x is a batch of signals")
    return torch.conv1d(x, weight, bias)


@op
def centred(x: Tensor, over_all: bool = False) -> Tensor:
    return x - (x.mean() if over_all else x.mean(-1, keepdim=True))


@op
def normalised(x: Tensor) -> Tensor:
    return x / x.abs().sum()


@op
def activated(x: Tensor, mode: int) -> Tensor:
    return x.softmax(-1) if mode == 9 else x.relu()


def model(x, weight):
    signals = filtered(blend(activated(x, 0), x[0]), weight)
    return total(running(signals, 1), [0]), centred(signals), normalised(signals)
"""

TORCH_CHECKS = """
r = torch.randn
for fn, *example in [
    (blend, r(()), r(2, 3), 0.5),
    (blend, r(3), r(()).double()),
    (activated, r(2, 3), 9),
    (running, r(5), -1),
    (total, r(2, 3, 2, 2), [1, -1], True),
    (filtered, r(1, 2, 4), r(3, 2, 1), r(3)),
    (filtered, r(3, 1, 5), r(1, 1, 2)),
    (centred, r(3, 2), True),
    (centred, r(4)),
]:
    vmapcheck.assert_batches(
        fn, *example, fallback=False, strict=True, isolate=False, profile="quick"
    )
import pytest
with pytest.raises(IndexError):
    torch.vmap(running, (0, None))(r(3, 2), -2)
"""

JAX_OPS = """
import jax
import jax.numpy as jnp
from jax.extend.core import Primitive
from jax.interpreters import mlir


def primitive(function, multiple_results=False):
    made = Primitive(function.__name__)
    made.multiple_results = multiple_results
    made.def_impl(function)
    made.def_abstract_eval(
        lambda *xs, **params: jax.tree.map(
            lambda y: jax.core.ShapedArray(y.shape, y.dtype),
            jax.eval_shape(lambda *ys: function(*ys, **params), *xs),
        )
    )
    mlir.register_lowering(made, mlir.lower_fun(function, multiple_results=multiple_results))
    return made


def bounds(x, *, axis):
    return [x.min(axis), x.max(axis)]


bounds_p = primitive(bounds, multiple_results=True)
"""

JAX_CHECKS = """
example = jnp.arange(24.0).reshape(2, 3, 4)
vmapcheck.assert_batches(
    lambda x: bounds_p.bind(x, axis=-2), example, isolate=False, profile="quick"
)
"""


@pytest.fixture
def imported(tmp_path, monkeypatch):
    def module_of(name, source):
        (tmp_path / f"{name}.py").write_text(source)
        monkeypatch.syspath_prepend(tmp_path)
        return importlib.import_module(name)

    return module_of


def run_pasted(folder, module, rules, checks):
    assert "vmapcheck" not in rules
    assert max(map(len, rules.splitlines())) <= 88
    (folder / "pasted.py").write_text(
        f"from {module} import *\n{rules}\nimport vmapcheck\n{checks}"
    )
    ran = subprocess.run(
        [sys.executable, "pasted.py"], cwd=folder, capture_output=True, text=True, check=False
    )
    assert ran.returncode == 0, ran.stderr


def test_each_pattern_is_found_for_pytorch_and_holds_on_other_calls(imported, tmp_path):
    torch = pytest.importorskip("torch")
    model = imported("stock_ops", TORCH_OPS).model
    example = torch.randn(2, 3, 6), torch.randn(4, 3, 2)
    found = vmapcheck.rank_missing_rules(model, *example, in_dims=(0, None)).suggest()
    rules = {rule.op.removeprefix("stock::"): rule for rule in found}
    assert {name: rule.pattern for name, rule in rules.items()} == {
        "activated": "pointwise",
        "blend": "pointwise",
        "running": "along an axis",
        "total": "reduction",
        "filtered": "folded into its own batch axis",
        "centred": "leading axes",
    }
    assert "weight is batched" in rules["filtered"].loops_if
    assert "over_all is True" in rules["centred"].loops_if
    assert found.without == {"stock::normalised": "no stock pattern equals the loop"}
    assert len(vmapcheck.missing_rules(model, *example)) == 7  # nothing stays registered
    run_pasted(tmp_path, "stock_ops", str(found), TORCH_CHECKS)


def test_a_batcher_is_found_for_a_primitive(imported, tmp_path):
    jnp = pytest.importorskip("jax.numpy")
    bounds_p = imported("stock_primitives", JAX_OPS).bounds_p
    found = vmapcheck.rank_missing_rules(
        lambda x: bounds_p.bind(x, axis=1), jnp.eye(3, 4)
    ).suggest()
    assert [(rule.pattern, rule.baseline) for rule in found] == [("reduction", "lax.map")], str(
        found
    )
    run_pasted(tmp_path, "stock_primitives", str(found), JAX_CHECKS)


def test_the_command_prints_a_module_for_pytorchs_own_ops(run, tmp_path):
    pytest.importorskip("torch")
    status, text, progress = run(
        "coverage", "torch", "--suggest", "special_airy_ai", "histc", "--json"
    )
    answer = json.loads(text)
    assert status == 0
    assert [rule["op"] for rule in answer["rules"]] == ["aten::special_airy_ai"]
    assert [*answer["without"]] == ["aten::histc"]
    assert "a rule was found for 1 of 2 ops" in progress
    call = "torch.special.airy_ai, torch.rand(2, 1, 3)"
    checks = f"vmapcheck.assert_batches({call}, fallback=False, isolate=False)"
    run_pasted(tmp_path, "math", answer["module"], checks)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (("torch", "--suggest", "sin"), "no op that matches 'sin' takes the fallback"),
        (("torch", "--suggest", "nothing"), "no op matches 'nothing'"),
        (("torch", "histc"), "only for --suggest"),
        (("jax", "--suggest"), "rank_missing_rules"),
    ],
)
def test_what_cannot_be_suggested_for_exits_2(run, arguments, complaint):
    pytest.importorskip("torch")
    status, _, text = run("coverage", *arguments)
    assert status == 2
    assert complaint in text
