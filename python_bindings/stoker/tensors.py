"""What a pipeline returns: batches and their samples, viewed without copying."""

import operator
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from . import _arrays, _native
from ._devices import check_is_host
from ._enums import DALIDataType, to_dali_type
from ._errors import ArgumentError

__all__ = ["TensorCPU", "TensorListCPU"]

_DLPACK_CPU = (1, 0)


def _extents(shape: Sequence[int]) -> list[int]:
    extents = [operator.index(extent) for extent in shape]
    if not all(0 <= extent < 2**63 for extent in extents):
        raise ArgumentError(f"sizes must be from 0 to 2**63, but are {extents}")
    return extents


def _rebuild(values: npt.NDArray[Any], dtype: DALIDataType, layout: str) -> "TensorCPU":
    return TensorCPU(values, layout).astype(dtype)


class TensorCPU(_native.Tensor):
    """A dense tensor on the host.

    `numpy.asarray` and every `from_dlpack` view it without a copy. Nothing overwrites its memory
    while it or any such view exists, unless it is given as `out`. NumPy has no bfloat16, and gets
    a float32 copy of such data.
    """

    def __init__(self, data: Any, layout: str | None = None) -> None:
        """Shares the memory of an array, unless that is strided."""
        super().__init__(_arrays.borrow(data))
        if layout is not None:
            self._set_layout(layout)

    @staticmethod
    def empty(shape: int | Sequence[int] = 0, dtype: Any = DALIDataType.FLOAT) -> "TensorCPU":
        """An uninitialized tensor that owns its memory, so that it can be resized."""
        tensor = TensorCPU(_native.Tensor._empty(to_dali_type(dtype)))
        tensor.resize(shape)
        return tensor

    @property
    def dtype(self) -> DALIDataType:
        return DALIDataType(self._dtype())

    @property
    def device(self) -> str:
        return "cpu"

    def to(self, device: Any) -> "TensorCPU":
        """The same data on `device`. It never changes the dtype; `astype` does."""
        check_is_host(device)
        return self

    def astype(self, dtype: Any) -> "TensorCPU":
        """The data converted as by `fn.cast`. It is no copy if it has `dtype` already."""
        return TensorCPU(self._astype(to_dali_type(dtype)))

    def capacity(self) -> int:
        """The elements that fit without allocating."""
        return self._capacity()

    def reserve(self, count: int) -> None:
        """Makes room for `count` elements, keeping the present ones. A view cannot grow."""
        self._reserve(_extents([count])[0])

    def resize(self, shape: int | Sequence[int]) -> None:
        """Takes `shape`, with unspecified values, in the same memory if that is large enough.

        `resize(0)` lets an eager call reuse it as `out` for any shape, without a warning.
        """
        self._resize(_extents(shape if isinstance(shape, Sequence) else [shape]))

    def shape(self) -> list[int]:
        return self._shape()

    def ndim(self) -> int:
        return len(self._shape())

    def layout(self) -> str:
        """One letter per axis, or an empty string."""
        return self._layout()

    def set_layout(self, layout: str | None) -> None:
        self._set_layout(layout or "")

    def source_info(self) -> str:
        """Where the sample came from, such as a file's path, or an empty string."""
        return self._source()

    def data_ptr(self) -> int:
        return self._address()

    def as_cpu(self) -> "TensorCPU":
        return self

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> npt.NDArray[Any]:
        if self.dtype == DALIDataType.BFLOAT16:
            # NumPy lacks the type, but float32 holds every value.
            if copy is False:
                raise ValueError("NumPy cannot view bfloat16 data; use DLPack or astype")
            return self.astype(DALIDataType.FLOAT).__array__(dtype)
        view = np.asarray(memoryview(self))
        return view.astype(view.dtype if dtype is None else dtype, copy=bool(copy))

    def __dlpack__(
        self,
        stream: Any = None,
        *,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        if dl_device is not None and tuple(dl_device) != _DLPACK_CPU:
            raise BufferError(f"a host tensor cannot be exported to the device {dl_device}")
        return self._to_dlpack(max_version is not None and max_version[0] >= 1, bool(copy))

    def __dlpack_device__(self) -> tuple[int, int]:
        return _DLPACK_CPU

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (np.asarray(self), self.dtype, self.layout())

    def __repr__(self) -> str:
        return f"TensorCPU(dtype={self.dtype.name}, layout={self.layout()!r}, shape={self.shape()})"


class TensorListCPU:
    """A batch on the host: tensors of one dtype, rank and layout, whose shapes may differ."""

    __slots__ = ("__weakref__", "_list")
    _list: _native.TensorList

    def __init__(self, data: Any, layout: str | None = None) -> None:
        """Shares the memory of a list of samples, or of an array with samples along axis 0."""
        if isinstance(data, _native.TensorList):
            self._list = data
        elif isinstance(data, TensorListCPU):
            self._list = data._list.copy()
        elif isinstance(data, list | tuple):
            self._list = _native.TensorList([_arrays.borrow(sample) for sample in data])
        else:
            self._list = _native.TensorList.split(_arrays.borrow(data))
        if layout is not None:
            self._list.set_layout(layout)

    def __len__(self) -> int:
        return self._list.size()

    def __getitem__(self, index: int) -> TensorCPU:
        index, size = operator.index(index), len(self)
        if not -size <= index < size:
            raise IndexError(f"there is no sample {index} in a batch of {size}")
        return TensorCPU(self._list.sample(index % size))

    def __iter__(self) -> Iterator[TensorCPU]:
        return (self[index] for index in range(len(self)))

    @property
    def dtype(self) -> DALIDataType:
        return DALIDataType(self._list.dtype())

    @property
    def device(self) -> str:
        return "cpu"

    def to(self, device: Any) -> "TensorListCPU":
        """The same data on `device`. It never changes the dtype; `astype` does."""
        check_is_host(device)
        return self

    def astype(self, dtype: Any) -> "TensorListCPU":
        """The data converted as by `fn.cast`. It is no copy if it has `dtype` already."""
        return TensorListCPU(self._list.astype(to_dali_type(dtype)))

    def shape(self) -> list[tuple[int, ...]]:
        """The shape of each sample."""
        return [tuple(self._list.sample(index)._shape()) for index in range(len(self))]

    def ndim(self) -> int:
        """The number of axes of one sample."""
        return self._list.rank()

    def layout(self) -> str:
        """One letter per axis of a sample, or an empty string."""
        return self._list.layout()

    def set_layout(self, layout: str | None) -> None:
        self._list.set_layout(layout or "")

    def is_dense_tensor(self) -> bool:
        """Whether all samples have one shape, so that `as_tensor` works."""
        return self._list.is_uniform()

    def at(self, index: int) -> npt.NDArray[Any]:
        """A NumPy view of one sample."""
        return np.asarray(self[index])

    def as_tensor(self) -> TensorCPU:
        """The batch with its samples along a new first axis.

        It is a view when the samples lie back to back, as they do if the graph fixes their shape.
        Otherwise it is a copy.
        """
        return TensorCPU(self._list.as_tensor())

    def as_array(self) -> npt.NDArray[Any]:
        """`as_tensor`, viewed by NumPy."""
        return np.asarray(self.as_tensor())

    def as_cpu(self) -> "TensorListCPU":
        return TensorListCPU(self._list.to_host())

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> npt.NDArray[Any]:
        return self.as_tensor().__array__(dtype, copy)

    def __dlpack__(self, stream: Any = None, **options: Any) -> Any:
        return self.as_tensor().__dlpack__(stream, **options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _DLPACK_CPU

    def __reduce__(self) -> tuple[Any, ...]:
        return TensorListCPU, (list(self),)

    def __repr__(self) -> str:
        shapes = self.shape()
        shown = shapes[0] if self.is_dense_tensor() else shapes
        return (
            f"TensorListCPU(dtype={self.dtype.name}, layout={self.layout()!r}, "
            f"num_samples={len(self)}, shape={shown})"
        )
