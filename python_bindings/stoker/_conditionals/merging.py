"""Makes one value of the two that the branches of a conditional give."""

import copy
from typing import Any, NoReturn

import numpy as np

from .. import _graph
from .._errors import ArgumentError
from .._graph import DataNode
from .._values import ScalarConstant

_NUMERIC = (DataNode, ScalarConstant, int, float, np.ndarray, np.generic)


class Unmerged:
    """Takes the place of two values that cannot be one, which matters only if it is used."""

    def __init__(self, reason: str) -> None:
        self._reason = reason

    def _fail(self, *_: Any, **__: Any) -> NoReturn:
        raise ArgumentError(self._reason)

    __array__ = __bool__ = __call__ = __eq__ = __getattr__ = __getitem__ = __index__ = _fail
    __float__ = __iter__ = __len__ = __str__ = _fail


def merge(holds: DataNode, then: Any, otherwise: Any) -> Any:
    """Lists, tuples and dicts are merged item by item, and numbers that differ become nodes."""
    if then is otherwise:
        return then
    if type(then) is type(otherwise):
        if isinstance(then, int | float | str | bytes) and then == otherwise:
            return then
        if isinstance(then, dict) and then.keys() == otherwise.keys():
            return _with_items(then, {key: merge(holds, then[key], otherwise[key]) for key in then})
    if _is_sequence(then) and _is_sequence(otherwise) and len(then) == len(otherwise):
        return _like(then, [merge(holds, *pair) for pair in zip(then, otherwise, strict=True)])
    if not isinstance(then, _NUMERIC) or not isinstance(otherwise, _NUMERIC):
        raise ArgumentError(
            f"one branch gives {_describe(then)} and the other {_describe(otherwise)}, but only "
            "nodes, numbers and arrays can differ between samples, also in lists and dicts that "
            "are alike"
        )
    try:
        return _merge_nodes(holds, then, otherwise)
    except ArgumentError:
        if type(then) is not int and type(otherwise) is not int:
            raise
    # As in `angle = 0`, beside a float.
    return _merge_nodes(holds, *(float(v) if type(v) is int else v for v in (then, otherwise)))


def snapshot(value: Any, enclosing: tuple[int, ...] = ()) -> Any:
    """A copy that later assignments to the items of `value` do not change."""
    if id(value) in enclosing:
        return value
    if _is_sequence(value):
        return _like(value, [snapshot(item, (*enclosing, id(value))) for item in value])
    if isinstance(value, dict):
        items = {key: snapshot(item, (*enclosing, id(value))) for key, item in value.items()}
        return _with_items(value, items)
    return value


def _with_items(model: dict[Any, Any], items: dict[Any, Any]) -> dict[Any, Any]:
    """Of the model's own class if that can be copied, since it may offer items as attributes."""
    try:
        made = copy.copy(model)
        if made is not model:
            for key, item in items.items():
                made[key] = item
                if key in getattr(made, "__dict__", ()):
                    vars(made)[key] = item
            return made
    except (AttributeError, KeyError, TypeError):
        pass
    return items


def _merge_nodes(holds: DataNode, *values: Any) -> DataNode:
    nodes = [_graph.as_node(value) for value in values]
    device = "gpu" if any(node.device == "gpu" for node in nodes) else "cpu"
    return _graph.call("_merge", [*nodes, holds], {"device": device})[0]


def _is_sequence(value: Any) -> bool:
    return type(value) in (list, tuple) or (isinstance(value, tuple) and hasattr(value, "_make"))


def _like(model: Any, items: list[Any]) -> Any:
    return getattr(model, "_make", type(model))(items)


def _describe(value: Any) -> str:
    if _is_sequence(value):
        return f"a {type(value).__name__} of {len(value)}"
    if isinstance(value, dict):
        return f"a dict with the keys {list(value)}"
    return "a node" if isinstance(value, DataNode) else f"{value!r:.60}"
