# Written by scripts/generate. Do not edit.

from typing import Any

def abs(
    input: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """The absolute value, in the same dtype. The least signed integer stays as it is."""

def acos(
    input: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """The inverse cosine, in radians."""

def acosh(
    input: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """The inverse hyperbolic cosine."""

def asin(
    input: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """The inverse sine, in radians."""

def asinh(
    input: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """The inverse hyperbolic sine."""

def atan(
    input: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """The inverse tangent, in radians."""

def atan2(
    x: Any,
    y: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """The angle, in radians, whose sine and cosine are in the ratio of `x` to `y`."""

def atanh(
    input: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """The inverse hyperbolic tangent."""

def cbrt(
    input: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """The cube root."""

def ceil(
    input: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Rounds up, to a floating-point number."""

def clamp(
    value: Any,
    lo: Any,
    hi: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """`min(max(value, lo), hi)`."""

def cos(
    input: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """The cosine of an angle in radians."""

def cosh(
    input: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """The hyperbolic cosine."""

def exp(
    input: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """e to the power of `input`."""

def fabs(
    input: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """The absolute value, as a floating-point number."""

def floor(
    input: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Rounds down, to a floating-point number."""

def fpow(
    base: Any,
    exponent: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """`base ** exponent`, as a floating-point number."""

def log(
    input: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """The natural logarithm."""

def log10(
    input: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """The logarithm to base 10."""

def log2(
    input: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """The logarithm to base 2."""

def max(
    left: Any,
    right: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """The larger of the two, or NaN if either is."""

def min(
    left: Any,
    right: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """The smaller of the two, or NaN if either is."""

def pow(
    base: Any,
    exponent: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """`base ** exponent`. Integers give an integer, which wraps."""

def rsqrt(
    input: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """One over the square root."""

def sin(
    input: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """The sine of an angle in radians."""

def sinh(
    input: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """The hyperbolic sine."""

def sqrt(
    input: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """The square root."""

def tan(
    input: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """The tangent of an angle in radians."""

def tanh(
    input: Any,
    /,
    *,
    device: str | None = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """The hyperbolic tangent."""
