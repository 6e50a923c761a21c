"""Fast, reproducible data loading for training, with DALI's API."""

import importlib as _importlib
import typing as _typing

# It must come before the native module.
from . import _startup  # noqa: F401

# isort: split
from . import _absent, fn
from ._errors import (
    ArgumentError,
    DataError,
    Error,
    GpuError,
    OutOfMemoryError,
    ResizeWarning,
    StokerWarning,
)

__version__ = "0.1.0"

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
    "plugin_manager",
    "sysconfig",
    "tensors",
    "tfrecord",
    "trace",
    "types",
]

# The rest is imported on first use.
if _typing.TYPE_CHECKING:
    from . import (
        backend,
        backend_impl,
        data_node,
        eager,
        jpeg_index,
        math,
        ops,
        pipeline,
        plugin_manager,
        ray,  # noqa: F401
        sysconfig,
        tensors,
        tfrecord,
        types,
    )
    from ._as_dali import install_as_dali
    from ._batch import Batch
    from ._loader import Loader
    from ._running_stats import RunningStats
    from ._stats import BadSample, LoaderStats
    from ._subscript import newaxis
    from ._tracing import trace
    from .pipeline import OperatorConcurrency, Pipeline, StreamPolicy, pipeline_def
else:
    # Any other name in `__all__` is a module.
    _HOMES = {
        "BadSample": "_stats",
        "Batch": "_batch",
        "Loader": "_loader",
        "LoaderStats": "_stats",
        "OperatorConcurrency": "pipeline",
        "Pipeline": "pipeline",
        "RunningStats": "_running_stats",
        "StreamPolicy": "pipeline",
        "install_as_dali": "_as_dali",
        "newaxis": "_subscript",
        "pipeline_def": "pipeline",
        "trace": "_tracing",
    }
    _refuse = _absent.module_getattr(__name__)

    def __getattr__(name):
        # A star import of "ray" would hide the library of that name.
        if name not in __all__ and name != "ray":
            _refuse(name)
        module = _importlib.import_module(f".{_HOMES.get(name, name)}", __name__)
        return globals().setdefault(name, getattr(module, name) if name in _HOMES else module)

    def __dir__():
        return sorted({*globals(), *__all__})
