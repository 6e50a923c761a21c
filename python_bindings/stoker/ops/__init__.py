"""The operators as classes, which older DALI programs make in `__init__` and call later.

Each function of `fn` has one: `ops.readers.File`, `ops.CropMirrorNormalize`, `ops.MFCC`. An object
keeps the arguments that it was made with, and calls the function with those and the call's own.
"""

from collections.abc import Callable as _Callable
from collections.abc import Iterable as _Iterable
from typing import Any as _Any

from .. import _absent, _dali_names, _namespaces, _operator_classes, _text
from .. import fn as _fn
from .._errors import ArgumentError as _ArgumentError

_namespace = _namespaces.Namespace(__name__, lambda path: _absent.explain(f"ops.{path}"))
for _path, _function in _fn._namespace.members.items():
    _namespace.add(_dali_names.class_path(_path), _operator_classes.make(_path, _function))
for _old, _current in _dali_names.OLD_NAMES.items():
    _namespace.alias(_dali_names.class_path(_old), _dali_names.class_path(_current))
for _path in _dali_names.OPERATORS:
    _namespace.make_place(_path)


class Compose:
    """Calls operators in turn, each with the outputs of the one before as its inputs.

    A call's keyword arguments go to the first. Any function of nodes may be in the list.
    """

    def __init__(self, op_list: _Iterable[_Callable[..., _Any]]) -> None:
        self.__steps = list(op_list) if isinstance(op_list, _Iterable) else []
        if not self.__steps or not all(map(callable, self.__steps)):
            raise _ArgumentError(f"Compose takes a list of operators, not {op_list!r:.80}")

    def __call__(self, *inputs: _Any, **arguments: _Any) -> _Any:
        for step in self.__steps:
            outputs = step(*inputs, **arguments)
            inputs = tuple(outputs) if isinstance(outputs, list | tuple) else (outputs,)
            arguments = {}
        return inputs[0] if len(inputs) == 1 else list(inputs)

    @_text.never_raises
    def __repr__(self) -> str:
        return f"ops.Compose([{', '.join(map(_text.brief, self.__steps))}])"


def __getattr__(name: str) -> _Any:
    raise _namespace.missing(name)
