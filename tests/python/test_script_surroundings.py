"""Scripts for rules that are wrapped, that read what the thread has set, or that hold much data."""

import contextvars
import functools
import threading

import pytest

import vmapcheck

torch = pytest.importorskip("torch")

FACTOR = contextvars.ContextVar("factor", default=2)
LOCAL = threading.local()


def failure_of(rule, body=lambda x: x * 2, **options):
    class Double(torch.autograd.Function):
        forward = staticmethod(body)
        setup_context = staticmethod(lambda *_: None)
        vmap = staticmethod(rule)

    skip = set(vmapcheck.AXES) - {"positions"}
    (failure,) = vmapcheck.check(Double.apply, torch.randn(3), skip=skip, **options).failures
    return failure


def assert_fails_until(failure, wrong, right, error=AssertionError):
    assert wrong in failure.script, failure
    with pytest.raises(error):
        contextvars.Context().run(exec, failure.script, {})
    contextvars.Context().run(exec, failure.script.replace(wrong, right), {})


def test_a_context_variable_has_its_value_and_its_default():
    def checked():
        FACTOR.set(3)
        return failure_of(lambda info, dims, x: (x * FACTOR.get(), dims[0]))

    assert_fails_until(contextvars.copy_context().run(checked), "FACTOR.set(3)", "")


def test_a_thread_local_has_its_attributes(monkeypatch):
    monkeypatch.setattr(LOCAL, "factor", 3, raising=False)
    failure = failure_of(lambda info, dims, x: (x * LOCAL.factor, dims[0]))
    assert_fails_until(failure, "'factor': 3", "'factor': 2")


def tripling(info, dims, x):
    return x * 3, dims[0]


WRAPPERS = {
    "torch.no_grad()": torch.no_grad(),
    "torch.set_grad_enabled(True)": torch.set_grad_enabled(True),
    "torch.autocast('cpu', torch.bfloat16, True)": torch.autocast("cpu"),
    "torch.compiler.disable": torch.compiler.disable,
    "torch.no_grad()(torch.enable_grad()": lambda rule: torch.no_grad()(torch.enable_grad()(rule)),
    "(functools.partial(": lambda rule: torch.no_grad()(functools.partial(rule)),
}


@pytest.mark.parametrize("text", WRAPPERS)
def test_a_rule_keeps_its_wrappers(text):
    failure = failure_of(WRAPPERS[text](tripling), isolate=False)
    assert text in failure.script, failure
    assert_fails_until(failure, "x * 3", "x * 2")


def with_a_large_table(fault):
    table = torch.randn(3, 100_000)
    return failure_of(
        lambda info, dims, x: (fault((x.movedim(dims[0], 0) @ table)[:, :3]), 0),
        lambda x: (x @ table)[:3],
        isolate=False,
    )


def test_large_tensors_are_made_up_if_any_values_show_the_failure():
    failure = with_a_large_table(lambda y: y[:, 1:])
    assert len(failure.script) < 2000
    assert_fails_until(failure, "y[:, 1:]", "y")


def test_a_script_that_needs_their_values_is_withheld_with_the_reason():
    failure = with_a_large_table(lambda y: -y)
    assert not failure.script and "would take over 1,000,000 characters" in failure.details
