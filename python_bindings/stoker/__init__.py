"""Fast, reproducible data loading for training, with DALI's API."""

from . import eager, fn, jpeg_index, math, pipeline, tensors, tfrecord, types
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
from .pipeline import Pipeline, pipeline_def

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
    "OutOfMemoryError",
    "Pipeline",
    "ResizeWarning",
    "RunningStats",
    "StokerWarning",
    "eager",
    "fn",
    "jpeg_index",
    "math",
    "newaxis",
    "pipeline",
    "pipeline_def",
    "tensors",
    "tfrecord",
    "types",
]
