"""Gives the result of an eager call the kind of array that its input had."""

import sys
from typing import Any

import numpy as np

from . import _torch
from ._enums import DALIDataType
from ._tensor import Tensor


def has_strides(model: Any) -> bool:
    """Whether results for such an input can be channels-last."""
    return isinstance(model, np.ndarray) or _torch.is_tensor(model) or _is_cupy(model)


def like(model: Any, tensor: Tensor) -> Any:
    """`tensor` itself if the library of `model` cannot hold it."""
    if _torch.is_tensor(model):
        return _torch.from_stoker(tensor)
    is_bfloat16 = tensor.dtype == DALIDataType.BFLOAT16
    if tensor._gpu_index() is not None:
        if not _is_cupy(model) or is_bfloat16:
            return tensor
        with model.device:
            return sys.modules["cupy"].from_dlpack(tensor)
    if not isinstance(model, np.ndarray):
        return tensor
    if not is_bfloat16:
        return np.asarray(tensor)
    return np.asarray(tensor).astype(model.dtype) if model.dtype.name == "bfloat16" else tensor


def with_channels_second(array: Any) -> Any:
    """A view of one of those libraries' arrays, with its last axis moved to second place."""
    order = channels_second_order(array.ndim)
    return array.permute(order) if _torch.is_tensor(array) else array.transpose(order)


def channels_second_order(rank: int) -> list[int]:
    return [0, rank - 1, *range(1, rank - 1)]


def _is_cupy(value: Any) -> bool:
    return "cupy" in sys.modules and isinstance(value, sys.modules["cupy"].ndarray)
