"""Finds the files that a reader's `path` stands for."""

import glob
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from .. import _native
from .._errors import ArgumentError, warn

_NAME = re.compile(r"\.(parquet|parq|pq)(\.(gzip|snappy|zstd|brotli))?$", re.IGNORECASE)
_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://")
_SPLIT = re.compile(
    r"(?<![a-z])(train|test|validation|valid|val|dev|eval|holdout|unsupervised)(?:ing|set)?(?![a-z])"
)
_NUMBERED = re.compile(r"(.*?)(\d+)-of-(\d+)")


def is_url(path: str) -> bool:
    return _URL.match(path) is not None


def list_files(path: Any) -> list[str]:
    """Absolute paths, in the order given. A folder's files are in bytewise order."""
    kinds = (str, bytes, os.PathLike)
    given = list(path) if isinstance(path, Iterable) and not isinstance(path, kinds) else [path]
    if not given or not all(isinstance(item, kinds) and os.fspath(item) for item in given):
        raise ArgumentError(f"'path' must be a path or a list of paths, not {path!r:.80}")
    patterns = [os.fsdecode(item) for item in given]
    if url := next(filter(is_url, patterns), None):
        # The rest of it may hold a password or a signature.
        raise ArgumentError(
            f"'path' is a URL ({url.partition('://')[0]}://...), but Parquet is read only from "
            "local files; download them first, such as with `hf download` or `aws s3 sync`"
        )
    return [file for pattern in patterns for file in _files_of(pattern)]


def _files_of(pattern: str) -> list[str]:
    files = []
    paths = [os.fsencode(item) for item in _across_folders(pattern)]
    for found in _native.expand_paths("path", paths):
        files += _list_folder(found) if os.path.isdir(found) else [found]
    if "*" in pattern or os.path.isdir(pattern):
        files = list(dict.fromkeys(files))
        # A pattern such as "train-0000*" asks for a part.
        if os.path.isdir(pattern) or not re.search(r"[0-9[{]", os.path.basename(pattern)):
            _check_numbering(files)
    return files


def _across_folders(pattern: str) -> list[str]:
    """Expands wildcards that are above the last part, as in "data/**/train-*.parquet"."""
    folder = os.path.dirname(pattern)
    if glob.escape(folder) == folder or os.path.isdir(folder):
        return [pattern]
    found = [
        match
        for match in sorted(glob.glob(pattern, recursive=True), key=os.fsencode)
        if not any(part.startswith("_") for part in set(match.split("/")) - set(pattern.split("/")))
    ]
    if not found:
        braces = ", and give a list instead of braces" if "{" in pattern else ""
        raise ArgumentError(f"'path': no file matches \"{pattern}\"; check the pattern{braces}")
    return found


def _check_numbering(files: list[str]) -> None:
    """Names such as "train-00001-of-00003" say how many there should be."""
    matches = filter(None, map(_NUMBERED.match, files))
    for (start, total), count in Counter((match[1], match[3]) for match in matches).items():
        if count < int(total):
            _warn(
                f'only {count} of the {int(total)} files "{start}*-of-{total}" are there; if that '
                "is a partial download, fetch the rest"
            )


def _warn(message: str) -> None:
    warn(f"readers.parquet: {message}")


def _list_folder(folder: str) -> list[str]:
    if os.path.isdir(os.path.join(folder, "_delta_log")):
        raise ArgumentError(
            f'"{folder}" is a Delta table, whose files also hold deleted rows; give the list of '
            "its current files"
        )
    try:
        everything = sorted(_walk(folder, "", set()), key=os.fsencode)
    except OSError as error:
        raise ArgumentError(f'cannot list "{error.filename}": {error.strerror}') from None
    names = list(filter(_NAME.search, everything))
    others = [n for n in everything if not _NAME.search(n) and not n.endswith((".md", ".json"))]
    if names and others:
        _warn(f'passes over {len(others)} other file(s) in "{folder}", such as "{others[0]}"')
    if not names:
        raise ArgumentError(f'the folder "{folder}" holds no .parquet file, at any depth')
    splits = {found[0]: name for name in names[::-1] if (found := _SPLIT.findall(name.lower()))}
    if len(splits) > 1:
        *_, other, first = sorted(splits.values(), reverse=True)
        raise ArgumentError(
            f'the folder "{folder}" holds several splits, such as "{first}" and "{other}"; choose '
            'one by its folder or by a pattern such as "train-*.parquet", or list the files'
        )
    return [os.path.join(folder, name) for name in names]


def _walk(root: str, below: str, seen: set[tuple[int, int]]) -> Iterator[str]:
    """Spark marks what is not data with an underscore, as in _SUCCESS and _temporary."""
    folder = os.path.join(root, below)
    status = os.stat(folder)
    if (status.st_dev, status.st_ino) in seen:
        return
    seen.add((status.st_dev, status.st_ino))
    for name in sorted(os.listdir(folder)):
        if name.startswith((".", "_")):
            continue
        if os.path.isdir(os.path.join(folder, name)):
            yield from _walk(root, os.path.join(below, name), seen)
        else:
            yield os.path.join(below, name)
