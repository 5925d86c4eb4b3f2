"""Checks on a real GPU. test_devices.py has those that a machine without one can make."""

import os
import subprocess
import sys

import jax
import jax.numpy as jnp
import pytest
import torch

import vmapcheck

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")

FIXED_SHAPES = "ranks", "extents", "dtypes", "mixtures"
kept = []


@pytest.fixture
def kernels():
    pytest.importorskip("triton")
    import triton_rules

    return triton_rules


@pytest.fixture
def on_gpu():
    if "cuda" not in os.environ["JAX_PLATFORMS"]:
        pytest.skip("this JAX has no CUDA")
    return lambda *shape: jax.device_put(
        jax.random.normal(jax.random.key(len(shape)), shape), jax.devices("cuda")[0]
    )


def randn(*shape):
    return torch.randn(shape, generator=torch.Generator().manual_seed(len(shape))).cuda()


def output_of(script, folder):
    (file := folder / "script.py").write_text(script)
    run = subprocess.run([sys.executable, file], capture_output=True, text=True, check=False)
    assert run.returncode, script
    return run.stderr


def passes(fn, *example, **options):
    result = vmapcheck.check(fn, *example, isolate=True, **options)
    assert result.ok and result.compared and result.device == "cuda:0", result
    return result


def test_a_right_triton_rule_passes(kernels):
    assert not passes(kernels.right, randn(3, 5)).warnings


def test_a_wrong_triton_rule_fails_and_its_script_shows_it(kernels, tmp_path):
    failure = vmapcheck.check(kernels.wrong, randn(3, 5), isolate=True).failures[0]
    assert (failure.kind, failure.owner) == ("values", "user"), failure
    assert "@triton.jit" in failure.script and "device='cuda:0'" in failure.script, failure
    assert "AssertionError" in output_of(failure.script, tmp_path)


@pytest.mark.parametrize("name", ["writes_behind", "writes_in_front"])
def test_the_guards_go_to_the_device(kernels, name, tmp_path):
    result = vmapcheck.check(getattr(kernels, name), randn(3, 5), profile="quick")
    assert [failure.kind for failure in result.failures] == ["memory"], result
    assert "AssertionError" in output_of(result.failures[0].script, tmp_path)


@pytest.mark.parametrize(
    ("name", "words"), [("writes_far_away", "illegal memory access"), ("asserts", "assert")]
)
def test_a_fault_on_the_device_costs_only_workers(kernels, name, words, tmp_path):
    result = vmapcheck.check(getattr(kernels, name), randn(3, 5), profile="quick")
    (failure,) = result.failures
    assert (failure.kind, failure.owner) == ("crash", "user") and words in failure.details, result
    assert result.compared, result
    assert words in output_of(failure.script, tmp_path)
    passes(torch.tanh, randn(3), profile="quick")


def test_an_example_that_ends_the_device_is_not_run_by_the_caller():
    result = vmapcheck.check(lambda x: x[torch.full((1,), 9, device="cuda")], randn(3))
    assert "device-side assert" in result.failures[0].details, result
    assert randn(3).isfinite().all()


def test_an_index_is_never_made_to_assert():
    labels = torch.tensor([2, 0, 4], device="cuda")
    result = passes(torch.nn.functional.cross_entropy, randn(3, 5), labels)
    assert "bad_indices" in result.left_out
    assert "crash" not in {warning.kind for warning in result.warnings}, result


def test_a_leak_is_measured_on_the_device(kernels, tmp_path):
    leaks = kernels.negation_that(lambda x: kept.append(x.new_empty(1 << 18, dtype=torch.float32)))
    result = vmapcheck.check(leaks, randn(3, 5), isolate=True)
    (failure,) = result.failures
    assert failure.kind == "memory" and "by about 104" in failure.details, result


def test_a_result_that_vmap_leaves_on_the_cpu_fails(kernels):
    op = kernels.op_with(lambda x: -x, lambda info, dims, x: (-x.cpu(), dims[0]))
    result = vmapcheck.check(op, randn(3), profile="quick")
    assert "is a tensor on the CPU under vmap" in result.failures[0].details, result


def test_work_on_another_stream_is_waited_for(kernels):
    def late(x):
        stream = torch.cuda.Stream()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            torch.cuda._sleep(100_000)
            return -x

    passes(kernels.op_with(late, lambda info, dims, x: (late(x), dims[0])), randn(3), skip="nested")


def test_tf32_raises_no_false_alarm_and_is_left_as_it_was(kernels):
    x, w = randn(16), randn(16, 16)
    rounded = kernels.product(x, w)
    assert not torch.allclose(rounded, (x[:, None] * w).sum(0), 1e-5, 1e-5)
    for isolate in True, False:
        op = kernels.product_by(kernels.product)
        result = vmapcheck.check(op, x, w, unbatched=1, isolate=isolate, skip=FIXED_SHAPES)
        assert result.ok, result
    assert torch.equal(kernels.product(x, w), rounded)

    torch.set_float32_matmul_precision("high")
    try:
        passes(torch.matmul, randn(64), randn(64, 64))
        passes(torch.nn.functional.conv2d, randn(16, 8, 8), randn(16, 16, 3, 3))
        assert torch.get_float32_matmul_precision() == "high" and torch.backends.cudnn.allow_tf32
    finally:
        torch.set_float32_matmul_precision("highest")


def test_tf32_hides_no_rule_that_is_wrong_by_as_little(kernels):
    op = kernels.product_by(lambda x, w: kernels.product(x, w) * 1.0002)
    result = vmapcheck.check(op, randn(16), randn(16, 16), unbatched=1, skip=FIXED_SHAPES)
    assert [failure.kind for failure in result.failures] == ["values"], result


def test_atomics_raise_no_false_alarm_and_hide_no_wrong_rule(kernels):
    bins = torch.arange(20_000, device="cuda") % 3

    def totals(x, scale=1):
        return x.new_zeros((*x.shape[:-1], 3)).index_add(-1, bins, x) * scale

    def op(scale):
        return kernels.op_with(totals, lambda _, dims, x: (totals(x.movedim(dims[0], 0), scale), 0))

    x, options = randn(20_000), {"skip": (*FIXED_SHAPES, "nested")}
    assert any(not torch.equal(totals(x), totals(x)) for _ in range(20))
    passes(op(1), x, **options)
    assert vmapcheck.check(op(1.001), x, **options).failures[0].kind == "values"


def test_an_argument_may_stay_on_the_cpu():
    def scaled(x, factors):
        assert x.is_cuda and factors.is_cpu
        return x * factors.cuda()

    passes(scaled, randn(3), torch.tensor([1.5, -2, 3]), grad=True, profile="quick")


def test_a_write_to_an_input_comes_back():
    passes(lambda x, y: x.mul_(y), randn(4, 3).T, randn(3, 4))


def test_draws_on_the_device_are_seen_and_undone():
    state = torch.cuda.get_rng_state()
    dropout = torch.nn.Dropout(0.5)
    assert vmapcheck.check(dropout, randn(4, 5)).failures[0].kind == "nondeterministic"
    passes(dropout, randn(4, 5), randomness="different", profile="quick")
    assert torch.equal(torch.cuda.get_rng_state(), state)


def test_a_model_passes_with_its_derivatives():
    layers = torch.nn.Linear(6, 8), torch.nn.LayerNorm(8), torch.nn.GELU(), torch.nn.Linear(8, 2)
    passes(torch.nn.Sequential(*layers).cuda(), randn(3, 6), grad=True, profile="quick")


def test_bench_waits_for_the_device():
    def slow(x):
        torch.cuda._sleep(20_000_000)  # cycles, of which no GPU has 4 billion a second
        return -x

    timing = vmapcheck.bench(slow, randn(3), batch_size=2)
    assert timing.vmap_seconds > 0.005 and timing.loop_seconds > 0.01


def test_an_expectation_names_its_device(kernels, tmp_path):
    (file := tmp_path / "known.txt").write_text("xfail('Op', device_type='cpu')")
    result = vmapcheck.check(kernels.wrong, randn(3, 5), profile="quick", expect=file)
    assert not result.ok
    file.write_text(suggested := vmapcheck.Report([result]).suggestions)
    assert "device_type='cuda'" in suggested
    assert vmapcheck.check(kernels.wrong, randn(3, 5), profile="quick", expect=file).ok


def test_jax_passes_a_product_that_tf32_would_round(on_gpu):
    passes(lambda x, w: jnp.tanh(x @ w), on_gpu(64), on_gpu(64, 64), profile="quick")


def test_jax_passes_a_sum_by_atomics(on_gpu):
    def totals(x):
        return jax.ops.segment_sum(x, jnp.arange(len(x)) % 3, 3)

    passes(totals, on_gpu(20_000), profile="quick")


def test_jax_fails_a_wrong_rule_on_the_device(on_gpu, tmp_path):
    centred = jax.custom_batching.custom_vmap(lambda x: x - x.mean())
    centred.def_vmap(lambda size, batched, x: (x - x.mean(), True))
    failure = vmapcheck.check(centred, on_gpu(3), profile="quick", isolate=True).failures[0]
    assert failure.kind == "values" and "backend='cuda'" in failure.script, failure
    assert "AssertionError" in output_of(failure.script, tmp_path)


def test_jax_has_its_leaks_measured_on_the_device(on_gpu):
    def rule(size, batched, x):
        with jax.ensure_compile_time_eval():
            kept.append(jnp.ones(1 << 18))
        return -x, True

    negated = jax.custom_batching.custom_vmap(lambda x: -x)
    negated.def_vmap(rule)
    others = {*vmapcheck.AXES} - {"positions", "leaks"}
    result = vmapcheck.check(negated, on_gpu(3), skip=others, isolate=True)
    assert [failure.kind for failure in result.failures] == ["memory"], result


def test_recorded_calls_are_checked_on_their_device(kernels):
    x = randn(4, 6)[1:, ::2]
    with vmapcheck.record() as recording:
        kernels.wrong(x)
    (call,) = recording.calls["Op"]
    assert torch.equal(call.args[0], x)
    (verdict,) = (it for it in recording.check(profile="quick").ops if it.calls)
    assert "f32[3,3] on cuda:0" in verdict.failure_text


def test_recording_does_not_disturb_the_capture_of_a_graph(kernels):
    x, graph = randn(3, 5), torch.cuda.CUDAGraph()
    expected = kernels.right(x)
    with vmapcheck.record() as recording, torch.cuda.graph(graph):
        y = kernels.right(x)
    graph.replay()
    assert torch.equal(y, expected) and recording.calls["Op"][0].args[0].is_cuda


@pytest.mark.parametrize(("framework", "op"), [("torch", "cumsum"), ("jax", "lax.cumsum")])
def test_the_audit_follows(run, framework, op, on_gpu, tmp_path):
    results = tmp_path / "results.jsonl"
    options = "--device", "cuda", "--profile", "quick", "--samples", 1, "--results", results
    status, printed, errors = run("audit", framework, op, *options)
    assert status == 0, printed + errors
    assert '"device_type":"cuda"' in results.read_text().replace(" ", "")
