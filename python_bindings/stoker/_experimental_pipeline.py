"""`stoker.pipeline.experimental`, from which older programs take `pipeline_def`."""

import functools as _functools
import inspect as _inspect
from collections.abc import Callable as _Callable
from typing import Any as _Any

from . import _pipeline_def
from ._errors import ArgumentError as _ArgumentError
from ._pipeline import Pipeline as _Pipeline

__all__ = ["pipeline_def"]


def pipeline_def(fn: _Callable[..., _Any] | None = None, **options: _Any) -> _Any:
    """`stoker.pipeline_def`, which also takes `debug=False`."""
    if fn is None:
        return _functools.partial(pipeline_def, **options)
    debug = options.pop("debug", False)
    make = _pipeline_def.pipeline_def(fn, **options)
    has_own_debug = "debug" in _inspect.signature(fn).parameters

    @_functools.wraps(fn)
    def make_pipeline(*args: _Any, **kwargs: _Any) -> _Pipeline:
        if debug if has_own_debug else kwargs.pop("debug", debug):
            raise _ArgumentError(
                "DALI has a debug mode, but Stoker does not; leave 'debug' out, and look at a "
                "value by making it an output, or by calling the operators of stoker.eager"
            )
        return make(*args, **kwargs)

    return make_pipeline
