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
    assert re.match(
        r"slow\(f32\[B, 3\]\)\n +batch +vmap .*loop +speed-up.*\n +16 +\S+ ms", str(timing)
    )
    assert not x.any()


@pytest.mark.filterwarnings("error")
def test_a_timing_through_the_fallback_says_so():
    torch = pytest.importorskip("torch")
    timing = vmapcheck.bench(torch.histc, torch.ones(3))
    assert str(timing).endswith("aten::histc took the slow fallback")


@pytest.mark.parametrize("size", [0, -1, 2.5, True, [], [4, 0], "8"])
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


@pytest.mark.parametrize(
    ("module", "middle"), [("torch", "fallback"), ("jax.numpy", "lax.map"), ("mlx.core", "")]
)
def test_a_sweep_at_given_in_dims_has_a_row_for_each_size(module, middle):
    arrays = pytest.importorskip(module)
    example = arrays.ones((30, 20)), arrays.ones((20,))
    sweep = vmapcheck.bench(lambda w, x: w @ x, *example, in_dims=(None, -1), batch_size=(32, 2))
    assert [timing.batch_size for timing in sweep] == [2, 32]
    assert {(x.shapes, x.middle) for x in sweep} == {("f32[30, 20], f32[20, B]", middle)}
    assert all((x.middle_seconds is not None) == bool(middle) for x in sweep)
    peak = sweep[1].middle_bytes if middle == "lax.map" else sweep[1].vmap_bytes
    assert 30 * 32 * 4 <= peak < 100_000


def test_vmap_gets_its_batch_at_the_given_position():
    torch = pytest.importorskip("torch")
    seen = set()

    @torch.library.custom_op("timed::twice", mutates_args=())
    def twice(x: torch.Tensor) -> torch.Tensor:
        return 2 * x

    @twice.register_vmap
    def _(info, in_dims, x):
        seen.add((in_dims, x.shape, x.is_contiguous()))
        return 2 * x, in_dims[0]

    vmapcheck.bench(twice, torch.ones(3, 4), in_dims=1, batch_size=77)
    assert [call for call in seen if 77 in call[1]] == [((1,), (3, 77, 4), True)]


def test_a_wrong_rule_is_not_timed_though_copies_of_the_example_hide_it():
    torch = pytest.importorskip("torch")

    @torch.library.custom_op("timed::mixed_up", mutates_args=())
    def mixed_up(x: torch.Tensor) -> torch.Tensor:
        return 2 * x

    mixed_up.register_vmap(lambda info, in_dims, x: (2 * x.flip(in_dims[0]), in_dims[0]))
    with pytest.raises(AssertionError, match=r"nothing was timed(?s:.*)lanes are reordered"):
        vmapcheck.bench(mixed_up, torch.ones(3))


def test_with_compile_nothing_is_traced_while_it_is_timed():
    jax = pytest.importorskip("jax")
    calls = []

    def counted(x):
        calls.append(x)
        return jax.numpy.sin(x)

    timing = vmapcheck.bench(counted, jax.numpy.ones(50), batch_size=1000, compile=True)
    assert len(calls) < 1000
    assert timing.vmap_bytes >= 1000 * 50 * 4
    assert str(timing).startswith("counted(f32[B, 50]), compiled\n")


def sweep_of(*speed_ups, name="f"):
    rest = {"function": name, "vmap_seconds": 1e-3, "fallback_ops": (), "shapes": "f32[B]"}
    sizes = (1, 8, 64, 512)
    timings = (
        vmapcheck.Timing(batch_size=n, loop_seconds=1e-3 * x, **rest)
        for n, x in zip(sizes, speed_ups)
    )
    return vmapcheck.Sweep(tuple(timings))


@pytest.mark.parametrize(
    ("speed_ups", "size", "words"),
    [
        ((0.5, 1.2, 0.9, 3), 512, "begins to pay at batch 512"),
        ((0.5, 2, 3, 4), 8, "begins to pay at batch 8"),
        ((2, 2, 3, 4), 1, "faster than the loop at every size"),
        ((0.5, 2, 2, 0.9), None, "no faster than the loop at batch 512"),
    ],
)
def test_a_rule_pays_from_the_size_after_which_it_never_loses(speed_ups, size, words):
    sweep = sweep_of(*speed_ups)
    assert sweep.pays_from == size
    assert words in str(sweep)


def test_the_plot_has_a_point_for_each_time_and_keeps_a_name_as_text(tmp_path):
    sweep = sweep_of(0.5, 2, 3, 4, name="<script>é")
    sweep.write_html(tmp_path / "times.html")
    page = (tmp_path / "times.html").read_text(encoding="utf-8")
    assert sweep._repr_html_() in page
    assert page.count("<circle") == 8
    assert "f32[B]: 4.00× as fast as the loop at batch 512" in page  # noqa: RUF001
    assert "&lt;script&gt;é" in page
    assert "<script" not in page
