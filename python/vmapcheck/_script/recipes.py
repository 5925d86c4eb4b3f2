"""How to rebuild the frameworks' own objects, with the rules that were registered on them.

These read the live objects and not the statements that made them, whose variables may be long gone.
"""

from __future__ import annotations

import ast
import gc
import inspect
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from contextvars import Context, ContextVar, copy_context
from importlib import import_module
from types import FunctionType
from typing import Any

from .._frameworks.sending import home_of
from . import source
from .names import assignment, attribute
from .source import UnwritableError
from .writer import Writer, need_torch_op


def _captured(wrapper: Any) -> Any:
    """The user's function inside a framework's wrapper, or the wrapper if it holds none."""
    if isinstance(wrapper, FunctionType) and not source.is_users(wrapper):
        for cell in wrapper.__closure__ or ():
            if callable(cell.cell_contents):
                return _captured(cell.cell_contents)
    return wrapper


def _context_variable(writer: Writer, variable: ContextVar[Any], wish: str) -> str:
    options = {}
    with suppress(LookupError):
        options["default"] = Context().run(variable.get)
    text = f"{writer.expression(ContextVar)}({writer.arguments([variable.name], options)})"
    name = writer.assign(variable, wish, text)
    if variable in copy_context():
        writer.program.definitions.append(f"{name}.set({writer.expression(variable.get())})")
    return name


def _thread_local(writer: Writer, local: Any, wish: str) -> str:
    name = writer.blank(local, wish)
    writer.program.definitions.append(f"vars({name}).update({writer.expression(vars(local))})")
    return name


def _op_path(op: object) -> str:
    return attribute("torch.ops", *str(op).split("."))


def _torch_custom_op(writer: Writer, op: Any, wish: str) -> str:
    if source.is_library(op._init_fn.__module__):
        writer.program.module(op._init_fn.__module__)
        return _op_path(op._opoverload)
    name = writer.program.name(op, op._init_fn.__name__ if source.has_def(op._init_fn) else "op")
    writer.program.namespaces.add(op._namespace)
    arguments = op._opoverload._schema.arguments
    written = tuple(a.name for a in arguments if a.alias_info and a.alias_info.is_write)
    options = f"{op._qualname!r}, mutates_args={written}, schema={op._schema!r}"
    writer.decorate(f"torch.library.custom_op({options})", op._init_fn, name)
    if op._backward_fn:
        formula = writer.arguments([op._backward_fn], {"setup_context": op._setup_context_fn})
        writer.program.definitions.append(f"{name}.register_autograd({formula})")
    if op._abstract_fn and writer.program.is_compiled:
        writer.decorate(f"{name}.register_fake", op._abstract_fn)
    release = import_module(".._frameworks.torch.release", __package__)  # which needs PyTorch
    for device, dtype in release.autocast_dtypes(op).items():
        writer.program.definitions.append(f"{name}.register_autocast({device!r}, {dtype})")
    if op._vmap_fn:
        writer.decorate(f"{name}.register_vmap", op._vmap_fn)
    return name


def _torch_op(writer: Writer, op: Any, wish: str) -> str:
    need_torch_op(writer, "::".join(str(op).split(".")[:2]))
    return _op_path(op)


def _torch_library(writer: Writer, library: Any, wish: str) -> str:
    writer.program.namespaces.add(library.ns)
    return writer.assign(library, wish, f"torch.library.Library({library.ns!r}, {library.kind!r})")


def _torch_module(writer: Writer, module: Any, wish: str) -> str:
    name = writer.blank(module, wish)
    lines = [f"torch.nn.Module.__init__({name})"]
    standard = vars(sys.modules["torch"].nn.Module())
    own = {key: value for key, value in vars(module).items() if key not in standard}
    members = {**own, **module._parameters, **module._buffers, **module._modules}
    for key, member in members.items():
        lines.append(assignment(name, key, writer.expression(member, f"{name}_{key}")))
    writer.program.definitions += lines + [f"{name}.training = False"] * (not module.training)
    return name


def _torch_parameter(writer: Writer, parameter: Any, wish: str) -> str:
    values = writer.expression(parameter.data)
    return f"torch.nn.Parameter({values}{', False' * (not parameter.requires_grad)})"


def torch_decorator(writer: Writer, wrapper: object) -> str | None:
    """What has made a function such as `torch.no_grad()(f)`, if it is one."""
    if not isinstance(wrapper, FunctionType):
        return None
    held = source.surroundings(wrapper)
    if wrapper.__code__.co_name == "decorate_context" and "ctx_factory" in held:
        mode = getattr(held["ctx_factory"], "__self__", None)
        if type(mode).__module__ == "torch.autograd.grad_mode":
            given = [mode.mode] if hasattr(mode, "mode") else []  # type: ignore[union-attr]
            return f"torch.{type(mode).__name__}({writer.arguments(given, {})})"
    if cast := held.get("autocast_instance"):
        return f"torch.autocast({cast.device!r}, {cast.fast_dtype}, {cast._enabled})"
    return "torch.compiler.disable" if vars(wrapper).get("_torchdynamo_disable") else None


def kernel_function(value: object) -> Any:
    """What a kernel of Triton's was made from, if it is one."""
    if "triton" not in sys.modules or "torch" not in sys.modules:
        return None
    return import_module(".._frameworks.torch.kernels", __package__).function_of(value)


def _torch_device(writer: Writer, device: Any, wish: str) -> str:
    return f"torch.device({str(device)!r})"


def _jax_custom_vmap(writer: Writer, function: Any, wish: str) -> str:
    name = writer.program.name(function, wish)
    writer.decorate(
        f"{writer.program.module('jax')}.custom_batching.custom_vmap", function.fun, name
    )
    if function.vmap_rule:
        writer.decorate(f"{name}.def_vmap", function.vmap_rule)
    return name


def _jax_custom_derivative(writer: Writer, function: Any, wish: str) -> str:
    kind = type(function).__name__
    arguments = writer.arguments([function.fun], {"nondiff_argnums": function.nondiff_argnums})
    name = writer.assign(function, wish, f"jax.{kind}({arguments})")
    rules = [function.jvp] if kind == "custom_jvp" else [function.fwd, function.bwd]
    options = {"symbolic_zeros": True} if function.symbolic_zeros else {}
    writer.program.definitions.append(f"{name}.def{kind[-3:]}({writer.arguments(rules, options)})")
    return name


def _jax_jit(writer: Writer, function: Any, wish: str) -> str:
    state = function.__getstate__()
    static = {key: tuple(state[key]) for key in ("static_argnums", "static_argnames") if state[key]}
    return f"jax.jit({writer.arguments([function.__wrapped__], static)})"


def _jax_primitive(writer: Writer, primitive: Any, wish: str) -> str:
    program, own = writer.program, vars(primitive)
    if (home := home_of(primitive)) and source.is_library(home[0]):
        return attribute(program.module(home[0]), home[1])
    core = program.module("jax.extend.core")
    name = writer.assign(primitive, f"{primitive.name}_p", f"{core}.Primitive({primitive.name!r})")
    if primitive.multiple_results:
        program.definitions.append(f"{name}.multiple_results = True")
    for method in ("impl", "abstract_eval"):
        if method in own:
            rule = _captured(own[method]) if method == "abstract_eval" else own[method]
            writer.decorate(f"{name}.def_{method}", rule)
    batching = sys.modules["jax"].interpreters.batching
    fancy = batching.fancy_primitive_batchers.get(primitive)
    plain = batching.primitive_batchers if isinstance(batching.primitive_batchers, dict) else {}
    if batcher := fancy or plain.get(primitive):
        # Later releases wrap a rule of the plain kind, and file it with those given the axis.
        is_plain = not fancy or "BatchersProxy" in getattr(batcher, "__qualname__", "")
        table = f"{program.module('jax.interpreters.batching')}.{'fancy_' * (not is_plain)}"
        rule = writer.expression(_captured(batcher) if is_plain else batcher)
        program.definitions.append(f"{table}primitive_batchers[{name}] = {rule}")
    for table in ("primitive_jvps", "primitive_transposes") if program.differentiates else ():
        if rule := getattr(sys.modules["jax"].interpreters.ad, table).get(primitive):
            entry = f"{program.module('jax.interpreters.ad')}.{table}[{name}]"
            program.definitions.append(f"{entry} = {writer.expression(rule)}")
    return name


def _jax_structure(writer: Writer, structure: Any, wish: str) -> str:
    tree = writer.expression(structure.unflatten([0] * structure.num_leaves))
    return f"jax.tree.structure({tree})"


def _mlx_role(rule: Any, *, is_last: bool) -> str:
    """MLX holds those that it has in the order vjp, jvp, vmap, and tells no more."""
    if len(inspect.signature(rule).parameters) == len(("primals", "cotangents", "outputs")):
        return "vjp"
    if source.has_def(rule):
        name = re.escape(rule.__name__)
        pattern = rf"\.jvp(\({name}\)|\s+def {name}\(\w+, \w+\))"
        decorators = getattr(source.definition_of(rule), "decorator_list", [])
        marks = "".join(map(ast.unparse, decorators))
        if ".jvp" in marks or (not marks and re.search(pattern, ast.unparse(source.file_of(rule)))):
            return "jvp"
    return "vmap" if is_last else "jvp"


def _mlx_custom_function(writer: Writer, function: Any, wish: str) -> str:
    parts = [part for part in gc.get_referents(function) if part is not type(function)]
    if not parts:
        raise UnwritableError
    body, *rules = parts
    name = writer.program.name(function, body.__name__ if source.has_def(body) else wish)
    writer.decorate("mx.custom_function", body, name)
    for rule in rules:
        role = _mlx_role(rule, is_last=rule is rules[-1])
        writer.decorate(f"{name}.{role}", rule)
    return name


def _mlx_transformed(writer: Writer, function: Any, wish: str) -> str:
    """Only `mx.compile` can be told from the other transforms, by its absent inputs and outputs."""
    match gc.get_referents(function):
        case [*_, None, None, body]:
            return f"mx.compile({writer.expression(body)})"
    raise UnwritableError


def _mlx_module(writer: Writer, module: Any, wish: str) -> str:
    name = writer.blank(module, wish)
    writer.program.definitions += [
        f"vars({name}).update({writer.expression(vars(module))})",
        f"dict.update({name}, {writer.expression(dict(module))})",
    ]
    return name


def _mlx_dtype(writer: Writer, dtype: Any, wish: str) -> str:
    return str(dtype).replace("mlx.core", "mx").replace("bool", "bool_")


# By the package and the name of a value's class, or of one of its bases.
RECIPES: dict[tuple[str, str], Callable[[Writer, Any, str], str]] = {
    ("_contextvars", "ContextVar"): _context_variable,
    ("_thread", "_local"): _thread_local,
    ("torch", "CustomOpDef"): _torch_custom_op,
    ("torch", "OpOverload"): _torch_op,
    ("torch", "OpOverloadPacket"): _torch_op,
    ("torch", "Library"): _torch_library,
    ("torch", "Module"): _torch_module,
    ("torch", "Parameter"): _torch_parameter,
    ("torch", "device"): _torch_device,
    ("jax", "custom_vmap"): _jax_custom_vmap,
    ("jax", "custom_jvp"): _jax_custom_derivative,
    ("jax", "custom_vjp"): _jax_custom_derivative,
    ("jax", "Primitive"): _jax_primitive,
    ("jaxlib", "PyTreeDef"): _jax_structure,
    ("jaxlib", "PjitFunction"): _jax_jit,
    ("mlx", "custom_function"): _mlx_custom_function,
    ("mlx", "gc_func"): _mlx_transformed,
    ("mlx", "_gc_func"): _mlx_transformed,
    ("mlx", "Module"): _mlx_module,
    ("mlx", "Dtype"): _mlx_dtype,
}
