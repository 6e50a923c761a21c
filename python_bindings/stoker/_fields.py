"""Turns a pipeline's outputs into the fields of a `Batch`."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _batch, _jax, _native, _objects, _tensor, _torch
from ._errors import ArgumentError

_MODULES = {"numpy": "numpy", "torch": "torch", "pytorch": "torch", "jax": "jax"}


@dataclass(frozen=True)
class Framework:
    """How one library takes data without copying it."""

    #: None where arrays stay as they are.
    from_numpy: Callable[[Any], Any] | None
    #: For what NumPy cannot view: data on a GPU, and bfloat16.
    from_stoker: Callable[[_tensor.Tensor], Any]
    #: `from_numpy` for what stays on the host.
    from_host: Callable[[Any], Any] | None


def find_framework(name: Any) -> Framework:
    if not isinstance(name, str) or name not in _MODULES:
        raise ArgumentError(f'\'framework\' must be "numpy", "torch" or "jax", not {name!r}')
    try:
        module = importlib.import_module(_MODULES[name])
    except ImportError as error:
        raise ArgumentError(
            f"'framework' is \"{name}\", which cannot be imported ({error}); install it, or use "
            '"numpy"'
        ) from error
    if name == "numpy":
        return Framework(None, _batch.as_numpy, None)
    if name == "jax":
        # NumPy arrays are JAX's host type: they go into a function on any device.
        return Framework(_jax.from_numpy, _jax.from_stoker, None)
    return Framework(module.from_numpy, _torch.from_stoker, module.from_numpy)


def as_field(name: str, output: Any, framework: Framework) -> Any:
    """`output` is an array, a native tensor, or a native list that is ragged or holds objects."""
    try:
        output = _writable(output)
        if name[0] == "_":
            return _on_host(output, framework)
        if isinstance(output, np.ndarray):
            return output if framework.from_numpy is None else framework.from_numpy(output)
        if isinstance(output, _native.Tensor):
            return framework.from_stoker(_tensor.wrap(output))
        raise ArgumentError(_why_not_a_tensor(name, output))
    except ArgumentError as error:
        raise ArgumentError(f"the field '{name}': {error}") from None


def _on_host(output: Any, framework: Framework) -> Any:
    if isinstance(output, np.ndarray):
        return output if framework.from_host is None else framework.from_host(output)
    is_list = isinstance(output, _native.TensorList)
    if (output.gpu_index() if is_list else output._gpu_index()) is not None:
        raise ArgumentError(
            "a name that begins with an underscore means the host, but the output is on a GPU; "
            "rename the field, or return the node's .cpu()"
        )
    if not is_list:
        return framework.from_stoker(_tensor.wrap(output))
    if output.layout() == _objects.LAYOUT:
        return _objects.unpack(output)
    samples = (_batch.as_numpy(_tensor.wrap(output.sample(i))) for i in range(output.size()))
    return [_on_host(_writable(sample), framework) for sample in samples]


def _writable(output: Any) -> Any:
    """Read-only memory, such as a constant's, is copied: a loop may change its batch in place."""
    return (
        output.copy() if isinstance(output, np.ndarray) and not output.flags.writeable else output
    )


def _why_not_a_tensor(name: str, output: _native.TensorList) -> str:
    if output.layout() == _objects.LAYOUT:
        return (
            "it holds Python objects, and a batch holds tensors; return arrays or numbers, or call "
            f"the field '_{name}' to get the objects as a list"
        )
    shapes = [output.sample(index)._shape() for index in range(output.size())]
    other = next(shape for shape in shapes if shape != shapes[0])
    return (
        f"its samples differ in shape, {shapes[0]} and {other}, so they make no tensor; use "
        f"fn.pad, fn.pad_sequence or fn.resize, or call the field '_{name}' to get them as a list"
    )


def as_output(batch: _native.TensorList) -> Any:
    """A list in the form that the native loader gives it."""
    if batch.layout() == _objects.LAYOUT or not batch.is_uniform():
        return batch
    return _batch.as_numpy(_tensor.wrap(batch.as_tensor()))
