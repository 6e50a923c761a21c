"""Elementwise functions of nodes, numbers and arrays, which broadcast as in NumPy.

`abs`, `pow`, `min`, `max` and `clamp` keep integers. The others compute integers in float32.
"""

from typing import Any as _Any

from ._arithmetic import apply as _apply
from ._graph import DataNode as _DataNode

__all__ = [
    "abs",
    "acos",
    "acosh",
    "asin",
    "asinh",
    "atan",
    "atan2",
    "atanh",
    "cbrt",
    "ceil",
    "clamp",
    "cos",
    "cosh",
    "exp",
    "fabs",
    "floor",
    "fpow",
    "log",
    "log2",
    "log10",
    "max",
    "min",
    "pow",
    "rsqrt",
    "sin",
    "sinh",
    "sqrt",
    "tan",
    "tanh",
]


def abs(input: _Any) -> _DataNode:
    """The absolute value, in the same dtype. The least signed integer stays as it is."""
    return _apply("abs", input)


def fabs(input: _Any) -> _DataNode:
    """The absolute value, as a floating-point number."""
    return _apply("fabs", input)


def floor(input: _Any) -> _DataNode:
    """Rounds down, to a floating-point number."""
    return _apply("floor", input)


def ceil(input: _Any) -> _DataNode:
    """Rounds up, to a floating-point number."""
    return _apply("ceil", input)


def sqrt(input: _Any) -> _DataNode:
    """The square root."""
    return _apply("sqrt", input)


def rsqrt(input: _Any) -> _DataNode:
    """One over the square root."""
    return _apply("rsqrt", input)


def cbrt(input: _Any) -> _DataNode:
    """The cube root."""
    return _apply("cbrt", input)


def exp(input: _Any) -> _DataNode:
    """e to the power of `input`."""
    return _apply("exp", input)


def log(input: _Any) -> _DataNode:
    """The natural logarithm."""
    return _apply("log", input)


def log2(input: _Any) -> _DataNode:
    """The logarithm to base 2."""
    return _apply("log2", input)


def log10(input: _Any) -> _DataNode:
    """The logarithm to base 10."""
    return _apply("log10", input)


def sin(input: _Any) -> _DataNode:
    """The sine of an angle in radians."""
    return _apply("sin", input)


def cos(input: _Any) -> _DataNode:
    """The cosine of an angle in radians."""
    return _apply("cos", input)


def tan(input: _Any) -> _DataNode:
    """The tangent of an angle in radians."""
    return _apply("tan", input)


def asin(input: _Any) -> _DataNode:
    """The inverse sine, in radians."""
    return _apply("asin", input)


def acos(input: _Any) -> _DataNode:
    """The inverse cosine, in radians."""
    return _apply("acos", input)


def atan(input: _Any) -> _DataNode:
    """The inverse tangent, in radians."""
    return _apply("atan", input)


def sinh(input: _Any) -> _DataNode:
    """The hyperbolic sine."""
    return _apply("sinh", input)


def cosh(input: _Any) -> _DataNode:
    """The hyperbolic cosine."""
    return _apply("cosh", input)


def tanh(input: _Any) -> _DataNode:
    """The hyperbolic tangent."""
    return _apply("tanh", input)


def asinh(input: _Any) -> _DataNode:
    """The inverse hyperbolic sine."""
    return _apply("asinh", input)


def acosh(input: _Any) -> _DataNode:
    """The inverse hyperbolic cosine."""
    return _apply("acosh", input)


def atanh(input: _Any) -> _DataNode:
    """The inverse hyperbolic tangent."""
    return _apply("atanh", input)


def atan2(x: _Any, y: _Any) -> _DataNode:
    """The angle, in radians, whose sine and cosine are in the ratio of `x` to `y`."""
    return _apply("atan2", x, y)


def pow(base: _Any, exponent: _Any) -> _DataNode:
    """`base ** exponent`. Integers give an integer, which wraps."""
    return _apply("pow", base, exponent)


def fpow(base: _Any, exponent: _Any) -> _DataNode:
    """`base ** exponent`, as a floating-point number."""
    return _apply("fpow", base, exponent)


def min(left: _Any, right: _Any) -> _DataNode:
    """The smaller of the two, or NaN if either is."""
    return _apply("min", left, right)


def max(left: _Any, right: _Any) -> _DataNode:
    """The larger of the two, or NaN if either is."""
    return _apply("max", left, right)


def clamp(value: _Any, lo: _Any, hi: _Any) -> _DataNode:
    """`min(max(value, lo), hi)`."""
    return _apply("clamp", value, lo, hi)
