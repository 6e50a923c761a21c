"""DALI's iterators for PyTorch. The tensors share the pipeline's memory, and stay valid."""

import sys as _sys

from .. import _absent
from . import _torch_fn as fn
from ._iterator import LastBatchPolicy
from ._torch_functions import TorchPythonFunction
from ._torch_iterators import (
    DALIClassificationIterator,
    DALIGenericIterator,
    DALIRaggedIterator,
    feed_ndarray,
    to_torch_type,
)

__all__ = [
    "DALIClassificationIterator",
    "DALIGenericIterator",
    "DALIRaggedIterator",
    "LastBatchPolicy",
    "TorchPythonFunction",
    "feed_ndarray",
    "fn",
    "to_torch_type",
]

_sys.modules[f"{__name__}.fn"] = fn

__getattr__ = _absent.module_getattr(__name__)
