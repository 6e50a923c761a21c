"""Writes a file whole or not at all."""

import contextlib
import os
import stat
from collections.abc import Iterator
from typing import BinaryIO

_Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]


def write_whole_file(path: _Path, contents: bytes) -> None:
    with whole_file(path) as file:
        file.write(contents)


@contextlib.contextmanager
def whole_file(path: _Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` if the block ends normally, and else leaves no trace.

    As with `open`, a link is followed, an existing file keeps its permissions, and an `OSError`
    names `path`. A device or a pipe cannot be replaced, so it is written directly.
    """
    name = os.fsdecode(path)
    try:
        mode = os.stat(name).st_mode
    except FileNotFoundError:
        mode = None
    is_special = name.endswith(os.sep) or (mode is not None and not stat.S_ISREG(mode))
    final = os.path.realpath(name)
    # Not derived from the file's own name, which may be as long as a name can be.
    draft = os.path.join(os.path.dirname(final), f".stoker-{os.urandom(8).hex()}.partial")
    try:
        if is_special or not name:
            with open(name, "wb") as file:
                yield file
            return
        if mode is not None:  # Renaming would get round a file's own write protection.
            os.close(os.open(name, os.O_WRONLY))
        with open(draft, "xb") as file:
            if mode is not None:
                with contextlib.suppress(OSError):  # Not every file system has permissions.
                    os.fchmod(file.fileno(), stat.S_IMODE(mode))
            yield file
            file.flush()
            # Some file systems report a full disk only here.
            os.fsync(file.fileno())
        os.replace(draft, final)
    except BaseException as error:
        with contextlib.suppress(OSError):
            os.unlink(draft)
        if isinstance(error, OSError) and error.errno and error.filename in (None, draft):
            raise OSError(error.errno, error.strerror, name) from None
        raise
