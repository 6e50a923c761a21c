"""Plain Python values as constants of a graph."""

import operator
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt

from . import _arrays, _native
from ._enums import DALIDataType, NamedValue, to_dali_type
from ._errors import ArgumentError
from ._scalar_arithmetic import floordiv, mod, power

_TEXT = (str, bytes, os.PathLike)
_INT32 = np.iinfo(np.int32)

#: For each operator, the input whose own dtype has no bearing on the result's.
_CONVERTED_INPUTS = {
    "cast": 0,
    "cast_like": 0,
    "full_like": 1,
    "reductions.std_dev": 1,
    "reductions.variance": 1,
}


def _folded(operation: Callable[[Any, Any], Any], reverse: bool = False) -> Any:
    def method(self: "ScalarConstant", other: Any) -> Any:
        if not isinstance(other, ScalarConstant | int | float):
            return NotImplemented
        number = other.value if isinstance(other, ScalarConstant) else other
        result = operation(number, self.value) if reverse else operation(self.value, number)
        return ScalarConstant(result, self.dtype if type(result) is type(self.value) else None)

    return method


def _retyped(dtype: DALIDataType) -> Callable[["ScalarConstant"], "ScalarConstant"]:
    return lambda self: ScalarConstant(self.value, dtype)


@dataclass(frozen=True, eq=False)
class ScalarConstant:
    """A number with a dtype, for use in expressions and arguments."""

    value: bool | int | float
    dtype: DALIDataType | None = None

    __add__, __radd__ = _folded(operator.add), _folded(operator.add, reverse=True)
    __sub__, __rsub__ = _folded(operator.sub), _folded(operator.sub, reverse=True)
    __mul__, __rmul__ = _folded(operator.mul), _folded(operator.mul, reverse=True)
    __truediv__, __rtruediv__ = _folded(operator.truediv), _folded(operator.truediv, reverse=True)
    __floordiv__, __rfloordiv__ = _folded(floordiv), _folded(floordiv, reverse=True)
    __mod__, __rmod__ = _folded(mod), _folded(mod, reverse=True)
    __pow__, __rpow__ = _folded(power), _folded(power, reverse=True)
    __and__ = __rand__ = _folded(operator.and_)
    __or__ = __ror__ = _folded(operator.or_)
    __xor__ = __rxor__ = _folded(operator.xor)
    __eq__, __ne__ = _folded(operator.eq), _folded(operator.ne)
    __lt__, __le__ = _folded(operator.lt), _folded(operator.le)
    __gt__, __ge__ = _folded(operator.gt), _folded(operator.ge)

    def __hash__(self) -> int:
        return hash(self.value)

    def __pos__(self) -> "ScalarConstant":
        return self

    def __abs__(self) -> "ScalarConstant":
        return ScalarConstant(abs(self.value), self.dtype)

    def __neg__(self) -> "ScalarConstant":
        return ScalarConstant(-self.value, self.dtype)

    def __int__(self) -> int:
        return int(self.value)

    def __float__(self) -> float:
        return float(self.value)

    def __bool__(self) -> bool:
        return bool(self.value)

    uint8, int8 = _retyped(DALIDataType.UINT8), _retyped(DALIDataType.INT8)
    uint16, int16 = _retyped(DALIDataType.UINT16), _retyped(DALIDataType.INT16)
    uint32, int32 = _retyped(DALIDataType.UINT32), _retyped(DALIDataType.INT32)
    uint64, int64 = _retyped(DALIDataType.UINT64), _retyped(DALIDataType.INT64)
    float16, float32 = _retyped(DALIDataType.FLOAT16), _retyped(DALIDataType.FLOAT)
    float64, bool = _retyped(DALIDataType.FLOAT64), _retyped(DALIDataType.BOOL)


def as_numbers(value: Any) -> npt.NDArray[Any]:
    """A number, a list of them or an array, with no precision lost."""
    if isinstance(value, ScalarConstant):
        value = value.value
    elif isinstance(value, list | tuple):
        value = [item.value if isinstance(item, ScalarConstant) else item for item in value]
    array = _arrays.as_numpy(value)
    if array.dtype.kind not in "biuf":
        raise ArgumentError(
            f"expected a number that fits in 64 bits, or a list or array of them, but got "
            f"{value!r:.80}"
        )
    return array


def input_dtype(name: str, position: int, value: Any) -> DALIDataType:
    """Like `constant_dtype`, but plain floats stay exact if the operator `name` converts them."""
    dtype = constant_dtype(value)
    is_plain = isinstance(value, float | list | tuple) or getattr(value, "dtype", None) is None
    if dtype == DALIDataType.FLOAT and is_plain and _CONVERTED_INPUTS.get(name) == position:
        return DALIDataType.FLOAT64
    return dtype


def constant_dtype(value: Any) -> DALIDataType:
    """A constant's dtype when none is given. As in DALI it has 32 bits, if the values allow."""
    if isinstance(value, ScalarConstant) and value.dtype is not None:
        return value.dtype
    if str(getattr(value, "dtype", "")).lower().endswith("bfloat16"):
        return DALIDataType.BFLOAT16
    numbers = as_numbers(value)
    if numbers.dtype == np.float64:
        return DALIDataType.FLOAT
    if numbers.dtype == np.int64 and np.all((numbers >= _INT32.min) & (numbers <= _INT32.max)):
        return DALIDataType.INT32
    return to_dali_type(numbers.dtype)


def as_argument(value: Any) -> _native.Tensor | bytes | list[bytes]:
    """A keyword argument that is not a node, in the form that the native code takes."""
    if isinstance(value, NamedValue):
        return value._native_name().encode()
    if isinstance(value, _TEXT):
        return os.fsencode(value)
    if isinstance(value, type | np.dtype) or type(value).__name__ == "dtype":
        return to_dali_type(value)._native_name().encode()
    if isinstance(value, np.ndarray) and value.dtype.kind in "USO":
        value = value.tolist()
    if isinstance(value, list | tuple) and value and all(isinstance(v, _TEXT) for v in value):
        return [os.fsencode(item) for item in value]
    return _arrays.borrow(as_numbers(value))
