"""Turns an exception into what the user needs to see of it."""

import os
import site
import sysconfig
import traceback
from dataclasses import dataclass
from typing import Any

from .. import _errors
from .._text import printable
from ._output import ExitCode

_PACKAGE = _errors._PACKAGE_FOLDER


class Terminated(KeyboardInterrupt):
    """SIGTERM, which takes the paths that Ctrl-C does."""


@dataclass(frozen=True)
class Failure:
    code: ExitCode
    kind: str
    message: str
    #: Empty unless the user's own code, or a fault in Stoker, raised it.
    traceback: str = ""

    def data(self) -> dict[str, Any]:
        return {"type": self.kind, "message": self.message, "traceback": self.traceback or None}

    def text(self) -> str:
        if self.code != ExitCode.FAILURE:
            return f"stoker: {self.message}"
        if not self.traceback:
            return f"stoker: error: {printable(self.message)}"
        return "\n".join(map(printable, f"stoker: error: {self.traceback}".rstrip().split("\n")))


def describe(error: BaseException, context: str = "") -> Failure:
    if isinstance(error, Terminated):
        return Failure(ExitCode.TERMINATED, "Terminated", "terminated")
    if isinstance(error, KeyboardInterrupt):
        return Failure(ExitCode.INTERRUPTED, "Interrupted", "interrupted")
    kind = type(error).__name__
    message = context + without_own_lines(_message(error))
    trace = traceback.TracebackException.from_exception(error)
    if isinstance(error, SyntaxError) or any(_is_users(frame.filename) for frame in trace.stack):
        _keep_users_frames(trace)
    elif isinstance(error, _errors.Error | OSError | MemoryError):
        return Failure(ExitCode.FAILURE, kind, message)
    elif error.__cause__ is not None:  # A worker's traceback comes as text in the cause.
        _keep_users_frames(trace)
    return Failure(ExitCode.FAILURE, kind, message, "".join(trace.format()))


def without_own_lines(message: str) -> str:
    """A message names the line that called its operator. For a folder, the user wrote none."""
    return message.replace(f" ({_errors.calling_line()})", "")


def _message(error: BaseException) -> str:
    if isinstance(error, OSError) and error.strerror:
        has_name = isinstance(error.filename, str | bytes)
        return f'"{os.fsdecode(error.filename)}": {error.strerror}' if has_name else error.strerror
    return str(error) or type(error).__name__


def _is_users(file: str) -> bool:
    libraries = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    return not file.startswith(("<", _PACKAGE, *(folder + os.sep for folder in libraries)))


def _keep_users_frames(trace: traceback.TracebackException | None) -> None:
    """Keeps those from the first of the user's on, but for Stoker's and the importer's."""
    if trace is None:
        return
    first = next(
        (at for at, f in enumerate(trace.stack) if _is_users(f.filename)), len(trace.stack)
    )
    trace.stack[:] = [
        frame
        for frame in trace.stack[first:]
        if not frame.filename.startswith((_PACKAGE, "<frozen"))
    ]
    _keep_users_frames(trace.__cause__)
    _keep_users_frames(trace.__context__)
