"""Says how `fn.readers.tfrecord` turns the features of a record into tensors."""

import dataclasses as _dataclasses
import numbers as _numbers
from collections.abc import Sequence as _Sequence
from typing import Any as _Any

from ._errors import ArgumentError as _ArgumentError

__all__ = ["Feature", "FixedLenFeature", "VarLenFeature", "float32", "int64", "string"]

int64 = 0
string = 1
float32 = 2

_TYPE_NAMES = {int64: "int64", string: "string", float32: "float32"}


@_dataclasses.dataclass(frozen=True)
class Feature:
    """What `FixedLenFeature` and `VarLenFeature` return."""

    _spec: str


def FixedLenFeature(shape: _Sequence[int], dtype: int, default_value: _Any = None) -> Feature:  # noqa: N802
    """A feature with exactly as many values as `shape` holds.

    Only a number of shape () takes `default_value` in a record that lacks it. Others are empty.
    """
    return _feature([], shape, dtype, default_value)


def VarLenFeature(*arguments: _Any) -> Feature:  # noqa: N802
    """A feature with any number of values.

    Call it as `VarLenFeature(dtype, default_value)` for a list of them, or as
    `VarLenFeature(partial_shape, dtype, default_value)` for a list of items of that shape. The
    default may be left out, as it is never used.
    """
    if arguments and not isinstance(arguments[0], _numbers.Integral):
        shape, *rest = arguments
    else:
        shape, rest = (), list(arguments)
    if len(rest) not in (1, 2):
        raise _ArgumentError("VarLenFeature takes (dtype, default) or (shape, dtype, default)")
    return _feature([-1], shape, rest[0], None)


def _feature(leading: list[int], shape: _Any, dtype: _Any, default: _Any) -> Feature:
    if not isinstance(dtype, _numbers.Integral) or int(dtype) not in _TYPE_NAMES:
        raise _ArgumentError(
            f"a feature's dtype must be tfrecord.int64, .float32 or .string, not {dtype!r:.80}"
        )
    try:
        extents = list(shape)
    except TypeError:
        extents = [None]
    if not all(isinstance(extent, _numbers.Integral) and int(extent) > 0 for extent in extents):
        raise _ArgumentError(f"a feature's shape must list positive integers, not {shape!r:.80}")
    spec = f"{_TYPE_NAMES[int(dtype)]}[{','.join(map(str, [*leading, *extents]))}]"
    if dtype != string and not extents and default is not None:
        if not isinstance(default, _numbers.Real):
            raise _ArgumentError(f"a number's default must be a number, not {default!r:.80}")
        is_whole = isinstance(default, _numbers.Integral) or float(default).is_integer()
        spec += f"={int(default) if is_whole else float(default)}"  # type: ignore[call-overload]
    return Feature(spec)
