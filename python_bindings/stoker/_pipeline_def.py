"""The decorator that makes pipelines from functions."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, overload

from . import _options
from ._conditionals.entry import call_with_conditionals
from ._errors import ArgumentError
from ._pipeline import ARGUMENTS, Pipeline


@overload
def pipeline_def(fn: Callable[..., Any], **options: Any) -> Callable[..., Pipeline]: ...
@overload
def pipeline_def(
    fn: None = None, **options: Any
) -> Callable[[Callable[..., Any]], Callable[..., Pipeline]]: ...
def pipeline_def(fn: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Turns a function that returns nodes into one that returns a `Pipeline` with those outputs.

    The arguments of `Pipeline` may be given to the decorator or to the call, which wins. One that
    the function also has as a parameter goes to both.

    With `enable_conditionals=True`, the function and those that it calls may use nodes in `if`,
    `and`, `or` and `not`. Each sample then goes through only the operators of its own branch.
    """
    if fn is None:
        return functools.partial(pipeline_def, **options)
    parameters = inspect.signature(fn).parameters
    takes_any = any(parameter.kind == parameter.VAR_KEYWORD for parameter in parameters.values())
    reserved = {*ARGUMENTS, *_options.HINTS, "enable_conditionals"}

    @functools.wraps(fn)
    def make_pipeline(*args: Any, **kwargs: Any) -> Pipeline:
        own = {
            k: v for k, v in kwargs.items() if k in parameters or (takes_any and k not in reserved)
        }
        settings = options | {k: v for k, v in kwargs.items() if k in reserved or k not in own}
        define = fn
        if settings.pop("enable_conditionals", False):
            define = functools.partial(call_with_conditionals, fn)
        _options.check_hints(
            {k: None for k in settings if k not in reserved}, [*reserved, *parameters]
        )
        with Pipeline(**settings) as pipeline:
            pipeline._title = getattr(fn, "__name__", "")
            outputs = define(*args, **own)
            if outputs is None:
                raise ArgumentError(f"{fn.__name__}() returned nothing; return its output nodes")
            pipeline.set_outputs(*(outputs if isinstance(outputs, list | tuple) else [outputs]))
        return pipeline

    return make_pipeline
