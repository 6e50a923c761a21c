"""Turns other libraries' arrays into native tensors."""

from typing import Any

import numpy as np
import numpy.typing as npt

from . import _cuda_array_interface, _devices, _native, _streams, _torch
from ._enums import DALIDataType, to_numpy_type
from ._errors import ArgumentError, Error

DLPACK_CPU, DLPACK_CUDA, _DLPACK_MANAGED = 1, 2, 13

_DTYPE_NUMBERS = {
    np.dtype(to_numpy_type(dtype)): int(dtype)
    for dtype in DALIDataType
    if dtype not in (DALIDataType.NO_TYPE, DALIDataType.BFLOAT16)
}


def as_numpy(data: Any) -> npt.NDArray[Any]:
    """Host data of any array library, or plain numbers, as NumPy sees them. Bytes are uint8.

    bfloat16, which NumPy lacks, becomes float32.
    """
    if isinstance(data, bytes | bytearray):
        return np.frombuffer(data, np.uint8)
    if is_array(data) and (not isinstance(data, np.ndarray) or _is_bfloat16(data.dtype)):
        shared = view(data)
        if (index := shared.gpu_index()) is not None:
            raise ArgumentError(
                f"it is on {_devices.name(index)}, but constants and arguments are read on the "
                "CPU; move it there, as with as_cpu()"
            )
        tensor = shared.to_dense()
        is_bfloat16 = tensor._dtype() == DALIDataType.BFLOAT16
        return np.asarray(tensor._astype(DALIDataType.FLOAT) if is_bfloat16 else tensor)
    try:
        return np.asarray(data)
    except (TypeError, ValueError) as error:
        raise ArgumentError(f"cannot read a {type(data).__name__} as an array: {error}") from error


def is_array(data: Any) -> bool:
    return hasattr(data, "__dlpack__") or hasattr(data, "__cuda_array_interface__")


def view(data: Any) -> _native.StridedTensor:
    """A tensor that shares the memory of `data`, unless that is byte-swapped or is no array.

    On a GPU, it is read after the work that its library has queued for it.
    """
    if isinstance(data, _native.Tensor):
        return _native.StridedTensor(data)
    if is_array(data) and not isinstance(data, np.ndarray):
        has_dlpack = hasattr(data, "__dlpack__")
        return _from_dlpack(data) if has_dlpack else _cuda_array_interface.view(data)
    array = data if isinstance(data, np.ndarray | np.generic) else as_numpy(data)
    array = np.asarray(array, None if array.dtype.isnative else array.dtype.newbyteorder("="))
    dtype = _DTYPE_NUMBERS.get(array.dtype)
    if _is_bfloat16(array.dtype):
        dtype = DALIDataType.BFLOAT16
    if dtype is None:
        found = f"{array.dtype} data" if is_array(data) else f"a {type(data).__name__}"
        raise ArgumentError(f"expected integers, floats or bools, but got {found}")
    return _native.StridedTensor.from_array(array, dtype)


def borrow(data: Any, stream: int | None = None) -> _native.Tensor:
    """Like `view`, but dense, so it is also a copy if `data` is strided.

    That copy is made after what is queued on `stream`.
    """
    if isinstance(data, _native.Tensor):
        return data
    shared = view(data)
    if stream is not None:
        shared.read_after(stream)
    return shared.to_dense()


def _from_dlpack(data: Any) -> _native.StridedTensor:
    if hasattr(data, "detach"):
        data = data.detach()
    if hasattr(data, "resolve_neg"):  # PyTorch may negate lazily, which its capsules do not say.
        data = data.resolve_neg()
    try:
        capsule = _capsule(data)
    except Error:
        raise
    except (BufferError, RuntimeError, ValueError) as error:
        raise ArgumentError(f"cannot read a {type(data).__name__} as an array: {error}") from error
    tensor = _native.StridedTensor.from_dlpack(capsule)
    # JAX's arrays are immutable, which its capsules do not say.
    tensor.is_read_only |= type(data).__module__.startswith("jax")
    return tensor


def _capsule(data: Any) -> object:
    options = {}
    kind, index = data.__dlpack_device__() if hasattr(data, "__dlpack_device__") else (None, 0)
    if kind in (DLPACK_CUDA, _DLPACK_MANAGED):
        options["stream"] = _streams.for_import(index)
        if _torch.is_tensor(data):
            return _torch.gpu_capsule(data, options["stream"])
    try:
        return data.__dlpack__(max_version=(1, 0), **options)
    except TypeError:
        return data.__dlpack__(**options)


def _is_bfloat16(dtype: np.dtype[Any]) -> bool:
    """The ml_dtypes package adds it to NumPy. The name is slow to get, hence the first test."""
    return dtype.kind == "V" and dtype.name == "bfloat16"
