"""Pipelines: graphs that run ahead of the training loop."""

import sys as _sys

from . import _absent
from . import _experimental_pipeline as experimental
from ._conditionals.entry import do_not_convert
from ._executor_hints import OperatorConcurrency, StreamPolicy
from ._graph import DataNode
from ._pipeline import Pipeline
from ._pipeline_def import pipeline_def

__all__ = [
    "DataNode",
    "OperatorConcurrency",
    "Pipeline",
    "StreamPolicy",
    "do_not_convert",
    "experimental",
    "pipeline_def",
]

_sys.modules[f"{__name__}.experimental"] = experimental
_absent.explain_imports_from(_sys.modules[__name__])
