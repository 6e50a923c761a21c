"""Opens Parquet files, and says what is wrong with bad ones."""

import contextlib
import errno
import os
import stat
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from .. import _native
from .._errors import DataError, Error, OutOfMemoryError

# Pages are read through a buffer, so that a huge row group is never in memory whole.
_BUFFER_BYTES = 1 << 20
_HEAD_BYTES = 1024
_ARROW_MAGICS = (b"ARROW1", b"\xff\xff\xff\xff")


class DamageError(DataError):
    """The fault is in the file's bytes, so trying again would not help."""


@dataclass(frozen=True, slots=True)
class File:
    """A file as it was when this was made. It keeps nothing open."""

    path: str
    size: int
    modified: int

    @staticmethod
    def at(path: str) -> "File":
        try:
            status = os.stat(path)
        except OSError as error:
            raise DataError(f'cannot read "{path}": {error.strerror}') from None
        if not stat.S_ISREG(status.st_mode):
            raise DataError(f'cannot read "{path}": it is not a regular file')
        return File(path, status.st_size, status.st_mtime_ns)

    def check_unchanged(self) -> None:
        if File.at(self.path) != self:
            raise DataError(
                f'cannot read "{self.path}": it changed while it was being read, since the '
                "pipeline was defined; wait until it is completely written, and start again"
            )

    @contextlib.contextmanager
    def open(self, footer: Any = None) -> Iterator[Any]:
        """A `ParquetFile`. Whatever Arrow finds wrong meanwhile becomes a `DataError`."""
        self.check_unchanged()
        try:
            with pa.OSFile(os.fsencode(self.path)) as stream:
                yield pq.ParquetFile(
                    stream,
                    metadata=footer,
                    buffer_size=_BUFFER_BYTES,
                    pre_buffer=False,
                    page_checksum_verification=True,
                )
        except Error:
            raise
        except MemoryError as error:
            raise OutOfMemoryError(f'cannot read "{self.path}": {error}') from None
        except (pa.ArrowException, OSError, ValueError) as error:
            code = getattr(error, "errno", None)
            # These are no fault of the file, so they must not pass for bad samples.
            if code in (errno.EMFILE, errno.ENFILE):
                raise Error(
                    f'cannot open "{self.path}": {os.strerror(code)}; raise `ulimit -n`'
                ) from None
            self.check_unchanged()
            if code:
                raise DataError(f'cannot read "{self.path}": {os.strerror(code)}') from None
            raise DamageError(f'cannot read "{self.path}": {self._diagnose(error)}') from None

    def _diagnose(self, error: Exception) -> str:
        with open(self.path, "rb") as stream:
            head = stream.read(_HEAD_BYTES)
            stream.seek(max(self.size - 4, 4))
            tail = stream.read()
        if tail == b"PARE":
            return "it is encrypted, which is not supported"
        if head.startswith(_ARROW_MAGICS):
            return (
                "the file is in Arrow's own format, not Parquet; give what `load_from_disk` or "
                "`load_dataset` returns to readers.dataset"
            )
        if not head.startswith(b"PAR1"):
            return _native.explain_wrong_content(head, "a Parquet file")
        if tail != b"PAR1":
            return (
                f"it ends after {self.size} bytes, without Parquet's footer; if it is a partial "
                "download, fetch it again"
            )
        detail = "".join(c if c.isprintable() else " " for c in str(error)).strip()
        return f"it is damaged, or uses what this pyarrow lacks ({detail:.300}); fetch it again"


def read_batches(parquet: Any, group: int, columns: Sequence[str], rows: int) -> Iterator[Any]:
    """A row group, as batches of exactly `rows` but for the last."""
    held: list[Any] = []
    for batch in parquet.iter_batches(rows, [group], columns, use_threads=False):
        held.append(batch)
        # Arrow splits a batch where a dictionary ends.
        if sum(map(len, held)) >= rows:
            yield _joined(held)
            held = []
    if held:
        yield _joined(held)


def _joined(batches: list[Any]) -> Any:
    if len(batches) == 1:
        return batches[0]
    return pa.Table.from_batches(batches).combine_chunks().to_batches()[0]
