"""Notes that outlive a worker's crash, in a file that the workers of a check share."""

from __future__ import annotations

import json
import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path


@contextmanager
def shared_file() -> Iterator[str]:
    """Gives its path. It has no name, so nothing is left of it however the processes end."""
    with tempfile.TemporaryFile() as file:
        yield f"/proc/{os.getpid()}/fd/{file.fileno()}"


@dataclass(frozen=True)
class Trail:
    path: str
    key: str  # the same for the worker that takes a dead one's place

    def leave(self, note: Mapping[str, str]) -> None:
        with Path(self.path).open("a") as file:
            file.write(json.dumps([self.key, note]) + "\n")

    def last(self) -> dict[str, str]:
        notes = dict(map(json.loads, Path(self.path).read_text().splitlines()))
        return dict(notes.get(self.key, {}))
