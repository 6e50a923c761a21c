"""Loads operators that were built outside Stoker."""

import os as _os

from . import _absent, _options, _plugins

__all__ = ["load_library"]


def load_library(library_path: str | _os.PathLike[str], global_symbols: bool = False) -> None:
    """Loads a plugin, whose operators then appear in `fn`, `ops` and `eager`.

    Workers that start later have them too. Loading a plugin again changes nothing, and none is ever
    unloaded.

    Args:
        library_path: A shared library with `STOKER_PLUGIN`. It is not searched for.
        global_symbols: Lets libraries that are loaded later use its symbols.

    Raises:
        ArgumentError: It is not a plugin for this release, or a name is taken. Nothing is added.
    """
    _plugins.load(_options.path("library_path", library_path), bool(global_symbols))


__getattr__ = _absent.module_getattr(__name__)
