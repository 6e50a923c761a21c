"""Several Parquet files as one table, known from their footers alone."""

import dataclasses
import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from .._errors import ArgumentError, DataError
from .cells import FAULTS, State, cells_of
from .columns import Column, Kind, projection
from .files import File

# A row group is decoded, kept and spilled in chunks of about this size.
_CHUNK_BYTES = 8 << 20
# Bounds a chunk whose encoded size says little, as when its values repeat.
_MOST_CHUNK_ROWS = 1024
_MOST_ROWS = 1 << 48
# Footers are read by several threads for the sake of network file systems, this many at a time.
_THREADS, _FILES_AT_ONCE = 8, 64


class Group(NamedTuple):
    file: int
    #: Within the file, as is `first_row`.
    number: int
    first_row: int
    rows: int
    chunk_rows: int


class Table:
    def __init__(self, paths: list[str], names: list[str] | None, label_name: str | None) -> None:
        self.files: list[File] = []
        self.columns: list[Column] = []
        #: The column of classes, if there is one.
        self.label: Column | None = None
        self.class_names: list[str] = []

        groups = []
        last_schema = None
        for file, schema, sizes in _read_footers(paths):
            # Writers leave files with no rows, whose columns may have no types.
            if any(rows for rows, _ in sizes):
                if last_schema is None:
                    self._choose_columns(file, schema, names, label_name)
                elif not schema.equals(last_schema, check_metadata=True):
                    self._check_columns(file, schema)
                last_schema = schema
                groups.append(np.array(list(_groups(len(self.files), sizes)), np.int64))
                self.files.append(file)
        if not groups:
            raise ArgumentError(f'the dataset is empty: no file has a row, such as "{paths[0]}"')
        self._groups = np.concatenate(groups)
        self._starts = np.concatenate([[0], np.cumsum(self._groups[:, 3])])
        self.size = int(self._starts[-1])

        # Not the folders above, since a dataset may be mounted anywhere.
        identity = [(os.path.basename(file.path), file.size) for file in self.files]
        self.fingerprint = hashlib.sha256(json.dumps(identity).encode()).hexdigest()

    def group(self, number: int) -> Group:
        return Group(*self._groups[number].tolist())

    def locate(self, indices: Sequence[int]) -> list[tuple[int, int, int]]:
        """The row group of each, the chunk in that, and the row in the chunk."""
        groups = np.searchsorted(self._starts, indices, "right") - 1
        chunks, rows = np.divmod(indices - self._starts[groups], self._groups[groups, 4])
        return list(zip(groups.tolist(), chunks.tolist(), rows.tolist(), strict=True))

    def places(self, indices: Sequence[int]) -> list[tuple[str, int]]:
        """The file of each, and its row there."""
        groups = np.searchsorted(self._starts, indices, "right") - 1
        rows = indices - self._starts[groups] + self._groups[groups, 2]
        paths = [self.files[file].path for file in self._groups[groups, 0].tolist()]
        return list(zip(paths, rows.tolist(), strict=True))

    def read_classes(self) -> npt.NDArray[np.int64]:
        """A number for each row that is the same for equal labels."""
        label = self.label
        if label is None or label.kind not in (Kind.NUMBERS, Kind.BYTES) or label.list_depth > 0:
            raise ArgumentError(
                "'balance_classes' needs one number or string for each row; name that column as "
                "'label_column'"
            )
        classes: list[npt.NDArray[np.int64]] = []
        numbers: dict[bytes, int] = {}
        for file in self.files:
            with file.open() as parquet:
                row = 0
                for batch in parquet.iter_batches(columns=projection([label]), use_threads=False):
                    table, data = cells_of(label, batch)
                    if (bad := np.flatnonzero(table[:, 0])).size > 0:
                        raise DataError(
                            f"\"{file.path}\", row {row + bad[0]}: the column '{label.name}' "
                            f"{FAULTS[State(table[bad[0], 0])]}, so 'balance_classes' cannot "
                            "apply; give 'sample_weights' instead"
                        )
                    raw = data.tobytes()
                    keys = (raw[start:stop] for start, stop in table[:, 1:3].tolist())
                    classes.append(np.array([numbers.setdefault(k, len(numbers)) for k in keys]))
                    row += len(batch)
        return np.concatenate(classes).astype(np.int64)

    def _choose_columns(
        self, file: File, schema: Any, names: list[str] | None, label_name: str | None
    ) -> None:
        self.columns = [Column.find(schema, name, file.path) for name in names or schema.names]
        candidates = [label_name] if label_name is not None else [*(names or []), *schema.names]
        features = _features(schema)
        self._names_by_column = {
            c.name: n for c in self.columns if (n := _class_names(features, c))
        }
        for name in candidates:
            if name in schema.names and name not in features and label_name is None:
                continue
            column = Column.find(schema, name, file.path)
            self.class_names = _class_names(features, column)
            if self.class_names or label_name is not None:
                self.label = column
                if self.class_names:
                    self._names_by_column[column.name] = self.class_names
                break

    def _check_columns(self, file: File, schema: Any) -> None:
        features = _features(schema)

        def checked(column: Column) -> Column:
            own = Column.find(schema, column.name, file.path)
            merged = self._merged(file, column, own)
            names = _class_names(features, own)
            if names and self._names_by_column.setdefault(own.name, names) != names:
                raise ArgumentError(
                    f"the column '{own.name}' has other class names in \"{file.path}\" than in "
                    f'"{self.files[0].path}", so their labels differ; give files of one dataset'
                )
            return merged

        self.columns = [checked(column) for column in self.columns]
        if self.label is not None:
            self.label = checked(self.label)

    def _merged(self, file: File, column: Column, own: Column) -> Column:
        """A writer gives no type to what is all nulls or empty lists in one file."""
        if own.kind is Kind.NULL and own.list_depth <= column.list_depth:
            return column
        if column.kind is Kind.NULL and column.list_depth <= own.list_depth:
            return own
        if own != column:
            raise ArgumentError(
                f"the column '{own.name}' is {own.type_name} in \"{file.path}\", but "
                f'{column.type_name} in the files before, such as "{self.files[-1].path}"; give '
                "files of one dataset"
            )
        return dataclasses.replace(own, read_depth=min(own.read_depth, column.read_depth))


def _read_footers(paths: list[str]) -> Iterator[tuple[File, Any, list[tuple[int, int]]]]:
    with ThreadPoolExecutor(_THREADS) as threads:
        for first in range(0, len(paths), _FILES_AT_ONCE):
            yield from threads.map(_read_footer, paths[first : first + _FILES_AT_ONCE])


def _read_footer(path: str) -> tuple[File, Any, list[tuple[int, int]]]:
    """The schema, and each row group's rows and bytes."""
    file = File.at(path)
    with file.open() as parquet:
        footer, schema = parquet.metadata, parquet.schema_arrow
        groups = map(footer.row_group, range(footer.num_row_groups))
        sizes = [(group.num_rows, group.total_byte_size) for group in groups]
        counts = [rows for rows, _ in sizes]
        if min(counts, default=0) < 0 or not sum(counts) == footer.num_rows <= _MOST_ROWS:
            raise ValueError("the footer's numbers of rows do not add up")
        str(schema.names)  # Raises unless they are UTF-8.
    return file, schema, sizes


def _groups(file: int, sizes: list[tuple[int, int]]) -> Iterator[Group]:
    first_row = 0
    for number, (rows, size) in enumerate(sizes):
        if rows > 0:
            chunk_rows = min(max(_CHUNK_BYTES * rows // max(size, 1), 1), _MOST_CHUNK_ROWS)
            yield Group(file, number, first_row, rows, chunk_rows)
        first_row += rows


def _features(schema: Any) -> dict[str, Any]:
    try:
        return dict(json.loads(schema.metadata[b"huggingface"])["info"]["features"])
    except (LookupError, RecursionError, TypeError, ValueError):
        return {}


def _class_names(features: dict[str, Any], column: Column) -> list[str]:
    def item_of(feature: Any) -> dict[str, Any]:
        """Lists are written as [item], or as an object with a "_type" and a "feature"."""
        while True:
            if isinstance(feature, list) and feature:
                feature = feature[0]
            elif isinstance(feature, dict) and "_type" in feature and "feature" in feature:
                feature = feature["feature"]
            else:
                return feature if isinstance(feature, dict) else {}

    feature = features
    for field in column.fields:
        feature = item_of(feature.get(field))
    names = feature.get("names") if feature.get("_type") == "ClassLabel" else None
    return [str(name) for name in names] if isinstance(names, list) else []
