"""The settings, the status and the building of the JPEG index."""

import numbers
import os
import sys
from collections.abc import Iterable, Sized
from dataclasses import dataclass, field
from pathlib import Path
from types import EllipsisType
from typing import Any

from . import _jpeg_sources, _native
from ._errors import ArgumentError, forward_native_warnings, warn
from ._progress import ProgressBar


@dataclass(frozen=True, kw_only=True)
class Status:
    """The settings, and how much they hold."""

    __module__ = "stoker.jpeg_index"

    memory_budget: int
    memory_bytes: int
    memory_files: int
    directory: Path | None
    directory_bytes: int
    directory_files: int


@dataclass(frozen=True, kw_only=True)
class BadFile:
    """A file that cannot be read or decoded."""

    __module__ = "stoker.jpeg_index"

    #: Among the files that were given or found.
    position: int
    #: Names the file.
    reason: str


@dataclass(kw_only=True)
class BuildReport:
    """What `build` did. Each file is counted once."""

    __module__ = "stoker.jpeg_index"

    indexed: int = 0
    already_indexed: int = 0
    #: Sound, but the directory could not be written or, without one, the memory was full.
    not_kept: int = 0
    #: Images in other formats, which need no index.
    not_jpeg: int = 0
    bad_files: list[BadFile] = field(default_factory=list)

    def __str__(self) -> str:
        return (
            f"{self.indexed} indexed, {self.already_indexed} already indexed, "
            f"{self.not_kept} not kept, {self.not_jpeg} not JPEG, {len(self.bad_files)} bad"
        )


def _is_integer(value: Any, low: int, high: int) -> bool:
    is_whole = isinstance(value, numbers.Integral) and not isinstance(value, bool)
    return is_whole and low <= value <= high


def configure(
    *,
    memory_budget: int | EllipsisType = ...,
    directory: str | os.PathLike[str] | EllipsisType | None = ...,
) -> None:
    """Changes the settings that are given, for the whole process.

    Args:
        memory_budget: Bytes for indexes, 1 GiB by default. If more are in use, all are freed.
        directory: Where processes share and keep indexes, or None. It is made when first written.
            Trouble with it costs only speed, and gives one warning.
    """
    if memory_budget is not ... and not _is_integer(memory_budget, 0, sys.maxsize):
        raise ArgumentError(
            f"'memory_budget' is {memory_budget!r}; give a whole number of bytes, such as "
            "2 * 2**30, or 0 to keep nothing in memory"
        )
    if directory is None:
        _native.set_jpeg_index_directory(b"")
    elif directory is not ...:
        if not isinstance(directory, str | os.PathLike) or not os.fspath(directory):
            raise ArgumentError(f"'directory' is {directory!r}; give a path, or None for none")
        _native.set_jpeg_index_directory(os.fsencode(directory))
    if memory_budget is not ...:
        _native.set_jpeg_index_memory_budget(int(memory_budget))
    forward_native_warnings()


def status() -> Status:
    """The present settings and use. Indexes that await `flush` are not yet in the directory's."""
    budget, used, files, directory, stored_bytes, stored_files = _native.jpeg_index_status()
    forward_native_warnings()
    return Status(
        memory_budget=budget,
        memory_bytes=used,
        memory_files=files,
        directory=Path(directory) if directory else None,
        directory_bytes=stored_bytes,
        directory_files=stored_files,
    )


def flush() -> None:
    """Writes the indexes that are queued for the directory.

    That also happens twice a second, and at exit. So it is needed only before `os._exit`, or
    before another process counts on them.
    """
    _native.flush_jpeg_index()
    forward_native_warnings()


def build(
    files: str | os.PathLike[str] | Iterable[Any],
    *,
    num_threads: int | None = None,
    progress: bool = True,
) -> BuildReport:
    """Indexes files ahead of time: into the directory if there is one, and otherwise into memory.

    What is there already is skipped. Ctrl-C stops it, and keeps what is done.

    Args:
        files: A folder, for the *.jpg and *.jpeg files anywhere under it; one file; or an iterable
            of paths, or of files' contents as bytes or arrays of uint8.
        num_threads: By default, the CPUs that this process may use.
        progress: Whether to show a bar on standard error.
    """
    if num_threads is not None and not _is_integer(num_threads, 1, 4096):
        raise ArgumentError(f"'num_threads' is {num_threads!r}; give 1 to 4096, or None")
    if not isinstance(progress, bool):
        raise ArgumentError(f"'progress' is {progress!r}; give True or False")
    is_contents = isinstance(files, bytes | bytearray | memoryview)
    if is_contents or not isinstance(files, os.PathLike | Iterable):
        raise ArgumentError(
            f"'files' is of type {type(files).__name__}; give a folder, or a list of paths or of "
            "files' contents"
        )

    bar = ProgressBar("Indexing JPEG files", "files", is_shown=progress)
    run = _Build(int(num_threads or 0), bar)
    try:
        if isinstance(files, str | os.PathLike):
            run.add(os.fsencode(files), is_last=True)
        else:
            run.total = len(files) if isinstance(files, Sized) else None
            for chunk, is_last in _jpeg_sources.chunks(files):
                run.add(chunk, is_last)
    finally:
        bar.close()
    if status().directory is None and run.report.not_kept:
        warn(
            f"{run.report.not_kept} JPEG indexes did not fit in memory; give jpeg_index.configure "
            "a 'directory', or a larger 'memory_budget'"
        )
    return run.report


class _Build:
    """Adds up the reports and the progress of several native builds."""

    def __init__(self, num_threads: int, bar: ProgressBar) -> None:
        self._num_threads = num_threads
        self._bar = bar
        self.report = BuildReport()
        self.done = 0
        self.total: int | None = None

    def add(self, files: bytes | list[_jpeg_sources.File], is_last: bool) -> None:
        before = self.done

        def show(done: int, total: int) -> None:
            self.done = before + done
            if is_last and total >= 0:
                self.total = before + total
            if self.done:
                self._bar.update(self.done, self.total)

        indexed, known, lost, others, bad = _native.build_jpeg_index(files, self._num_threads, show)
        self.report.indexed += indexed
        self.report.already_indexed += known
        self.report.not_kept += lost
        self.report.not_jpeg += others
        self.report.bad_files += [BadFile(position=before + at, reason=why) for at, why in bad]
