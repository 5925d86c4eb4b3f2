import re
import time

import pytest

import vmapcheck


def test_the_loop_pays_for_each_lane_and_vmap_pays_once():
    torch = pytest.importorskip("torch")

    def slow(x, *, seconds):
        time.sleep(seconds)
        return x.add_(1)

    x = torch.zeros(3)
    timing = vmapcheck.bench(slow, x, kwargs={"seconds": 0.002}, batch_size=16)
    assert timing.vmap_seconds >= 0.002
    assert timing.loop_seconds >= 0.032
    assert timing.speed_up > 2
    assert re.fullmatch(r"slow on 16 lanes: vmap \S+ ms, loop \S+ ms, speed-up \S+x", str(timing))
    assert not x.any()


@pytest.mark.filterwarnings("error")
def test_a_timing_through_the_fallback_says_so():
    torch = pytest.importorskip("torch")
    timing = vmapcheck.bench(torch.histc, torch.ones(3))
    assert str(timing).endswith("aten::histc took the slow fallback")


@pytest.mark.parametrize("size", [0, -1, 2.5])
def test_a_batch_size_is_a_positive_whole_number(size):
    with pytest.raises(ValueError, match="batch size"):
        vmapcheck.bench(abs, batch_size=size)


def test_lazy_results_are_waited_for():
    mx = pytest.importorskip("mlx.core")
    small, large = (
        vmapcheck.bench(mx.sort, mx.sin(mx.arange(count)), batch_size=2) for count in (2, 50_000)
    )
    assert large.vmap_seconds > 5 * small.vmap_seconds
    assert large.loop_seconds > 5 * small.loop_seconds


def test_compilation_is_not_timed():
    jax = pytest.importorskip("jax")

    @jax.jit
    def slow_to_trace(x, y):
        time.sleep(0.2)
        return x + y

    ones = jax.numpy.ones(3)
    timing = vmapcheck.bench(slow_to_trace, ones, ones, batch_size=2, unbatched="y")
    assert max(timing.vmap_seconds, timing.loop_seconds) < 0.2
