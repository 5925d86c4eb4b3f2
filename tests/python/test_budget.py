"""A check costs a bounded number of cases, however many tensors its example has."""

import time

import pytest

import vmapcheck
from twins import POSITIONS

torch = pytest.importorskip("torch")


def summing(is_wrong):
    """A sum of tensors, whose rule is off by one wherever `is_wrong(in_dims)` holds."""

    class Total(torch.autograd.Function):
        forward = staticmethod(lambda *tensors: sum(tensors))
        setup_context = staticmethod(lambda *_: None)

        @staticmethod
        def vmap(_, dims, *tensors):
            fronts = [x if d is None else x.movedim(d, 0) for x, d in zip(tensors, dims)]
            return sum(fronts) + is_wrong(dims), 0

    return lambda tensors, x: Total.apply(*tensors, x)


def vectors(count):
    return list(torch.randn(count, 3, generator=torch.Generator().manual_seed(0)))


def check(fn, count, **options):
    *tensors, x = vectors(count)
    return vmapcheck.check(
        fn, tensors, x, **{"skip": ["ranks", "nesting", "shared_memory", "mixtures"], **options}
    )


def test_twelve_tensors_get_a_budget_and_the_result_says_what_it_covers():
    result = check(summing(lambda dims: False), 12)
    assert result.ok, result
    assert 1000 < result.cases < 2500
    assert any("every triple of tensors" in note for note in result.notes)


def test_a_fault_that_needs_three_tensors_just_so_is_caught():
    def is_wrong(dims):
        return (dims[2], dims[7], dims[10]) == (1, None, 0)

    assert check(summing(is_wrong), 12, profile="quick").failures[0].kind == "values"


def test_there_is_no_limit_on_the_number_of_tensors():
    options = {"profile": "quick", **POSITIONS}
    result = check(summing(lambda dims: False), 150, **options)
    assert result.ok and len(result.batched) == 150, result
    assert any("every pair" in note for note in result.notes)
    wrong = check(summing(lambda dims: dims[140] == 1 and dims[-1] is None), 150, **options)
    assert wrong.failures[0].kind == "values"
    assert "tensors[140]: f32[3], in-dim 1" in wrong.failures[0].details


def test_in_dims_pins_and_groups_as_vmaps_does():
    def parts_the_list(dims):
        return len(set(dims[:-1])) > 1

    def batches_the_last(dims):
        return dims[-1] is not None

    assert not check(summing(parts_the_list), 4)
    assert check(summing(parts_the_list), 4, in_dims=(0, 0))
    assert not check(summing(batches_the_last), 4, in_dims=(0, 0))
    pinned = check(summing(batches_the_last), 4, in_dims=([0, None, 0], None))
    assert pinned.ok and pinned.batched == ("tensors[0]", "tensors[2]"), pinned
    assert set(pinned.constant) == {"tensors[1]", "x"}
    assert check(summing(lambda dims: len(set(dims)) > 1), 4, in_dims=0)
    # A number stands for every position, and not only for itself.
    assert not check(summing(lambda dims: dims[0] == 1), 4, in_dims=(0, None))


@pytest.mark.parametrize(
    ("in_dims", "error", "words"),
    [
        ((0,), ValueError, "a length of 1 for the arguments, and not 2"),
        (({"w": 0}, 0), ValueError, r"the parts \['w'\] for `tensors`"),
        ((0, [0]), ValueError, "a container for `x`"),
        ((0, "0"), TypeError, "'0' for `x`; it takes a number or None"),
        ((7, 0), ValueError, r"7 for `tensors\[0\]`, but a batch"),
        (-7, ValueError, r"-7 for `tensors\[0\]`, but a batch"),
        ((None, None), ValueError, "nothing to batch"),
    ],
)
def test_in_dims_that_do_not_fit_are_refused(in_dims, error, words):
    with pytest.raises(error, match=words):
        check(summing(lambda dims: False), 3, in_dims=in_dims)


def test_a_function_that_vmap_always_refuses_is_not_tried_for_long():
    def branching(a, b, c):
        return a + b if (a + b + c).sum() > 0 else c

    result = vmapcheck.check(branching, *torch.randn(3, 4, 5))
    assert [failure.kind for failure in result.failures] == ["cannot be batched"]
    assert result.cases < 200
    assert any("passed over" in note for note in result.notes)


def test_a_time_limit_in_the_first_round_leaves_a_function_unverified():
    def slow(x):
        time.sleep(0.01)
        return x * 2

    result = vmapcheck.check(slow, torch.randn(3), time_limit=0.001)
    assert [failure.kind for failure in result.failures] == ["unverified"]
    assert "time limit" in result.failures[0].details
    assert any("time_limit=0.001" in note and "positions" in note for note in result.notes)


def test_a_function_that_is_long_to_compile_gets_fewer_cases():
    jnp = pytest.importorskip("jax.numpy")

    def long(x, y):
        for _ in range(2000):
            x = -x
        return x + y

    example, skip = (jnp.ones(()), jnp.ones(())), set(vmapcheck.AXES) - {"positions", "poison"}
    short, result = (vmapcheck.check(fn, *example, skip=skip) for fn in (jnp.add, long))
    assert result.ok and result.left_out == short.left_out
    assert result.cases < short.cases and "budget of cases" in str(result)
