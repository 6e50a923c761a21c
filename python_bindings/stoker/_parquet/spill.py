"""A temporary file for decoded rows that do not fit in memory."""

import os
import shutil
import tempfile
import weakref
from collections import deque
from collections.abc import Hashable, Sequence
from typing import Generic, TypeVar

from .. import _native
from .cells import Bytes

Key = TypeVar("Key", bound=Hashable)


def default_folder() -> str:
    """Not /tmp, which is often memory."""
    if "TMPDIR" not in os.environ and os.access("/var/tmp", os.W_OK | os.X_OK):
        return "/var/tmp"
    return tempfile.gettempdir()


class Spill(Generic[Key]):
    """A ring in which new entries overwrite the oldest. The file has no name, so it cannot stay."""

    def __init__(self, folder: str, capacity: int | None) -> None:
        self.folder = folder
        # Other processes, such as the other ranks, may be filling the same disk.
        self._kept_free = shutil.disk_usage(folder).free // 2 if capacity is None else 0
        self.capacity = self._kept_free if capacity is None else capacity
        self._descriptor: int | None = None
        self._entries: deque[tuple[int, Key]] = deque()
        self._next = 0
        self._file_size = 0

    def write(self, key: Key, pieces: Sequence[Bytes]) -> tuple[int | None, list[Key]]:
        """Where the pieces now lie, back to back, if there was room, and what they overwrote."""
        size = sum(piece.size for piece in pieces)
        overwritten: list[Key] = []
        if self._kept_free and self._next + size > self._file_size:
            room = max(shutil.disk_usage(self.folder).free - self._kept_free, 0)
            self.capacity = self._file_size + room
        if size > self.capacity:
            return None, overwritten
        if self._next + size > self.capacity:
            overwritten += self._forget(self._next, self._file_size)
            self._next = 0
        start = self._next
        overwritten += self._forget(start, start + size)
        try:
            self._write_at(start, pieces)
        except OSError:  # The disk is full or read-only. Rows can still be decoded again.
            self.capacity, self._kept_free = start, 0
            return None, overwritten
        self._entries.append((start, key))
        self._next = start + size
        self._file_size = max(self._file_size, self._next)
        return start, overwritten

    def read(self, ranges: Sequence[tuple[int, int]]) -> list[bytes]:
        """The bytes at each offset and size."""
        return [] if self._descriptor is None else _native.read_ranges(self._descriptor, ranges)

    def _forget(self, start: int, stop: int) -> list[Key]:
        keys = []
        while self._entries and start <= self._entries[0][0] < stop:
            keys.append(self._entries.popleft()[1])
        return keys

    def _write_at(self, offset: int, pieces: Sequence[Bytes]) -> None:
        if self._descriptor is None:
            with tempfile.TemporaryFile(prefix="stoker-", dir=self.folder) as file:
                self._descriptor = os.dup(file.fileno())
            weakref.finalize(self, os.close, self._descriptor)
        for piece in pieces:
            rest = piece.data
            while len(rest) > 0:
                count = os.pwrite(self._descriptor, rest, offset)
                rest, offset = rest[count:], offset + count
