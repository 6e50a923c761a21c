"""The inputs and `out` of one eager call, as native views, and the stream that they imply."""

from typing import Any

import numpy as np

from . import _arrays, _cuda_array_interface, _native, _streams, _torch
from ._errors import ArgumentError
from ._tensor_list import TensorList

_Destination = _native.Tensor | _native.StridedTensor


def is_batch(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return any(_arrays.is_array(item) or isinstance(item, bytes) for item in value)
    return isinstance(value, TensorList)


class Operands:
    def __init__(self) -> None:
        #: The arrays seen so far that are on a GPU, each with its index.
        self.on_gpu: list[tuple[Any, int]] = []

    def samples(self, value: Any) -> list[_native.StridedTensor]:
        return [self._view(sample) for sample in (value if is_batch(value) else [value])]

    def destinations(self, out: Any, batched: bool) -> list[list[_Destination]]:
        if out is None:
            return []
        if isinstance(out, tuple) and not out:
            raise ArgumentError("it is an empty tuple; give an array for each output, or None")
        # A tuple has one item per output, unless it is itself a batch.
        is_per_output = isinstance(out, tuple) and (not batched or all(map(is_batch, out)))
        outputs = out if is_per_output else [out]
        if not batched:
            return [[self._destination(output)] for output in outputs]
        if not all(is_batch(output) for output in outputs):
            raise ArgumentError("the result is a batch, so give a list with one array per sample")
        return [
            [self._destination(sample, not isinstance(output, TensorList)) for sample in output]
            for output in outputs
        ]

    def stream(self) -> int | None:
        """Where the call may be queued, or None if it must be waited for.

        Another library frees and reuses its memory in the order of its own stream, so a call may
        return early only if that stream is known. Stoker's own memory is safe on any.
        """
        if len({index for _, index in self.on_gpu}) != 1:
            return None
        streams = {_stream_of(array, index) for array, index in self.on_gpu if not _is_own(array)}
        if not streams:
            return _streams.DEFAULT
        return streams.pop() if len(streams) == 1 else None

    def _view(self, array: Any) -> _native.StridedTensor:
        view = _arrays.view(array)
        if (index := view.gpu_index()) is not None:
            self.on_gpu.append((array, index))
        return view

    def _destination(self, array: Any, may_resize: bool = True) -> _Destination:
        if not _arrays.is_array(array) or isinstance(array, TensorList):
            raise ArgumentError(
                f"expected an array, a TensorCPU or a TensorGPU, but got a {type(array).__name__}"
            )
        if isinstance(array, np.ndarray) and not array.dtype.isnative:
            raise ArgumentError(f"its dtype {array.dtype} is byte-swapped; give a native one")
        if getattr(array, "requires_grad", False):
            raise ArgumentError("it requires a gradient, which Stoker cannot record; detach it")
        if _torch.is_tensor(array) and array.is_neg():
            raise ArgumentError("it is a lazily negated view; give a plain tensor")
        view = self._view(array)
        return array if isinstance(array, _native.Tensor) and may_resize else view


def _is_own(array: Any) -> bool:
    return isinstance(array, _native.Tensor) and not array._is_borrowed()


def _stream_of(array: Any, gpu_index: int) -> int | None:
    if _torch.is_tensor(array):
        return _torch.current_stream(gpu_index)
    return None if isinstance(array, _native.Tensor) else _cuda_array_interface.stream_of(array)
