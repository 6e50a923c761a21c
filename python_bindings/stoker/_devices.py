"""Devices as the native code takes them: the index of a GPU, or None for the host."""

import re
from typing import Any

from . import _native
from ._errors import ArgumentError

_DEVICE = re.compile(r"(cpu|gpu|cuda)(?::([0-9]{1,4}))?")


def gpu_index(device: Any) -> int | None:
    """Takes "cpu", "gpu", "cuda:1" or a PyTorch device. With no index it is the current GPU."""
    if (match := _DEVICE.fullmatch(str(device))) is None:
        raise ArgumentError(
            f'expected a device such as "cpu", "gpu" or "gpu:1", but got {device!r}; to change the '
            "dtype, use astype"
        )
    kind, index = match.groups()
    if kind == "cpu":
        return None
    return _native.current_gpu() if index is None else int(index)


def name(index: int | None) -> str:
    return "cpu" if index is None else f"gpu:{index}"
