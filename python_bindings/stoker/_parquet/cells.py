"""Turns a column of Arrow's into plain arrays, from which one row is quick to take."""

import enum
import pickle
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from .columns import Column, Kind, is_list

Integers = npt.NDArray[np.int64]
Bytes = npt.NDArray[np.uint8]


class State(enum.IntEnum):
    GOOD = 0
    #: Its bytes are the path of the file that holds its value.
    ELSEWHERE = 1
    NULL = 2
    NULL_INSIDE = 3
    RAGGED = 4
    UNREADABLE = 5


FAULTS = {
    State.NULL: "is null",
    State.NULL_INSIDE: "has a null in its list",
    State.RAGGED: "has lists of different lengths, which make no array",
    State.UNREADABLE: "holds what Python cannot represent, such as a string that is not UTF-8",
}


class Cells(NamedTuple):
    #: For each row its `State`, where its bytes start and stop, and its extents.
    table: Integers
    data: Bytes


def cells_of(column: Column, batch: Any) -> Cells:
    array = batch.column(column.fields[0])
    if column.kind is Kind.OBJECT:
        return _pickled(array, column.fields[1:])

    rows = _Rows(len(array))
    fields = list(column.fields[1:])
    while True:
        array = _plain(array)
        rows.mark_nulls(array)
        if is_list(array.type):
            array = rows.enter_list(array)
        elif fields and pa.types.is_struct(array.type):
            array = array.field(fields.pop(0))
        else:
            break

    table = np.zeros((len(rows.states), 3 + column.rank), np.int64)
    table[:, 0] = rows.states
    if pa.types.is_null(array.type):  # Only empty lists are good.
        data = np.zeros(0, np.uint8)
    elif column.kind is Kind.NUMBERS:
        data = _numbers(array, column.dtype)
        offsets = rows.bounds * column.dtype.itemsize
        table[:, 1], table[:, 2] = offsets[:-1], offsets[1:]
    else:
        data = _files(array, table) if column.kind is Kind.FILE else _binaries(array, table)
        table[:, 3] = table[:, 2] - table[:, 1]
    for axis, extents in enumerate(rows.extents):
        table[:, 3 + axis] = extents
    if column.tensor_shape:
        table[:, -len(column.tensor_shape) :] = column.tensor_shape
    return Cells(table, data)


class _Rows:
    """Follows the rows of a column down through its lists."""

    def __init__(self, count: int) -> None:
        self.states = np.zeros(count, np.int64)
        #: Which items of the current array are each row's.
        self.bounds = np.arange(count + 1)
        self.extents: list[Integers] = []

    def mark_nulls(self, array: Any) -> None:
        if array.null_count > 0:
            self._mark(_nulls(array), State.NULL_INSIDE if self.extents else State.NULL)

    def enter_list(self, array: Any) -> Any:
        lengths = pc.list_value_length(array).fill_null(0).to_numpy().astype(np.int64)
        counts = np.diff(self.bounds)
        extents = np.full(len(counts), getattr(array.type, "list_size", 0), np.int64)
        extents[counts > 0] = lengths[self.bounds[:-1][counts > 0]]
        self._mark(lengths != np.repeat(extents, counts), State.RAGGED)
        self.extents.append(extents)
        self.bounds = np.concatenate([[0], np.cumsum(lengths)])[self.bounds]
        return array.flatten()

    def _mark(self, items: npt.NDArray[np.bool_], state: State) -> None:
        rows = np.searchsorted(self.bounds, np.flatnonzero(items), "right") - 1
        self.states[rows[self.states[rows] == State.GOOD]] = state


def _nulls(array: Any) -> npt.NDArray[np.bool_]:
    return np.asarray(array.is_null().to_numpy(zero_copy_only=False), np.bool_)


def _plain(array: Any) -> Any:
    while isinstance(array, pa.ExtensionArray):
        array = array.storage
    return array.dictionary_decode() if isinstance(array, pa.DictionaryArray) else array


def _numbers(array: Any, dtype: np.dtype[Any]) -> Bytes:
    if len(array) == 0:
        return np.zeros(0, np.uint8)
    if dtype == np.bool_:
        array = array.cast(pa.uint8())
    size = dtype.itemsize
    return np.frombuffer(array.buffers()[1], np.uint8, len(array) * size, array.offset * size)


def _binaries(array: Any, table: Integers) -> Bytes:
    """Also fills in the table's starts and stops."""
    array = array.cast(pa.large_binary())
    _, offset_buffer, data = array.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64, len(array) + 1, array.offset * 8)
    table[:, 1], table[:, 2] = offsets[:-1], offsets[1:]
    return np.frombuffer(data or b"", np.uint8)


def _files(array: Any, table: Integers) -> Bytes:
    contents = array.field("bytes").cast(pa.large_binary())
    if contents.null_count > 0:
        table[(table[:, 0] == State.GOOD) & _nulls(contents), 0] = State.ELSEWHERE
        if array.type.get_field_index("path") >= 0:
            contents = pc.coalesce(contents, array.field("path").cast(pa.large_binary()))
        table[_nulls(contents), 0] = State.NULL
    return _binaries(contents, table)


def _pickled(array: Any, fields: Sequence[str]) -> Cells:
    states, pickles = [], []
    for item in array:
        try:
            value = _pick(item.as_py(), fields)
            state = State.NULL if value is None else State.GOOD
        except (OverflowError, ValueError):
            value, state = None, State.UNREADABLE
        states.append(state)
        pickles.append(pickle.dumps(value, pickle.HIGHEST_PROTOCOL))
    sizes = np.array([len(data) for data in pickles], np.int64)
    stops = np.cumsum(sizes)
    table = np.column_stack([np.array(states, np.int64), stops - sizes, stops, sizes])
    return Cells(table, np.frombuffer(b"".join(pickles), np.uint8))


def _pick(value: Any, fields: Sequence[str]) -> Any:
    if value is None or not fields:
        return value
    if isinstance(value, list):
        return [_pick(item, fields) for item in value]
    return _pick(value[fields[0]], fields[1:])
