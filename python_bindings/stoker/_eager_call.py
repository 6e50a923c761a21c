"""Runs one operator at once."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from . import _arrays, _eager_results, _native, _tensor, _tensor_list, _values
from ._eager_operands import Operands, is_batch
from ._enums import DALIDataType
from ._errors import ArgumentError, calling_line, forward_native_warnings
from ._tensor_list import TensorList

_Samples = list[_native.StridedTensor]


def run(
    operator: str,
    inputs: Sequence[Any],
    arguments: Mapping[str, Any],
    layout: str | None = None,
    out: Any = None,
) -> Any:
    origin = calling_line()
    batched = any(is_batch(value) for value in inputs) or any(
        isinstance(value, TensorList) for value in arguments.values()
    )
    operands = Operands()
    constants, per_sample, samples = {}, [], []
    part = ""
    try:
        for number, value in enumerate(inputs):
            part = f"input {number}"
            samples.append(operands.samples(_as_data(operator, number, value)))
        gpu_inputs = [array for array, _ in operands.on_gpu]
        for name, value in arguments.items():
            part = f"argument '{name}'"
            if isinstance(value, TensorList):
                per_sample.append((name, operands.samples(value)))
            elif value is not None and value is not DALIDataType.NO_TYPE:
                constants[name] = _values.as_argument(value)
        part = "argument 'layout'"
        _name_axes(samples, layout)
        part = "argument 'out'"
        destinations = operands.destinations(out, batched)
    except ArgumentError as error:
        raise ArgumentError(f"{operator.lstrip('_')} ({origin}): {part}: {error}") from None
    if gpu_inputs and _has_only_lists_to_upload(inputs, samples):
        constants.setdefault("device", b"gpu")

    model = next((value for value in gpu_inputs or inputs if _arrays.is_array(value)), None)
    outputs, is_channels_last = _native.run_eagerly(
        operator,
        samples,
        constants,
        per_sample,
        destinations,
        os.fsencode(origin),
        not batched and _eager_results.has_strides(model),
        operands.stream(),
    )
    forward_native_warnings()
    if out is not None:
        return out
    results = [
        _tensor_list.wrap(batch) if batched else _result(model, batch.sample(0), is_channels_last)
        for batch in outputs
    ]
    return results[0] if len(results) == 1 else tuple(results)


def _is_plain(value: Any) -> bool:
    is_number_or_list = isinstance(value, int | float | list | tuple | _values.ScalarConstant)
    return is_number_or_list and not is_batch(value)


def _as_data(operator: str, position: int, value: Any) -> Any:
    """Plain numbers get the dtype that they would have in a graph."""
    if not _is_plain(value):
        return value
    numbers, dtype = _values.as_numbers(value), _values.input_dtype(operator, position, value)
    return run("constant", [], {"value": numbers, "dtype": dtype})


def _has_only_lists_to_upload(inputs: Sequence[Any], samples: list[_Samples]) -> bool:
    """A plain list has no device, so it follows the other operands. A host array does not."""
    on_host = [
        value
        for value, views in zip(inputs, samples, strict=True)
        if views[0].gpu_index() is None and views[0].rank() > 0
    ]
    return bool(on_host) and all(map(_is_plain, on_host))


def _name_axes(inputs: list[_Samples], layout: str | None) -> None:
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


def _result(model: Any, result: _native.Tensor, is_channels_last: bool) -> Any:
    tensor = _tensor.wrap(result)
    array = _eager_results.like(model, tensor)
    if not is_channels_last:
        return array
    if array is not tensor:
        return _eager_results.with_channels_second(array)
    # A Stoker tensor has no strides.
    return run("transpose", [tensor], {"perm": _eager_results.channels_second_order(tensor.ndim())})
