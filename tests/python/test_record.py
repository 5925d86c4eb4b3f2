"""`record`: what it hears, what it keeps, and what it makes of that."""

import functools
import gc
import itertools
import os
import pickle
import sys
import threading
import weakref

import numpy as np
import pytest

import vmapcheck
from vmapcheck._recording import listener, log

torch = pytest.importorskip("torch")

CHEAP = {"profile": "quick", "isolate": False}
X = torch.ones(2)
_numbers = itertools.count()


def function(name, forward, rule=None, **more):
    members = {"forward": staticmethod(forward), "setup_context": staticmethod(lambda *_: None)}
    members |= {"vmap": staticmethod(rule)} if rule else {}
    return type(name, (torch.autograd.Function,), members | more | {"__module__": __name__})


def running_sum(wrong_in=None):
    def forward(x, mode="plain"):
        return x.cumsum(-1)

    def rule(info, in_dims, x, mode="plain"):
        return x.movedim(in_dims[0], 0).cumsum(0 if mode == wrong_in else -1), 0

    return function("RunningSum", forward, rule)


def verdict_of(recording, op, **options):
    verdicts = recording.check(**CHEAP, **options)
    (verdict,) = (it for it in verdicts.ops if it.op == op and it.calls)
    return verdict


def only(*axes):
    """The options that leave the ordinary cases, and those along these axes."""
    return {"skip": set(vmapcheck.AXES) - {"positions", *axes}}


def shapes(recording, op):
    return [tuple(call.args[0].shape) for call in recording.calls[op]]


def test_one_odd_call_among_thousands_is_checked_early():
    op = running_sum(wrong_in="odd")
    with vmapcheck.record() as recording:
        for size in range(2, 3000):
            op.apply(torch.ones(2, size % 500 + 2), "odd" if size == 2500 else "plain")
    assert len(recording.calls["RunningSum"]) == log.MOST_KEPT
    verdict = verdict_of(recording, "RunningSum", calls=2, skip=["attributes", "ranks"])
    assert [bool(call.failures) for call in verdict.checked] == [False, True]
    assert verdict.calls == 2998 and "62 less varied calls unchecked" in verdict.notes[0]
    assert f"made by    {__file__}:" in verdict.failure_text


def test_repeated_calls_hide_no_other():
    op, x = function("Repeated", lambda x, _: -x, generate_vmap_rule=True), torch.ones(2, 2)
    calls = (x, 1), (x, 2), (x.T, 1), (x.double(), 1), (x[:1], 1), (x, "a"), (x, "b"), (x, [x])
    with vmapcheck.record() as recording:
        for args in calls:
            for _ in range(4):
                op.apply(*args)
    assert len(recording.calls["Repeated"]) == len(calls)


def test_flags_that_matter_only_together_are_kept():
    op = function("Flags", lambda x, a, b: x, generate_vmap_rule=True)
    with vmapcheck.record() as recording:
        for size in range(200):
            op.apply(torch.ones(size), size % 2 == 0, size % 2 == 1)
        op.apply(torch.ones(4), True, True)
    assert (True, True) in [call.args[1:] for call in recording.calls["Flags"][:3]]


def test_the_first_call_is_the_smallest_that_hides_nothing():
    op = running_sum()
    with vmapcheck.record() as recording:
        for shape in (0, 3), (1, 1), (50, 60), (2, 3), (2, 3):
            op.apply(torch.ones(shape))
    found = shapes(recording, "RunningSum")
    assert found[0] == (2, 3) and len(found) == 4


def test_a_call_is_kept_as_it_was_made_and_only_if_it_returns():
    class Options:
        def __init__(self, scale):
            self.scale = scale

    op = function("Scaled", lambda x, _: x * (1 / len(x)), generate_vmap_rule=True)
    x, options = torch.arange(6.0).reshape(2, 3).T, {"inner": Options(torch.tensor(2))}
    with vmapcheck.record() as recording:
        op.apply(x, options)
        with pytest.raises(ZeroDivisionError):
            op.apply(torch.ones(0), {})
    x.zero_()
    scale = weakref.ref(options["inner"].scale)
    options["inner"].scale = None
    ((kept, options),) = (call.args for call in recording.calls["Scaled"])
    assert kept.tolist() == [[0, 3], [1, 4], [2, 5]] and kept.stride() == (1, 3)
    assert options["inner"].scale == 2 and scale() is None


def test_functions_among_the_arguments_tell_calls_apart():
    def times(n):
        return lambda x: x * n

    op = function("Mapped", lambda x, f: f(x), generate_vmap_rule=True)
    with vmapcheck.record() as recording:
        for f in lambda x: -x, lambda x: x.sum(), times(1), times(2):
            op.apply(X, f)
    assert len(recording.calls["Mapped"]) == 4
    assert f in [call.args[1] for call in recording.calls["Mapped"]]


class Weights:
    def __init__(self, weight):
        self.weight = weight

    def times(self, x):
        return x * self.weight


@pytest.mark.parametrize(
    "holding",
    [
        lambda weight: lambda x: x * weight,
        lambda weight: lambda x, by=weight: x * by,
        lambda weight: lambda x, *, by=weight: x * by,
        lambda weight: functools.partial(torch.mul, other=weight),
        lambda weight: Weights(weight).times,
    ],
)
def test_the_tensors_of_a_function_that_is_passed_are_copied(holding):
    op = function("Mapped", lambda x, f: f(x), lambda _, dims, x, f: (-x, dims[0]))
    weight = torch.tensor(3.0)
    with vmapcheck.record() as recording:
        op.apply(X, holding(weight))
    alive = weakref.ref(weight.zero_())
    del weight
    gc.collect()
    assert alive() is None
    assert recording.calls["Mapped"][0].args[1](X).tolist() == [3, 3]
    verdict = verdict_of(recording, "Mapped", **only())
    assert [failure.kind for failure in verdict.checked[0].failures] == ["values"]


def test_a_function_that_is_passed_may_call_itself():
    def power(x, n=2):
        return power(x * weight, n - 1) if n else x

    op, weight = function("Mapped", lambda x, f: f(x), generate_vmap_rule=True), torch.tensor(3.0)
    with vmapcheck.record() as recording:
        op.apply(X, power)
    assert recording.calls["Mapped"][0].args[1](X).tolist() == [9, 9]


@pytest.mark.parametrize("is_argument", [True, False])
def test_arrays_that_cannot_be_cut_short_are_bounded_too(monkeypatch, is_argument):
    def call(array):
        op = function("Holding", lambda x, _: x + float(array[0]), generate_vmap_rule=True)
        op.apply(X, array if is_argument else None)
        return weakref.ref(array)

    monkeypatch.setattr(listener, "_MOST_BYTES_FOR_OP", 20_000)
    monkeypatch.setattr(listener, "_MOST_BYTES_FOR_CALL", 1000)
    with vmapcheck.record():
        arrays = [call(np.ones(1000 + size)) for size in range(20)]
        gc.collect()
        assert sum(array() is not None for array in arrays) == 2


def test_forward_is_left_alone_and_another_apply_is_passed_by():
    base = running_sum(wrong_in="plain")
    forward = vars(base)["forward"]

    class Child(base):
        @classmethod
        def apply(cls, *, data):
            return super().apply(data, "plain")

    with vmapcheck.record() as recording:
        Child.apply(data=torch.arange(6.0).reshape(2, 3))
        assert vars(base)["forward"] is forward and "forward" not in vars(Child)
    assert not verdict_of(recording, "Child", **only()).ok


@pytest.mark.parametrize(
    "make",
    [
        lambda: torch.tensor([1 + 2j, 3j]).conj(),
        lambda: torch.tensor([1 + 2j, 3j]).conj().imag,
        lambda: torch.tensor([1.5, -2], dtype=torch.bfloat16),
        lambda: torch.arange(12)[3::2],
        lambda: torch.tensor(2.0).expand(2, 3),
        lambda: torch.tensor(True),
        lambda: torch.nn.Parameter(torch.ones(2)),
    ],
)
def test_a_copy_equals_the_tensor(make):
    op = function("Same", lambda x: x.clone(), generate_vmap_rule=True)
    with vmapcheck.record() as recording:
        op.apply(make())
    assert torch.equal(recording.calls["Same"][0].args[0], make())


def test_a_call_under_transforms_is_of_one_lane():
    op, x = running_sum(), torch.arange(24.0).reshape(2, 3, 4)
    with vmapcheck.record() as recording:
        torch.vmap(torch.vmap(op.apply, 1), 1)(x)
    assert x[:, 0, 0].tolist() in [call.args[0].tolist() for call in recording.calls["RunningSum"]]


def test_no_tensor_is_kept_alive_and_memory_is_bounded(monkeypatch):
    monkeypatch.setattr(listener, "_MOST_BYTES_FOR_OP", 100_000)
    op = running_sum()
    with vmapcheck.record() as recording:
        for size in range(10_000, 10_100):
            x = torch.full((size,), 3.0)
            op.apply(x)
        alive = weakref.ref(x)
        del x
        assert alive() is None
    assert recording._listener._held_bytes < 100_000 + log.MOST_KEPT * 4096
    assert all((call.args[0] == 3).all() for call in recording.calls["RunningSum"])


def test_modes_profilers_and_generators_see_nothing_of_it():
    from torch.utils._python_dispatch import TorchDispatchMode

    class Dispatches(TorchDispatchMode):
        def __torch_dispatch__(self, func, types, args=(), kwargs=None):
            seen.append(func)
            return func(*args, **(kwargs or {}))

    class Functions(torch.overrides.TorchFunctionMode):
        __torch_function__ = Dispatches.__torch_dispatch__

    def traces():
        seen.clear()
        with Functions(), Dispatches():
            op.apply(x)
        return seen.copy(), torch.get_rng_state().tolist(), x._version

    op, seen, x = running_sum(), [], torch.ones(3)
    plain = traces()
    with vmapcheck.record() as recording:
        assert traces() == plain
    assert shapes(recording, "RunningSum") == [(3,)]
    x.resize_(100)  # a tensor that NumPy has seen cannot grow


def test_compiling_gives_the_same_graphs():
    @torch.library.custom_op(f"record::op{next(_numbers)}", mutates_args=())
    def double(x: torch.Tensor) -> torch.Tensor:
        return x * 2

    class Sine(torch.autograd.Function):
        @staticmethod
        def forward(x):
            return x.sin()

        @staticmethod
        def setup_context(ctx, inputs, output):
            pass

        @staticmethod
        def backward(ctx, grad):
            return grad

    def graphs():
        def backend(graph, inputs):
            found.append(graph.code)
            return graph

        found = []
        torch._dynamo.reset()
        torch.compile(lambda x: double(Sine.apply(x)), backend=backend, fullgraph=True)(x)
        return found

    double.register_fake(torch.empty_like)
    double.register_autograd(lambda ctx, grad: grad * 2)
    x = torch.ones(3, requires_grad=True)
    plain = graphs()
    with vmapcheck.record("aten::sin") as recording:
        assert graphs() == plain
    assert shapes(recording, double._qualname) == [(3,)]


def test_everything_is_put_back():
    class Base(torch.autograd.Function):
        setup_context = staticmethod(lambda *_: None)
        generate_vmap_rule = True
        factor = 2

        @classmethod
        def forward(cls, x):
            return x * cls.factor

    def state():
        kinds = Base, torch.autograd.Function, torch._ops.OpOverload, torch._ops.OpOverloadPacket
        return [dict(vars(kind)) for kind in kinds], sys.meta_path.copy()

    before = state()
    with vmapcheck.record("sin") as recording:
        child = type("Child", (Base,), {"factor": 3})
        assert child.apply(torch.ones(())) == 3 and Base.apply(torch.ones(())) == 2
    assert state() == before and "forward" not in vars(child)
    assert not torch._C._len_torch_function_stack()
    assert recording.calls.keys() == {"Base", "Child"}


def test_recordings_nest_and_hear_other_threads_but_no_check():
    op = running_sum()
    with vmapcheck.record() as outer:
        with vmapcheck.record() as inner:
            op.apply(torch.ones(2))
        assert vmapcheck.check(op.apply, torch.ones(2, 5), profile="quick", isolate=True).compared
        thread = threading.Thread(target=op.apply, args=[torch.ones(3)])
        thread.start()
        thread.join()
    assert shapes(inner, "RunningSum") == [(2,)]
    assert shapes(outer, "RunningSum") == [(2,), (3,)]


def test_a_tensor_passed_by_keyword_is_batched():
    @torch.library.custom_op(f"record::op{next(_numbers)}", mutates_args=())
    def shifted(x: torch.Tensor, gain: float = 1, bias: torch.Tensor | None = None) -> torch.Tensor:
        return x * gain + (0 if bias is None else bias.sum())

    @shifted.register_vmap
    def rule(info, in_dims, x, gain=1, bias=None):
        x = x.expand(info.batch_size, *x.shape) if in_dims[0] is None else x.movedim(in_dims[0], 0)
        return shifted(x, gain, bias), 0

    with vmapcheck.record() as recording:
        shifted(torch.ones(3), bias=torch.arange(3.0))
    assert (
        "bias" in verdict_of(recording, shifted._qualname, **only()).checked[0].failures[0].details
    )


def test_library_ops_are_listed_by_what_became_of_them():
    namespace = f"record{next(_numbers)}"
    library = torch.library.Library(namespace, "DEF")
    for name in "right", "bare", "idle":
        library.define(f"{name}(Tensor x) -> Tensor")
        library.impl(name, torch.neg, "CPU")
        if name != "bare":
            torch.library.register_vmap(
                f"{namespace}::{name}", lambda _, dims, x: (-x, *dims), lib=library
            )
    ops = getattr(torch.ops, namespace)
    with vmapcheck.record() as recording:
        ops.bare(ops.right.default(torch.ones(2)))
        with torch.library._scoped_library(namespace, "FRAGMENT") as brief:
            brief.define("gone(Tensor x) -> Tensor")
            brief.impl("gone", torch.neg, "CPU")
            ops.gone.default(torch.ones(2))
    verdicts = pickle.loads(pickle.dumps(recording.check(**CHEAP)))
    found = {op.op.split("::")[1]: op.standing for op in verdicts.ops if namespace in op.op}
    assert found == {
        "right": "checked",
        "bare": "no rule",
        "idle": "never called",
        "gone": "skipped",
    }
    assert verdicts.ok and f"{namespace}::bare" in verdicts.without_rule
    assert all("/torch/" not in op.where for op in verdicts.ops)


def test_each_overload_is_an_op_of_its_own():
    namespace = f"record{next(_numbers)}"
    with torch.library._scoped_library(namespace, "DEF") as library:
        for name, more in ("f", ""), ("f.wrong", ", int n"), ("f.idle", ", str s"):
            library.define(f"{name}(Tensor x{more}) -> Tensor")
            library.impl(name, lambda x, *_: -x, "CPU")
            torch.library.register_vmap(
                f"{namespace}::{name}", lambda _, d, x, *n: (x + 1 if n else -x, d[0]), lib=library
            )
        packet = getattr(torch.ops, namespace).f
        with vmapcheck.record(f"{namespace}::f") as recording:
            packet(packet(X), 2)
            with pytest.raises(RuntimeError, match="match any schema"):
                packet(X, X, X)
        verdicts = recording.check(**CHEAP)
    assert verdicts.results[0].function == f"{namespace}::f"
    assert verdicts.wrong == [f"{namespace}::f.wrong"]
    assert f"{namespace}::f.idle" in verdicts.never_called and not verdicts.patterns


@pytest.mark.parametrize("times", [1, 2])
def test_a_definition_that_was_replaced_does_not_pass_in_silence(times):
    name = f"record::op{next(_numbers)}"
    with vmapcheck.record() as recording:
        for _ in range(times):
            op = torch.library.custom_op(
                name, lambda x: -x, mutates_args=(), schema="(Tensor x) -> Tensor"
            )
            op.register_vmap(lambda _, dims, x: (-x, *dims))
            op(X)
    verdict = verdict_of(recording, name, calls=1)
    assert verdict.ok and ("only its last definition" in verdict.line) == (times > 1)


@pytest.mark.filterwarnings("ignore:(?s).*Overriding a previously registered kernel")
def test_a_built_in_op_is_heard_once_it_gets_a_rule():
    with torch.library._scoped_library("aten", "FRAGMENT") as library:
        with vmapcheck.record() as recording:
            torch.library.register_vmap(
                "aten::sinc", lambda _, dims, x: (x + 1, *dims), lib=library
            )
            torch.sinc(X)
        assert recording.check(**CHEAP).wrong == ["aten::sinc"]
    assert not torch._C._len_torch_function_stack()


def test_a_pattern_adds_built_in_ops_and_says_if_it_matched_none():
    with vmapcheck.record(["aten::cum*", "nothing::*"]) as recording:
        torch.ones(2, 3).cumsum(1).sin()
    verdicts = recording.check(**CHEAP)
    assert [result.function for result in verdicts.results] == ["aten::cumsum"]
    assert "matches 'nothing::*'" in str(verdicts) and "'aten::cum*'" not in str(verdicts)


def test_an_op_that_cannot_be_checked_is_no_failure():
    noisy = function("Noisy", lambda x: x + torch.rand_like(x), generate_vmap_rule=True)
    sparse = function("Sparse", lambda x: x.to_dense(), generate_vmap_rule=True)
    with vmapcheck.record() as recording:
        noisy.apply(torch.ones(3))
        sparse.apply(torch.ones(3).to_sparse())
    verdicts = recording.check(**CHEAP)
    lines = {op.op: op.line for op in verdicts.with_standing("skipped")}
    assert "Noisy" in verdicts._repr_html_()
    assert verdicts.ok and "random" in lines["Noisy"] and "not dense" in lines["Sparse"]


@pytest.mark.parametrize("is_right", [True, False])
def test_a_rule_may_decline_an_argument_and_is_judged_on_the_rest(is_right):
    def rule(info, in_dims, x, weight):
        if in_dims[1] is not None:
            raise NotImplementedError("weights are shared")
        return x * weight.sum(), in_dims[0] * is_right

    op = function("Partial", lambda x, weight: x * weight.sum(), rule)
    with vmapcheck.record() as recording:
        op.apply(torch.arange(3.0), torch.ones(2))
    verdict = verdict_of(recording, "Partial")
    assert verdict.ok == is_right and "weights are shared" in verdict.line
    assert not verdict_of(recording, "Partial", may_decline=False).ok


def test_a_rule_may_raise_on_a_call_that_nothing_makes():
    def rule(info, in_dims, x):
        assert x.ndim == 2
        return -x, *in_dims

    op = function("OfVectors", lambda x: -x, rule)
    with vmapcheck.record() as recording:
        op.apply(X)
    assert verdict_of(recording, "OfVectors", **only("ranks")).line.startswith("PASSED")
    assert not verdict_of(recording, "OfVectors", may_decline=False, **only("ranks")).ok


@pytest.mark.parametrize("is_right", [True, False])
def test_extents_that_operands_share_are_varied_only_together(is_right):
    def forward(x, gain):
        return x * gain[-len(x) :].view_as(x)

    def rule(info, in_dims, *args):
        x, gain = (
            torch.cat([arg] * info.batch_size if dim is None else arg.unbind(dim))
            for arg, dim in zip(args, in_dims)
        )
        lanes = (x * gain[: len(x)]).view(info.batch_size, -1)
        return lanes if is_right else lanes.squeeze(1), 0

    with vmapcheck.record() as recording:
        function("Folded", forward, rule).apply(torch.arange(3.0), torch.arange(3.0))
    assert verdict_of(recording, "Folded", **only()).ok
    assert verdict_of(recording, "Folded", **only("extents")).ok == is_right
    assert not verdict_of(recording, "Folded", may_decline=False, **only("extents")).ok


@pytest.mark.parametrize("axis", ["poison", "empty_batch"])
def test_a_crash_only_on_values_that_are_not_finite_is_a_warning(axis):
    def rule(info, in_dims, x):
        if not (x.numel() and x.isfinite().all()):
            os.abort()
        return -x, *in_dims

    with vmapcheck.record() as recording:
        function("Indexing", lambda x: -x, rule).apply(X)
    (result,) = recording.check(profile="quick", isolate=True, **only(axis)).results
    assert [found.kind for found in result.warnings + result.failures] == ["crash"]
    assert result.ok == (axis == "poison")


def test_the_ops_of_a_failures_script_are_not_the_users():
    name = f"record{next(_numbers)}::negated"

    @torch.library.custom_op(name, mutates_args=())
    def negated(x: torch.Tensor) -> torch.Tensor:
        return -x

    @negated.register_vmap
    def rule(info, in_dims, x):
        return x + 1, in_dims[0]

    with vmapcheck.record() as recording:
        negated(X)
    verdicts = recording.check(**CHEAP, **only())
    assert name in verdicts.results[0].failures[0].script
    assert [op.op for op in verdicts.ops if op.op.endswith("::negated")] == [name]


def test_an_op_that_pytorch_lacks_is_not_declining():
    op = function("Lacking", lambda x: x * 2, lambda _, dims, x: (x.to_sparse().cumsum(0), *dims))
    with vmapcheck.record() as recording:
        op.apply(X)
    assert "NotImplementedError" in verdict_of(recording, "Lacking", **only()).failure_text


def test_an_op_has_options_of_its_own():
    def rule(info, in_dims, x, weight):
        assert in_dims[1] is None
        return x * weight.sum(), in_dims[0]

    op = function("Weighted", lambda x, weight: x * weight.sum(), rule)
    with vmapcheck.record() as recording:
        op.apply(torch.ones(3), torch.ones(2))
    assert not verdict_of(recording, "Weighted", **only()).ok
    assert verdict_of(
        recording, "Weighted", options_for={"Weighted": {"unbatched": 1}}.get, **only()
    ).ok


def test_a_check_that_runs_out_of_time_is_no_pass():
    with vmapcheck.record() as recording:
        running_sum().apply(X)
    assert verdict_of(recording, "RunningSum", time_limit=1e-9).line.startswith("SKIP")


def test_an_error_in_a_check_is_no_pass():
    with vmapcheck.record() as recording:
        running_sum().apply(X)
    assert "'rtl'" in recording.check(options_for=lambda _: {"rtl": 1}).problems[0]
    verdicts = recording.check(unbatched="absent", **CHEAP)
    assert not verdicts and "ERROR RunningSum could not be checked" in str(verdicts)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [({"profil": 1}, "'profil'"), ({"skip": "rank"}, "unknown axis"), ({"calls": 0}, "positive")],
)
def test_a_wrong_option_is_refused(options, complaint):
    with pytest.raises((TypeError, ValueError), match=complaint):
        vmapcheck.record().check(**options)


def jax_primitive(jax, axis_of_lanes):
    from jax.extend.core import Primitive
    from jax.interpreters import batching, mlir

    def run(x, *, axis):
        return x.cumsum(axis)

    def rule(args, dims, *, axis):
        x = jax.numpy.moveaxis(args[0], dims[0], 0)
        return primitive.bind(x, axis=axis_of_lanes(axis)), 0

    primitive = Primitive("running_sum")
    primitive.def_impl(run)
    primitive.def_abstract_eval(lambda x, axis: x)
    mlir.register_lowering(primitive, mlir.lower_fun(run, multiple_results=False))
    batching.primitive_batchers[primitive] = rule
    return primitive


@pytest.mark.parametrize("is_right", [True, False])
def test_a_primitive_under_jit_is_checked_on_its_shapes(is_right):
    jax = pytest.importorskip("jax")
    primitive = jax_primitive(jax, lambda axis: axis + is_right)
    jitted = jax.jit(lambda x: primitive.bind(x, axis=1))
    jitted(np.ones((2, 3), "f4"))  # what was traced earlier is heard too
    with vmapcheck.record() as recording:
        jitted(np.ones((2, 3), "f4"))
    verdict = verdict_of(recording, "running_sum", **only())
    assert verdict.ok == is_right and not verdict.checked[0].has_own_values
    assert is_right or "(f32[2,3], axis=1), with values that were made up" in verdict.failure_text


def test_real_values_replace_shapes_and_settings_are_those_of_the_call():
    jax = pytest.importorskip("jax")
    primitive = jax_primitive(jax, lambda axis: axis + 1)
    jax.config.update("jax_enable_x64", True)
    try:
        with vmapcheck.record() as recording:
            x = jax.numpy.array([0.1, 0.2])
            jax.eval_shape(lambda x: primitive.bind(x, axis=0), x)
            jax.vmap(lambda x: primitive.bind(x, axis=0))(x[None])
    finally:
        jax.config.update("jax_enable_x64", False)
    assert np.asarray(recording.calls["running_sum"][0].args[0]).tolist() == [0.1, 0.2]
    assert not jax.config.jax_enable_x64


def test_custom_vmap_with_keys_and_numbers_leaks_no_tracer():
    jax = pytest.importorskip("jax")

    @jax.custom_batching.custom_vmap
    def noisy(key, parts):
        return parts["x"] + jax.random.uniform(key)

    @noisy.def_vmap
    def rule(size, batched, key, parts):
        x = parts["x"] if batched[1]["x"] else jax.numpy.stack([parts["x"]] * size)
        return x + jax.random.uniform(key[0] if batched[0] else key), True

    with vmapcheck.record() as recording, jax.checking_leaks():
        jax.jit(noisy)(jax.random.key(1), {"x": 2.0})
    verdict = verdict_of(recording, "noisy", **only())
    assert [failure.kind for failure in verdict.checked[0].failures] == ["values"]


@pytest.mark.parametrize("method", ["expand_dims", "sequential"])
def test_a_callbacks_way_to_take_a_batch_is_a_rule(method):
    jax = pytest.importorskip("jax")

    def centred(x):
        return np.asarray(x) - np.mean(x)

    with vmapcheck.record() as recording:
        x = jax.numpy.arange(3.0)
        jax.pure_callback(centred, x, x, vmap_method=method)
    assert recording.check(**CHEAP, **only()).wrong == ["centred"] * (method != "sequential")


@pytest.mark.parametrize("transform", [lambda mx, f: f, lambda mx, f: mx.compile(f)])
def test_mlx_custom_function(transform):
    mx = pytest.importorskip("mlx.core")

    @mx.custom_function
    def centred(x):
        return x - x.mean()

    centred.vmap(lambda x, axis: (centred(x), axis))
    with vmapcheck.record() as recording:
        assert transform(mx, lambda x: centred(x * 2))(mx.arange(2.0)).tolist() == [-1, 1]
    assert recording.check(**CHEAP, **only()).wrong == ["centred"]


def test_mlx_evaluates_nothing_large_or_fatal():
    mx = pytest.importorskip("mlx.core")
    negated = mx.custom_function(lambda x: -x)
    with vmapcheck.record() as recording:
        before = mx.get_active_memory()
        pending = (
            negated(mx.arange(1 << 22)),
            negated(mx.linalg.inv(mx.zeros((2, 2)), stream=mx.cpu)),
        )
        assert mx.get_active_memory() < before + pending[0].nbytes
    assert len(recording.calls["<lambda>"]) == 2


def test_made_up_values_outside_the_domain_give_no_failure():
    jax = pytest.importorskip("jax")
    linalg = jax.numpy.linalg

    @jax.custom_batching.custom_vmap
    def log_determinant(a):
        return 2 * jax.numpy.log(linalg.cholesky(a).diagonal()).sum()

    log_determinant.def_vmap(lambda size, batched, a: (linalg.slogdet(a)[1], True))
    with vmapcheck.record() as recording:
        jax.jit(log_determinant)(np.eye(4, dtype="f4"))
    verdict = verdict_of(recording, "log_determinant", **only())
    assert verdict.ok and verdict.checked


def test_a_closure_over_a_tracer_is_not_kept():
    jax = pytest.importorskip("jax")

    def scaled(x, factor):
        inner = jax.custom_batching.custom_vmap(lambda x: x * factor)
        inner.def_vmap(lambda size, batched, x: (x, True))
        return inner(x)

    with vmapcheck.record() as recording, jax.checking_leaks():
        jax.jit(scaled)(1.0, 2.0)
    assert "closes over" in verdict_of(recording, "<lambda>").line


def test_functions_made_for_each_call_do_not_pile_up():
    with vmapcheck.record():
        made = [weakref.ref(op) for op in (running_sum() for _ in range(300)) if op.apply(X).ndim]
        gc.collect()
        assert sum(op() is not None for op in made) <= log.MOST_KEPT + 1
