"""What is special about PyTorch. Nothing here imports it before the program has."""

import sys
from typing import TYPE_CHECKING, Any

from . import _streams
from ._errors import ArgumentError, GpuError

if TYPE_CHECKING:
    from ._tensor import Tensor


def is_tensor(value: Any) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


def current_stream(gpu_index: int) -> int:
    cuda = sys.modules["torch"].cuda
    if not cuda.is_available():
        raise GpuError(
            f"the data is on gpu:{gpu_index}, but this PyTorch cannot use CUDA; install a build "
            "that can, or keep the data on the CPU"
        )
    return _streams.handle("stream", cuda.current_stream(gpu_index))


def gpu_capsule(tensor: Any, stream: int) -> object:
    """A DLPack capsule of a CUDA tensor, which PyTorch gives only for the current device."""
    cuda = sys.modules["torch"].cuda
    with cuda.device(tensor.device):
        if cuda.is_current_stream_capturing():
            raise ArgumentError(
                "a CUDA graph is being captured, and could not replay Stoker's work; call Stoker "
                "outside the capture"
            )
        return tensor.__dlpack__(stream=stream)


def from_stoker(tensor: "Tensor") -> Any:
    """Shares the memory, ready for the current stream. Read-only data is copied instead."""
    index = tensor._gpu_index()
    stream = None if index is None else current_stream(index)
    return sys.modules["torch"].from_dlpack(tensor.__dlpack__(stream, copy=tensor._is_read_only()))


def to(tensor: Any, device: Any) -> Any:
    """Moves a tensor. An upload is only queued, on the current stream."""
    torch = sys.modules["torch"]
    try:
        device = torch.device(device.replace("gpu", "cuda") if isinstance(device, str) else device)
    except (RuntimeError, TypeError) as error:
        raise ArgumentError(
            f'expected a device such as "cpu" or "cuda:1", but got {device!r}; a batch keeps its '
            "dtypes, so convert a field by itself"
        ) from error
    if device.type == "cuda" and tensor.is_cpu:
        # From pageable memory, CUDA would first wait for the stream's earlier work.
        with torch.cuda.device(device):
            return tensor.pin_memory().to(device, non_blocking=True)
    return tensor.to(device)


def world_size() -> int:
    """The processes of `torch.distributed`, or 1 if that is not in use."""
    distributed = sys.modules.get("torch.distributed")
    if distributed is None or not (distributed.is_available() and distributed.is_initialized()):
        return 1
    return int(distributed.get_world_size())
