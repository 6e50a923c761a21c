"""CUDA streams of any library, as the integers that are their handles."""

import ctypes
import functools
import operator
from typing import Any

from . import _native
from ._errors import ArgumentError

#: The default stream. DLPack and the CUDA array interface forbid its other handle, 0.
DEFAULT = 1


def handle(name: str, stream: Any) -> int:
    """Takes a handle, a stream of PyTorch, CuPy or Numba, or None for the default stream."""
    given = stream
    if hasattr(stream, "__cuda_stream__"):
        stream = stream.__cuda_stream__()[1]
    for attribute in ("cuda_stream", "ptr", "handle"):
        stream = getattr(stream, attribute, stream)
    number = 0 if stream is None else as_address(stream)
    if number is None:
        raise ArgumentError(f"'{name}' must be a CUDA stream or its handle, not {given!r:.80}")
    return number or DEFAULT


def protocol_handle(stream: Any) -> int:
    """Like `handle`, for the `stream` of DLPack and of the CUDA array interface."""
    if stream == 0:
        raise ArgumentError(
            "'stream' must not be 0; give 1 for the default stream, or 2 for the per-thread one"
        )
    return handle("stream", stream)


def as_address(value: Any) -> int | None:
    """An integer or a `c_void_p` as an address, or None if it can be none."""
    if isinstance(value, ctypes.c_void_p):
        return value.value or 0
    try:
        number = operator.index(value)
    except TypeError:
        return None
    return number if 0 <= number < 2**64 else None


@functools.cache
def for_import(gpu_index: int) -> int:
    """The stream on which another library is to make an array ready for Stoker."""
    return _native.import_stream(gpu_index)
