"""`stoker.pipeline.experimental`, from which older programs take `pipeline_def`."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from . import _pipeline_def
from ._errors import ArgumentError
from ._pipeline import Pipeline

__all__ = ["pipeline_def"]


def pipeline_def(fn: Callable[..., Any] | None = None, **options: Any) -> Any:
    """`stoker.pipeline_def`, which also takes `debug=False`."""
    if fn is None:
        return functools.partial(pipeline_def, **options)
    debug = options.pop("debug", False)
    make = _pipeline_def.pipeline_def(fn, **options)
    has_own_debug = "debug" in inspect.signature(fn).parameters

    @functools.wraps(fn)
    def make_pipeline(*args: Any, **kwargs: Any) -> Pipeline:
        if debug if has_own_debug else kwargs.pop("debug", debug):
            raise ArgumentError(
                "DALI has a debug mode, but Stoker does not; leave 'debug' out, and look at a "
                "value by making it an output, or by calling the operators of stoker.eager"
            )
        return make(*args, **kwargs)

    return make_pipeline
