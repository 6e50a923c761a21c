"""Explains a name that DALI has and Stoker lacks, however a program comes to use it."""

import sys
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any, NoReturn

from . import _dali_names

_LACKS = "DALI has it, but Stoker does not"


def explain(path: str) -> str:
    """The end of a message about a missing path below the package. Empty if DALI lacks it too."""
    module, _, name = path.partition(".")
    advice = _dali_names.OTHER_ALTERNATIVES.get(path)
    if advice is None and module in ("fn", "ops"):
        for operator in (*_dali_names.OPERATORS, *_dali_names.OLD_NAMES):
            if name == (operator if module == "fn" else _dali_names.class_path(operator)):
                advice = _dali_names.alternative(operator)
    return "" if advice is None else f": {_LACKS}; {advice.replace('`', '')}"


def module_getattr(module_name: str) -> Callable[[str], Any]:
    """A `__getattr__` for one of Stoker's modules, which explains what that lacks."""
    explain_imports_from(sys.modules[module_name])

    def refuse(name: str) -> NoReturn:
        ending = explain(f"{module_name}.{name}".removeprefix("stoker."))
        raise AttributeError(f"module '{module_name}' has no attribute '{name}'{ending}")

    return refuse


def explain_imports_from(module: ModuleType) -> None:
    """Makes the module a package, since only then does `from module import x` ask the finders.

    Python discards the message of the module's own `AttributeError`.
    """
    vars(module).setdefault("__path__", [])


class Attribute:
    """Stands in a class for one of DALI's methods or properties. `hasattr` is false for it."""

    def __init__(self, path: str) -> None:
        self._path = path

    def __get__(self, instance: object, owner: type | None = None) -> NoReturn:
        raise AttributeError(f"there is no {self._path}{explain(self._path)}")


class _Finder:
    """Comes last, so it is asked only for what does not exist."""

    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> None:
        package, _, below = name.partition(".")
        if package == "stoker" and (ending := explain(below)):
            # With `name`, a from-import would put its own message in place of this one.
            raise ModuleNotFoundError(f"cannot import {name}{ending}")


sys.meta_path.append(_Finder)
