import itertools

import numpy as np
import pytest
from shard_formats import RECORD_IO_SIGNATURE, record_io
from shard_support import epoch_of, open_reader, split_bad

import stoker
from stoker import fn

SAMPLES = [
    (3.0, b"plain"),
    ([1.0, 2.5, -3.0], b"three labels" * 40),
    (4.0, b"abcd" + RECORD_IO_SIGNATURE * 2 + b"efgh" + RECORD_IO_SIGNATURE + b"i"),
    (5.0, b"x" + RECORD_IO_SIGNATURE + b"yz"),
    (7.0, b""),
    (6.0, RECORD_IO_SIGNATURE),
]
RECORDS = [record_io(*sample) for sample in SAMPLES]
EXPECTED = [(list(data), np.atleast_1d(labels).tolist()) for labels, data in SAMPLES]


def write(path, records):
    path.write_bytes(b"".join(records))
    offsets = itertools.accumulate(map(len, records[:-1]), initial=0)
    lines = [f"{key}\t{offset}\n" for key, offset in enumerate(offsets)]
    path.with_suffix(".idx").write_text("".join(reversed(lines)))
    return {"path": [path], "index_path": [path.with_suffix(".idx")]}


def read(arguments, has_index=True):
    chosen = arguments if has_index else {"path": arguments["path"]}
    return epoch_of(open_reader(fn.readers.mxnet, **chosen), np.ndarray.tolist)


@pytest.mark.parametrize("has_index", [False, True])
def test_split_records_and_several_labels(tmp_path, has_index):
    assert read(write(tmp_path / "a.rec", RECORDS), has_index) == EXPECTED


@pytest.mark.parametrize("has_index", [False, True])
def test_a_face_datasets_metadata_is_no_sample(tmp_path, has_index):
    header, identity = record_io([6.0, 8.0], b""), record_io([1.0, 3.0], b"")
    records = [header, *RECORDS, identity, identity]
    assert read(write(tmp_path / "a.rec", records), has_index) == EXPECTED


def test_one_index_for_several_files(tmp_path):
    index = write(tmp_path / "all.rec", RECORDS)["index_path"]
    paths = write(tmp_path / "a.rec", RECORDS[:2])["path"]
    paths += write(tmp_path / "b.rec", RECORDS[2:])["path"]
    assert read({"path": paths, "index_path": index}) == EXPECTED
    with pytest.raises(stoker.ArgumentError, match="lists 2 records, but they hold 6"):
        read({"path": paths, "index_path": [tmp_path / "a.idx"]})


@pytest.mark.filterwarnings("ignore:part of .* cannot be read")
@pytest.mark.parametrize("has_index", [False, True])
@pytest.mark.parametrize("number", [1, 2])
@pytest.mark.parametrize("position", [0, 7, 11])
def test_a_corrupt_record_costs_only_itself(tmp_path, has_index, number, position):
    records = [bytearray(record) for record in RECORDS]
    records[number][position] ^= 0x80
    good, (bad,) = split_bad(read(write(tmp_path / "a.rec", records), has_index))
    assert good == EXPECTED[:number] + EXPECTED[number + 1 :]
    assert f"a.rec, record {number}" in bad


def test_a_partial_download(tmp_path):
    arguments = write(tmp_path / "a.rec", RECORDS)
    (tmp_path / "a.rec").write_bytes(RECORDS[0] + RECORDS[1][:-20])
    with pytest.raises(stoker.DataError, match="partial download"):
        read(arguments)
    with pytest.warns(stoker.StokerWarning, match="partial download"):
        good, bad = split_bad(read(arguments, has_index=False))
    assert (good, len(bad)) == (EXPECTED[:1], 1)


def test_a_stale_index(tmp_path):
    arguments = write(tmp_path / "a.rec", RECORDS)
    (tmp_path / "a.rec").write_bytes(record_io(0.0, b"a new first record") + b"".join(RECORDS))
    with pytest.raises(stoker.DataError, match=r"a\.idx.*stale"):
        read(arguments)
