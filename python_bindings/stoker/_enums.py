"""The enumerations of `stoker.types`. Their names and numbers are DALI's."""

import enum
from typing import Any

import numpy as np

from ._errors import ArgumentError


class NamedValue(enum.IntEnum):
    def __bool__(self) -> bool:
        # Otherwise `dtype or default` would pass over UINT8, whose number is 0.
        return True

    def __str__(self) -> str:
        return f"{type(self).__name__}.{self.name}"

    def _native_name(self) -> str:
        name = self.name.lower().removeprefix("interp_")
        return {"float": "float32", "nn": "nearest", "any_data": "any"}.get(name, name)


class DALIDataType(NamedValue):
    """The type of a tensor's elements."""

    NO_TYPE = -1
    UINT8 = 0
    UINT16 = 1
    UINT32 = 2
    UINT64 = 3
    INT8 = 4
    INT16 = 5
    INT32 = 6
    INT64 = 7
    FLOAT16 = 8
    FLOAT = 9
    FLOAT64 = 10
    BOOL = 11
    BFLOAT16 = 32

    def __call__(self) -> str:
        """NumPy's code for it, for programs from when a tensor's `dtype` was a method."""
        return np.dtype(to_numpy_type(self)).str


class DALIInterpType(NamedValue):
    """A resampling filter."""

    INTERP_NN = 0
    INTERP_LINEAR = 1
    INTERP_CUBIC = 2
    INTERP_LANCZOS3 = 3
    INTERP_TRIANGULAR = 4
    INTERP_GAUSSIAN = 5


class DALIImageType(NamedValue):
    """A colour space. `ANY_DATA` keeps the channels that the file has."""

    RGB = 0
    BGR = 1
    GRAY = 2
    YCbCr = 3
    ANY_DATA = 4


_DTYPES_BY_NAME = {dtype._native_name(): dtype for dtype in DALIDataType if dtype >= 0}


def to_dali_type(framework_type: Any) -> DALIDataType:
    """The Stoker dtype for a dtype of NumPy, PyTorch or Stoker, or for its name."""
    if isinstance(framework_type, DALIDataType):
        return framework_type
    is_numpy = isinstance(framework_type, type | np.dtype)
    name = np.dtype(framework_type).name if is_numpy else str(framework_type)
    if (found := _DTYPES_BY_NAME.get(name.removeprefix("torch."))) is None:
        raise ArgumentError(f"the dtype {name} is not one of {', '.join(_DTYPES_BY_NAME)}")
    return found


def to_numpy_type(dali_type: DALIDataType) -> type[np.generic]:
    """NumPy's scalar type for a Stoker dtype."""
    if dali_type in (DALIDataType.NO_TYPE, DALIDataType.BFLOAT16):
        raise ArgumentError(f"NumPy has no type for {dali_type}; convert the data or use DLPack")
    scalar_type: type[np.generic] = np.dtype(DALIDataType(dali_type)._native_name()).type
    return scalar_type
