"""The C engine, whose source is in python/engine/.

A record crosses as a dict, or as a tuple if every call has several.
verify/case/subject.h says what the fields of the same names mean.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol, TypeAlias, TypedDict

AXES: tuple[str, ...]  # a set of dimensions has a bit for each, in this order
PROFILES: tuple[str, ...]
DOMAIN_BITS: Mapping[str, int]
NO_ALIAS: int
ANY_ALIAS: int
VERSION: str

# The arguments of the class of the same name; for an Array, those of `Strided`.
Array: TypeAlias = tuple[Any, ...]
Level: TypeAlias = tuple[Any, ...]
Evidence: TypeAlias = Mapping[str, Any]

class Call(TypedDict):
    inputs: Sequence[Array]  # their memory is lent only until the method returns
    levels: Sequence[Level]
    no_fallback: bool
    is_probe: bool
    is_traced: bool
    is_draft: bool
    draw: int

class Subject(Protocol):
    def introduce(self) -> Mapping[str, object]: ...
    def describe(self, index: int) -> Mapping[str, object] | None: ...
    def run(self, call: Call) -> Mapping[str, object]: ...
    def run_many(self, calls: Sequence[Call]) -> Sequence[Mapping[str, object]]: ...
    def draw(self, index: int, seed: int, array: Array) -> None: ...
    def refine(self, index: int, closeness: int, seed: int, array: Array) -> None: ...
    def agrees(self, loop: Sequence[Array], vmap: Sequence[Array]) -> bool: ...
    def attach(self, call: Call, evidence: Evidence) -> str: ...
    def notes(self) -> str: ...
    def collect_garbage(self) -> None: ...
    def close(self) -> None: ...

class Workers(Protocol):
    def launch(self, shared: int, results: int, slot: int) -> int:
        """Gives a worker the shared state, the pipe for results and its slot. Gives its id.

        It gives 0 to be asked again later.
        """
    def reap(self, pid: int) -> int:
        """Kills its group, and gives its wait status."""
    def attend(self) -> bool:
        """It is called every few milliseconds, and says whether there is output to relay."""
    def relay(self) -> None: ...

def run(
    subjects: list[Subject], workers: Workers | None, /, **settings: object
) -> tuple[bytes, bytes]:
    """The findings as JSON and as text. It takes all the fields of `Settings`."""

def serve(
    subjects: list[Subject], shared: int, results: int, slot: int, /, **settings: object
) -> int:
    """Works as one of the workers of a run, and gives the exit status."""

def bind_to_supervisor(pid: int) -> None:
    """Makes this process end when that one does."""

def stop_process(pid: int) -> str:
    """Kills a child process and its group, waits for it, and says how it ended."""

def limit_passed(pid: int, seconds: float, limit: float, /) -> str | None:
    """Gives "time" or "memory" for a new worker that has been at one step for so many seconds."""

def unbind_from_place() -> None:
    """Undoes OpenMP's binding of this thread, and unsets the variables that ask for it."""

def unbound_cores() -> set[int]:
    """This thread's cores, as they were before OpenMP bound it to one."""

def usable_cores() -> int:
    """The workers that can run at once, by `taskset` and a CPU quota but not OpenMP's binding."""
