"""The operator that calls PyTorch code, as a function and as a class."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from .. import _operator_classes
from .._workers.python_function import python_function


def torch_python_function(
    *inputs: Any, function: Callable[..., Any], batch_processing: bool = False, **arguments: Any
) -> Any:
    """`fn.python_function` with PyTorch tensors on the host in place of NumPy arrays."""

    def with_tensors(*values: Any) -> Any:
        if batch_processing:
            return function(*([_as_tensor(sample) for sample in batch] for batch in values))
        return function(*map(_as_tensor, values))

    return python_function(
        *inputs,
        function=with_tensors if callable(function) else function,
        batch_processing=batch_processing,
        **arguments,
    )


def _as_tensor(value: Any) -> Any:
    return torch.from_numpy(value) if isinstance(value, np.ndarray) else value


TorchPythonFunction = _operator_classes.make("torch_python_function", torch_python_function)
TorchPythonFunction.__module__ = "stoker.plugin.pytorch"
TorchPythonFunction.__name__ = TorchPythonFunction.__qualname__ = "TorchPythonFunction"
