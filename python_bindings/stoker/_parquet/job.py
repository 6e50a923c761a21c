"""Answers the executor's requests for rows."""

import os
import threading
from typing import Any

import numpy as np

from .. import _arrays, _native, _objects
from .._errors import DataError
from .._workers.jobs import Job, Report, Task, reason
from .._workers.samples import Structure
from .cache import CacheSettings, Row, RowCache
from .cells import FAULTS, Bytes, State
from .columns import Column, Kind
from .listing import is_url
from .table import Table


class ParquetJob(Job):
    def __init__(
        self, label: str, table: Table, settings: CacheSettings, file_root: str | None
    ) -> None:
        super().__init__(label, Structure(len(table.columns)), seeds_generators=False)
        self._table = table
        self._settings = settings
        self._file_root = file_root
        # By process, since a mix with a dataset runs in workers, which must not share a file.
        self._caches: dict[int, tuple[RowCache, threading.Lock]] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_caches": {}}

    def run(self, task: Task, out: _native.SharedBatch) -> Report:
        if (process := os.getpid()) not in self._caches:
            fresh = RowCache(self._table, self._settings, self.label), threading.Lock()
            self._caches.setdefault(process, fresh)
        cache, lock = self._caches[process]
        report = Report()
        places = self._table.places(task.indices)
        with lock:  # A node may be in several pipelines.
            for place, ((path, number), row) in enumerate(
                zip(places, cache.rows(task.indices), strict=True)
            ):
                source = f"{path}, row {number}"
                try:
                    out.add(self._values(row, path), _arrays.borrow)
                    report.sources.append(os.fsencode(source))
                except DataError as error:
                    report.bad_samples.append((place, reason(DataError(f"{source}: {error}"))))
                    out.skip()
            cache.warn_if_wasteful()
        return report

    def _values(self, row: Row | DataError, path: str) -> tuple[Any, ...]:
        if isinstance(row, DataError):
            raise row
        values = []
        for column, (cell, data) in zip(self._table.columns, row, strict=True):
            if cell[0] == 0 and column.kind is not Kind.OBJECT:
                values.append(np.ndarray(cell[3:], column.dtype, data, cell[1]))
            else:
                values.append(self._unusual_value(column, cell, data, path))
        return tuple(values)

    def _unusual_value(
        self, column: Column, cell: list[int], data: Bytes | bytes, path: str
    ) -> Any:
        state, own = State(cell[0]), bytes(data[cell[1] : cell[2]])
        if state is State.GOOD:
            pickled = _arrays.borrow(own)
            pickled._set_layout(_objects.LAYOUT)
            return pickled
        if state is not State.ELSEWHERE:
            raise DataError(
                f"the column '{column.name}' {FAULTS[state]}; leave such rows out with "
                'on_error="skip"'
            )
        context = f"the column '{column.name}' has a path in place of bytes"
        if is_url(os.fsdecode(own)) or b"\0" in own:
            raise DataError(f"{context}, but it is a URL or has a NUL, and is not a local file")
        folder = os.fsencode(self._file_root or os.path.dirname(path))
        try:
            return _native.read_whole_file(os.path.join(folder, own))
        except DataError as error:
            raise DataError(f"{context}: {error}; give its folder as 'file_root'") from None
