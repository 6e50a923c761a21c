"""Fills a module, and submodules made for it, with one function per operator."""

import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from ._errors import suggestion


class Namespace:
    """The functions of one module, by dotted names such as "decoders.image"."""

    def __init__(self, module_name: str, explain: Callable[[str], str] = lambda _: "") -> None:
        """`explain` may say why a name is absent."""
        self._root = sys.modules[module_name]
        self._explain = explain
        self._names: set[str] = set()

    def add(self, path: str, function: Callable[..., Any]) -> None:
        *groups, name = path.split(".")
        module = self._root
        for depth, group in enumerate(groups, start=1):
            if group not in vars(module):
                vars(module)[group] = self._make_group(".".join(groups[:depth]))
            module = vars(module)[group]
        function.__module__ = module.__name__
        function.__name__ = function.__qualname__ = name
        setattr(module, name, function)
        self._names.add(path)

    def missing(self, path: str) -> AttributeError:
        reason = self._explain(path) or suggestion(path, sorted(self._names))
        return AttributeError(f"{self._root.__name__} has no operator '{path}'{reason}")

    def _make_group(self, path: str) -> ModuleType:
        def fail(name: str) -> Any:
            raise self.missing(f"{path}.{name}")

        group = ModuleType(f"{self._root.__name__}.{path}")
        vars(group)["__getattr__"] = fail
        sys.modules[group.__name__] = group
        self._names.add(path)
        return group
