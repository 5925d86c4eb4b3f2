"""Whatever a key or a name holds, a script takes it as data."""

import collections
import enum
import types

import numpy as np
import pytest

from twins import POSITIONS, assert_tells_apart, check_whole, torch_double

torch = pytest.importorskip("torch")

X = torch.tensor([0.5, -1.5, 2.0])

NAMES = [
    "drop-rate",
    "class",
    "__debug__",
    "",
    "a=1/0, b",
    "line\n1/0 #",
    "'\"\\{0}{name}",
    "\N{LATIN SMALL LIGATURE FI}",
    "x\N{SUPERSCRIPT TWO}",
    "\0\ud800",
    "torch",
    "loop",
]
each_name = pytest.mark.parametrize("name", NAMES, ids=ascii)


@each_name
def test_keywords_and_keys(name):
    def make(op):
        return lambda tree, **options: {name: op(tree[name]) * options[name], "other": None}

    assert_tells_apart(make, torch_double, {name: X}, kwargs={name: 3})


@each_name
def test_names_of_functions_classes_and_attributes(name):
    title = name.replace("\0\ud800", "")  # which no class can be called
    kind = type(title, (), {name: 2} if name != "__debug__" else {})
    settings = kind()
    vars(settings)[name + "2"] = 3
    member = enum.Enum(title, {f"A{name}": 5})(5)
    text = np.array([name])

    def make(op):
        def fn(x):
            scale = getattr(settings, name, 2) * getattr(settings, name + "2") * member.value
            return op(x) * scale * text.size

        fn.__name__ = title
        return fn

    assert_tells_apart(make, torch_double, X)


@pytest.mark.parametrize("name", ["class", "drop-rate", "line\n1/0 #"], ids=ascii)
def test_names_of_a_modules_parts(name):
    model = torch.nn.Module()
    model.add_module(name, torch.nn.Tanh())
    model.register_parameter(name + "s-", torch.nn.Parameter(X))

    def make(op):
        return lambda x: getattr(model, name)(op(x) * getattr(model, name + "s-"))

    assert_tells_apart(make, torch_double, X)


def test_parameters_named_as_the_scripts_own_variables():
    def make(op):
        return lambda loop, vmap, i, torch, print: op(loop) + vmap + i + torch + print

    assert_tells_apart(make, torch_double, X, X, X, X, X, unbatched=[1, 2, 3, 4])


def test_fields_that_a_named_tuple_renamed():
    kind = collections.namedtuple("Pair", ["class", "x"], rename=True)  # noqa: PYI024
    pair = kind(X, 1)
    assert_tells_apart(lambda op: lambda pair: op(pair[0]), torch_double, pair)


def test_an_overload_named_as_a_keyword():
    overload = getattr(torch.ops.aten.random_, "from")
    assert_tells_apart(lambda op: lambda x: op(x) * len(str(overload)), torch_double, X)


def test_a_function_without_source_gives_no_script_and_its_name_stays_on_one_line():
    name = "line\nraise SystemExit"
    sourceless = types.FunctionType(compile("1", "", "eval"), {}, name)
    op = torch_double(wrong=True)
    (failure,) = check_whole(lambda x: op(x) * sourceless(), X, **POSITIONS).failures
    assert not failure.script and f"no source was found for {name!r}" in str(failure)
