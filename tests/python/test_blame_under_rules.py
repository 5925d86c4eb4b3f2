"""A rule that calls vmap, or has one around it, is not blamed for the rules that it then meets."""

import pytest

import vmapcheck


def verdict(fn, *args, only=("empty_batch",), **options):
    """The op and the owner of each failure, and of each warning."""
    skip = set(vmapcheck.AXES) - {"positions", *only}
    result = vmapcheck.check(fn, *args, skip=skip, **options)
    return [{(x.op, x.owner) for x in found} for found in (result.failures, result.warnings)]


def flat(x):
    return x.reshape(-1) * 2


def losing_empty(x):
    return x.reshape(len(x), -1).reshape(x.shape)


def autograd_function(torch, body, rule):
    class Op(torch.autograd.Function):
        forward = staticmethod(body)
        setup_context = staticmethod(lambda *_: None)
        vmap = staticmethod(rule)

    return Op.apply


def test_a_rule_of_pytorchs_is_cleared_only_if_the_rest_of_it_is_right():
    torch = pytest.importorskip("torch")

    def checked(rule):
        op = autograd_function(torch, flat, lambda info, dims, x: (rule(x.movedim(dims[0], 0)), 0))
        failures, warnings = verdict(op, torch.randn(2, 3))
        return {owner for _, owner in failures}, warnings

    assert checked(torch.vmap(flat)) == (set(), {("torch.Tensor.reshape", "torch")})
    assert checked(lambda x: losing_empty(torch.vmap(flat)(x)))[0] == {"user"}
    assert checked(lambda x: x.reshape(len(x), -1) * 2)[0] == {"user"}  # with the same message


def library_primitive(jax, *, fails_on_values):
    """An installed package's identity, which cannot be lowered for an empty batch."""
    from jax.extend.core import Primitive
    from jax.interpreters import batching, mlir

    text = """
def lowered(x): return x + 0 * x.max()
def evaluated(x): return lowered(x) if fails_on_values else x
def same(x): return x
def rule(args, dims): return primitive.bind(*args), dims[0]
"""
    library = {"primitive": (primitive := Primitive("peak")), "fails_on_values": fails_on_values}
    exec(compile(text, "/site-packages/peaks.py", "exec"), library)
    primitive.def_impl(library["evaluated"])
    primitive.def_abstract_eval(library["same"])
    mlir.register_lowering(primitive, mlir.lower_fun(library["lowered"], multiple_results=False))
    batching.primitive_batchers[primitive] = library["rule"]
    return primitive.bind


def custom_vmap(jax, body, rule):
    op = jax.custom_batching.custom_vmap(body)
    op.def_vmap(lambda size, batched, x: (rule(x), True))
    return op


def test_a_rule_of_jaxs_is_cleared_only_if_the_rest_of_it_is_right():
    jax = pytest.importorskip("jax")
    peak = library_primitive(jax, fails_on_values=True)
    body = jax.jit(lambda x: peak(x) * 2)

    def checked(rule):
        return verdict(custom_vmap(jax, body, rule), jax.numpy.array(1.5), isolate=False)

    assert checked(jax.vmap(body)) == [set(), {("peak", "peaks")}]
    failures, _ = checked(lambda x: losing_empty(jax.vmap(body)(x)))
    assert {owner for _, owner in failures} == {"user"}


def test_an_error_in_lowering_is_put_down_to_its_op():
    jax = pytest.importorskip("jax")
    peak = library_primitive(jax, fails_on_values=False)
    double = custom_vmap(jax, lambda x: x * 2, lambda x: x * 2)
    found = verdict(jax.jit(lambda x: double(peak(x))), jax.numpy.array(1.5), isolate=False)
    assert found == [set(), {("peak", "peaks")}]


def test_a_collective_is_named(monkeypatch):
    jax = pytest.importorskip("jax")
    from jax._src.interpreters import batching

    rules = batching.fancy_primitive_batchers
    monkeypatch.setitem(rules, jax.lax.pmax_p, rules[jax.lax.pmin_p])
    options = {"axis_name": "lanes", "isolate": False, "only": ()}
    failures, _ = verdict(lambda x: -jax.lax.pmax(x, "lanes"), jax.numpy.array(1.5), **options)
    assert failures == {("pmax", "jax")}
