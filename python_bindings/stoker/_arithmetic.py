"""The operators of nodes, all of which call the hidden operator `_arithmetic`."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _arrays, _native, _values
from ._enums import to_dali_type

if TYPE_CHECKING:
    from ._graph import DataNode

#: What Python's operators do, each with its number of operands.
OPERATIONS = {
    **dict.fromkeys(["neg", "pos", "invert"], 1),
    **dict.fromkeys(["add", "sub", "mul", "div", "floordiv", "mod", "pow"], 2),
    **dict.fromkeys(["eq", "ne", "lt", "le", "gt", "ge"], 2),
    **dict.fromkeys(["bitwise_and", "bitwise_or", "bitwise_xor"], 2),
}


def prepare_call(operation: str, operands: Sequence[Any]) -> tuple[list[Any], dict[str, Any]]:
    """Returns the inputs and the arguments of `_arithmetic`.

    Plain numbers get the dtypes that hold them exactly, and the arguments say which are literals.
    A literal promotes as int32 or float32 all the same. An integer that needs int64 is none.
    """
    inputs, numbers = list(operands), {}
    for position, operand in enumerate(operands):
        if isinstance(operand, _values.ScalarConstant) and operand.dtype is None:
            operand = operand.value
        if isinstance(operand, int | float | np.int64):
            exact = _values.as_numbers(operand)
            inputs[position] = _values.ScalarConstant(exact.item(), to_dali_type(exact.dtype))
            numbers[position] = _arrays.borrow(exact)
    return inputs, {"op": operation, **_native.literal_arguments(numbers)}


def apply(operation: str, *operands: Any) -> "DataNode":
    from ._graph import call

    return call("_arithmetic", *prepare_call(operation, operands))[0]


_Binary = Callable[["Arithmetic", Any], "DataNode"]


def _unary(operation: str) -> Callable[["Arithmetic"], "DataNode"]:
    return lambda self: apply(operation, self)


def _binary(operation: str) -> _Binary:
    return lambda self, other: apply(operation, self, other)


def _reflected(operation: str) -> _Binary:
    return lambda self, other: apply(operation, other, self)


def _equality(operation: str) -> Callable[[object, object], Any]:
    """Leaves `node == None` and `node in ("auto", None)` to Python, which compares identities."""
    return lambda self, other: (
        NotImplemented if other is None or isinstance(other, str) else apply(operation, self, other)
    )


class Arithmetic:
    """The base of `DataNode` that has its operators."""

    # Makes `array + node` call `__radd__`, instead of adding the node to each element.
    __array_ufunc__ = None

    __neg__, __pos__ = _unary("neg"), _unary("pos")
    __abs__, __invert__ = _unary("abs"), _unary("invert")
    __add__, __radd__ = _binary("add"), _reflected("add")
    __sub__, __rsub__ = _binary("sub"), _reflected("sub")
    __mul__, __rmul__ = _binary("mul"), _reflected("mul")
    __truediv__, __rtruediv__ = _binary("div"), _reflected("div")
    __floordiv__, __rfloordiv__ = _binary("floordiv"), _reflected("floordiv")
    __mod__, __rmod__ = _binary("mod"), _reflected("mod")
    __pow__, __rpow__ = _binary("pow"), _reflected("pow")
    __and__, __rand__ = _binary("bitwise_and"), _reflected("bitwise_and")
    __or__, __ror__ = _binary("bitwise_or"), _reflected("bitwise_or")
    __xor__, __rxor__ = _binary("bitwise_xor"), _reflected("bitwise_xor")
    __lt__, __le__ = _binary("lt"), _binary("le")
    __gt__, __ge__ = _binary("gt"), _binary("ge")
    __eq__, __ne__ = _equality("eq"), _equality("ne")
    __hash__ = object.__hash__
