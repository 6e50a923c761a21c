"""What a subcommand gives back, and how that reaches standard output."""

import contextlib
import enum
import json
import math
import os
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TextIO

#: Goes up when a key of the JSON output is removed or changes its meaning.
_JSON_VERSION = 1
# How Python holds the bytes of a file name that are not UTF-8.
_STRAY_BYTE = re.compile("[\udc80-\udcff]")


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


def printable(text: str) -> str:
    """One line, with an escape in place of each character that a terminal would act on."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in _as_unicode(text))


def counted(count: int, noun: str) -> str:
    plural = "es" if noun.endswith(("s", "ch")) else "s"
    return f"{count:,} {noun}{'' if count == 1 else plural}"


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


def _as_unicode(text: str) -> str:
    return _STRAY_BYTE.sub(lambda found: f"\\x{ord(found[0]) & 0xFF:02x}", text)


def _strict(value: Any) -> Any:
    """Without what only Python's JSON parser accepts: NaN, infinities and lone surrogates."""
    if hasattr(value, "tolist"):  # NumPy's arrays and scalars.
        value = value.tolist()
    if isinstance(value, dict):
        return {_strict(key): _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    if isinstance(value, str | os.PathLike):
        return _as_unicode(os.fsdecode(value)).encode(errors="backslashreplace").decode()
    return None if isinstance(value, float) and not math.isfinite(value) else value
