"""One dense tensor, on either device."""

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from . import _absent, _arrays, _cuda_array_interface, _devices, _native, _streams
from ._arrays import DLPACK_CPU, DLPACK_CUDA
from ._enums import DALIDataType, to_dali_type
from ._errors import ArgumentError
from ._text import brief, never_raises

_NO_SYNCHRONIZATION = -1
MOST_VALUES_SHOWN = 16


def extents(shape: int | Sequence[int]) -> list[int]:
    sizes = [operator.index(size) for size in (shape if isinstance(shape, Sequence) else [shape])]
    if not all(0 <= size < 2**63 for size in sizes):
        raise ArgumentError(f"sizes must be from 0 to 2**63, but are {sizes}")
    return sizes


def dlpack_device(gpu_index: int | None) -> tuple[int, int]:
    return (DLPACK_CPU, 0) if gpu_index is None else (DLPACK_CUDA, gpu_index)


def check_place(kind: str, gpu_index: int | None) -> None:
    """Refuses data that is not where the class called `kind` keeps it."""
    if not kind.endswith("PU"):
        raise ArgumentError(f"{kind} is only a base class; make a {kind}CPU or a {kind}GPU")
    if kind.endswith("GPU") != (gpu_index is not None):
        place = _devices.name(gpu_index)
        fitting, target = ("CPU", "gpu") if gpu_index is None else ("GPU", "cpu")
        raise ArgumentError(
            f"the data is on {place}, so it cannot be a {kind}; use {kind[:-3]}{fitting}(data)"
            f'.to("{target}")'
        )


def check_device_id(device_id: int, found: int) -> None:
    """The data says which GPU it is on, so `device_id` can only agree."""
    if device_id not in (-1, found):
        raise ArgumentError(
            f"'device_id' is {device_id!r:.80}, but the data is on gpu:{found}; leave it out, and "
            "move the data with to()"
        )


def wrap(tensor: _native.Tensor) -> "Tensor":
    return TensorCPU(tensor) if tensor._gpu_index() is None else TensorGPU(tensor)


def _rebuild(values: npt.NDArray[Any], dtype: DALIDataType, layout: str, device: str) -> "Tensor":
    return TensorCPU(values, layout).astype(dtype).to(device)


class Tensor(_native.Tensor):
    """What `TensorCPU` and `TensorGPU` share."""

    __module__ = "stoker.tensors"
    _kind = "Tensor"
    reinterpret = _absent.Attribute("tensors.Tensor.reinterpret")

    def __init__(self, data: Any, layout: str | None = None, is_pinned: bool = False) -> None:
        """Shares the memory of an array, unless that is strided. `is_pinned` is ignored."""
        super().__init__(_arrays.borrow(data))
        check_place(self._kind, self._gpu_index())
        if layout is not None:
            self._set_layout(layout)

    @property
    def dtype(self) -> DALIDataType:
        return DALIDataType(self._dtype())

    @property
    def device(self) -> str:
        """Either "cpu" or "gpu:N"."""
        return _devices.name(self._gpu_index())

    def to(self, device: Any) -> "Tensor":
        """The same data on `device`. It never changes the dtype; `astype` does."""
        index = _devices.gpu_index(device)
        return self if index == self._gpu_index() else wrap(self._to(index))

    def as_cpu(self) -> "Tensor":
        return self.to("cpu")

    def astype(self, dtype: Any) -> "Tensor":
        """The data converted as by `fn.cast`. It is no copy if it has `dtype` already."""
        return wrap(self._astype(to_dali_type(dtype)))

    def capacity(self) -> int:
        """The elements that fit without allocating."""
        return self._capacity()

    def reserve(self, count: int) -> None:
        """Makes room for `count` elements, keeping the present ones. A view cannot grow."""
        self._reserve(extents([count])[0])

    def resize(self, shape: int | Sequence[int]) -> None:
        """Takes `shape`, with unspecified values, in the same memory if that is large enough.

        `resize(0)` lets an eager call reuse it as `out` for any shape, without a warning.
        """
        self._resize(extents(shape))

    def squeeze(self, dim: int | None = None) -> bool:
        """Removes the axes of extent 1, or only `dim`, in place. Returns whether there were any."""
        shape, layout = self.shape(), self.layout()
        if dim is not None and not -len(shape) <= operator.index(dim) < len(shape):
            raise ArgumentError(f"a tensor of shape {shape} has no axis {dim}")
        chosen = range(len(shape)) if dim is None else [dim % len(shape)]
        kept = [axis for axis, extent in enumerate(shape) if extent != 1 or axis not in chosen]
        if len(kept) == len(shape):
            return False
        self._reshape([shape[axis] for axis in kept])
        self._set_layout("".join(layout[axis] for axis in kept) if layout else "")
        return True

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

    def get_property(self, name: str) -> str | None:
        """Its "layout" or "source_info", or None if it has no such thing."""
        return {"layout": self.layout(), "source_info": self.source_info()}.get(name) or None

    def data_ptr(self) -> int:
        """The address of the first element. On a GPU, it first waits for the values."""
        if self._gpu_index() is not None:
            self._wait()
        return self._address()

    def copy_to_external(
        self,
        ptr: Any,
        cuda_stream: Any = None,
        non_blocking: bool = False,
        use_copy_kernel: bool = False,
    ) -> None:
        """Copies the elements to the address `ptr`, which must have room for them.

        From a GPU the copy is queued on `cuda_stream`, and waited for unless `non_blocking`.
        """
        if (address := _streams.as_address(ptr)) is None:
            raise ArgumentError(f"'ptr' must be an integer or a ctypes.c_void_p, not {ptr!r:.80}")
        self._copy_out(address, _streams.handle("cuda_stream", cuda_stream), not non_blocking)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> npt.NDArray[Any]:
        if self._gpu_index() is not None:
            raise ArgumentError(
                f"NumPy cannot read data that is on {self.device}; call as_cpu() on it first"
            )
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
        is_versioned = max_version is not None and max_version[0] >= 1
        if dl_device is not None and tuple(dl_device) != self.__dlpack_device__():
            if tuple(dl_device) != dlpack_device(None) or copy is False:
                raise BufferError(
                    f"a tensor on {self.device} cannot be shared with the device {dl_device}; move "
                    "it with to() or as_cpu()"
                )
            return self._to(None)._to_dlpack(is_versioned, bool(copy), None)
        is_ordered = self._gpu_index() is not None and stream != _NO_SYNCHRONIZATION
        handle = _streams.protocol_handle(stream) if is_ordered else None
        return self._to_dlpack(is_versioned, bool(copy), handle)

    def __dlpack_device__(self) -> tuple[int, int]:
        return dlpack_device(self._gpu_index())

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (np.asarray(self.as_cpu()), self.dtype, self.layout(), self.device)

    @never_raises
    def __repr__(self) -> str:
        place = "" if self._gpu_index() is None else f", device={self.device!r}"
        source = f", source_info={brief(self.source_info())}" if self.source_info() else ""
        return (
            f"{self._kind}(dtype={self.dtype.name}, layout={self.layout()!r}, "
            f"shape={self.shape()}{place}{source}{values_if_few([self], is_list=False)})"
        )

    def _repr_html_(self) -> str | None:
        from ._drawing import notebook

        return notebook.of_tensor(self)


def values_if_few(tensors: Sequence[Tensor], is_list: bool) -> str:
    """The end of a `repr`. It leaves out values on a GPU, since those may still be on their way."""
    # An empty tensor's other extents may be huge.
    count = sum(math.prod(max(extent, 1) for extent in tensor.shape()) for tensor in tensors)
    if not 0 < count <= MOST_VALUES_SHOWN or tensors[0]._gpu_index() is not None:
        return ""
    formats: Any = {"all": str}
    texts = [
        np.array2string(np.asarray(tensor), separator=", ", formatter=formats) for tensor in tensors
    ]
    values = " ".join(", ".join(texts).split())
    return f", values=[{values}]" if is_list else f", values={values}"


class TensorCPU(Tensor):
    """A dense tensor on the host.

    `numpy.asarray` and every `from_dlpack` view it without a copy. Nothing overwrites its memory
    while it or any such view exists, unless it is given as `out`. NumPy has no bfloat16, and gets
    a float32 copy of such data.
    """

    __module__ = "stoker.tensors"
    _kind = "TensorCPU"

    @staticmethod
    def empty(shape: int | Sequence[int] = 0, dtype: Any = DALIDataType.FLOAT) -> "TensorCPU":
        """An uninitialized tensor that owns its memory, so that it can be resized."""
        tensor = TensorCPU(_native.Tensor._empty(to_dali_type(dtype), None))
        tensor.resize(shape)
        return tensor


class TensorGPU(Tensor):
    """A dense tensor on a GPU, whose values may still be on their way.

    Every `from_dlpack` views it without a copy, and makes the consumer's stream wait for it.
    `__cuda_array_interface__` and `data_ptr` make the host wait instead. A consumer may drop it as
    soon as its own work is queued.
    """

    __module__ = "stoker.tensors"
    _kind = "TensorGPU"
    stream = _absent.Attribute("tensors.TensorGPU.stream")

    def __init__(self, data: Any, layout: str | None = None, device_id: int = -1) -> None:
        """Shares the memory of an array, unless that is strided. `device_id` is its GPU, or -1."""
        super().__init__(data, layout)
        check_device_id(device_id, self.device_id())

    @staticmethod
    def empty(
        shape: int | Sequence[int] = 0, dtype: Any = DALIDataType.FLOAT, device: Any = "gpu"
    ) -> "TensorGPU":
        """An uninitialized tensor that owns its memory, so that it can be resized."""
        if (index := _devices.gpu_index(device)) is None:
            raise ArgumentError("'device' must be a GPU; for the host, use TensorCPU.empty")
        tensor = TensorGPU(_native.Tensor._empty(to_dali_type(dtype), index))
        tensor.resize(shape)
        return tensor

    def device_id(self) -> int:
        return self.__dlpack_device__()[1]

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        # Its consumers hold only this object, whose memory a later `resize` may replace.
        vars(self).setdefault("_lent", {})[self._address()] = _native.Tensor(self)
        return _cuda_array_interface.describe(self)
