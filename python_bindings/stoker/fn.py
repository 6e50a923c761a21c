"""The operators, as functions that add nodes to a graph.

They are generated from the C++ schemas: `help(fn.resize)` describes one. A list of nodes in place
of an input applies the operator to each, with the same random numbers, and returns a list.
"""

import sys as _sys
from types import ModuleType as _ModuleType
from typing import Any as _Any

from . import _errors, _native, _operator_functions
from ._external_source import external_source as external_source


def _missing(prefix: str, name: str) -> AttributeError:
    operators = [known for known in _native.operator_names() if not known.startswith("_")]
    wanted = f"{prefix}{name}"
    names = sorted({*operators, *(known.rpartition(".")[0] for known in operators)} - {""})
    return AttributeError(f"there is no operator '{wanted}'{_errors.suggestion(wanted, names)}")


class _Group(_ModuleType):
    def __getattr__(self, name: str) -> _Any:
        raise _missing(self.__name__.removeprefix(f"{__name__}.") + ".", name)


def __getattr__(name: str) -> _Any:
    raise _missing("", name)


def _add(operator: str) -> None:
    *groups, name = operator.split(".")
    module = _sys.modules[__name__]
    for group in groups:
        path = f"{module.__name__}.{group}"
        if group not in vars(module):
            _sys.modules[path] = vars(module)[group] = _Group(path)
        module = vars(module)[group]
    if name not in vars(module):
        function = _operator_functions.make_function(_native.describe_operator(operator))
        function.__module__ = module.__name__
        setattr(module, name, function)


for _operator in _native.operator_names():
    if not _operator.startswith("_"):
        _add(_operator)
