import warnings

import pytest

import vmapcheck


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def test_every_op_that_falls_back_is_listed_in_one_go(torch, capfd):
    @torch.library.custom_op("missing::double", mutates_args=())
    def double(x: torch.Tensor) -> torch.Tensor:
        return 2 * x

    def function(x, *, bins):
        return torch.histc(double(x).sin(), bins), torch.vander(x).histc()

    with warnings.catch_warnings():
        warnings.simplefilter("error")
        found = vmapcheck.missing_rules(function, torch.ones(3), kwargs={"bins": 4})
    assert found == ["aten::histc", "aten::vander", "missing::double"]
    assert capfd.readouterr() == ("", "")


def test_a_function_with_rules_lacks_none(torch):
    assert vmapcheck.missing_rules(torch.mv, torch.ones(2, 3), torch.ones(3)) == []


def test_an_op_that_only_unbatched_arguments_reach_needs_no_rule(torch):
    def function(x, y):
        return x * y.histc(3)

    example = torch.ones(3), torch.ones(5)
    assert vmapcheck.missing_rules(function, *example) == ["aten::histc"]
    assert vmapcheck.missing_rules(function, *example, unbatched="y") == []


def test_a_rule_that_falls_back_for_one_set_of_batched_arguments_is_found(torch):
    class Partial(torch.autograd.Function):
        forward = staticmethod(lambda x, y: x + y.histc(3))
        setup_context = staticmethod(lambda *_: None)

        @staticmethod
        def vmap(_info, in_dims, x, y):
            if in_dims[0] is None:
                return x + torch.vmap(lambda lane: lane.histc(3), in_dims[1])(y), 0
            return x, in_dims[0]

    assert vmapcheck.missing_rules(Partial.apply, torch.ones(3), torch.ones(4)) == ["aten::histc"]


def test_an_op_that_cannot_even_fall_back_is_listed_with_those_before_it(torch):
    found = vmapcheck.missing_rules(lambda x: x * x.histc().equal(x), torch.ones(3))
    assert found == ["aten::equal", "aten::histc"]


def test_a_write_to_an_argument_leaves_the_example_alone(torch):
    x = torch.ones(3)
    assert vmapcheck.missing_rules(torch.Tensor.add_, x, torch.ones(3)) == []
    assert x.tolist() == [1, 1, 1]


def test_other_errors_are_raised(torch):
    with pytest.raises(RuntimeError, match="item"):
        vmapcheck.missing_rules(lambda x: x * x.sum().item(), torch.ones(3))
    with pytest.raises(RuntimeError, match="size"):
        vmapcheck.missing_rules(torch.add, torch.ones(3), torch.ones(4))


def test_the_fallback_switches_neither_matter_nor_change(torch):
    switches = torch._C._functorch
    switches._set_vmap_fallback_enabled(False)
    switches._set_vmap_fallback_warning_enabled(False)
    try:
        assert vmapcheck.missing_rules(torch.histc, torch.ones(3)) == ["aten::histc"]
        assert not switches._is_vmap_fallback_enabled()
        switches._set_vmap_fallback_enabled(True)
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            torch.vmap(torch.histc)(torch.ones(2, 3))
    finally:
        switches._set_vmap_fallback_enabled(True)
        switches._set_vmap_fallback_warning_enabled(True)


def test_jax_lists_each_primitive_that_a_batched_value_reaches():
    jax = pytest.importorskip("jax")
    core = pytest.importorskip("jax.extend.core")
    mlir = pytest.importorskip("jax.interpreters.mlir")

    def identity(name):
        primitive = core.Primitive(name)
        primitive.def_impl(lambda x: x)
        primitive.def_abstract_eval(lambda x: x)
        mlir.register_lowering(primitive, lambda _, x: [x])
        return primitive.bind

    first, jitted, constant, covered = map(identity, ("first", "jitted", "constant", "covered"))
    with_rule = jax.custom_batching.sequential_vmap(lambda x: 2 * covered(x))

    def function(x):
        return jax.jit(lambda a, b: jitted(a) + constant(b))(with_rule(first(x)), 1.0)

    assert vmapcheck.missing_rules(function, jax.numpy.ones(3)) == ["first", "jitted"]
    assert vmapcheck.missing_rules(jax.numpy.sin, jax.numpy.ones(3)) == []


def test_mlx_names_the_primitive():
    mx = pytest.importorskip("mlx.core")
    assert vmapcheck.missing_rules(mx.linalg.qr, mx.eye(2), kwargs={"stream": mx.cpu}) == ["QRF"]
    assert vmapcheck.missing_rules(mx.sin, mx.ones(3)) == []


def test_mlx_lists_each_primitive_that_a_batched_value_reaches():
    mx = pytest.importorskip("mlx.core")

    def function(x, y):
        _, upper = mx.linalg.qr(mx.pad(x, 1) + mx.eye(4), stream=mx.cpu)
        return mx.linalg.lu_factor(upper, stream=mx.cpu)[0].sum() + mx.as_strided(y, (2,), (2,))

    example = mx.eye(2), mx.ones(4)
    assert vmapcheck.missing_rules(function, *example) == ["AsStrided", "LUF", "Pad", "QRF"]
    assert vmapcheck.missing_rules(function, *example, unbatched="y") == ["LUF", "Pad", "QRF"]


def test_each_mlx_probe_finds_its_primitive_behind_another():
    mx = pytest.importorskip("mlx.core")
    from vmapcheck._frameworks.mlx.graph import PROBE_SHAPE, PROBES

    for name, probe in PROBES.items():
        found = vmapcheck.missing_rules(
            lambda x, probe: probe(mx.pad(x, 1)[1:-1, 1:-1]), mx.eye(PROBE_SHAPE[0]), probe
        )
        assert found == sorted({name, "Pad"})
