"""Makes a class of `ops` from a function of `fn`."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from . import _absent
from ._errors import ArgumentError, calling_line
from ._text import brief, never_raises

#: The arguments that a constructor also takes by position.
_POSITIONAL = {
    "external_source": ("source", "num_outputs"),
    "python_function": ("function", "num_outputs", "device", "batch_processing"),
    "readers.tfrecord": ("path", "index_path", "features"),
    "torch_python_function": ("function", "num_outputs", "device", "batch_processing"),
}


class Operator:
    """An operator with some of its arguments. Each call adds a node, which draws its own numbers.

    Subclasses choose their own attributes, so those here have names that they cannot collide with.
    """

    _operator_function: ClassVar[Callable[..., Any]]
    _operator_positional: ClassVar[tuple[str, ...]]

    schema = _absent.Attribute("ops.Operator.schema")
    schema_name = _absent.Attribute("ops.Operator.schema_name")
    spec = _absent.Attribute("ops.Operator.spec")

    def __init__(self, /, *values: Any, **arguments: Any) -> None:
        if len(values) > len(self._operator_positional):
            raise self.__mistake(
                "give the constructor its arguments by keyword, and the inputs to the object that "
                "it returns"
            )
        self.__arguments = _given(dict(zip(self._operator_positional, values, strict=False)))
        self.__arguments = {k: _kept(k, value) for k, value in self.__merged(arguments).items()}

    def __call__(self, /, *inputs: Any, **arguments: Any) -> Any:
        return type(self)._operator_function(*inputs, **self.__merged(arguments))

    @property
    def device(self) -> str:
        """The `device` that it was made with, or "cpu"."""
        return str(self.__arguments.get("device", "cpu"))

    @property
    def preserve(self) -> bool:
        return bool(self.__arguments.get("preserve", False))

    @never_raises
    def __repr__(self) -> str:
        kind = type(self)
        path = f"{kind.__module__}.{kind.__name__}"
        name = path.removeprefix("stoker.") if path.startswith("stoker.") else kind.__name__
        return f"{name}({', '.join(f'{k}={brief(v)}' for k, v in self.__arguments.items())})"

    def __merged(self, arguments: dict[str, Any]) -> dict[str, Any]:
        added = _given(arguments)
        # Each call may have a name of its own.
        for name in sorted((added.keys() & self.__arguments.keys()) - {"name"}):
            if added[name] is not self.__arguments[name]:
                raise self.__mistake(
                    f"the constructor was given the argument '{name}' already; give it only once"
                )
        return self.__arguments | added

    def __mistake(self, message: str) -> ArgumentError:
        return ArgumentError(f"{type(self).__name__} ({calling_line()}): {message}")


def make(path: str, function: Callable[..., Any]) -> type[Operator]:
    """The class for the function that has `path` under `fn`."""
    members = {
        "__doc__": function.__doc__,
        "_operator_function": staticmethod(function),
        "_operator_positional": _POSITIONAL.get(path, ()),
    }
    return type(path, (Operator,), members)


def _kept(name: str, value: Any) -> Any:
    """What a constructor's argument is now, since the program may change it before the call."""
    if (
        name == "device" and value == "support"
    ):  # The oldest name for where random numbers are made.
        return "cpu"
    return value.copy() if isinstance(value, list | np.ndarray) and name != "source" else value


def _given(arguments: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if value is not None}
