"""`node[...]`, as a call of the `_subscript` operator."""

import operator
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _graph
from ._errors import ArgumentError, calling_line
from ._values import ScalarConstant

_INT64_MAX = 2**63 - 1


@dataclass(frozen=True, repr=False)
class _NewAxis:
    """In a subscript, adds an axis of extent 1, as `None` does.

    That leaves the output without a layout, unless the axis is named: `x[..., newaxis("C")]`.
    """

    name: str | None = None

    def __call__(self, name: str | None = None) -> "_NewAxis":
        if name is not None and not (
            isinstance(name, str) and len(name) == 1 and "!" <= name <= "~"
        ):
            raise _error(f'a new axis\' name must be one letter, such as "C", but is {name!r:.80}')
        return _NewAxis(name)

    def __repr__(self) -> str:
        return "newaxis" if self.name is None else f"newaxis({self.name!r})"


newaxis = _NewAxis()


def subscript(node: _graph.DataNode, key: Any) -> _graph.DataNode:
    """`node[key]` for each sample. Indices, bounds and steps are integers or scalar nodes."""
    inputs = [node]
    entries = [_entry(item, inputs) for item in (key if isinstance(key, tuple) else (key,))]
    return _graph.call("_subscript", inputs, {"key": entries})[0]


def _entry(item: Any, inputs: list[_graph.DataNode]) -> str:
    if item is Ellipsis:
        return "..."
    if item is None:
        return "+"
    if isinstance(item, _NewAxis):
        return f"+{item.name or ''}"
    if isinstance(item, slice):
        parts = (item.start, item.stop, item.step)
        return ":".join("" if part is None else _number(part, inputs, clamp=True) for part in parts)
    return _number(item, inputs, clamp=False)


def _number(value: Any, inputs: list[_graph.DataNode], clamp: bool) -> str:
    """A constant in decimal, or a reference to a node, which is appended to `inputs`."""
    if isinstance(value, _graph.DataNode):
        inputs.append(value)
        return f"${len(inputs) - 1}"
    number = _integer(value.value if isinstance(value, ScalarConstant) else value)
    if abs(number) > _INT64_MAX and not clamp:
        raise _error(f"an index of {number.bit_length()} bits is out of range for any axis")
    return str(max(-_INT64_MAX, min(number, _INT64_MAX)))


def _integer(value: Any) -> int:
    if isinstance(value, list | tuple | range) or getattr(value, "ndim", 0) > 0:
        raise _error(
            "lists and arrays of indices are not supported; use a slice, or index once for each "
            "and join the results with fn.stack"
        )
    if not isinstance(value, bool | np.bool_):  # To NumPy these are masks, not 0 and 1.
        try:
            return operator.index(value)
        except TypeError:
            pass
    raise _error(
        f"indices, bounds and steps must be integers or nodes, but one is {value!r:.80}, of type "
        f"{type(value).__name__}"
    )


def _error(message: str) -> ArgumentError:
    return ArgumentError(f"subscript ({calling_line()}): {message}")
