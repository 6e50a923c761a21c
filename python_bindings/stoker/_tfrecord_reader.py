"""`fn.readers.tfrecord`, which takes and gives a dict."""

import functools
from collections.abc import Mapping
from typing import Any

from . import _graph, _native, _operator_functions
from ._errors import ArgumentError, calling_line
from .tfrecord import Feature


@functools.wraps(_operator_functions.graph_function(_native.describe_operator("readers.tfrecord")))
def tfrecord(*, features: Any = None, **arguments: Any) -> dict[str, _graph.DataNode]:
    if not isinstance(features, Mapping) or not all(
        isinstance(name, str) and isinstance(feature, Feature) for name, feature in features.items()
    ):
        raise ArgumentError(
            f"readers.tfrecord ({calling_line()}): 'features' must be a dict from names to "
            f"stoker.tfrecord.FixedLenFeature or VarLenFeature, not {features!r:.80}"
        )
    specs = [f"{name}:{feature._spec}" for name, feature in features.items()]
    nodes = _graph.call("readers.tfrecord", [], {"features": specs, **arguments})
    return dict(zip(features, nodes, strict=True))
