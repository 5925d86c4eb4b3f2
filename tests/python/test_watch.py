"""Between calls, all the places that a function reaches are compared in one pass."""

from collections import OrderedDict
from types import CellType

import pytest

from vmapcheck._objects.places import ClassAttributes, Entries, Globals, Items, Slot, Watch


class Shy(list):
    def __iter__(self):
        return iter(())


class State:
    def __init__(self):
        self.shy = Shy([1])
        self.first, self.second, self.empty = [1, 2], [3], []
        self.entries = OrderedDict(a=1, b=2)
        self.namespace = {"known": [], "other": 0}
        self.cell, self.unset = CellType([]), CellType()
        self.kind = type("Kind", (), {"size": 1})

    def places(self):
        contents = vars(CellType)["cell_contents"]
        return [
            *map(Items, (self.first, self.second, self.empty, self.shy)),
            Entries(self.entries),
            Globals(self.namespace, ["known", "undefined"]),
            Slot(self.cell, contents),
            Slot(self.unset, contents),
            ClassAttributes(self.kind),
        ]


CHANGES = {
    "an item moves to the next list": lambda s: s.second.insert(0, s.first.pop()),
    "an empty list is filled": lambda s: s.empty.append(0),
    "a list that hides its items grows": lambda s: s.shy.append(2),
    "a list is emptied": lambda s: s.second.clear(),
    "a key is renamed": lambda s: s.entries.update(c=s.entries.pop("b")),
    "entries are reordered": lambda s: s.entries.move_to_end("a"),
    "a global becomes an equal object": lambda s: s.namespace.update(known=[]),
    "a global is defined": lambda s: s.namespace.update(undefined=0),
    "a variable is deleted": lambda s: delattr(s.cell, "cell_contents"),
    "a variable is first set": lambda s: setattr(s.unset, "cell_contents", 0),
    "a class is changed": lambda s: setattr(s.kind, "size", 2),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_is_seen(change):
    state = State()
    places = state.places()
    watch = Watch(places)
    state.namespace["other"] += 1
    assert not watch.has_changed()
    CHANGES[change](state)
    assert watch.has_changed()
    for place in places:
        if place.has_changed():
            place.restore()
    watch.reset()
    assert not watch.has_changed()
