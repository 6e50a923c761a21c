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
        self.name = module_name
        self._root = sys.modules[module_name]
        self._explain = explain
        self._groups: set[str] = set()
        self._makers: dict[str, Callable[[], Callable[..., Any]]] = {}
        self._made: dict[str, Callable[..., Any]] = {}
        self._aliases: dict[str, str] = {}
        self._serve(self._root, "")

    @property
    def members(self) -> dict[str, Callable[..., Any]]:
        """What was added, without aliases."""
        return {path: self.find(path) for path in self._makers}

    def add(self, path: str, function: Callable[..., Any]) -> None:
        self.add_lazily(path, lambda: function)
        self.find(path)

    def add_lazily(self, path: str, make: Callable[[], Callable[..., Any]]) -> None:
        """Leaves the making of a member to its first use, since a program uses few of them."""
        self.make_place(path)
        self._makers[path] = make

    def has_room_for(self, path: str) -> bool:
        """Whether adding `path` would replace nothing, and put nothing inside an operator."""
        names = [*self._makers, *self._aliases, *vars(self._root).keys() - self._groups]
        return path not in self._groups and not any(f"{path}.".startswith(f"{n}.") for n in names)

    def alias(self, path: str, current: str) -> None:
        """Gives the member `current` a second name, if there is such a member."""
        if current in self._makers and path not in self._makers:
            self.make_place(path)
            self._aliases[path] = current
            if current in self._made:
                self.find(path)

    def find(self, path: str) -> Callable[..., Any]:
        """The member with that name or alias, which is put into its module."""
        if path not in self._makers and path not in self._aliases:
            raise self.missing(path)
        module, name = self.make_place(path)
        if path in self._aliases:
            function = self.find(self._aliases[path])
        elif path in self._made:
            function = self._made[path]
        else:
            function = self._makers[path]()
            function.__module__ = module.__name__
            function.__name__ = function.__qualname__ = name
            # Another thread may have been faster.
            function = self._made.setdefault(path, function)
        setattr(module, name, function)
        return function

    def make_all(self) -> None:
        for path in [*self._makers, *self._aliases]:
            self.find(path)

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
        reason = self._explain(path) or suggestion(path, sorted({*self._makers, *self._groups}))
        reason = reason or "; if it is a plugin's, call stoker.plugin_manager.load_library first"
        return AttributeError(f"{self._root.__name__} has no operator '{path}'{reason}")

    def _make_group(self, path: str) -> ModuleType:
        group = ModuleType(f"{self._root.__name__}.{path}")
        self._serve(group, f"{path}.")
        sys.modules[group.__name__] = group
        self._groups.add(path)
        return group

    def _serve(self, module: ModuleType, prefix: str) -> None:
        def get(name: str) -> Any:
            if name == "__all__":  # `import *` asks for it, and then takes what is there.
                self.make_all()
            return self.find(prefix + name)

        def names() -> list[str]:
            self.make_all()
            return list(vars(module))

        vars(module).update(__getattr__=get, __dir__=names)
        _absent.explain_imports_from(module)
