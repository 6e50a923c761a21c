"""Fast, reproducible data loading for training, with DALI's API."""

import importlib as _importlib
import typing as _typing

from . import _absent, eager, fn, jpeg_index, math, pipeline, tensors, tfrecord, types
from ._as_dali import install_as_dali
from ._batch import Batch
from ._errors import (
    ArgumentError,
    DataError,
    Error,
    GpuError,
    OutOfMemoryError,
    ResizeWarning,
    StokerWarning,
)
from ._loader import Loader
from ._running_stats import RunningStats
from ._stats import BadSample, LoaderStats
from ._subscript import newaxis
from .pipeline import OperatorConcurrency, Pipeline, StreamPolicy, pipeline_def

__version__ = "0.0.1"

__all__ = [
    "ArgumentError",
    "BadSample",
    "Batch",
    "DataError",
    "Error",
    "GpuError",
    "Loader",
    "LoaderStats",
    "OperatorConcurrency",
    "OutOfMemoryError",
    "Pipeline",
    "ResizeWarning",
    "RunningStats",
    "StokerWarning",
    "StreamPolicy",
    "backend",
    "backend_impl",
    "data_node",
    "eager",
    "fn",
    "install_as_dali",
    "jpeg_index",
    "math",
    "newaxis",
    "ops",
    "pipeline",
    "pipeline_def",
    "tensors",
    "tfrecord",
    "types",
]

if _typing.TYPE_CHECKING:
    from . import backend, backend_impl, data_node, ops
else:
    _refuse = _absent.module_getattr(__name__)

    def __getattr__(name):
        """Imports the modules that only older programs use when one first does."""
        return _importlib.import_module(f".{name}", __name__) if name in __all__ else _refuse(name)
