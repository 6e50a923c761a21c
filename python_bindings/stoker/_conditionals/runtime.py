"""What rewritten functions call."""

import functools
import operator
import sys
import sysconfig
import types
from collections.abc import Callable, MutableMapping
from typing import Any

from .. import _graph
from .._graph import DataNode
from . import places
from .branches import Conditional, choose
from .recompile import MARK, recompiled

__all__ = [
    "both",
    "choose",
    "converted",
    "depth",
    "either",
    "negate",
    "split",
    "unwind",
    "watch",
    "watched",
]

_LEFT_ALONE = {"PIL", "cv2", "jax", "numpy", "pandas", "scipy", "stoker", "tensorflow", "torch"}
_STANDARD_LIBRARY = (sysconfig.get_path("stdlib"), "<frozen")
#: The attribute that `do_not_convert` sets.
UNCONVERTED = "_stoker_do_not_convert"


class _Plain:
    """Stands in for a `Conditional` whose condition is no node."""

    def __init__(self, holds: bool) -> None:
        self._holds = holds

    def then(self) -> bool:
        return self._holds

    def otherwise(self) -> bool:
        return not self._holds

    def join(self) -> None:
        pass

    def forbid(self, statement: str) -> None:
        pass


def split(condition: Any, assigned: Callable[[], Any]) -> Conditional | _Plain:
    """Starts an `if` statement. `assigned` reads the variables that its branches may change."""
    if isinstance(condition, DataNode):
        return Conditional(condition, places.named_by(assigned))
    return _Plain(bool(condition))


def negate(value: Any) -> Any:
    return _graph.call("_if", [value], {})[1] if isinstance(value, DataNode) else not value


def both(first: Any, second: Callable[[], Any], is_test: bool) -> Any:
    """`first and second()`. For a test it is a bool, so the nodes need not agree in dtype."""
    if not isinstance(first, DataNode):
        return first and second()
    if is_test:
        return choose(first, lambda: _truth(second()), lambda: False)
    return choose(first, second, lambda: first)


def either(first: Any, second: Callable[[], Any], is_test: bool) -> Any:
    if not isinstance(first, DataNode):
        return first or second()
    if is_test:
        return choose(first, lambda: True, lambda: _truth(second()))
    return choose(first, lambda: first, second)


def _truth(value: Any) -> Any:
    return _graph.call("_if", [value], {})[0] if isinstance(value, DataNode) else bool(value)


def depth() -> int:
    return len(_graph.scopes.conditionals)


def unwind(to_depth: int) -> None:
    """Leaves the branches that an exception came out of."""
    del _graph.scopes.conditionals[to_depth:]


def watch(assigned: Callable[[], Any]) -> None:
    """For the `global` and `nonlocal` variables of a function that is called in a branch."""
    for place in places.named_by(assigned):
        _watch(place)


def _watch(place: places.Place) -> None:
    for conditional in _graph.scopes.conditionals:
        conditional.watch(place)


class _Watched:
    """Passes assignments to attributes and items on, having told the open conditionals."""

    def __init__(self, target: Any) -> None:
        object.__setattr__(self, "target", target)

    def __getattribute__(self, name: str) -> Any:
        return getattr(_target_of(self), name)

    def __setattr__(self, name: str, value: Any) -> None:
        _watch(places.Attribute(_target_of(self), name))
        setattr(_target_of(self), name, value)

    def __getitem__(self, key: Any) -> Any:
        return _target_of(self)[key]

    def __setitem__(self, key: Any, value: Any) -> None:
        target = _target_of(self)
        if isinstance(target, MutableMapping):
            _watch(places.Item(target, key))
        elif isinstance(target, list):
            indices = range(len(target))[key if isinstance(key, slice) else operator.index(key)]
            for index in indices if isinstance(indices, range) else [indices]:
                _watch(places.Item(target, index))
        target[key] = value


def _target_of(watched: _Watched) -> Any:
    return object.__getattribute__(watched, "target")


def watched(target: Any) -> Any:
    """What to assign an attribute or item of, in the place of `target`."""
    return _Watched(target) if _graph.scopes.conditionals else target


def converted(callee: Any) -> Any:
    """What to call in the place of `callee`, so that it too may branch on nodes."""
    if isinstance(callee, types.FunctionType):
        return callee if _is_left_alone(callee) else _rewritten(callee)
    if isinstance(callee, types.MethodType):
        return types.MethodType(converted(callee.__func__), callee.__self__)
    if type(callee) is functools.partial:
        return functools.partial(converted(callee.func), *callee.args, **callee.keywords)
    if callee is map:
        return lambda function, *more, **options: map(converted(function), *more, **options)
    if callee is setattr:
        return lambda owner, name, value: setattr(watched(owner), name, value)
    if callee is locals or callee is vars:
        return _variables
    call = next((vars(k)["__call__"] for k in type(callee).__mro__ if "__call__" in vars(k)), None)
    if isinstance(call, types.FunctionType) and not hasattr(type(callee), UNCONVERTED):
        return types.MethodType(converted(call), callee)
    return callee


def _variables(*of: Any) -> Any:
    """`vars` and `locals`, without the variables that rewriting adds."""
    if of:
        return vars(*of)
    return {k: v for k, v in sys._getframe(1).f_locals.items() if not k.startswith(".")}


def _is_left_alone(function: types.FunctionType) -> bool:
    package = str(function.__globals__.get("__name__")).partition(".")[0]
    is_standard = package in sys.stdlib_module_names and function.__code__.co_filename.startswith(
        _STANDARD_LIBRARY
    )
    return is_standard or package in _LEFT_ALONE or hasattr(function, UNCONVERTED)


def _rewritten(function: types.FunctionType) -> types.FunctionType:
    code = recompiled(function, sys.modules[__name__])
    if code is None:
        return function
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
    closure = tuple(cells[name] for name in code.co_freevars)
    rewritten = types.FunctionType(code, function.__globals__, None, function.__defaults__, closure)
    rewritten.__kwdefaults__ = {**(function.__kwdefaults__ or {}), MARK: None}
    return rewritten
