"""The C engine, whose source is in python/engine/.

A record crosses as a dict, or as a tuple if every call has several.
verify/case/subject.h says what the fields of the same names mean.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias, TypedDict

AXES: tuple[str, ...]  # a set of dimensions has a bit for each, in this order
DTYPES: tuple[str, ...]  # the same
PROFILES: tuple[str, ...]
DOMAIN_BITS: Mapping[str, int]
KINDS: Mapping[str, str]  # by the engine's name for a kind of failure, Python's
NO_ALIAS: int
ANY_ALIAS: int
VERSION: str

# The arguments of the class of the same name; for an Array, those of `Strided`.
Array: TypeAlias = tuple[Any, ...]
Level: TypeAlias = tuple[Any, ...]
Evidence: TypeAlias = Mapping[str, Any]

# An array, its dtype, the input that it is a view of, the one that it should be a view of, and
# the engine's `summed_like`.
Output: TypeAlias = tuple[object, str, int, int, int]
# The outputs, `overran`, whether it fell back and `made_bytes`. For a call that failed, `error`,
# `message` and `always_refused` follow.
Outcome: TypeAlias = (
    tuple[list[Output], bool, bool, int] | tuple[list[Output], bool, bool, int, str, str, bool]
)

class Call(NamedTuple):
    # Their memory is lent only until the method returns. But if the subject `takes_copies`, `run`
    # gets each in a bytearray between guards, and the engine reads back what is written there.
    inputs: Sequence[Array]
    levels: tuple[Level, ...]
    lacking_rule: str | None  # what `run` gave for this call before
    no_fallback: bool
    is_probe: bool
    is_traced: bool
    is_draft: bool
    draw: int
    variation: tuple[Any, ...] | None  # its attributes, unless the call is as in the example
    mode: int

class Subject(Protocol):
    def introduce(self) -> Mapping[str, object]: ...
    def describe(self, index: int) -> Mapping[str, object] | bytes: ...
    def run(self, call: Call) -> Outcome | str:
        """Given the name of an op that lacks a rule, the engine asks again with fresh inputs."""
    def run_many(self, calls: Sequence[Call]) -> Sequence[Outcome | str]: ...
    def draw(self, index: int, seed: int, array: Array) -> None: ...
    def refine(self, index: int, closeness: int, seed: int, array: Array) -> None: ...
    def agrees(self, loop: Sequence[Array], vmap: Sequence[Array]) -> bool: ...
    def attach(self, call: Call, evidence: Evidence) -> str: ...
    def attach_exception(self, error: Exception) -> str: ...
    def notes(self) -> str: ...
    def collect_garbage(self) -> int: ...
    def close(self) -> None: ...

class Workers(Protocol):
    def launch(self, shared: int, results: int, slot: int) -> int:
        """Gives a worker the shared state, the pipe for results and its slot. Gives its id.

        It gives 0 to be asked again later.
        """
    def launch_fresh(self, shared: int, results: int, slot: int) -> int:
        """The same for a worker that has served no run. The last such one has finished."""
    def reap(self, pid: int) -> tuple[int, str]:
        """Kills its group. Gives its wait status, and why it gave up, if it has said."""
    def attend(self) -> bool:
        """It is called every few milliseconds, and says whether there is output to relay."""
    def relay(self) -> None: ...

class InputError(ValueError):
    """A mistake in an option or a file, which its text names."""

class Conclusion(TypedDict):
    json: bytes
    text: bytes
    has_failed: bool  # a case has, and no entry expects it; or an entry is stale
    why_empty: bytes  # if nothing was checked
    unwritten: tuple[bytes, ...]  # why each report could not be written
    stored: bytes | None  # as a results file, if that was asked for
    replay: tuple[bytes, ...]  # the command that replays a case, up to its id

def run(subjects: list[Subject], workers: Workers | None, /, **settings: object) -> Conclusion:
    """It takes the keywords of `Settings`."""

def read_expectations(path: bytes, /) -> tuple[bytes, bytes]:
    """The name for messages, and the text in UTF-8. It refuses a file with a mistake."""

def require_writable(reporting: dict[str, object], /) -> None: ...
def merge(
    sources: list[tuple[bytes, bytes | None]],
    reporting: dict[str, object],
    rulings: list[tuple[int, int]],
    caption: bytes | None,
    /,
) -> tuple[Conclusion, bytes, bytes | None]:
    """Also gives suggestions, and with a caption the page's section.

    A source is a name and results, or a path and None. A ruling is a task's `vc_rulings`.
    """

def suggest(
    paths: tuple[bytes, ...], ops: bytes | None, is_narrow: bool, /
) -> tuple[bytes, bytes, bytes]:
    """The entries as a file and as JSON, and remarks on them."""

def plots(timings: bytes, caption: bytes, /) -> bytes:
    """What `bench --json` prints, plotted as a section of a page under that plain text."""

def serve(
    subjects: list[Subject], shared: int, results: int, slot: int, /, **settings: object
) -> int:
    """Works as one of the workers of a run, and gives the exit status."""

def fingerprints(holders: list[object], /) -> bytes:
    """For each, eight bytes that follow from the addresses of the objects that it refers to."""

def memory() -> int:
    """This process's resident bytes."""

def memory_file() -> int:
    """As `os.memfd_create`, which some builds of Python lack."""

def limit_passed(pid: int, seconds: float, limit: float, /) -> str | None:
    """Gives "time" or "memory" for a new worker that has been at one step for so many seconds."""

def unbind_from_place() -> None:
    """Undoes OpenMP's binding of this thread, and unsets the variables that ask for it."""

def unbound_cores() -> set[int]:
    """This thread's cores, as they were before OpenMP bound it to one."""

def usable_cores() -> int:
    """The workers that can run at once, by `taskset` and a CPU quota but not OpenMP's binding."""

def contents_of(sources: list[Any], /) -> list[object]:
    """What each source holds: a dict's keys and values, what a callable gives, or else the items.

    A callable that raises `AttributeError` or `ValueError`, as an unset variable does, holds none.
    """

def still_hold(sources: list[Any], contents: list[object], /) -> bool:
    """Whether `contents_of` would give these very objects again."""

def same_bytes(address: int, other_address: int, count: int, /) -> bool: ...
