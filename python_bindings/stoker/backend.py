"""What programs take from DALI's module of this name: the tensor classes, and memory hints.

Stoker's pools size themselves, so the hints are accepted and ignored.
"""

from typing import Any as _Any

from . import _absent, _native
from .tensors import TensorCPU, TensorGPU, TensorListCPU, TensorListGPU

__all__ = [
    "GetCUDADeviceCount",
    "PreallocateDeviceMemory",
    "PreallocatePinnedMemory",
    "ReleaseUnusedMemory",
    "SetBufferGrowthFactor",
    "SetDeviceBufferGrowthFactor",
    "SetHostBufferGrowthFactor",
    "SetHostBufferShrinkThreshold",
    "TensorCPU",
    "TensorGPU",
    "TensorListCPU",
    "TensorListGPU",
]


def GetCUDADeviceCount() -> int:  # noqa: N802
    """The GPUs that this process can use, which is 0 without a driver."""
    return _native.gpu_count()


def _ignore(*values: _Any, **arguments: _Any) -> None:
    """A hint for DALI's memory pools. It does nothing."""


PreallocateDeviceMemory = PreallocatePinnedMemory = ReleaseUnusedMemory = _ignore
SetBufferGrowthFactor = SetDeviceBufferGrowthFactor = SetHostBufferGrowthFactor = _ignore
SetHostBufferShrinkThreshold = _ignore

__getattr__ = _absent.module_getattr(__name__)
