"""Every sample of every op gives what PyTorch gives: values, shapes, dtypes, gradients, errors."""

import functools
import re
from dataclasses import replace

import pytest

torch = pytest.importorskip("torch")

from conformance_calls import ROOT, map_tensors, recorded_ops, tensors_in  # noqa: E402
from conformance_canonical import CANONICAL  # noqa: E402
from conformance_differences import DIFFERENCES  # noqa: E402
from peers.torch_counterparts import RANDOM, counterpart  # noqa: E402

# Of the larger of an element and 1, which is the size of the inputs: sums of them may cancel.
TOLERANCES = {torch.float32: 1e-5, torch.float64: 1e-12}
REJECTIONS = (RuntimeError, IndexError, ValueError)

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def compare_types(what, ours, theirs):
    if len(ours) != len(theirs):
        return f"{len(ours)} {what}s, and PyTorch has {len(theirs)}"
    for i, (a, b) in enumerate(zip(ours, theirs)):
        if (a.dtype, a.shape) != (b.dtype, b.shape):
            return f"{what} {i} is {a.dtype}{[*a.shape]}, and PyTorch's {b.dtype}{[*b.shape]}"
    return None


def compare_values(what, ours, theirs, tolerance):
    for i, (a, b) in enumerate(zip(ours, theirs)):
        allowed = max(tolerance, TOLERANCES[a.dtype]) if a.is_floating_point() else 0
        if not (a.allclose(b, allowed, allowed, equal_nan=True) if allowed else a.equal(b)):
            return f"{what} {i} is\n{a}\nand PyTorch's\n{b.detach()}"
    return None


def pull_back(outputs, cotangents, inputs):
    pairs = [(out, ct) for out, ct in zip(outputs, cotangents) if out.requires_grad]
    if not pairs:
        return [torch.zeros_like(tensor) for tensor in inputs]
    outputs, cotangents = zip(*pairs)
    return torch.autograd.grad(outputs, inputs, cotangents, materialize_grads=True)


def compare_gradients(call, outputs, inputs, tolerance):
    if call.gradients is None:
        return call.gradient_error and f"the runtime has no gradient: {call.gradient_error}"
    try:
        gradients = pull_back(outputs, call.cotangents, inputs)
    except REJECTIONS as error:
        return f"PyTorch has no gradient: {error}"
    return compare_types("gradient", call.gradients, gradients) or compare_values(
        "gradient", call.gradients, gradients, tolerance
    )


def disagreement(name, function, call, restate=dict):
    """How PyTorch's answer differs from the runtime's, or None."""

    def leaf(tensor):
        return tensor.clone().requires_grad_(bool(call.gradients) and tensor.is_floating_point())

    arguments = map_tensors(leaf, call.arguments)
    try:
        results = function(restate(arguments), call.defaulted)
    except REJECTIONS as error:
        return None if call.error else f"only PyTorch rejects it: {error}"
    if call.error:
        return f"only the runtime rejects it: {call.error}"
    outputs = [results] if isinstance(results, torch.Tensor) else list(results)
    if (wrong_type := compare_types("output", call.outputs, outputs)) or name in RANDOM:
        return wrong_type

    floats = [tensor for tensor in tensors_in(arguments) if tensor.is_floating_point()]
    # What has passed through an f32 has the precision of one.
    rounded = [tensor for tensor in floats + outputs if tensor.is_floating_point()]
    tolerance = max((TOLERANCES[tensor.dtype] for tensor in rounded), default=0)
    canonical = functools.partial(CANONICAL.get(name, lambda _, *out: out), call.arguments)
    return compare_values(
        "output", canonical(*call.outputs), canonical(*outputs), tolerance
    ) or compare_gradients(call, outputs, floats, tolerance)


def without_gradients_by(constants, call):
    names = [
        name
        for name, value in call.arguments.items()
        for tensor in tensors_in({name: value})
        if tensor.is_floating_point()
    ]
    pairs = zip(names, call.gradients)
    return replace(call, gradients=[g * (name not in constants) for name, g in pairs])


def explains(difference, name, function, call, problem):
    if difference.ops and name not in difference.ops:
        return False
    if difference.excuses:
        return difference.excuses(call, problem)
    if difference.constants and call.gradients:
        call = without_gradients_by(difference.constants, call)
    return disagreement(name, function, call, difference.restate or dict) is None


# What oneDNN makes of infinities depends on the processor.
@functools.cache
@torch.backends.mkldnn.flags(enabled=False)
def examine(name):
    """The disagreements that nothing explains, and the differences that explain the rest."""
    op = recorded_ops()[name]
    function = counterpart(op)
    problems, occurred = [], set()
    for call in op.calls():
        if problem := disagreement(name, function, call):
            fitting = (d for d in DIFFERENCES if explains(d, name, function, call, problem))
            known = next(fitting, None)
            occurred.add(known)
            if not known:
                problems.append(f"{call.sample}, {call.draw}: {problem}\ngiven {call.arguments}")
    return problems, occurred


@pytest.mark.parametrize("name", recorded_ops())
def test_op_agrees_with_pytorch(name):
    problems, _ = examine(name)
    assert any(record.get("outputs") for record in recorded_ops()[name].records)
    if problems:
        pytest.fail(f"{len(problems)} disagree:\n\n" + "\n\n".join(problems[:3]), pytrace=False)


@pytest.mark.parametrize("difference", DIFFERENCES, ids=lambda difference: difference.row)
def test_difference_is_documented_and_still_occurs(difference):
    page = (ROOT / "docs/runtime.md").read_text()
    table = page.partition("## Deliberate differences from PyTorch")[2]
    assert difference.row in re.findall(r"^\| (.*?) \|", table.replace("`", ""), re.MULTILINE)
    occurs_in = {name for name in recorded_ops() if difference in examine(name)[1]}
    assert occurs_in and occurs_in >= set(difference.ops)


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda call: {"outputs": [call.outputs[0] * 1.0001]}, "output 0 is\n"),
        (lambda call: {"outputs": [call.outputs[0].double()]}, "output 0 is torch.float64"),
        (lambda call: {"outputs": [call.outputs[0][None]]}, "output 0 is torch.float32[1, "),
        (lambda call: {"gradients": [-call.gradients[0]]}, "gradient 0 is\n"),
        (lambda call: {"error": "no"}, "only the runtime rejects it"),
        (lambda call: {"arguments": {"self": None}}, "only PyTorch rejects it"),
    ],
)
def test_wrong_answer_is_noticed(spoil, complaint):
    op = recorded_ops()["exp"]
    call = next(call for call in op.calls() if call.gradients)
    assert complaint in disagreement("exp", counterpart(op), replace(call, **spoil(call)))
