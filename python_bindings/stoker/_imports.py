"""Runs code once the program has imported a library, without importing that for it."""

import importlib
import importlib.machinery
import sys
from collections.abc import Callable, Sequence
from types import ModuleType

_actions: dict[str, Callable[[], None]] = {}


def when_imported(name: str, action: Callable[[], None]) -> None:
    """Calls `action` now if the top-level module is there, and else at the end of its import."""
    if sys.modules.get(name) is not None:
        importlib.import_module(name)  # Waits, if another thread is still importing it.
        action()
        return
    _actions[name] = action
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)


class _Finder:
    """Leaves the finding to the other finders, and only extends their result."""

    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if name not in _actions:
            return None
        others = (finder for finder in sys.meta_path if finder is not _Finder)
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        if spec is not None and type(spec.loader) is importlib.machinery.SourceFileLoader:
            spec.loader = _Loader(name, spec.loader.path)
        return spec


class _Loader(importlib.machinery.SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        if (action := _actions.pop(self.name, None)) is not None:
            action()
