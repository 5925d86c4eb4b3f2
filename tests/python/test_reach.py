"""The walker that finds what objects hold."""

import collections
import functools
import queue
import types

import numpy as np
import pytest

from vmapcheck._objects.reach import members, reachable


class Treasure:
    pass


class Slotted:
    __slots__ = ("empty", "held")

    def __init__(self, held):
        self.held = held

    def method(self):
        pass


def in_array(held):
    array = np.empty(2, object)
    array[1] = held
    return array


def in_queue(held):
    line = queue.SimpleQueue()
    line.put(held)
    return line


def generated(held):
    yield held


HOLDERS = {
    "[0]['a']": lambda held: [{"a": held}],
    "[1]": lambda held: collections.deque([0, held]),
    ".inner.held": lambda held: types.SimpleNamespace(inner=Slotted(held)),
    ".__self__.held": lambda held: Slotted(held).method,
    ".args[0]": lambda held: functools.partial(print, held),
    ".held": lambda held: lambda: held,
    ".__defaults__[0]": lambda held: lambda x=held: x,
    ".flat[1]": in_array,
}


def paths_to(wanted, root, *options):
    return [path for path, value in reachable({"root": root}, *options) if value is wanted]


@pytest.mark.parametrize("path", HOLDERS)
def test_the_path_names_each_step(path):
    treasure = Treasure()
    assert paths_to(treasure, HOLDERS[path](treasure)) == [f"root{path}"]


@pytest.mark.parametrize(
    "hold", [lambda x: {x}, lambda x: {x: 0}, lambda x: iter([x]), in_queue, generated]
)
def test_what_has_no_name_is_found_too(hold):
    treasure = Treasure()
    assert len(paths_to(treasure, hold(treasure))) == 1


def test_cycles_and_long_chains_end():
    treasure = Treasure()
    chain = [treasure]
    chain.append(chain)
    for _ in range(3000):
        chain = [chain]
    assert len(paths_to(treasure, chain)) == 1


def test_modules_and_globals_are_not_entered():
    assert not paths_to(HOLDERS, [pytest, Slotted, lambda: HOLDERS, globals()])


def test_a_caller_can_stop_at_some_objects():
    def outside_slotted(value):
        return iter(()) if isinstance(value, Slotted) else members(value)

    treasure = Treasure()
    assert not paths_to(treasure, [Slotted(treasure)], outside_slotted)
