"""The operators of `plugin.pytorch.fn`."""

from ._torch_functions import torch_python_function

__all__ = ["torch_python_function"]
