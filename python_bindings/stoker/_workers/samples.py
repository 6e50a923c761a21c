"""Splits a sample into its outputs, and makes each a tensor."""

import numbers
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt

from .. import _arrays, _native, _objects, _torch
from .._errors import ArgumentError
from .._tensor import Tensor


@dataclass(frozen=True)
class Structure:
    """How a sample holds its outputs."""

    #: None if the sample is the one output.
    count: int | None = None
    keys: tuple[Any, ...] | None = None

    @staticmethod
    def of(sample: Any) -> "Structure":
        """What a person would read from one sample. A list of numbers is an array."""
        if isinstance(sample, Mapping):
            return Structure(len(sample), tuple(sample))
        is_numbers = isinstance(sample, list) and all(
            isinstance(item, numbers.Number | np.bool_) for item in sample
        )
        if isinstance(sample, tuple | list) and not is_numbers:
            return Structure(len(sample))
        return Structure()

    @property
    def output_count(self) -> int:
        return 1 if self.count is None else self.count

    def split(self, sample: Any) -> tuple[Any, ...]:
        if self.keys is not None:
            return self._look_up(sample, self.keys)
        if isinstance(sample, tuple):
            if len(sample) == self.output_count:
                return sample
        elif self.count is None:
            return (sample,)
        elif isinstance(sample, list | np.ndarray) and len(sample) == self.count:
            return tuple(sample)
        remedy = "give each the same structure, and set 'num_outputs' to match"
        if isinstance(sample, Mapping):
            remedy = "return a tuple, or name a dataset's outputs with 'keys'"
        raise ArgumentError(
            f"got {_describe(sample)} for {self.output_count} "
            f"output{'s' * (self.output_count > 1)}; {remedy}"
        )

    @staticmethod
    def _look_up(sample: Any, keys: tuple[Any, ...]) -> tuple[Any, ...]:
        try:
            return tuple([sample[key] for key in keys])
        except (LookupError, TypeError):
            raise ArgumentError(
                f"got {_describe(sample)}, but needs the keys {list(keys)}; set 'keys' to those "
                "that every sample has"
            ) from None


def convert(value: Any) -> npt.NDArray[Any] | _native.Tensor:
    """Numbers as an array on the host, and anything else as a pickled object."""
    if _torch.is_tensor(value):
        try:
            value = value.numpy()
        except (RuntimeError, TypeError):  # It has gradients, bfloat16 or another device.
            return _on_host(value)
    elif isinstance(value, Tensor | bytearray):
        return _on_host(value)
    elif _is_image(value):
        pixels = np.asarray(value)
        # A bilevel image's bools hold 255.
        tensor = _arrays.borrow(pixels.view(np.uint8) != 0 if pixels.dtype == bool else pixels)
        tensor._set_layout("HWC"[: len(tensor._shape())])
        return tensor
    elif _arrays.is_array(value) and not isinstance(value, np.ndarray):
        return _on_host(value)
    elif not isinstance(value, np.ndarray | np.generic | list | tuple | range | numbers.Real):
        return _objects.pack(value)

    try:
        array = np.asarray(value)
    except (RuntimeError, TypeError, ValueError):  # It is ragged, or holds other things.
        return _objects.pack(value)
    dtype = array.dtype
    if dtype.kind in "biuf" and dtype.itemsize <= 8:
        return np.asarray(array, dtype if dtype.isnative else dtype.newbyteorder("="), order="C")
    return _arrays.borrow(array) if dtype.name == "bfloat16" else _objects.pack(value)


def _on_host(value: Any) -> _native.Tensor:
    is_on_gpu = getattr(value, "is_cuda", False) or hasattr(value, "__cuda_array_interface__")
    if not is_on_gpu and (tensor := _arrays.borrow(value))._gpu_index() is None:
        return tensor
    raise ArgumentError(
        f"got a {type(value).__name__} on a GPU; return it on the host, and call the node's gpu()"
    )


def _is_image(value: Any) -> bool:
    module = sys.modules.get("PIL.Image")
    return module is not None and isinstance(value, module.Image)


def _describe(sample: Any) -> str:
    kind = f"a {type(sample).__name__}"
    if isinstance(sample, Mapping):
        return f"{kind} with the keys {list(sample)!r:.200}"
    return f"{kind} of {len(sample)}" if isinstance(sample, tuple | list) else kind
