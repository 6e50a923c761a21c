"""How often row groups are decoded, what is kept, and files that are damaged."""

import errno
import os

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from parquet_support import parquet_pipeline, read_column, write_table

import stoker
from stoker import fn
from stoker._parquet import table

ROWS, GROUP_ROWS, ROW_BYTES = 2000, 50, 1000
GROUP_BYTES = GROUP_ROWS * (ROW_BYTES + 100)


def contents(row):
    return np.random.default_rng(row).bytes(ROW_BYTES - row % 7)


@pytest.fixture(scope="module")
def columns():
    return {"data": [contents(row) for row in range(ROWS)], "row": range(ROWS)}


@pytest.fixture
def path(tmp_path, columns):
    return write_table(tmp_path / "a.parquet", columns, row_group_size=GROUP_ROWS)


@pytest.fixture
def decoded(monkeypatch):
    """Gets an entry whenever Arrow starts on a row group."""
    groups, original = [], pq.ParquetFile.iter_batches

    def counted(self, *arguments, **keywords):
        groups.append(arguments)
        return original(self, *arguments, **keywords)

    monkeypatch.setattr(pq.ParquetFile, "iter_batches", counted)
    return groups


def check_epoch(path, columns, tmp_path, **arguments):
    """Returns the size of the temporary file."""
    folder = tmp_path / "spill"
    folder.mkdir(exist_ok=True)

    def graph():
        return tuple(fn.readers.parquet(path, ["data", "row"], spill_dir=folder, **arguments))

    pipe = stoker.pipeline_def(graph, batch_size=40, seed=1, prefetch_queue_depth=1)()
    seen = []
    for _ in range(ROWS // 40):
        data, rows = pipe.run()
        seen += rows.as_array().tolist()
        assert [np.array(x).tobytes() for x in data] == [columns["data"][n] for n in seen[-40:]]
    assert sorted(seen) == list(range(ROWS))
    assert not os.listdir(folder)
    links = [f"/proc/self/fd/{name}" for name in os.listdir("/proc/self/fd")]
    return sum(os.stat(x).st_size for x in links if os.path.realpath(x).startswith(str(folder)))


def test_reading_in_order_spills_nothing(path, columns, tmp_path, decoded):
    assert check_epoch(path, columns, tmp_path, cache_bytes=2 * GROUP_BYTES) == 0
    assert len(decoded) <= ROWS // GROUP_ROWS + 1


def test_a_shuffled_epoch_decodes_each_group_once(path, columns, tmp_path, decoded):
    size = check_epoch(path, columns, tmp_path, cache_bytes=3 * GROUP_BYTES, random_shuffle=True)
    assert size > 0.9 * ROWS * ROW_BYTES
    # The next epoch may have begun, and needs again the groups that were used up in memory.
    assert len(decoded) <= ROWS // GROUP_ROWS + 4


def test_interleaved_blocks_that_fit_spill_nothing(path, columns, tmp_path, decoded):
    order = np.arange(ROWS).reshape(-1, 4, GROUP_ROWS).transpose(0, 2, 1).ravel()
    assert check_epoch(path, columns, tmp_path, cache_bytes=5 * GROUP_BYTES, indices=order) == 0
    assert len(decoded) <= ROWS // GROUP_ROWS + 4


@pytest.mark.parametrize("spill_bytes", [0, 5 * GROUP_BYTES])
def test_too_little_room_is_slow_but_right(path, columns, tmp_path, spill_bytes):
    arguments = {"cache_bytes": GROUP_BYTES, "spill_bytes": spill_bytes, "random_shuffle": True}
    with pytest.warns(stoker.StokerWarning, match="shuffle_block_size=50") as caught:
        assert check_epoch(path, columns, tmp_path, **arguments) <= spill_bytes
    assert len(caught) == 1


def test_a_full_disk_loses_no_row(path, columns, tmp_path, monkeypatch):
    def write_until_full(descriptor, data, offset, write=os.pwrite):
        if offset >= 10 * GROUP_BYTES:
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(descriptor, data[: 10 * GROUP_BYTES - offset], offset)

    monkeypatch.setattr(os, "pwrite", write_until_full)
    with pytest.warns(stoker.StokerWarning, match="spill_dir"):
        check_epoch(path, columns, tmp_path, cache_bytes=0, random_shuffle=True)


@pytest.mark.parametrize("random_shuffle", [False, True])
def test_a_huge_row_group_is_kept_in_chunks(
    columns, tmp_path, decoded, monkeypatch, random_shuffle
):
    monkeypatch.setattr(table, "_CHUNK_BYTES", GROUP_BYTES)
    path = write_table(tmp_path / "a.parquet", columns)
    arguments = {"cache_bytes": 3 * GROUP_BYTES, "random_shuffle": random_shuffle}
    assert check_epoch(path, columns, tmp_path, **arguments) > 0.8 * ROWS * ROW_BYTES
    assert len(decoded) <= 2


def test_a_dictionary_that_overflows_keeps_its_rows_in_place(tmp_path):
    words = [f"word {n // 2}" for n in range(5000)]
    array = pa.chunked_array(
        [pa.array(words[n : n + 700]).dictionary_encode() for n in range(0, 5000, 700)]
    )
    path = write_table(tmp_path / "a.parquet", {"x": array}, dictionary_pagesize_limit=2000)
    assert [row.tobytes().decode() for row in read_column(path, "x")] == words


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda raw: b"", "is empty"),
        (lambda raw: b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        (lambda raw: b"<!DOCTYPE html><html>", "HTML page"),
        (lambda raw: raw[:-100], "partial download"),
        (lambda raw: b"ARROW1\0\0" + bytes(9), "readers.dataset"),
        (lambda raw: b"a,b\n1,2\n", "not a Parquet file"),
        (lambda raw: raw[:-8] + b"\xff\xff\xff\x7fPAR1", "damaged"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(path, spoil, message):
    bad = path.with_name("b.parquet")
    bad.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(stoker.DataError, match=f"b.parquet.*{message}"):
        fn.readers.parquet(path.parent)


def test_a_missing_file_or_a_pipe_is_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for name, message in ("gone", "No such file"), ("pipe", "not a regular file"):
        with pytest.raises(stoker.DataError, match=f"{name}.*{message}"):
            fn.readers.parquet(tmp_path / name)


def test_a_damaged_page_costs_its_row_group_and_is_tried_once(columns, tmp_path, decoded):
    options = {"row_group_size": GROUP_ROWS, "write_page_checksum": True}
    path = write_table(tmp_path / "a.parquet", columns, **options)
    raw = bytearray(path.read_bytes())
    raw[raw.index(contents(120)[:20])] ^= 1
    path.write_bytes(raw)
    pipe = parquet_pipeline(path, ["row", "data"], ROWS, "skip")
    assert pipe.run()[0].as_array().tolist() == [*range(100), *range(150, ROWS)]
    assert "a.parquet, row 100" in pipe.bad_samples[0].reason
    assert "checksum" in pipe.bad_samples[0].reason
    assert len(decoded) == ROWS // GROUP_ROWS


def test_a_file_that_changes_is_not_misread(path, columns):
    pipe = parquet_pipeline(path, ["row"], GROUP_ROWS)
    assert pipe.run()[0].as_array().tolist() == list(range(GROUP_ROWS))
    write_table(path, columns | {"row": [-1] * ROWS}, row_group_size=GROUP_ROWS)
    with pytest.raises(stoker.DataError, match=r"a\.parquet.*changed while"):
        for _ in range(10):
            assert pipe.run()[0].as_array().min() > 0


def test_mutated_files_are_read_or_refused(tmp_path):
    rows = {"image": [{"bytes": b"abc", "path": "a"}] * 6, "x": [[[1], [2]]] * 6, "s": [["a"]] * 6}
    options = {"row_group_size": 3, "compression": "none", "store_schema": False}
    original = np.fromfile(write_table(tmp_path / "a.pq", rows, **options), "uint8")
    rng = np.random.default_rng(0)
    rounds, refused = 150 * int(os.environ.get("STOKER_FUZZ_FACTOR", 1)), 0
    for _ in range(rounds):
        mutated = original.copy()
        mutated[rng.integers(len(original))] = rng.choice([0, 1, 2, 0x7F, 0xFF, rng.integers(256)])
        mutated.tofile(tmp_path / "b.pq")
        try:
            parquet_pipeline(tmp_path / "b.pq", list(rows), 6).run()
        except (stoker.ArgumentError, stoker.DataError) as error:
            assert "b.pq" in str(error)
            refused += 1
    assert 0 < refused < rounds
