"""Turns what `jpeg_index.build` is given into lists of files for the native code."""

import os
from collections.abc import Iterable, Iterator
from typing import Any

from ._errors import ArgumentError

#: A path, and None; or a name for messages, and the contents.
File = tuple[bytes, bytes | None]

# An iterable of contents may be far larger than memory.
_CHUNK_BYTES = 64 << 20


def _contents(item: Any, position: int) -> bytes:
    if isinstance(item, bytes):
        return item
    try:
        view = memoryview(item)
    except (TypeError, ValueError):
        view = None
    if view is None or view.itemsize != 1 or view.ndim != 1:
        raise ArgumentError(
            f"item {position} of 'files' is of type {type(item).__name__}; give a path, or a "
            "file's contents as bytes or a 1-D array of uint8"
        )
    return view.tobytes()


def chunks(items: Iterable[Any]) -> Iterator[tuple[list[File], bool]]:
    """Each list, and whether it is the last."""
    chunk: list[File] = []
    size = 0
    for position, item in enumerate(items):
        if size >= _CHUNK_BYTES:
            yield chunk, False
            chunk, size = [], 0
        if isinstance(item, str | os.PathLike):
            chunk.append((os.fsencode(item), None))
        else:
            contents = _contents(item, position)
            chunk.append((b"item %d" % position, contents))
            size += len(contents)
    yield chunk, True
