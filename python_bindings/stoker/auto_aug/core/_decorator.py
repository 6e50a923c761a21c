"""Makes an `Augmentation` of a function."""

import functools
from collections.abc import Callable
from typing import Any, overload

from ._augmentation import Augmentation


@overload
def augmentation(function: Callable[..., Any], **settings: Any) -> Augmentation: ...
@overload
def augmentation(function: None = None, **settings: Any) -> Callable[..., Augmentation]: ...
def augmentation(function: Callable[..., Any] | None = None, **settings: Any) -> Any:
    """Makes an `Augmentation`, with that class's arguments, of `function(data, parameter, ...)`."""
    if function is None:
        return functools.partial(augmentation, **settings)
    return Augmentation(function, **settings)
