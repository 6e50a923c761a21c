"""Pipelines: graphs that run ahead of the training loop."""

from ._conditionals.entry import do_not_convert
from ._graph import DataNode
from ._pipeline import Pipeline
from ._pipeline_def import pipeline_def

__all__ = ["DataNode", "Pipeline", "do_not_convert", "pipeline_def"]
