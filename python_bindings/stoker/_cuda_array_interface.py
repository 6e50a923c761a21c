"""Both directions of `__cuda_array_interface__`."""

import operator
from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _native, _streams
from ._enums import DALIDataType, to_dali_type, to_numpy_type
from ._errors import ArgumentError


def describe(tensor: _native.Tensor) -> dict[str, Any]:
    """Waits for the GPU, since some consumers ignore the interface's stream."""
    dtype, shape = DALIDataType(tensor._dtype()), tuple(tensor._shape())
    if dtype == DALIDataType.BFLOAT16:
        raise AttributeError("__cuda_array_interface__ has no bfloat16; use DLPack or astype")
    tensor._wait()
    return {
        "version": 3,
        "shape": shape,
        "typestr": np.dtype(to_numpy_type(dtype)).str,
        "data": (0 if 0 in shape else tensor._address(), tensor._is_read_only()),
        "strides": None,
        "stream": None,
    }


def view(array: Any) -> _native.StridedTensor:
    """Shares the array's memory, which is read after what is queued on its stream."""
    interface = array.__cuda_array_interface__
    try:
        tensor = _view(array, interface)
    except ArgumentError:
        raise
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise ArgumentError(
            f"the __cuda_array_interface__ of a {type(array).__name__} is malformed: {error!r:.200}"
        ) from error
    # Version 2 names no stream, so the default one is the best guess.
    tensor.read_after(_streams.protocol_handle(interface.get("stream")))
    return tensor


def stream_of(array: Any) -> int | None:
    """The stream that the array's interface names, if it has one that does."""
    try:
        stream = array.__cuda_array_interface__.get("stream")
    except (AttributeError, RuntimeError):  # Libraries refuse for dtypes that it cannot express.
        return None
    return None if stream is None else _streams.protocol_handle(stream)


def _view(array: Any, interface: Mapping[str, Any]) -> _native.StridedTensor:
    if (version := interface["version"]) not in (2, 3):
        raise ArgumentError(f"its __cuda_array_interface__ has version {version}, not 2 or 3")
    if interface.get("mask") is not None:
        raise ArgumentError("it has a mask, which Stoker cannot honour; fill the masked elements")
    dtype = np.dtype(interface["typestr"])
    if dtype.kind not in "biuf" or not dtype.isnative:
        raise ArgumentError(f"expected native integers, floats or bools, but got {dtype} data")
    shape = [operator.index(extent) for extent in interface["shape"]]
    if min(shape, default=0) < 0:
        raise ValueError(f"the shape is {shape}")
    address, is_read_only = interface["data"]
    tensor = _native.StridedTensor.from_gpu_address(
        array, address or 0, to_dali_type(dtype), shape, interface.get("strides")
    )
    tensor.is_read_only = bool(is_read_only)
    return tensor
