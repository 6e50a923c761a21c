"""A batch, on either device."""

import math
import operator
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from . import _absent, _arrays, _cuda_array_interface, _devices, _native, _tensor
from ._enums import DALIDataType, to_dali_type
from ._errors import ArgumentError
from ._tensor import Tensor
from ._text import never_raises

_MAX_BROADCAST = 1 << 24
_MOST_SHAPES_SHOWN = 4


def wrap(batch: _native.TensorList) -> "TensorList":
    return TensorListCPU(batch) if batch.gpu_index() is None else TensorListGPU(batch)


def borrow(data: Any, layout: str | None = None, stream: int | None = None) -> _native.TensorList:
    """`_arrays.borrow` for a list of samples, or for an array with samples along axis 0."""
    if isinstance(data, _native.TensorList):
        batch = data
    elif isinstance(data, TensorList):
        batch = data._list.copy()
    elif isinstance(data, list | tuple):
        batch = _native.TensorList([_arrays.borrow(sample, stream) for sample in data])
    else:
        batch = _native.TensorList.split(_arrays.borrow(data, stream))
    if layout is not None:
        batch.set_layout(layout)
    return batch


class TensorList:
    """What `TensorListCPU` and `TensorListGPU` share."""

    __module__ = "stoker.tensors"
    __slots__ = ("__weakref__", "_list")
    _kind = "TensorList"
    reinterpret = _absent.Attribute("tensors.TensorList.reinterpret")
    reset = _absent.Attribute("tensors.TensorList.reset")

    def __init__(self, data: Any, layout: str | None = None, is_pinned: bool = False) -> None:
        """Shares the memory of a list of samples, or of an array with samples along axis 0.

        `is_pinned` is ignored.
        """
        self._list: _native.TensorList = borrow(data, layout)
        _tensor.check_place(self._kind, self._list.gpu_index())

    @classmethod
    def broadcast(cls, sample: Any, count: int) -> "TensorList":
        """A batch of `count` samples that all share the memory of one."""
        if not 0 < operator.index(count) <= _MAX_BROADCAST:
            raise ArgumentError(f"'count' must be from 1 to {_MAX_BROADCAST}, not {count}")
        return cls([sample] * count)

    def __len__(self) -> int:
        return self._list.size()

    def __getitem__(self, index: int) -> Tensor:
        index, size = operator.index(index), len(self)
        if not -size <= index < size:
            raise IndexError(f"there is no sample {index} in a batch of {size}")
        return _tensor.wrap(self._list.sample(index % size))

    def __iter__(self) -> Iterator[Tensor]:
        return (self[index] for index in range(len(self)))

    @property
    def dtype(self) -> DALIDataType:
        return DALIDataType(self._list.dtype())

    @property
    def device(self) -> str:
        """Either "cpu" or "gpu:N"."""
        return _devices.name(self._list.gpu_index())

    def to(self, device: Any) -> "TensorList":
        """The same data on `device`. It never changes the dtype; `astype` does."""
        index = _devices.gpu_index(device)
        return self if index == self._list.gpu_index() else wrap(self._list.to(index))

    def as_cpu(self) -> "TensorList":
        return self.to("cpu")

    def astype(self, dtype: Any) -> "TensorList":
        """The data converted as by `fn.cast`. It is no copy if it has `dtype` already."""
        return wrap(self._list.astype(to_dali_type(dtype)))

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

    def at(self, index: int) -> Any:
        """One sample: a NumPy view on the host, and a `TensorGPU` on a GPU."""
        return np.asarray(self[index]) if self._list.gpu_index() is None else self[index]

    def as_tensor(self) -> Tensor:
        """The batch with its samples along a new first axis.

        It is a view when the samples lie back to back, as they do if the graph fixes their shape.
        Otherwise it is a copy.
        """
        return _tensor.wrap(self._list.as_tensor())

    def as_reshaped_tensor(self, shape: Sequence[int]) -> Tensor:
        """The elements of all samples, in order, with any shape of their number.

        Like `as_tensor` it is a view or a copy, but the samples' shapes may differ.
        """
        return _tensor.wrap(self._list.as_reshaped_tensor(_tensor.extents(shape)))

    def as_array(self) -> npt.NDArray[Any]:
        """`as_tensor`, viewed by NumPy. A batch on a GPU needs `as_cpu` first."""
        return self.__array__()

    def data_ptr(self) -> int:
        """The address of a batch whose samples lie back to back. On a GPU, it waits for them."""
        if not self._list.is_contiguous():
            raise ArgumentError(
                "the samples do not lie back to back, so the batch has no one address; use each "
                "sample's, or that of as_tensor() or as_reshaped_tensor()"
            )
        return self[0].data_ptr()

    def copy_to_external(
        self,
        ptr: Any,
        cuda_stream: Any = None,
        non_blocking: bool = False,
        use_copy_kernel: bool = False,
    ) -> None:
        """Copies the samples, back to back, as a tensor's `copy_to_external` does."""
        flat = self.as_reshaped_tensor([sum(map(math.prod, self.shape()))])
        flat.copy_to_external(ptr, cuda_stream, non_blocking)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> npt.NDArray[Any]:
        # A sample on a GPU refuses as the whole would, but before any copy is made.
        tensor = self.as_tensor() if self._list.gpu_index() is None else self[0]
        return tensor.__array__(dtype, copy)

    def __dlpack__(self, stream: Any = None, **options: Any) -> Any:
        return self.as_tensor().__dlpack__(stream, **options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _tensor.dlpack_device(self._list.gpu_index())

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (list(self),)

    @never_raises
    def __repr__(self) -> str:
        first = [self[index] for index in range(min(len(self), _tensor.MOST_VALUES_SHOWN + 1))]
        shapes = [str(tuple(tensor.shape())) for tensor in first[:_MOST_SHAPES_SHOWN]]
        if first and self.is_dense_tensor():
            shown = shapes[0]
        else:
            shown = f"[{', '.join([*shapes, '...'] if len(self) > len(shapes) else shapes)}]"
        place = "" if self._list.gpu_index() is None else f", device={self.device!r}"
        values = _tensor.values_if_few(first, is_list=True)
        return (
            f"{self._kind}(dtype={self.dtype.name}, layout={self.layout()!r}, "
            f"num_samples={len(self)}, shape={shown}{place}{values})"
        )

    def _repr_html_(self) -> str | None:
        from ._drawing import notebook

        return notebook.of_tensor_list(self)


class TensorListCPU(TensorList):
    """A batch on the host: tensors of one dtype, rank and layout, whose shapes may differ."""

    __module__ = "stoker.tensors"
    __slots__ = ()
    _kind = "TensorListCPU"


class TensorListGPU(TensorList):
    """A batch on a GPU. It is shared with other libraries as a `TensorGPU` is."""

    __module__ = "stoker.tensors"
    __slots__ = ()
    _kind = "TensorListGPU"
    stream = _absent.Attribute("tensors.TensorListGPU.stream")

    def __init__(self, data: Any, layout: str | None = None, device_id: int = -1) -> None:
        """Shares the memory of a list of samples, or of an array with samples along axis 0.

        `device_id` is their GPU, or -1.
        """
        super().__init__(data, layout)
        _tensor.check_device_id(device_id, self.device_id())

    def device_id(self) -> int:
        return self.__dlpack_device__()[1]

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        # Nothing would keep a copy alive.
        if not (self.is_dense_tensor() and self._list.is_contiguous()):
            raise AttributeError("the batch is not one array in memory; share its as_tensor()")
        return _cuda_array_interface.describe(self.as_tensor())
