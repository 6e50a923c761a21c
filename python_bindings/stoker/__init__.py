"""Fast, reproducible data loading for training, with DALI's API."""

from . import eager, fn, math, pipeline, tensors, types
from ._errors import (
    ArgumentError,
    DataError,
    Error,
    GpuError,
    OutOfMemoryError,
    ResizeWarning,
    StokerWarning,
)
from ._running_stats import RunningStats
from ._subscript import newaxis
from .pipeline import Pipeline, pipeline_def

__version__ = "0.0.1"

__all__ = [
    "ArgumentError",
    "DataError",
    "Error",
    "GpuError",
    "OutOfMemoryError",
    "Pipeline",
    "ResizeWarning",
    "RunningStats",
    "StokerWarning",
    "eager",
    "fn",
    "math",
    "newaxis",
    "pipeline",
    "pipeline_def",
    "tensors",
    "types",
]
