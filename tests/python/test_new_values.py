"""New values keep to what the example has, and move towards it where a guess is no use."""

import math

import pytest
import torch

import vmapcheck
from twins import AS_GIVEN

QUICK = {"skip": AS_GIVEN["skip"], "isolate": False}
TURN = torch.tensor([[0.6, -0.8, 0.0], [0.0, 0.0, -1.0], [0.8, 0.6, 0.0]])


def is_batched(x):
    return torch._C._functorch.is_batchedtensor(x)


def lanes_seen(example, fn=torch.clone, **options):
    """The distinct values that plain calls of the example's shape got, but for nudges."""
    seen = []

    def recording(x):
        if not is_batched(x) and x.shape == example.shape:
            seen.append(x.tolist())
        return fn(x)

    vmapcheck.assert_batches(recording, example, **(QUICK | options))
    return torch.tensor(seen, dtype=example.dtype)


def near(a, b):
    return bool((abs(a - b) < 2e-3).all())


FORMS = {
    "unit norm": (torch.tensor([0.6, 0.0, -0.8]), lambda x: near(x.norm(dim=-1), 1)),
    "unit columns": (TURN[:, :2], lambda x: near(x.norm(dim=-2), 1)),
    "complex": (torch.tensor([0.6j, -0.8]), lambda x: near(x.norm(dim=-1), 1)),
    "simplex": (torch.tensor([0.2, 0.7, 0.1]), lambda x: near(x.sum(-1), 1) and x.min() >= 0),
    "rotation": (TURN, lambda x: near(x @ x.mT, torch.eye(3)) and near(x.det(), 1)),
    "rising": (torch.linspace(0, 1, 5), lambda x: x.diff().min() > 0),
    "falling": (torch.tensor([3.1, 0.4, -0.2, -2.0]), lambda x: x.diff().max() < 0),
    "offsets": (torch.tensor([0, 2, 3, 9]), lambda x: x.diff().min() > 0),
    "segments": (torch.tensor([0, 0, 1, 3, 3]), lambda x: x.diff().min() >= 0),
    "counts": (torch.tensor([3.0, 0, 7, 2]), lambda x: near(x / 9, x.round() / 9) and x.min() >= 0),
    "signs": (torch.tensor([1.0, -1, -1, 1, -1]), lambda x: near(abs(x), 1)),
    "one-hot": (torch.eye(4)[[2, 0, 2]], lambda x: near(x.sum(-1), 1) and near(x.amax(-1), 1)),
    "a column of indices": (
        torch.tensor([[1, 2.5, 6.1], [0, 0.5, 4.2], [1, 3.3, 5.9]]),
        lambda x: near(abs(x[..., 0] - 0.5), 0.5),
    ),
}


@pytest.mark.parametrize("name", FORMS)
def test_new_values_keep_the_form_of_the_example_and_still_differ(name):
    example, holds = FORMS[name]
    seen = lanes_seen(example)
    assert holds(seen)
    assert len({str((abs(lane + 1) * 20).round().tolist()) for lane in seen}) >= 3


@pytest.mark.parametrize("name", FORMS)
def test_a_mix_up_of_lanes_shows_in_every_form(name):
    def reversing(function, in_dims, out_dims):
        def mapped(*args):
            flipped = [x if dim is None else x.flip(dim) for x, dim in zip(args, in_dims)]
            return torch.vmap(function, in_dims, out_dims)(*flipped)

        return mapped

    assert not vmapcheck.check(lambda x: x * 2, FORMS[name][0], vmap=reversing, **QUICK)


@pytest.mark.parametrize("example", [torch.arange(6.0).reshape(2, 3), torch.ones(3), torch.eye(2)])
def test_what_is_merely_quick_to_type_is_no_form(example):
    def rounds_under_vmap(x):
        return x.round() if is_batched(x) else x + 0

    assert not vmapcheck.check(rounds_under_vmap, example, **QUICK)


def direction(x):
    """Its rule takes the length for 1."""
    return x * 1 if is_batched(x) else x / x.norm()


def test_a_fault_outside_the_form_is_a_warning_and_fails_a_strict_check():
    unit = FORMS["unit norm"][0]
    result = vmapcheck.assert_batches(direction, unit, skip="ranks")
    assert "unlike its example's" in result.warnings[0].function
    assert not vmapcheck.check(direction, unit, strict=True)
    assert not vmapcheck.check(direction, unit, domains={0: "any"}, **QUICK)


def test_a_lane_that_poison_takes_out_of_the_form_must_not_reach_the_others():
    class Shifted(torch.autograd.Function):
        forward = staticmethod(lambda x: x.softmax(-1))
        setup_context = staticmethod(lambda ctx, inputs, output: None)

        @staticmethod
        def vmap(info, in_dims, x):
            x = x.movedim(in_dims[0], 0)
            return (y := (x - x.max()).exp()) / y.sum(-1, keepdim=True), 0

    assert not vmapcheck.check(Shifted.apply, FORMS["simplex"][0], skip="empty_batch")


NARROW = torch.tensor([-250.3, 17.5, -0.02])


def narrow(x, scale):
    return (0.3 - abs(x / NARROW - 1)).log() * scale


def homogeneous(m):
    if not is_batched(m) and m[-1, :-1].abs().max() > 1e-3:
        raise ValueError("the last row must start with zeros")
    return m @ m


@pytest.mark.parametrize(
    ("fn", "args", "moved"),
    [
        (narrow, (NARROW, torch.tensor(-1.5)), "`x` were"),
        (homogeneous, (torch.tensor([[0.5, 2.1, -3], [1.5, -0.3, 2], [0, 0, 1.1]]),), "`m` were"),
    ],
)
def test_a_guess_that_gives_nothing_moves_towards_the_example(fn, args, moved):
    result = vmapcheck.assert_batches(fn, *args, **QUICK)
    assert result.compared > result.cases / 2
    assert any(moved in note for note in result.notes)


def test_values_near_the_example_still_show_a_fault():
    def forgetful(x, scale):
        return narrow(x * 0 + NARROW if is_batched(x) else x, scale)

    result = vmapcheck.check(forgetful, NARROW, torch.tensor(-1.5), **QUICK)
    assert result.failures[0].kind == "values"


def test_a_function_that_takes_nothing_but_its_example_is_not_passed():
    def fussy(x):
        return torch.where(x == NARROW, x, math.nan)

    assert vmapcheck.check(fussy, NARROW, **QUICK).failures[0].kind == "unverified"


def test_the_weights_of_a_deep_network_keep_their_scale():
    torch.manual_seed(0)
    weights, largest = [torch.randn(32, 32) / 8 for _ in range(6)], []

    def network(weights, x):
        for weight in weights:
            x = (weight @ x).relu()
        if not is_batched(x):
            largest.append(float(x.max()))
        return x

    vmapcheck.assert_batches(network, weights, torch.randn(32), in_dims=(0, None), **QUICK)
    assert 0 < max(largest) < 3


def test_a_large_pinned_input_keeps_its_own_values():
    table, is_own = torch.randn(300, 300), []

    def product(weight, x):
        is_own.append(weight.shape != table.shape or torch.allclose(weight, table, rtol=0.3))
        return weight @ x

    vmapcheck.assert_batches(product, table, torch.randn(300), unbatched=0, **QUICK)
    assert all(is_own)


def test_large_lanes_differ_from_each_other_and_within_themselves():
    seen = lanes_seen(torch.randn(70_000, generator=torch.Generator().manual_seed(0)))
    drawn = seen[(seen.abs().amax(1) < 3.01) & (seen[:, 0] - seen[:, 32_749]).abs().gt(1e-4)]
    assert max(len(lane.unique()) for lane in drawn) > 69_000
    assert abs(drawn.mean()) < 0.02 and 0.9 < drawn.std() < 1.2
    assert len(drawn[:, 0].round(decimals=3).unique()) > 1


def test_a_state_that_each_call_uses_up_is_put_back():
    class State:
        def __init__(self):
            self.mean = torch.ones(3)

    state = State()

    def centred(x):
        mean, state.mean = state.mean, None
        return x - mean

    vmapcheck.assert_batches(centred, torch.randn(3), **QUICK)


def test_a_column_of_indices_is_never_spoiled():
    boxes = torch.tensor([[0.0, 2, 3, 7], [1, 0, 5, 9], [1, 4, 4, 6]])
    seen = lanes_seen(boxes, skip="dtypes")
    assert set(seen[..., 0].round(decimals=1).unique().tolist()) == {0, 1}
    assert len(seen[..., 3].unique()) > 2


@pytest.mark.parametrize("example", [[1, 4, 9, 16, 25, 36], [1.0, 2.5, 3.0, 3.5, 4.25, 5.0]])
def test_an_example_in_order_hides_no_wrong_rule(example):
    class Largest(torch.autograd.Function):
        forward = staticmethod(lambda x: x.amax(-1))
        setup_context = staticmethod(lambda *_: None)
        vmap = staticmethod(lambda info, dims, x: (x.movedim(dims[0], 0)[..., -1].clone(), 0))

    assert not vmapcheck.check(Largest.apply, torch.tensor(example), isolate=False)
    assert not vmapcheck.check(Largest.apply, torch.tensor(example), strict=True, **QUICK)
