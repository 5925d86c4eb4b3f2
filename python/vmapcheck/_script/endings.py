"""For each verdict, the last lines of a script: they fail until the fault is mended."""

from __future__ import annotations

import ctypes
import math
from collections.abc import Callable, Iterator
from functools import partial

from . import draws, settings, tensors, trees
from .case import Evidence
from .program import Program
from .stage import INDICES, Stage

Lines = Iterator[str]

_MARGIN = 64  # elements on either side of an input that is watched for overruns
_HANG_SECONDS = 30
_MOST_BYTES = 8 << 30
_LEAK_CALLS = 200
_SANITIZERS_COUNT = "__sanitizer_get_current_allocated_bytes"


def _both(loop: str, vmap: str, shown: str = "") -> Lines:
    """The loop is printed first, since vmap may not return."""
    yield f"loop = {loop}"
    yield f'print("loop:", loop{shown})'
    yield f"vmap = {vmap}"
    yield f'print("vmap:", vmap{shown})'


def _tolerance(evidence: Evidence) -> float:
    """What rounding may explain, in few digits if those still tell the wrong value from it."""
    short = float(f"{evidence.allowed:.2g}")
    return evidence.allowed if short >= abs(evidence.actual - evidence.expected) else short


def _agreement(stage: Stage, vmap: str, loop: str) -> Lines:
    """Each element has its own allowance, so only those like the first wrong one are judged."""
    arrays, evidence = stage.arrays, stage.case.evidence
    if evidence.allowed < 0:
        yield f"assert ({vmap} == {loop}).all()"
        return
    if not math.isfinite(evidence.expected):
        if math.isfinite(evidence.actual):
            yield f"assert ({arrays}.isfinite({loop}) | ~{arrays}.isfinite({vmap})).all()"
        else:
            same = f"{arrays}.isclose({vmap}, {loop}, equal_nan=True)"
            yield f"assert ({arrays}.isfinite({loop}) | {same}).all()"
        return
    tolerance, apart = _tolerance(evidence), stage.program.fresh("others")
    parts = (f"{arrays}.real({loop})", f"{arrays}.imag({loop})") if stage.is_complex else (loop,)
    near = " | ".join(f"(abs({part} - {evidence.expected!r}) <= {tolerance})" for part in parts)
    yield f"{apart} = ~{near if len(parts) == 1 else f'({near})'}  # elements of other sizes"
    yield f"assert ({apart} | (abs({vmap} - {loop}) <= {tolerance})).all()"


def _written_reference(stage: Stage) -> Lines:
    index, lane = stage.case.evidence.input, stage.wrong_lane
    name, pick = stage.names[index], stage.input_lane(index, lane)
    yield f"loop, vmap = {stage.wrapped(index, name + pick)}, {stage.wrapped(index, name)}"
    yield stage.plain(lane, given={index: "loop"})
    yield stage.vmap(given={index: "vmap"})
    yield f'print("loop:", loop[...], "\\nvmap:", vmap[...]{pick})'
    yield from _agreement(stage, f"vmap[...]{pick}", "loop[...]")


def _written_values(stage: Stage) -> Lines:
    index = stage.case.evidence.input
    name, lane = stage.names[index], stage.input_lane(index, stage.wrong_lane)
    yield f"loop = {name}.clone()"
    depth = 0
    for variable, (size, in_dims, *_) in zip(INDICES, stage.case.levels):
        if in_dims[index] is not None:
            yield f"{'    ' * depth}for {variable} in range({size}):"
            depth += 1
    written = stage.wrapped(index, "loop" + stage.input_lane(index, INDICES))
    yield "    " * depth + stage.plain(given={index: written})
    yield stage.vmap()
    yield f'print("loop:", loop, "\\nvmap:", {name})'
    yield from _agreement(stage, name + lane, "loop" + lane)


def _own_comparison(stage: Stage) -> Lines:
    case, lane = stage.case, stage.wrong_lane
    yield from _both(stage.plain(lane), stage.vmap())
    picks = [f"[{i}]" * (len(stage.outputs) > 1) for i in stage.outputs]
    sides = (
        [f"loop{pick}" for pick in picks],
        [f"vmap{pick}{stage.output_lane(lane, i)}" for i, pick in enumerate(picks)],
    )
    result, is_output = case.behaviour.result, case.function.is_output
    results = [
        trees.filled(stage.writer, result, lambda leaf: is_output(leaf.value), iter(side))
        for side in sides
    ]
    compare, agrees = stage.writer.named(case.compare, "compare"), stage.program.fresh("agrees")
    yield f"{agrees} = {compare}({stage.writer.arguments(results, {})})"
    yield f"assert {agrees} is None or {agrees}"


def _values(stage: Stage) -> Lines:
    if stage.case.evidence.input >= 0:
        ending = _written_values if stage.program.framework.mutable else _written_reference
        yield from ending(stage)
    elif stage.uses_own_comparison:
        yield from _own_comparison(stage)
    else:
        lane = stage.wrong_lane
        pick = stage.output_lane(lane)
        if any(size > tensors.LONG for size, *_ in stage.case.levels):
            yield from _both(stage.plain(lane), stage.vmap() + pick)
            yield from _agreement(stage, "vmap", "loop")
        else:
            yield from _both(stage.stacked(), stage.vmap())
            yield from _agreement(stage, f"vmap{pick}", f"loop{pick}")


def _attribute(stage: Stage) -> Lines:
    """The verdicts "shape" and "dtype" are named as the attributes are."""
    name = stage.case.evidence.verdict
    if len(stage.outputs) > 1:
        yield from _both(stage.listed(), stage.vmap())
        yield "assert len(vmap) == len(loop[0])"
    else:
        yield from _both(stage.stacked(), stage.vmap(), f".{name}")
        yield f"assert vmap.{name} == loop.{name}"


def _attempt(side: str, call: str) -> Lines:
    yield "try:"
    yield f'    print("{side}:", {call})'
    yield "except Exception as error:"
    yield f'    print("{side}:", repr(error))'


def _must_raise(stage: Stage) -> Lines:
    if stage.case.evidence.loop_fails:
        yield from _attempt("loop", stage.listed())
        complaint = "vmap accepts what the loop rejects"
    else:
        complaint = "the lanes write to one unbatched tensor, and vmap does not refuse"
    yield from _attempt("vmap", stage.vmap())
    yield "else:"
    yield f'    raise AssertionError("{complaint}")'


def _lanes_share_a_write(stage: Stage) -> bool:
    return any(
        in_dims[index] is None and any(dim is not None for dim in in_dims)
        for index in stage.case.behaviour.written
        for _, in_dims, *_ in stage.case.levels
    )


def let_it_fail(stage: Stage) -> Lines:
    """For a vmap that raises or crashes."""
    evidence = stage.case.evidence
    if not evidence.loop_fails and not _lanes_share_a_write(stage):
        yield f'print("loop:", {stage.listed()}, flush=True)'
        yield f'print("vmap:", {stage.vmap()})'
        return
    yield from _attempt("loop", stage.listed())
    yield from _attempt("vmap", stage.vmap())
    if evidence.message:  # it must fail, but not for this reason
        reason = evidence.message.decode(errors="ignore").partition(": ")[2]
        yield f"    assert {reason!r} not in str(error)"


def _raises(stage: Stage) -> Lines:
    if not stage.compares_structure:
        yield from let_it_fail(stage)
        return
    yield stage.listed()
    yield stage.vmap()
    yield 'print("loop:", outlines[0], "\\nvmap:", outlines[-1])'
    yield "assert outlines[-1] == outlines[0]"


def _loop_only(stage: Stage) -> Lines:
    yield f'print("loop:", {stage.listed()})'


def _hang(stage: Stage, calls: Callable[[Stage], Lines] = let_it_fail) -> Lines:
    faulthandler = stage.program.module("faulthandler")
    yield f"{faulthandler}.dump_traceback_later({_HANG_SECONDS}, exit=True)"
    yield from calls(stage)
    yield f"{faulthandler}.cancel_dump_traceback_later()"


def _memory(stage: Stage) -> Lines:
    resource = stage.program.module("resource")
    yield f"{resource}.setrlimit({resource}.RLIMIT_DATA, ({_MOST_BYTES}, {_MOST_BYTES}))"
    yield from _hang(stage)


def _alias(stage: Stage) -> Lines:
    promised = stage.case.behaviour.aliases[stage.case.evidence.output]
    views = stage.program.fresh("views")
    wanted = [name for index, name in enumerate(stage.names) if index == promised]
    inputs = ", ".join(f"{name!r}: {name}" for name in stage.names)
    address = "untyped_storage().data_ptr()"
    yield f"vmap = {stage.vmap()}"
    yield f"{views} = [name for name, tensor in {{{inputs}}}.items()"
    yield f"    if tensor.{address} == vmap.{address}]"
    yield f'print("the result is a view of\\nloop: {wanted}\\nvmap:", {views})'
    yield f"assert {views} == {wanted}"


def _overwrite(stage: Stage) -> Lines:
    index = stage.case.evidence.input
    name = stage.names[index]
    if not stage.program.framework.mutable:
        yield f"vmap = {stage.wrapped(index, name)}"
        yield stage.vmap(given={index: "vmap"})
        yield f'print("before:", {name}, "\\nafter:", vmap[...])'
        yield f"assert {stage.arrays}.array_equal(vmap[...], {name}, equal_nan=True)"
        return
    yield f"before = {name}.clone()"
    yield stage.vmap()
    yield f'print("before:", before, "\\nafter:", {name})'
    yield f"torch.testing.assert_close({name}, before, rtol=0, atol=0, equal_nan=True)"


def _overrun(stage: Stage) -> Lines:
    """The inputs lie in larger buffers, whose other elements must stay as they are."""
    program, buffers = stage.program, []
    for name, array, leaf in zip(stage.names, stage.case.inputs, stage.case.function.leaves):
        buffer = program.fresh(f"{name}_buffer")
        size = array.storage.size + 2 * _MARGIN
        filled = tensors.filled(program, array.dtype, size, leaf.example)
        stage.inputs = {buffer: filled, **stage.inputs}
        stage.inputs[name] = tensors.strided(program, array, buffer, _MARGIN)
        buffers.append((buffer, f"{array.shape}, {array.strides}, {array.offset + _MARGIN}"))
    yield stage.vmap()
    for buffer, layout in buffers:
        yield f"{buffer}.as_strided({layout}).fill_({tensors.FILLER})"
        yield f'print("around the input:", {buffer})'
        yield f"assert ({buffer} == {buffer}.new_tensor({tensors.FILLER})).all()"


def _heap_measure(program: Program) -> str:
    """The engine's: a sanitizer's count if one has taken malloc over, or else glibc's."""
    module, collect = program.module("ctypes"), f"{program.module('gc')}.collect()"
    if hasattr(ctypes.CDLL(None), _SANITIZERS_COUNT):
        return (
            "def heap():  # the bytes in use, as the sanitizer that must be loaded counts them\n"
            f"    {collect}\n"
            f"    count = {module}.CDLL(None)[{_SANITIZERS_COUNT!r}]\n"
            f"    count.restype = {module}.c_size_t\n"
            "    return count()"
        )
    return (
        f"class Usage({module}.Structure):\n"
        f'    _fields_ = [("counts", {module}.c_size_t * 10)]\n\n'
        "def heap():  # the bytes in use, as glibc counts them\n"
        f"    {collect}\n"
        f"    mallinfo2 = {module}.CDLL(None).mallinfo2\n"
        "    mallinfo2.restype = Usage\n"
        "    return sum(mallinfo2().counts[i] for i in (4, 7))"
    )


def _leak(stage: Stage) -> Lines:
    program = stage.program
    framework, measures = program.framework, []
    if not framework.has_unruly_heap:
        program.definitions.append(_heap_measure(program))
        measures.append("heap()")
    if framework.is_on_gpu:
        measures.append(program.spelling.bytes_on_device.format(settings.device(framework)))
    in_use = " + ".join(measures)
    yield "for i in range(2):  # the first round fills caches"
    yield f"    before = {in_use}"
    yield f"    for j in range({_LEAK_CALLS}):"
    yield f"        {program.spelling.wait}({stage.vmap()})"
    yield f'print("bytes lost with each call:", ({in_use} - before) / {_LEAK_CALLS})'
    yield f"assert {in_use} - before < {stage.case.evidence.leaked_bytes * _LEAK_CALLS // 2}"


ENDINGS: dict[str, Callable[[Stage], Lines]] = {
    "values": _values,
    "shape": _attribute,
    "dtype": _attribute,
    "raises": _raises,
    "accepts": _must_raise,
    "shared_write": _must_raise,
    "distribution": draws.distribution,
    "dependence": draws.dependence,
    "shared_draw": draws.shared_draw,
    "own_draws": draws.own_draws,
    "alias": _alias,
    "overwrite": _overwrite,
    "overrun": _overrun,
    "leak": _leak,
    "hang": _hang,
    "plain_call": partial(_hang, calls=_loop_only),
    "memory": _memory,
}
