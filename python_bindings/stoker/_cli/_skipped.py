"""Finds the files in a folder that its reader does not take as images."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from ._target import IMAGE_PATTERNS

_ENDINGS = tuple(pattern.removeprefix("*") for pattern in IMAGE_PATTERNS)


class Skipped(NamedTuple):
    file: str
    reason: str


def find(folder: str | None) -> list[Skipped] | None:
    """None unless it is a local folder. Like the reader, this ignores hidden names and clutter."""
    if folder is None or not os.path.isdir(folder):
        return None
    root = os.path.abspath(folder)
    entered = {_identity(root)}
    above = os.path.realpath(root)
    while above != (above := os.path.dirname(above)):
        entered.add(_identity(above))
    entries = _entries(root)
    has_classes = any(_is_folder(each) and _identity(each.path) not in entered for each in entries)
    loose = {entry.path for entry in entries} if has_classes else set()
    found = []
    for path in _files(entries, entered):
        if not path.lower().endswith(_ENDINGS):
            found.append(Skipped(path, "not named as an image"))
        elif path in loose:
            found.append(Skipped(path, "not in a class folder"))
    return found


def _files(entries: list[os.DirEntry[str]], entered: set[tuple[int, int]]) -> Iterator[str]:
    pending = entries[::-1]
    while pending:
        entry = pending.pop()
        if not _is_folder(entry):
            yield entry.path
        elif (identity := _identity(entry.path)) not in entered:
            entered.add(identity)
            pending += _entries(entry.path)[::-1]


def _entries(folder: str) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as listing:
        kept = [e for e in listing if e.name[0] != "." and e.name not in ("__MACOSX", "Thumbs.db")]
    return sorted(kept, key=lambda entry: os.fsencode(entry.name))


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # A link that leads to itself.
        return False


def _identity(path: str) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_dev, status.st_ino
