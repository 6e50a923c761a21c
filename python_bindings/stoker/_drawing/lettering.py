"""Writes names on pictures, in whatever script they have."""

import contextlib
import functools
from typing import Any

from PIL import ImageFont

from .._text import printable

# Pillow's own font has little more than ASCII, so the system's are tried after it.
_FALLBACKS = ("DejaVuSans.ttf", "NotoSansCJK-Regular.ttc", "wqy-microhei.ttc")
_NO_CHARACTER = "\uffff"


def fit(text: str, size: int, width: float) -> tuple[str, Any]:
    """One line that is at most `width` wide, and a font that has all of its characters.

    A longer text loses its middle. A character that no font has is written as its escape.
    """
    text = printable(text if len(text) <= 400 else text[:200] + text[-200:])
    fonts = _fonts(size, with_fallbacks=not text.isascii())
    font = max(fonts, key=lambda font: sum(_has(font, character) for character in set(text)))
    text = "".join(c if _has(font, c) else ascii(c)[1:-1] for c in text)
    shown, kept = text, len(text)
    while kept > 0 and (length := font.getlength(shown)) > width:
        kept = max(min(kept - 1, int(kept * width / length) + 2), 0)
        shown = f"{text[: (kept + 1) // 2]}...{text[len(text) - kept // 2 :]}"
    return shown, font


@functools.cache
def _fonts(size: int, with_fallbacks: bool) -> list[Any]:
    fonts: list[Any] = [ImageFont.load_default(size)]
    for name in _FALLBACKS if with_fallbacks else ():
        with contextlib.suppress(OSError, ImportError):
            fonts.append(ImageFont.truetype(name, size))
    return fonts


@functools.lru_cache(maxsize=4096)
def _has(font: Any, character: str) -> bool:
    """A font draws every character that it lacks alike."""
    if character.isascii():
        return True
    return bytes(font.getmask(character)) != bytes(font.getmask(_NO_CHARACTER))
