"""Passing values and open files between two processes."""

from __future__ import annotations

import os
import pickle
import select
import socket
from array import array
from contextlib import suppress
from typing import Any

from .. import _engine

_MOST_FILES = 8


def is_readable(files: list[int], seconds: float = 0) -> list[int]:
    """Those that have something to read, or have ended, within that time."""
    poll = select.poll()
    for file in files:
        poll.register(file, select.POLLIN)
    return [file for file, _ in poll.poll(1000 * seconds)]


class Channel:
    """One end. A value travels in a file of its own, so that sending is atomic and never waits."""

    def __init__(self, file: int) -> None:
        self.socket = socket.socket(fileno=file)
        self.socket.setblocking(True)  # whatever the program's default timeout

    @staticmethod
    def pair() -> tuple[Channel, Channel]:
        near, far = socket.socketpair(type=socket.SOCK_SEQPACKET)
        return Channel(near.detach()), Channel(far.detach())

    def fileno(self) -> int:
        return self.socket.fileno()

    def send(self, value: object, *files: int) -> None:
        """If the other end has gone, the next `receive` says so."""
        with open(_engine.memory_file(), "w+b") as content:
            pickle.dump(value, content)
            content.seek(0)
            passed = [content.fileno(), *files]
            rights = socket.SOL_SOCKET, socket.SCM_RIGHTS, array("i", passed)
            with suppress(ConnectionError):
                self.socket.sendmsg([b"."], [rights], socket.MSG_NOSIGNAL)

    def receive(self) -> tuple[Any, list[int]]:
        """Raises `EOFError` once the other end has gone."""
        files: list[int] = []
        while not files:
            # A reset only says that the other end left something unread. More may follow it.
            with suppress(ConnectionResetError):
                mark, files, _, _ = socket.recv_fds(self.socket, 1, _MOST_FILES)
                if not mark:
                    raise EOFError
        for file in files:
            os.set_inheritable(file, False)
        with open(files[0], "rb") as content:
            return pickle.load(content), files[1:]

    def close(self) -> None:
        self.socket.close()
