"""Exceptions and warnings, and the line of the user's program that they point to."""

import os
import sys
import warnings
from types import FrameType

from . import _native
from ._text import as_unicode

_PACKAGE_FOLDER = os.path.dirname(__file__) + os.sep


class Error(RuntimeError):
    """The base of Stoker's exceptions."""

    __module__ = "stoker"


class ArgumentError(Error, ValueError, TypeError):
    """The program asked for something invalid: a wrong argument, shape, type or order of calls.

    It is each of the built-in types that programs written for DALI catch for such a mistake.
    """

    __module__ = "stoker"


class DataError(Error):
    """One sample's bytes are bad. The next call goes on with the next batch."""

    __module__ = "stoker"


class OutOfMemoryError(Error, MemoryError):
    """Memory could not be had. The process stays usable."""

    __module__ = "stoker"


class GpuError(Error):
    """There is no such GPU or no driver, or CUDA reported a failure."""

    __module__ = "stoker"


class StokerWarning(UserWarning):
    """Something worth knowing that does not stop the work."""

    __module__ = "stoker"


class ResizeWarning(StokerWarning):
    """An `out` tensor that had elements was resized to the result's shape."""

    __module__ = "stoker"


def _calling_frame() -> tuple[FrameType, int]:
    """The innermost frame outside this package, and how far it is above the caller's."""
    frame, depth = sys._getframe(1), 0
    while frame.f_back is not None and frame.f_code.co_filename.startswith(_PACKAGE_FOLDER):
        frame, depth = frame.f_back, depth + 1
    return frame, depth


def calling_line() -> str:
    frame, _ = _calling_frame()
    return f"{frame.f_code.co_filename}:{frame.f_lineno}"


def warn(message: str, category: type[Warning] = StokerWarning) -> None:
    warnings.warn(message, category, stacklevel=_calling_frame()[1] + 1)


def forward_native_warnings() -> None:
    for message, is_resize in _native.take_warnings():
        warn(message, ResizeWarning if is_resize else StokerWarning)


def suggestion(name: str, names: list[str]) -> str:
    """The end of a message about a misspelt name. It is empty if no valid name is close."""
    nearest = _native.nearest_name(as_unicode(name), list(map(as_unicode, names)))
    return f"; did you mean '{nearest}'?" if nearest else ""
