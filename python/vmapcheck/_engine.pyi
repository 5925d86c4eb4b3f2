"""The C engine. python/engine/ has the source."""

from collections.abc import Callable
from typing import TypeAlias

from ._subject import Subject

# Starts a worker with the board, the pipe for results and the seat, and gives its process id.
Launcher: TypeAlias = Callable[[int, int, int], int]

AXES: tuple[str, ...]
PROFILES: tuple[str, ...]
VERSION: str

def run(
    subjects: list[Subject], settings: tuple[object, ...], launch: Launcher | None
) -> tuple[str, str]:
    """The findings as JSON and as text."""

def serve(
    subjects: list[Subject], settings: tuple[object, ...], board: int, results: int, seat: int
) -> int: ...
def bind_to_supervisor(pid: int) -> None:
    """Makes this process end when that one does."""

def usable_cores() -> int:
    """The workers that can run at once, by `taskset` and a CPU quota but not OpenMP's binding."""
