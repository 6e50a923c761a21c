"""Runs one operator at once, and gives its result the kind of array that its input had."""

import os
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from . import _arrays, _native, _values
from ._enums import DALIDataType
from ._errors import ArgumentError, calling_line, forward_native_warnings
from .tensors import TensorCPU, TensorListCPU


def run(
    operator: str,
    inputs: Sequence[Any],
    arguments: Mapping[str, Any],
    layout: str | None = None,
    out: Any = None,
) -> Any:
    origin = calling_line()
    batched = any(is_batch(value) for value in inputs) or any(
        isinstance(value, TensorListCPU) for value in arguments.values()
    )
    constants, per_sample, samples = {}, [], []
    part = ""
    try:
        for number, value in enumerate(inputs):
            part = f"input {number}"
            samples.append(_samples(_as_data(operator, number, value)))
        for name, value in arguments.items():
            part = f"argument '{name}'"
            if isinstance(value, TensorListCPU):
                per_sample.append((name, _samples(value)))
            elif value is not None and value is not DALIDataType.NO_TYPE:
                constants[name] = _values.as_argument(value)
        part = "argument 'layout'"
        _name_axes(samples, layout)
        part = "argument 'out'"
        destinations = _destinations(out, batched)
    except ArgumentError as error:
        raise ArgumentError(f"{operator.lstrip('_')} ({origin}): {part}: {error}") from None

    model = next((value for value in inputs if _arrays.is_array(value)), None)
    has_strides = not batched and (isinstance(model, np.ndarray) or _is_torch(model))
    outputs, is_channels_last = _native.run_eagerly(
        operator, samples, constants, per_sample, destinations, os.fsencode(origin), has_strides
    )
    forward_native_warnings()
    if out is not None:
        return out
    results = [
        TensorListCPU(batch) if batched else _like(model, batch.sample(0), is_channels_last)
        for batch in outputs
    ]
    return results[0] if len(results) == 1 else tuple(results)


def _is_torch(value: Any) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


def is_batch(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return any(_arrays.is_array(item) or isinstance(item, bytes) for item in value)
    return isinstance(value, TensorListCPU)


def _as_data(operator: str, position: int, value: Any) -> Any:
    """Plain numbers get the dtype that they would have in a graph."""
    is_plain = isinstance(value, int | float | list | tuple | _values.ScalarConstant)
    if not is_plain or is_batch(value):
        return value
    numbers, dtype = _values.as_numbers(value), _values.input_dtype(operator, position, value)
    return run("constant", [], {"value": numbers, "dtype": dtype})


def _samples(value: Any) -> list[_native.StridedTensor]:
    if is_batch(value):
        return [_arrays.view(sample) for sample in value]
    return [_arrays.view(value)]


def _name_axes(inputs: list[list[_native.StridedTensor]], layout: str | None) -> None:
    """Gives `layout` to the inputs with the most axes."""
    if layout is None:
        return
    if not isinstance(layout, str):
        raise ArgumentError(f'expected a string such as "HWC", but got {layout!r}')
    samples = [sample for batch in inputs for sample in batch]
    rank = max((sample.rank() for sample in samples), default=0)
    for sample in samples:
        if sample.rank() == rank:
            sample.set_layout(layout)


def _destinations(out: Any, batched: bool) -> list[list[_native.Tensor | _native.StridedTensor]]:
    if out is None:
        return []
    if isinstance(out, tuple) and not out:
        raise ArgumentError("it is an empty tuple; give an array for each output, or None")
    # A tuple has one item per output, unless it is itself a batch.
    is_per_output = isinstance(out, tuple) and (not batched or all(map(is_batch, out)))
    outputs = out if is_per_output else [out]
    if not batched:
        return [[_destination(output)] for output in outputs]
    if not all(is_batch(output) for output in outputs):
        raise ArgumentError("the result is a batch, so give a list with one array per sample")
    return [
        [_destination(sample, not isinstance(output, TensorListCPU)) for sample in output]
        for output in outputs
    ]


def _destination(array: Any, may_resize: bool = True) -> _native.Tensor | _native.StridedTensor:
    if isinstance(array, _native.Tensor) and may_resize:
        return array
    if not _arrays.is_array(array) or isinstance(array, TensorListCPU):
        raise ArgumentError(f"expected an array or a TensorCPU, but got a {type(array).__name__}")
    if isinstance(array, np.ndarray) and not array.dtype.isnative:
        raise ArgumentError(f"its dtype {array.dtype} is byte-swapped; give a native one")
    if getattr(array, "requires_grad", False):
        raise ArgumentError("it requires a gradient, which Stoker cannot record; detach it")
    if _is_torch(array) and array.is_neg():
        raise ArgumentError("it is a lazily negated view; give a plain tensor")
    return _arrays.view(array)


def _like(model: Any, result: _native.Tensor, is_channels_last: bool) -> Any:
    tensor = TensorCPU(result)
    array: Any
    if _is_torch(model):
        torch = sys.modules["torch"]
        array = torch.from_dlpack(tensor.__dlpack__(copy=tensor._is_read_only()))
        return array.movedim(-1, 1) if is_channels_last else array
    if not isinstance(model, np.ndarray):
        return tensor
    if tensor.dtype != DALIDataType.BFLOAT16:
        array = np.asarray(tensor)
    elif model.dtype.name == "bfloat16":
        array = np.asarray(tensor).astype(model.dtype)
    elif is_channels_last:  # NumPy has no such type, and a Stoker tensor has no strides.
        return TensorCPU(np.moveaxis(np.asarray(tensor), -1, 1)).astype(tensor.dtype)
    else:
        return tensor
    return np.moveaxis(array, -1, 1) if is_channels_last else array
