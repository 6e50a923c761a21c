"""What a subcommand gives back, and how that reaches standard output."""

import contextlib
import enum
import io
import json
import math
import os
import stat
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TextIO

from .._text import as_unicode

#: Goes up when a key of the JSON output is removed or changes its meaning.
_JSON_VERSION = 1


class ExitCode(enum.IntEnum):
    SUCCESS = 0
    BAD_SAMPLES = 1
    FAILURE = 2
    # As a shell reports a process that the signal has ended.
    INTERRUPTED = 130
    PIPE_CLOSED = 141
    TERMINATED = 143


@dataclass(frozen=True)
class Result:
    #: The keys of the JSON object.
    data: dict[str, Any]
    #: The same for people. Each is made `printable`, so a newline inside one does not end it.
    lines: Sequence[str]
    found_bad_samples: bool = False


def as_json(command: str | None, data: dict[str, Any], warnings: Sequence[str]) -> str:
    whole = {"version": _JSON_VERSION, "command": command, **data, "warnings": warnings}
    return json.dumps(_strict(whole), indent=2, allow_nan=False) + "\n"


@contextlib.contextmanager
def take_standard_output() -> Iterator[TextIO]:
    """Gives the real standard output, and sends all else that is printed to standard error.

    That lasts until the process ends, and covers native code, workers and `atexit` functions.
    """
    for number in range(3):
        try:
            os.fstat(number)
        except OSError:  # It is closed, so the next file to be opened would take its place.
            os.set_inheritable(os.open(os.devnull, os.O_RDWR), True)
    encoding = getattr(sys.stdout, "encoding", None)
    out = open(os.dup(1), "w", encoding=encoding, errors="backslashreplace")  # noqa: SIM115
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    try:
        yield out
    finally:
        with contextlib.suppress(OSError):  # A failure to write has been reported.
            out.close()
        _drop_unwritable_messages()


def _drop_unwritable_messages() -> None:
    """Python would try them again as it exits, and replace the exit code with 120."""
    try:
        if sys.stderr is not None:
            sys.stderr.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)


def write_whole(out: TextIO, text: str) -> None:
    """If `out` is a file on a disk that fills, takes back the part that was written."""
    try:
        before = os.fstat(out.fileno())
    except io.UnsupportedOperation:
        before = None
    if before is None or not stat.S_ISREG(before.st_mode):
        out.write(text)
        out.flush()
        return
    data = memoryview(text.encode(out.encoding, "backslashreplace"))
    written = 0
    try:
        while written < len(data):
            written += os.write(out.fileno(), data[written:])
    except BaseException:
        with contextlib.suppress(OSError):
            # Unless it is a log to which another process has added meanwhile.
            if os.fstat(out.fileno()).st_size == before.st_size + written:
                os.ftruncate(out.fileno(), before.st_size)
                os.lseek(out.fileno(), before.st_size, os.SEEK_SET)
        raise


def _strict(value: Any) -> Any:
    """Without what only Python's JSON parser accepts: NaN, infinities and lone surrogates."""
    if hasattr(value, "tolist"):  # NumPy's arrays and scalars.
        value = value.tolist()
    if isinstance(value, dict):
        return {_strict(key): _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    if isinstance(value, str | os.PathLike):
        return as_unicode(os.fsdecode(value)).encode(errors="backslashreplace").decode()
    return None if isinstance(value, float) and not math.isfinite(value) else value
