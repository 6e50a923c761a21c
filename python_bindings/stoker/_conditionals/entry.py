"""Where a pipeline's function starts to run with conditionals."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

from .. import _graph
from .._errors import ArgumentError

_Function = TypeVar("_Function", bound=Callable[..., Any])


def do_not_convert(func: _Function) -> _Function:
    """Keeps `enable_conditionals` from rewriting a function, and so those that it calls."""
    from . import runtime  # Not at the top, where it would slow down `import stoker`.

    setattr(func, runtime.UNCONVERTED, True)
    return func


def call_with_conditionals(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    from . import returns, runtime

    scopes = _graph.scopes
    outer_unset, scopes.unset = scopes.unset, {}
    depth = runtime.depth()
    try:
        return runtime.converted(function)(*args, **kwargs)
    except NameError as error:
        name = re.search("'(.*?)'", str(error))
        if name is None or name[1] not in scopes.unset:
            raise
        reason = scopes.unset[name[1]].replace(f"'{returns.RESULT}'", "the function's result")
        raise ArgumentError(reason).with_traceback(error.__traceback__) from None
    finally:
        runtime.unwind(depth)
        scopes.unset = outer_unset
