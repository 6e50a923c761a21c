"""Fills a module, and submodules made for it, with one function or class per operator."""

import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from . import _absent
from ._errors import suggestion


class Namespace:
    """The functions of one module, by dotted names such as "decoders.image"."""

    def __init__(self, module_name: str, explain: Callable[[str], str] = lambda _: "") -> None:
        """`explain` may say why a name is absent."""
        self._root = sys.modules[module_name]
        self._explain = explain
        self._groups: set[str] = set()
        #: What was added, without aliases.
        self.members: dict[str, Callable[..., Any]] = {}
        _absent.explain_imports_from(self._root)

    def add(self, path: str, function: Callable[..., Any]) -> None:
        module, name = self.make_place(path)
        function.__module__ = module.__name__
        function.__name__ = function.__qualname__ = name
        setattr(module, name, function)
        self.members[path] = function

    def alias(self, path: str, current: str) -> None:
        """Gives the member `current` a second name, if there is such a member."""
        if current in self.members and path not in self.members:
            setattr(*self.make_place(path), self.members[current])

    def make_place(self, path: str) -> tuple[ModuleType, str]:
        """The module that `path` belongs in, which is made if need be, and its name there."""
        *groups, name = path.split(".")
        module = self._root
        for depth, group in enumerate(groups, start=1):
            if group not in vars(module):
                vars(module)[group] = self._make_group(".".join(groups[:depth]))
            module = vars(module)[group]
        return module, name

    def missing(self, path: str) -> AttributeError:
        reason = self._explain(path) or suggestion(path, sorted({*self.members, *self._groups}))
        return AttributeError(f"{self._root.__name__} has no operator '{path}'{reason}")

    def _make_group(self, path: str) -> ModuleType:
        def fail(name: str) -> Any:
            raise self.missing(f"{path}.{name}")

        group = ModuleType(f"{self._root.__name__}.{path}")
        vars(group)["__getattr__"] = fail
        _absent.explain_imports_from(group)
        sys.modules[group.__name__] = group
        self._groups.add(path)
        return group
