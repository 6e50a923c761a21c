"""Text for people, in which a name from the user's data is only ever text."""

import functools
import re
import reprlib
from collections.abc import Callable
from typing import Any, TypeVar

_Shown = TypeVar("_Shown")

# How Python holds the bytes of a file name that are not UTF-8.
_STRAY_BYTE = re.compile("[\udc80-\udcff]")


def as_unicode(text: str) -> str:
    return _STRAY_BYTE.sub(lambda found: f"\\x{ord(found[0]) & 0xFF:02x}", text)


def printable(text: str) -> str:
    """One line, with an escape in place of each character that a terminal would act on."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in as_unicode(text))


def shortened(text: str, limit: int = 80) -> str:
    """`printable`, and without its middle if it is longer than `limit`."""
    text = printable(text)
    kept = max(limit - 3, 2)
    return text if len(text) <= limit else f"{text[: kept // 2]}...{text[kept // 2 - kept :]}"


def counted(count: int, noun: str) -> str:
    plural = "es" if noun.endswith(("s", "ch")) else "s"
    return f"{count:,} {noun}{'' if count == 1 else plural}"


def brief(value: Any) -> str:
    """A `repr` of one short line, however large the value, and even if its own `repr` fails."""
    limits = reprlib.Repr()
    limits.maxstring = limits.maxother = 80
    limits.maxlist = limits.maxtuple = 8
    limits.maxlevel = 2
    return shortened(limits.repr(value), 160)


def never_raises(describe: Callable[[_Shown], str]) -> Callable[[_Shown], str]:
    """For a `__repr__`, which debuggers and tracebacks call even on an object that is half made."""

    @functools.wraps(describe)
    def guarded(self: _Shown) -> str:
        try:
            return describe(self)
        except Exception:
            return object.__repr__(self)

    return guarded
