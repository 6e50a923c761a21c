"""What is special about JAX. Nothing here imports it before the program has."""

import sys
from typing import Any

import numpy as np
import numpy.typing as npt

from ._enums import DALIDataType
from ._errors import ArgumentError
from ._tensor import Tensor

_NARROWER = {np.dtype(f"{kind}8"): np.dtype(f"{kind}4") for kind in "iuf"}
_WIDE = (DALIDataType.INT64, DALIDataType.UINT64, DALIDataType.FLOAT64)
_REMEDY = 'call jax.config.update("jax_enable_x64", True)'


def is_array(value: Any) -> bool:
    return isinstance(value, getattr(sys.modules.get("jax"), "Array", ()))


def _has_64_bits() -> bool:
    return bool(sys.modules["jax"].config.jax_enable_x64)


def narrow(array: npt.NDArray[Any]) -> npt.NDArray[Any]:
    """The array in the dtype that JAX would give it. JAX itself would not check the values."""
    if array.dtype not in _NARROWER or _has_64_bits():
        return array
    with np.errstate(over="ignore"):
        narrowed = array.astype(_NARROWER[array.dtype])
    changed = (narrowed != array) & (array == array)  # NaN stays NaN.
    if changed.any():
        raise ArgumentError(
            f"JAX would turn {array.dtype} into {narrowed.dtype}, which cannot hold "
            f"{array[changed][0]}; {_REMEDY}, or choose a dtype with fn.cast"
        )
    return narrowed


def from_numpy(array: npt.NDArray[Any]) -> Any:
    """Shares the memory. The result is not committed to the host, so `jit` may move it."""
    jax = sys.modules["jax"]
    with jax.default_device(_device("cpu", 0)):
        return jax.device_put(narrow(array), may_alias=True)


def from_stoker(tensor: Tensor) -> Any:
    """Shares the memory. Read-only data is copied instead."""
    if tensor.dtype in _WIDE and not _has_64_bits():
        raise ArgumentError(
            f"JAX would narrow {tensor.dtype.name.lower()} to 32 bits, and on a GPU the values "
            f"cannot be checked without waiting; {_REMEDY}, or choose a dtype with fn.cast"
        )
    return sys.modules["jax"].dlpack.from_dlpack(_Export(tensor))


class _Export:
    """JAX asks for DLPack's older capsule, which cannot say that memory is read-only."""

    def __init__(self, tensor: Tensor) -> None:
        self._tensor = tensor
        self.__dlpack_device__ = tensor.__dlpack_device__

    def __dlpack__(self, stream: Any = None, **_: Any) -> Any:
        return self._tensor.__dlpack__(stream, copy=self._tensor._is_read_only())


def to(array: Any, device: Any) -> Any:
    """`device` is a name, a JAX device or a sharding."""
    if isinstance(device, str):
        kind, _, index = device.partition(":")
        if not (index or "0").isdecimal():
            raise ArgumentError(f'expected a device such as "cpu" or "gpu:1", but got {device!r}')
        device = _device("gpu" if kind == "cuda" else kind, int(index or 0))
    jax = sys.modules["jax"]
    if not isinstance(device, jax.Device) and not isinstance(device, jax.sharding.Sharding):
        raise ArgumentError(f"expected a device's name, a JAX device or a sharding, not {device!r}")
    return jax.device_put(array, device)


def _device(kind: str, index: int) -> Any:
    try:
        return sys.modules["jax"].local_devices(backend=kind)[index]
    except (RuntimeError, IndexError) as error:
        raise ArgumentError(
            f"JAX has no device {kind}:{index}; check its installation and JAX_PLATFORMS ({error})"
        ) from None
