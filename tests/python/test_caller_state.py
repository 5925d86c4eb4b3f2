"""What a function can write to is as it was after a check, and spoils no later case of it."""

import random
import types
import weakref
from functools import partial

import numpy as np
import pytest

import vmapcheck

torch = pytest.importorskip("torch")
nn = torch.nn

ROWS = torch.tensor([[0.5, -1.0, 2.0], [1.5, 3.0, -2.5]])
FEW_AXES = set(vmapcheck.AXES) - {"positions", "poison", "batch_sizes"}
check = partial(vmapcheck.check, skip=FEW_AXES)
every_entry = pytest.mark.parametrize(
    "run", [check, vmapcheck.missing_rules, partial(vmapcheck.bench, batch_size=2)]
)


class Tracker(nn.Module):
    """It rebinds a buffer, and changes attributes of every kind."""

    def __init__(self):
        super().__init__()
        self.register_buffer("level", torch.ones(3))
        self.steps, self.history = 0, []

    def forward(self, x):
        self.level = (self.level + x.sum(0)) / 2
        self.steps += 1
        self.history.append(x)
        self.latest = torch.stack([item.sum() for item in self.history])
        self.eval()
        return x * 3


@every_entry
@pytest.mark.parametrize("entry", [lambda m: m, lambda m: m.forward, lambda m: lambda x: -m(x)])
def test_a_modules_attributes_come_back_and_spoil_no_later_call(run, entry):
    module = Tracker()
    level = module.level
    outcome = run(entry(module), ROWS)
    assert getattr(outcome, "ok", True), outcome
    assert module.level is level and level.tolist() == [1, 1, 1]
    assert (module.steps, module.history, module.training) == (0, [], True)
    assert not hasattr(module, "latest")


@pytest.mark.parametrize("is_scripted", [False, True])
@pytest.mark.filterwarnings("ignore:.*torch.jit.script")
def test_running_statistics_come_back(is_scripted):
    if is_scripted and not hasattr(torch.jit, "script"):
        pytest.skip("this release has no TorchScript")
    norm = nn.BatchNorm1d(3)
    check(torch.jit.script(norm) if is_scripted else norm.forward, ROWS)
    assert norm.running_mean.tolist() == [0, 0, 0] and norm.num_batches_tracked == 0


def test_a_nan_from_one_case_does_not_reach_the_next():
    gain = torch.ones(())

    def spoil_if_poisoned(x):
        if not torch._C._functorch.is_batchedtensor(x) and not x.isfinite().all():
            gain.fill_(torch.nan)
            return x + 1
        return x * gain + 1

    assert check(spoil_if_poisoned, ROWS).ok


def test_a_cache_that_a_lane_got_into_is_emptied_along_with_its_flag():
    cache, is_filled = {}, False

    def cached(x):
        nonlocal is_filled
        if not is_filled:
            cache["zeros"], is_filled = x * 0, True
        return x * 2 if cache["zeros"].ndim else x

    assert check(cached, ROWS).ok
    assert (cache, is_filled) == ({}, False)


TOTAL = torch.zeros(3)
LATEST = None


def add_to_a_global(x):
    global LATEST  # noqa: PLW0603
    TOTAL.add_(1)
    LATEST = x
    return -x


def test_globals_come_back():
    assert check(add_to_a_global, ROWS).ok
    assert TOTAL.tolist() == [0, 0, 0] and LATEST is None


class Slotted:
    __slots__ = ("tensor",)


def _in_slot(tensor):
    holder = Slotted()
    holder.tensor = tensor
    return lambda: holder.tensor, partial(setattr, holder, "tensor")


def _in_class(tensor):
    holder = type("Holder", (), {"tensor": tensor})
    return lambda: holder.tensor, partial(setattr, holder, "tensor")


def _in_namespace(tensor):
    holder = types.SimpleNamespace(inner=types.SimpleNamespace(tensor=tensor))
    return lambda: holder.inner.tensor, lambda new: setattr(holder.inner, "tensor", new)


def _in_list_in_dict(tensor):
    holder = {"items": ([tensor],)}
    return lambda: holder["items"][0][0], lambda new: holder["items"][0].__setitem__(0, new)


def _in_default(tensor):
    def get(holder=[tensor]):  # noqa: B006
        return holder[0]

    return get, lambda new: get.__defaults__[0].__setitem__(0, new)


def _in_other_module(tensor):
    scope = {"other": types.ModuleType("other")}
    scope["other"].tensor = tensor
    exec("def get(): return other.tensor\ndef put(new): other.tensor = new", scope)
    return scope["get"], scope["put"]


@pytest.mark.parametrize(
    "hold", [_in_slot, _in_class, _in_namespace, _in_list_in_dict, _in_default, _in_other_module]
)
def test_a_captured_tensor_comes_back_wherever_it_is_held(hold):
    tensor = torch.zeros(3)
    get, put = hold(tensor)

    def accumulate(x):
        put(get().add_(1) + x[0])
        return -x

    assert check(accumulate, ROWS).ok
    assert get() is tensor and tensor.tolist() == [0, 0, 0]


@pytest.mark.parametrize(
    "write",
    [
        lambda t: t.data.add_(1),
        lambda t: t.numpy().fill(7),
        lambda t: t.resize_(50).fill_(7),
        lambda t: t.t_(),
        lambda t: setattr(t, "data", torch.ones(1, dtype=torch.float64)),
        lambda t: t.add_(torch.ones((), requires_grad=True)),
    ],
)
def test_any_write_is_undone(write):
    tensor = ROWS.clone()
    address = tensor.untyped_storage()._cdata
    check(partial(lambda target, x: (write(target), -x)[1], tensor), ROWS)
    assert torch.equal(tensor, ROWS) and tensor.stride() == (3, 1) and not tensor.requires_grad
    assert tensor.untyped_storage()._cdata == address


def test_a_training_step_is_undone_and_a_pending_backward_pass_still_works():
    layer = nn.Linear(3, 1)
    optimizer = torch.optim.Adam(layer.parameters())
    weight, pending = layer.weight.detach().clone(), layer.weight.square().sum()

    def train(x):
        layer(ROWS).sum().backward()
        optimizer.step()
        return -x

    check(train, ROWS)
    assert torch.equal(layer.weight, weight) and layer.weight.grad is None and not optimizer.state
    pending.backward()
    assert torch.equal(layer.weight.grad, 2 * weight)


def test_a_lazy_module_is_checked_and_stays_lazy():
    layer = nn.LazyLinear(2)
    assert check(layer, ROWS).ok
    assert type(layer) is nn.LazyLinear and layer.has_uninitialized_params()
    assert layer(torch.ones(5)).shape == (2,)


def test_a_tensor_that_a_custom_ops_kernel_captures_comes_back():
    calls = torch.zeros(())

    @torch.library.custom_op("caller_state::negate", mutates_args=())
    def negate(x: torch.Tensor) -> torch.Tensor:
        calls.add_(1)
        return -x

    assert check(lambda x: -torch.ops.caller_state.negate(x), ROWS).ok
    assert calls == 0


def test_a_tensor_too_large_to_compare_each_time_comes_back():
    table = torch.zeros(8 << 20)
    assert check(lambda x: (table[-1].add_(1), -x)[1], ROWS).ok
    assert table[-1] == 0


@every_entry
@pytest.mark.parametrize("ending", [KeyboardInterrupt, SystemExit])
def test_state_and_settings_come_back_after_an_interruption(run, ending):
    module = Tracker()

    def interrupted(x):
        module(x)
        torch.set_default_dtype(torch.float64)
        raise ending

    with pytest.raises(ending):
        run(interrupted, ROWS)
    assert module.level.tolist() == [1, 1, 1] and torch.get_default_dtype() is torch.float32


@pytest.mark.filterwarnings("ignore")
def test_tensors_of_every_kind_can_be_captured():
    with torch.inference_mode():
        inferred = torch.ones(2)
    dense = [
        torch.ones(1).expand(3, 2),
        torch.tensor([1j], dtype=torch.complex128).conj(),
        torch.tensor([True]),
        torch.empty(0, 3),
        torch.ones(2, requires_grad=True) * 2,
        inferred,
    ]
    sparse = ROWS.to_sparse()
    others = [
        ROWS.to_sparse_csr(),
        ROWS.to("meta"),
        ROWS.to_mkldnn(),
        torch.nested.nested_tensor([ROWS, ROWS[:1]]),
        torch.nested.nested_tensor([ROWS, ROWS[:1]], layout=torch.jagged),
    ]
    assert check(lambda x: (dense, others, sparse.mul_(2), -x)[-1], ROWS).ok
    assert torch.equal(sparse.to_dense(), ROWS)


def test_a_numpy_array_comes_back():
    counts = np.zeros((2, 3))[:, ::2]
    assert check(lambda x, out: (np.add(out, 1, out=out), -x)[1], ROWS, counts).ok
    assert not counts.any()


def test_a_record_of_the_calls_is_kept():
    seen, count = [], 0

    def recorded(x):
        nonlocal count
        count += 1
        seen.append(x)
        return -x

    result = check(recorded, ROWS)
    assert len(seen) == count > result.cases


def test_a_result_that_depends_on_earlier_calls_is_still_refused():
    total = torch.zeros(())
    (failure,) = check(lambda x: x + total.add_(1), ROWS).failures
    assert failure.kind == "nondeterministic" and total == 0


@pytest.mark.parametrize("is_proxy", [False, True])
def test_a_module_behind_a_weak_reference_comes_back(is_proxy):
    module = Tracker()
    level, weak = module.level, (weakref.proxy if is_proxy else weakref.ref)(module)
    assert check(lambda x: -(weak if is_proxy else weak())(x), ROWS).ok
    assert module.level is level and module.steps == 0


@pytest.mark.parametrize(
    ("make", "draw"),
    [
        (lambda: torch.Generator().manual_seed(3), lambda g: torch.rand((), generator=g).item()),
        (lambda: np.random.default_rng(3), lambda g: g.normal()),
        (lambda: np.random.RandomState(3), lambda g: g.normal()),
        (lambda: random.Random(3), lambda g: g.gauss(0, 1)),
    ],
)
def test_a_generator_comes_back_and_its_draws_are_still_refused(make, draw):
    class Noisy(nn.Module):
        def forward(self, x):
            return x + draw(self.generator)

    module, captured = Noisy(), make()
    module.generator = make()
    for fn in (module, lambda x: x + draw(captured)):
        assert [failure.kind for failure in check(fn, ROWS).failures] == ["nondeterministic"]
    assert draw(module.generator) == draw(captured) == draw(make())


def test_plain_objects_in_a_module_come_back_but_a_hook_keeps_its_record():
    class Schedule:
        def __init__(self):
            self.step, self.totals = 0, types.SimpleNamespace(rows=[])

    class Counter:
        calls = 0

        def __call__(self, *_):
            self.calls += 1

    class Scheduled(nn.Module):
        def forward(self, x):
            self.schedule.step += 1
            self.schedule.totals.rows.append(len(x))
            return -x

    module, counter = Scheduled(), Counter()
    module.schedule = Schedule()
    module.register_forward_hook(counter)
    result = check(module, ROWS)
    assert result.ok and counter.calls > result.cases
    assert (module.schedule.step, module.schedule.totals.rows) == (0, [])


def test_mlx_modules_and_arrays_come_back():
    mx, layers = pytest.importorskip("mlx.core"), pytest.importorskip("mlx.nn")
    norm, same_shape, widened = layers.BatchNorm(3), mx.zeros((2, 3)), mx.array(0.0)
    alias = [same_shape]

    def accumulate(x):
        nonlocal same_shape, widened
        same_shape += x
        widened += x
        return norm(x)

    assert check(accumulate, mx.array(ROWS.tolist())).ok
    assert norm.running_mean.tolist() == [0, 0, 0] and widened.tolist() == 0
    assert same_shape is alias[0] and not same_shape.any()


def test_mlxs_random_state_comes_back():
    mx = pytest.importorskip("mlx.core")
    mx.random.seed(5)
    mx.random.normal()
    expected = mx.random.normal().item()
    mx.random.seed(5)
    mx.random.normal()
    assert not check(lambda x: x + mx.random.normal(), mx.ones(2)).ok
    assert mx.random.normal().item() == expected


def test_no_tracer_of_jaxs_is_left_behind():
    jnp = pytest.importorskip("jax.numpy")
    state = {"mean": jnp.zeros(2)}

    def smooth(x):
        state["mean"] = (state["mean"] + x) / 2
        return -x

    assert check(smooth, jnp.array([1.0, -2.0]), profile="quick").ok
    assert state["mean"].tolist() == [0, 0]


def test_a_captured_ref_comes_back():
    jax = pytest.importorskip("jax")
    if not hasattr(jax, "new_ref"):
        pytest.skip("this release has no Refs")
    count = jax.new_ref(jax.numpy.zeros(()))

    def counting(x):
        count[...] += 1
        return -x

    check(counting, jax.numpy.array([1.0, -2.0]), profile="quick")
    assert count[...] == 0


def test_the_methods_of_a_captured_tuple_are_not_called():
    class Terms(tuple):
        def __radd__(self, *others):
            raise NotImplementedError

        __len__ = __iter__ = __radd__

    factors = Terms((2, 3))
    assert vmapcheck.check(lambda x: x * factors[0], torch.ones(3), profile="quick")


def test_many_lists_that_lead_to_the_same_objects_are_searched_once(monkeypatch):
    from vmapcheck import _frameworks
    from vmapcheck._objects import snapshot

    pytest.importorskip("torch")
    shared = [[] for _ in range(300)]
    lists, visits = [[shared] for _ in range(300)], []
    members = snapshot.members
    monkeypatch.setattr(snapshot, "members", lambda value: visits.append(0) or members(value))
    snapshot.after_first_call(_frameworks.load("torch"), [lambda: lists], lambda: None)
    assert len(visits) < 3000
