"""Finds the files that a reader's `path` stands for."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from typing import Any

from .. import _native
from .._errors import ArgumentError

_EXTENSIONS = (".parquet", ".parq", ".pq")
_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://")
_SPLIT = re.compile(r"(?<![a-z])(train|test|validation|valid|val|dev)(?![a-z])")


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
    files = []
    patterns = [match for pattern in patterns for match in _across_folders(pattern)]
    for found in _native.expand_paths("path", [os.fsencode(item) for item in patterns]):
        files += _list_folder(found) if os.path.isdir(found) else [found]
    return files


def _across_folders(pattern: str) -> list[str]:
    """Expands wildcards that are above the last part, as in "data/**/train-*.parquet"."""
    folder = os.path.dirname(pattern)
    if glob.escape(folder) == folder or os.path.isdir(folder):
        return [pattern]
    if not (found := sorted(glob.glob(pattern, recursive=True), key=os.fsencode)):
        raise ArgumentError(f"'path': no file matches \"{pattern}\"; check the pattern")
    return found


def _list_folder(folder: str) -> list[str]:
    try:
        names = sorted(_walk(folder, "", set()), key=os.fsencode)
    except OSError as error:
        raise ArgumentError(f'cannot list "{error.filename}": {error.strerror}') from None
    if not names:
        raise ArgumentError(f'the folder "{folder}" holds no .parquet file, at any depth')
    splits = {found[-1]: name for name in names[::-1] if (found := _SPLIT.findall(name.lower()))}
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
        elif name.lower().endswith(_EXTENSIONS):
            yield os.path.join(below, name)
