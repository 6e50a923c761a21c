"""The operators of nodes, all of which call the hidden operator `_arithmetic`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _values
from ._enums import to_dali_type

if TYPE_CHECKING:
    from ._graph import DataNode

#: What Python's operators do, each with its number of operands.
OPERATIONS = {"add": 2, "sub": 2, "mul": 2, "div": 2, "neg": 1, "pos": 1}


def split_literals(operands: Sequence[Any]) -> tuple[list[Any], list[int]]:
    """Gives plain numbers the dtypes that hold them exactly, and says which are literals.

    A literal promotes as int32 or float32 all the same. An integer that needs int64 is none.
    """
    inputs, literals = list(operands), []
    for position, operand in enumerate(operands):
        if isinstance(operand, _values.ScalarConstant) and operand.dtype is None:
            operand = operand.value
        if isinstance(operand, int | float | np.int64):
            exact = _values.as_numbers(operand)
            inputs[position] = _values.ScalarConstant(exact.item(), to_dali_type(exact.dtype))
            if isinstance(operand, float) or -(2**31) <= operand < 2**31 or operand >= 2**63:
                literals.append(position)
    return inputs, literals


def apply(operation: str, *operands: Any) -> "DataNode":
    from ._graph import call

    inputs, literals = split_literals(operands)
    return call("_arithmetic", inputs, {"op": operation, "literals": literals})[0]


class Arithmetic:
    """The base of `DataNode` that has its operators."""

    # Makes `array + node` call `__radd__`, instead of adding the node to each element.
    __array_ufunc__ = None

    def __add__(self, other: Any) -> "DataNode":
        return apply("add", self, other)

    def __radd__(self, other: Any) -> "DataNode":
        return apply("add", other, self)

    def __sub__(self, other: Any) -> "DataNode":
        return apply("sub", self, other)

    def __rsub__(self, other: Any) -> "DataNode":
        return apply("sub", other, self)

    def __mul__(self, other: Any) -> "DataNode":
        return apply("mul", self, other)

    def __rmul__(self, other: Any) -> "DataNode":
        return apply("mul", other, self)

    def __truediv__(self, other: Any) -> "DataNode":
        return apply("div", self, other)

    def __rtruediv__(self, other: Any) -> "DataNode":
        return apply("div", other, self)

    def __neg__(self) -> "DataNode":
        return apply("neg", self)

    def __pos__(self) -> "DataNode":
        return apply("pos", self)
