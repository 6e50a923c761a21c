"""What a column's name and Arrow type mean for its samples."""

import enum
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from .._errors import ArgumentError, suggestion

_MOST_AXES = 8

_LISTS = (
    pa.ListType,
    pa.LargeListType,
    pa.FixedSizeListType,
    pa.ListViewType,
    pa.LargeListViewType,
)
_BYTES = (
    pa.types.is_binary,
    pa.types.is_large_binary,
    pa.types.is_binary_view,
    pa.types.is_fixed_size_binary,
    pa.types.is_string,
    pa.types.is_large_string,
    pa.types.is_string_view,
)


class Kind(enum.Enum):
    NUMBERS = enum.auto()
    BYTES = enum.auto()
    #: A struct of {bytes, path}.
    FILE = enum.auto()
    OBJECT = enum.auto()
    #: The writer saw no value from which to tell.
    NULL = enum.auto()


@dataclass(frozen=True)
class Column:
    """Equal columns give samples of one dtype and rank."""

    name: str
    #: The column's own name, and those of the struct fields below it.
    fields: tuple[str, ...]
    kind: Kind
    dtype: np.dtype[Any]
    list_depth: int
    #: What takes the place of the innermost list, if that is a tensor's elements.
    tensor_shape: tuple[int, ...]
    #: What its integers count, if they are times.
    time_unit: str
    #: How many of `fields` Arrow can use to read less.
    read_depth: int = field(compare=False)
    type_name: str = field(compare=False)

    @property
    def rank(self) -> int:
        if self.kind not in (Kind.NUMBERS, Kind.NULL):
            return 1
        return self.list_depth + max(len(self.tensor_shape) - 1, 0)

    @staticmethod
    def find(schema: Any, name: str, path: str) -> "Column":
        fields: list[str] = []
        type_ = pa.struct(schema)
        rest, depth, read_depth, is_plain = name, 0, 0, True
        while True:
            key, rest = _next_field(type_, rest, fields, path)
            fields.append(key)
            read_depth += is_plain
            outer = type_.field(key).type
            is_plain = is_plain and pa.types.is_struct(outer)
            type_, lists, shape = _inside_lists(outer)
            depth += lists
            if not rest:
                break

        kind, dtype = _kind_of(type_)
        if kind is not Kind.NULL and depth > (_MOST_AXES if kind is Kind.NUMBERS else 0):
            kind, dtype = Kind.OBJECT, np.dtype(np.uint8)
        if shape is None:
            raise ArgumentError(f"the column '{name}' holds tensors with permuted axes: {outer}")
        unit = str(type_).partition(",")[0].rstrip("]") if pa.types.is_temporal(type_) else ""
        return Column(name, tuple(fields), kind, dtype, depth, shape, unit, read_depth, str(outer))


def projection(columns: Iterable[Column]) -> list[str]:
    """What Arrow must read for them, with nothing twice."""
    paths = {column.fields[: column.read_depth] for column in columns}
    return sorted(".".join(p) for p in paths if not any(p[:n] in paths for n in range(len(p))))


def is_list(type_: Any) -> bool:
    return isinstance(type_, _LISTS) and not pa.types.is_map(type_)


def _next_field(type_: Any, rest: str, above: list[str], path: str) -> tuple[str, str]:
    """The longest field name that `rest` begins with, since one may hold dots, and what follows."""
    names = [child.name for child in type_] if pa.types.is_struct(type_) else []
    matches = [name for name in names if f"{rest}.".startswith(f"{name}.")]
    prefix = "".join(f"{name}." for name in above)
    if not matches:
        there = [prefix + name for name in names] or [prefix[:-1]]
        raise ArgumentError(
            f"\"{path}\" has no column '{prefix}{rest}', but has {there!r:.500}"
            f"{suggestion(prefix + rest, there)}"
        )
    key = max(matches, key=len)
    if names.count(key) > 1:
        raise ArgumentError(f"\"{path}\" has several columns called '{prefix}{key}'; rename them")
    return key, rest[len(key) + 1 :]


def _inside_lists(type_: Any) -> tuple[Any, int, tuple[int, ...] | None]:
    """The items' type, how many lists are around them, and any tensor shape (None if permuted)."""
    depth = 0
    shape: tuple[int, ...] | None = ()
    while True:
        if isinstance(type_, pa.FixedShapeTensorType):
            order = type_.permutation or []
            shape = tuple(type_.shape) if order == sorted(order) else None
        if isinstance(type_, pa.BaseExtensionType):
            type_ = type_.storage_type
        elif pa.types.is_dictionary(type_) or is_list(type_):
            depth += is_list(type_)
            type_ = type_.value_type
        else:
            return type_, depth, shape


def _kind_of(type_: Any) -> tuple[Kind, np.dtype[Any]]:
    if pa.types.is_boolean(type_):
        return Kind.NUMBERS, np.dtype(np.bool_)
    for letter, test in (
        ("u", pa.types.is_unsigned_integer),
        ("i", pa.types.is_signed_integer),
        ("i", pa.types.is_temporal),
        ("f", pa.types.is_floating),
    ):
        if test(type_) and type_.bit_width <= 64:
            return Kind.NUMBERS, np.dtype(f"{letter}{type_.bit_width // 8}")
    if pa.types.is_null(type_):
        return Kind.NULL, np.dtype(np.int64)
    if _is_bytes(type_):
        return Kind.BYTES, np.dtype(np.uint8)
    children = {child.name: child.type for child in type_} if pa.types.is_struct(type_) else {}
    is_file = "bytes" in children and all(
        name in ("bytes", "path") and (_is_bytes(child) or pa.types.is_null(child))
        for name, child in children.items()
    )
    return Kind.FILE if is_file else Kind.OBJECT, np.dtype(np.uint8)


def _is_bytes(type_: Any) -> bool:
    return any(test(type_) for test in _BYTES)
