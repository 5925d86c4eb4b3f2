"""PyTorch's path to a device. test_devices.py runs this."""

import ctypes
import random

import pytest
import torch

import stand_in
import vmapcheck
from vmapcheck._run.subject import Subject

X = torch.tensor([[0.5, -2.0, 1.5], [3.0, 0.25, -1.0]])
FEW = {"skip": {*vmapcheck.AXES} - {"positions", "layouts"}}
HERE = FEW | {"isolate": False}  # a worker has the stand-in only if the function mentions it


def negation_that(act):
    """Its rule is right, but does something more where the batch axis is not the first."""

    class Negate(torch.autograd.Function):
        forward = staticmethod(lambda x: -x)
        setup_context = staticmethod(lambda *_: None)

        @staticmethod
        def vmap(info, in_dims, x):
            if in_dims[0]:
                act(x)
            return -x, in_dims[0]

    return Negate.apply


def kinds(result):
    return [failure.kind for failure in result.failures]


def test_inputs_arrive_with_their_strides_and_writes_come_back():
    strides = set()

    def scale(x, y):
        strides.add(x.stride())
        return x.mul_(y)

    result = vmapcheck.check(scale, X.T, X.T + 4, **HERE)
    assert result.ok and result.compared and "bad_indices" in result.left_out, result
    assert {(1, 3), (2, 1)} < strides


def test_a_write_by_the_rule_alone_is_seen():
    assert kinds(vmapcheck.check(negation_that(torch.Tensor.zero_), X, **HERE)) == ["aliasing"]


@pytest.mark.parametrize("is_in_front", [True, False])
def test_a_write_beside_an_input_is_seen(is_in_front):
    def stray(x):
        storage = x.untyped_storage()
        place = storage.data_ptr() + (-1 if is_in_front else storage.nbytes() - 64)
        ctypes.memset(place, 0, 1)

    assert kinds(vmapcheck.check(negation_that(stray), X, **HERE)) == ["memory"]


def fault(_):
    stand_in.lose("CUDA error: an illegal memory access was encountered\nand so on")


def test_a_lost_device_is_a_crash_of_that_case():
    result = vmapcheck.check(negation_that(fault), X, isolate=True, **FEW)
    assert kinds(result) == ["crash"] and result.compared, result
    assert "an illegal memory access was encountered" in result.failures[0].details
    assert "and so on" not in result.failures[0].details
    assert not stand_in.fault()


def test_an_example_that_loses_the_device_is_not_run_here():
    result = vmapcheck.check(lambda x: fault(x) or -x, X)
    assert "the example itself, without vmap: CUDA error" in result.failures[0].details, result
    assert not stand_in.fault()


def test_a_leak_on_the_device_alone_is_seen():
    def leak(_):
        stand_in.allocate(1 << 20)

    others = {*vmapcheck.AXES} - {"leaks"}
    result = vmapcheck.check(negation_that(leak), X, skip=others, isolate=False)
    assert kinds(result) == ["memory"] and "about 104" in result.failures[0].details, result


def test_sums_may_be_reordered_but_no_more():
    def total(x):
        order = random.SystemRandom().sample(range(len(x)), len(x))
        return x[order].sum()

    x = torch.linspace(-1, 3, 500) ** 3
    assert vmapcheck.check(total, x, **HERE).ok
    noisy = vmapcheck.check(lambda x: total(x) * random.SystemRandom().uniform(1, 1.1), x, **HERE)
    assert kinds(noisy) == ["nondeterministic"]


def test_tf32_is_off_during_a_check_alone():
    def is_on():
        return torch.backends.cudnn.allow_tf32 or torch.backends.cuda.matmul.allow_tf32

    def exact(x):
        assert not is_on() and not stand_in.fault()
        return -x

    torch.set_float32_matmul_precision("high")
    try:
        assert vmapcheck.check(exact, X, isolate=True, **FEW).ok
        assert torch.backends.cudnn.allow_tf32 and torch.backends.cuda.matmul.allow_tf32
        with pytest.raises(AssertionError):
            vmapcheck.bench(exact, X)
    finally:
        torch.set_float32_matmul_precision("highest")


def test_an_entry_applies_on_the_devices_that_it_names(tmp_path, monkeypatch):
    def check(entries):
        (file := tmp_path / "known.txt").write_text(entries)
        return vmapcheck.check(negation_that(torch.Tensor.zero_), X, expect=file, **HERE)

    def introduce(subject, usual=Subject.introduce):
        return usual(subject) | {"device_type": "cuda"}

    monkeypatch.setattr(Subject, "introduce", introduce)
    result = check("xfail('Negate', device_type='cpu')")
    assert not result.ok and not result.stale
    assert check("xfail('Negate', device_type=['xpu', 'CUDA'])").ok
    suggested = vmapcheck.Report([result]).suggestions
    assert "device_type='cuda'" in suggested and check(suggested).ok
