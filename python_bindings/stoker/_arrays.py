"""Turns other libraries' arrays into native tensors."""

from typing import Any

import numpy as np
import numpy.typing as npt

from . import _native
from ._enums import DALIDataType, to_numpy_type
from ._errors import ArgumentError

_DLPACK_HOST_DEVICES = (1, 3)  # Pageable and pinned.
_DTYPE_NUMBERS = {
    np.dtype(to_numpy_type(dtype)): int(dtype)
    for dtype in DALIDataType
    if dtype not in (DALIDataType.NO_TYPE, DALIDataType.BFLOAT16)
}


def as_numpy(data: Any) -> npt.NDArray[Any]:
    """Host data of any array library, or plain numbers, as NumPy sees them. Bytes are uint8."""
    if isinstance(data, np.ndarray):
        return data
    if isinstance(data, bytes | bytearray):
        return np.frombuffer(data, np.uint8)
    if hasattr(data, "__dlpack_device__"):
        if data.__dlpack_device__()[0] not in _DLPACK_HOST_DEVICES:
            raise ArgumentError("the data is on a GPU; move it to the host")
        if hasattr(data, "detach"):
            data = data.detach()
        if not hasattr(data, "__array__"):
            return np.from_dlpack(data)
    try:
        return np.asarray(data)
    except (TypeError, ValueError) as error:
        raise ArgumentError(f"cannot read a {type(data).__name__} as an array: {error}") from error


def borrow(data: Any) -> _native.Tensor:
    """A tensor that shares the memory of `data`, unless that is strided or byte-swapped."""
    if isinstance(data, _native.Tensor):
        return data
    array = as_numpy(data)
    if not array.dtype.isnative:
        array = array.astype(array.dtype.newbyteorder("="))
    if (dtype := _DTYPE_NUMBERS.get(array.dtype)) is None:
        found = f"{array.dtype} data" if array is data else f"a {type(data).__name__}"
        raise ArgumentError(f"expected integers, floats or bools, but got {found}")
    if not (array.flags.c_contiguous and array.flags.aligned):
        array = array.copy(order="C")
    return _native.Tensor._borrow(array, dtype)
