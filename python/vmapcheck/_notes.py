"""What a subject learns while the engine runs it, perhaps in another process."""

from __future__ import annotations

import json
from collections import defaultdict
from pathlib import Path


class Notebook:
    """Texts by subject, topic and key, in a file that any number of processes append to."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._written: set[tuple[str, str, str]] = set()

    def add(self, subject: str, topic: str, key: str, text: str = "") -> None:
        if (subject, topic, key) in self._written:
            return
        self._written.add((subject, topic, key))
        # One unbuffered write to a file in append mode is not interleaved with another's.
        with self.path.open("ab", buffering=0) as file:
            file.write(json.dumps([subject, topic, key, text]).encode() + b"\n")

    def read(self) -> defaultdict[tuple[str, str], dict[str, str]]:
        pages: defaultdict[tuple[str, str], dict[str, str]] = defaultdict(dict)
        for line in self.path.read_bytes().splitlines() if self.path.exists() else ():
            try:
                subject, topic, key, text = json.loads(line)
            except ValueError:  # its writer was killed
                continue
            pages[subject, topic][key] = text
        return pages
