"""Random access to rows, although Parquet can only be decoded a row group at a time."""

import itertools
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._errors import DataError, warn
from .cells import Bytes, Integers, cells_of
from .columns import projection
from .files import DamageError, read_batches
from .spill import Spill, default_folder
from .table import Table

#: A row group, and a chunk of its rows.
Key = tuple[int, int]
#: For each column its row of `Cells.table`, and the bytes that this points into.
Row = list[tuple[list[int], Bytes | bytes]]

_KEPT_FOOTERS = 16
# A chunk is wasted if it is lost before this share of its rows has been used.
_WASTED_SHARE = 1 / 8
_WASTED_BEFORE_WARNING = 100


@dataclass(frozen=True)
class CacheSettings:
    memory_bytes: int
    spill_bytes: int | None
    spill_dir: str | None


@dataclass(slots=True)
class _Chunk:
    #: The columns' tables, side by side.
    table: Integers
    data: list[Bytes]
    size: int
    used: int = 0


@dataclass(slots=True)
class _Spilled:
    #: In the file: of the table, and of each column's data.
    offsets: list[int]
    rows: int
    used: int


class RowCache:
    """Keeps decoded chunks in memory, and spills the oldest unless half of its rows have been used.

    So reading in order spills nothing, and a shuffled epoch decodes each row about once.
    """

    def __init__(self, table: Table, settings: CacheSettings, label: str) -> None:
        self._table = table
        self._label = label
        self._projection = projection(table.columns)
        stops = list(itertools.accumulate(3 + column.rank for column in table.columns))
        self._slices = [slice(*ends) for ends in zip([0, *stops], stops, strict=False)]

        self._room = self._memory_bytes = settings.memory_bytes
        self._may_keep_all = sum(file.size for file in table.files) <= settings.memory_bytes
        self._chunks: OrderedDict[Key, _Chunk] = OrderedDict()
        self._spill = Spill[Key](settings.spill_dir or default_folder(), settings.spill_bytes)
        self._spilled: dict[Key, _Spilled] = {}
        #: For a row group, its first chunk that cannot be decoded, and why.
        self._damage: dict[int, tuple[int, str]] = {}
        self._footers: OrderedDict[int, Any] = OrderedDict()
        self._wasted = 0
        self._has_warned = False

    def rows(self, indices: Sequence[int]) -> Iterator[Row | DataError]:
        places = self._table.locate(indices)
        # Together, and before anything is decoded, which may overwrite them.
        spilled = [place for place in places if place[:2] in self._spilled]
        ready = dict(zip(spilled, self._read_spilled(spilled), strict=True))
        for place in places:
            try:
                yield ready.get(place) or self._row(*place)
            except DataError as error:
                yield error

    def _row(self, group: int, number: int, row: int) -> Row:
        key = group, number
        if key in self._spilled:
            return self._read_spilled([(group, number, row)])[0]
        chunk = self._chunks.get(key) or self._decode(group, number)
        self._chunks.move_to_end(key)
        chunk.used += 1
        if chunk.used == len(chunk.table) and not self._may_keep_all:
            # It would be gone by the next epoch, and its memory is still warm.
            self._evict(key, self._chunks.pop(key))
        entries = chunk.table[row].tolist()
        return [(entries[part], data) for part, data in zip(self._slices, chunk.data, strict=True)]

    def _read_spilled(self, places: list[tuple[int, int, int]]) -> list[Row]:
        if not places:
            return []
        size = 8 * self._slices[-1].stop
        chunks = [self._spilled[place[:2]] for place in places]
        starts = [c.offsets[0] + place[2] * size for c, place in zip(chunks, places, strict=True)]
        ranges, cells = [], []
        for chunk, raw in zip(chunks, self._spill.read([(at, size) for at in starts]), strict=True):
            chunk.used += 1
            entries = memoryview(raw).cast("q").tolist()
            for part, offset in zip(self._slices, chunk.offsets[1:], strict=True):
                state, start, stop, *extents = entries[part]
                ranges.append((offset + start, stop - start))
                cells.append([state, 0, stop - start, *extents])
        pieces = zip(cells, self._spill.read(ranges), strict=True)
        return [list(itertools.islice(pieces, len(self._slices))) for _ in places]

    def _decode(self, group: int, wanted: int) -> _Chunk:
        """Also keeps the chunks before the `wanted` one, and as many after it as fit."""
        if group in self._damage and wanted >= self._damage[group][0]:
            raise DataError(self._damage[group][1])
        found = None
        number = -1
        room_after = (self._memory_bytes + self._spill.capacity) // 2
        try:
            for number, chunk in enumerate(self._chunks_of(group)):
                if number == wanted:
                    found = chunk
                elif (group, number) not in self._chunks and (group, number) not in self._spilled:
                    if found is not None and (room_after := room_after - chunk.size) < 0:
                        break
                    self._keep((group, number), chunk)
        except DataError as error:
            if isinstance(error, DamageError):
                self._damage[group] = number + 1, str(error)
            if found is None:
                raise
        assert found is not None
        self._keep((group, wanted), found)
        return found

    def _chunks_of(self, number: int) -> Iterator[_Chunk]:
        group = self._table.group(number)
        file = self._table.files[group.file]
        with file.open(self._footers.pop(group.file, None)) as parquet:
            self._footers[group.file] = parquet.metadata
            if len(self._footers) > _KEPT_FOOTERS:
                self._footers.popitem(last=False)
            batches = read_batches(parquet, group.number, self._projection, group.chunk_rows)
            for first in range(0, group.rows, group.chunk_rows):
                batch: Any = next(batches, [])
                if len(batch) != min(group.chunk_rows, group.rows - first):
                    raise ValueError("it has other rows than its footer says")
                file.check_unchanged()
                cells = [cells_of(column, batch) for column in self._table.columns]
                table, data = np.hstack([c.table for c in cells]), [c.data for c in cells]
                yield _Chunk(table, data, table.nbytes + sum(piece.size for piece in data))

    def _keep(self, key: Key, chunk: _Chunk) -> None:
        while self._chunks and self._room < chunk.size:
            self._evict(*self._chunks.popitem(last=False))
        self._chunks[key] = chunk
        self._room -= chunk.size

    def _evict(self, key: Key, chunk: _Chunk) -> None:
        self._room += chunk.size
        rows = len(chunk.table)
        if 2 * chunk.used >= rows:
            return
        pieces = [chunk.table.reshape(-1).view(np.uint8), *chunk.data]
        start, overwritten = self._spill.write(key, pieces)
        for lost in map(self._spilled.pop, overwritten):
            self._wasted += lost.used < _WASTED_SHARE * lost.rows
        if start is None:
            self._wasted += chunk.used < _WASTED_SHARE * rows
        else:
            offsets = itertools.accumulate((piece.size for piece in pieces[:-1]), initial=start)
            self._spilled[key] = _Spilled(list(offsets), rows, chunk.used)

    def warn_if_wasteful(self) -> None:
        if self._wasted >= _WASTED_BEFORE_WARNING and not self._has_warned:
            self._has_warned = True
            warn(
                f"{self._label}: most rows are dropped unused after they are decoded, since they "
                f'fit neither in memory nor in "{self._spill.folder}"; give '
                f"shuffle_block_size={self._table.group(0).rows} to read row groups straight "
                "through, or raise 'cache_bytes' or 'spill_bytes', or give another 'spill_dir'"
            )
