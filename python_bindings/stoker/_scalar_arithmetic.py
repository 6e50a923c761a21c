"""`//`, `%` and `**` of plain numbers, by the rules of nodes where those are not Python's."""

import numpy as np

from ._errors import ArgumentError, calling_line


def floordiv(a: float, b: float) -> float:
    if isinstance(a, float) or isinstance(b, float):
        return _in_float64(np.divide, a, b)
    _check_divisor(b, f"{a} // {b}")
    return a // b if (a < 0) == (b < 0) else -(-a // b)


def mod(a: float, b: float) -> float:
    if isinstance(a, float) or isinstance(b, float):
        return _in_float64(np.fmod, a, b)
    _check_divisor(b, f"{a} % {b}")
    return a - floordiv(a, b) * b


def power(a: float, b: float) -> float:
    if isinstance(a, float) or isinstance(b, float):
        return _in_float64(np.power, a, b)
    if b < 0:
        _check_divisor(a, f"{a} ** {b}")
    return int(a**b)


def _in_float64(function: np.ufunc, a: float, b: float) -> float:
    with np.errstate(all="ignore"):
        return float(function(float(a), float(b)))


def _check_divisor(divisor: float, expression: str) -> None:
    if divisor == 0:
        raise ArgumentError(
            f"arithmetic ({calling_line()}): integer division by zero in {expression}"
        )
