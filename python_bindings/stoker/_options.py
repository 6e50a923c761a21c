"""Checks arguments: numbers and paths in general, and those of `Pipeline`."""

import operator
import os
from collections.abc import Mapping, Sequence
from typing import Any

from ._enums import DALIDataType, to_dali_type
from ._errors import ArgumentError, suggestion
from .tensors import TensorList

CPU_ONLY_DEVICE_ID = -99999
#: Of an operator that calls Python.
MOST_OUTPUTS = 1024

#: Keyword arguments that tune DALI's executor and do not affect results.
HINTS = (
    "concurrency",
    "enable_checkpointing",  # It is always possible.
    "enable_memory_stats",
    "exec_dynamic",
    "experimental_exec_dynamic",
    "py_callback_pickler",
    "stream_policy",
)


def integer(name: str, value: Any) -> int:
    if isinstance(value, float) and value.is_integer():
        return int(value)
    try:
        return operator.index(value)
    except TypeError:
        raise ArgumentError(f"'{name}' must be an integer, not {value!r}") from None


def integer_within(name: str, value: Any, least: int, most: int) -> int:
    if not least <= (number := integer(name, value)) <= most:
        raise ArgumentError(f"'{name}' must be from {least} to {most}, not {number}")
    return number


def path(name: str, value: Any) -> str:
    if not isinstance(value, str | bytes | os.PathLike):
        raise ArgumentError(f"'{name}' must be a path, not {value!r:.80}")
    return os.fsdecode(value)


def count(name: str, value: Any) -> int | None:
    """A positive number, or None if it is not given, which DALI also writes as -1."""
    if value is None or (number := integer(name, value)) == -1:
        return None
    if not 0 < number < 2**31:
        raise ArgumentError(f"'{name}' must be a positive number of a sensible size, not {number}")
    return number


def seed(value: Any) -> int | None:
    """Any integer, wrapped to 64 bits. None and -1 ask for a random one."""
    if value is None or (number := integer("seed", value)) == -1:
        return None
    return (number + 2**63) % 2**64 - 2**63


def device_id(value: Any) -> int | None:
    """A GPU's index, or None if none is named, which DALI also writes as two negative numbers."""
    if value is None or (number := integer("device_id", value)) in (-1, CPU_ONLY_DEVICE_ID):
        return None
    if not 0 <= number < 2**31:
        raise ArgumentError(f"'device_id' must be the index of a GPU or None, not {number}")
    return number


def prefetch_depth(value: Any) -> int:
    """DALI also takes a depth for each stage."""
    depths = value.values() if isinstance(value, Mapping) else [value]
    return max((count("prefetch_queue_depth", depth) or 2 for depth in depths), default=2)


def on_error(value: Any) -> str:
    if not isinstance(value, str) or value not in ("raise", "skip", "substitute"):
        raise ArgumentError(f'\'on_error\' must be "raise", "skip" or "substitute", not {value!r}')
    return value


def max_bad_samples(value: Any) -> int:
    if not 0 <= (number := integer("max_bad_samples", value)) < 2**63:
        raise ArgumentError(f"'max_bad_samples' must be from 0 to 2**63 - 1, not {number}")
    return number


def check_hints(hints: Mapping[str, Any], known: Sequence[str]) -> None:
    for name in hints:
        if name not in HINTS:
            ending = suggestion(name, [*known, *HINTS])
            raise ArgumentError(f"a pipeline has no argument '{name}'{ending}")


def check_outputs(outputs: Sequence[TensorList], expected: Mapping[str, Any]) -> None:
    """Compares a batch with `output_dtype`, `output_ndim` and `output_layout`."""
    for argument, wanted in expected.items():
        wanted = wanted if isinstance(wanted, list | tuple) else [wanted] * len(outputs)
        if len(wanted) != len(outputs):
            raise ArgumentError(f"'{argument}' has {len(wanted)} items for {len(outputs)} outputs")
        for index, (output, value) in enumerate(zip(outputs, wanted, strict=True)):
            if value is None or value is DALIDataType.NO_TYPE:
                continue
            found: Any = output.ndim() if argument == "output_ndim" else output.layout()
            if argument == "output_dtype":
                found, value = output.dtype, to_dali_type(value)
            if found != value:
                raise ArgumentError(f"output {index} has {found!s}, but '{argument}' is {value!s}")
