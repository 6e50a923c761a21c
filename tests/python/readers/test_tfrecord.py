import gzip
import itertools
import re
import zlib

import numpy as np
import pytest
from shard_formats import example, masked_crc, tfrecord
from shard_support import epoch_of, open_reader, split_bad

import stoker
from stoker import fn
from stoker.tfrecord import FixedLenFeature, VarLenFeature, float32, int64, string

FEATURES = {"image": FixedLenFeature((), string, ""), "label": FixedLenFeature([1], int64, -1)}
RECORDS = [tfrecord(example({"image": [b"picture" * n], "label": [n]})) for n in range(5)]
EXPECTED = [(list(b"picture" * n), [n]) for n in range(5)]


def read(path, data, features=FEATURES, **arguments):
    path.write_bytes(data)
    pipe = open_reader(fn.readers.tfrecord, path=path, features=features, **arguments)
    return epoch_of(pipe, np.ndarray.tolist)


def index_of(records):
    starts = itertools.accumulate(map(len, records), initial=0)
    return "".join(f"{start} {len(r)}\n" for start, r in zip(starts, records, strict=False))


def test_the_tests_own_checksum_is_crc32c():
    # RFC 3720 gives 0x8A9136AA for 32 zeros.
    rotated = (0x8A9136AA >> 15 | 0x8A9136AA << 17) + 0xA282EAD8
    assert masked_crc(bytes(32)) == (rotated % 2**32).to_bytes(4, "little")


@pytest.mark.parametrize("pack", [bytes, gzip.compress, zlib.compress])
def test_records(tmp_path, pack):
    assert read(tmp_path / "a", pack(b"".join(RECORDS))) == EXPECTED


def test_a_length_that_looks_like_gzip(tmp_path):
    data = next(d for n in range(35_500, 35_615) if len(d := example({"a": [bytes(n)]})) == 0x8B1F)
    assert len(read(tmp_path / "a", tfrecord(data), {"a": FEATURES["image"]})) == 1


@pytest.mark.parametrize("packed", [True, False])
def test_shapes_and_types(tmp_path, packed):
    values = {
        "a:b[0]": [-(2**63)],
        "grid": [1, 2, 3, 4, 5, 2**62],
        "boxes": [float(n) for n in range(8)],
        "list": [0.5],
        "names": [b"cat", b"", b"horse"],
    }
    features = {
        "a:b[0]": FixedLenFeature((), int64, 0),
        "grid": FixedLenFeature([2, 3], int64, 0),
        "boxes": VarLenFeature([4], float32, 0.0),
        "list": VarLenFeature(float32, 0.0),
        "names": VarLenFeature(string, ""),
    }
    assert read(tmp_path / "a", tfrecord(example(values, packed)), features) == [
        (
            -(2**63),
            [[1, 2, 3], [4, 5, 2**62]],
            [[0, 1, 2, 3], [4, 5, 6, 7]],
            [0.5],
            [list(b"cat\0\0"), [0] * 5, list(b"horse")],
        )
    ]


def test_a_feature_that_a_record_lacks(tmp_path):
    features = FEATURES | {"weight": FixedLenFeature((), float32, 0.25)}
    whole = {"image": [b"a"], "label": [1], "weight": [2.0]}
    data = b"".join(tfrecord(example(values)) for values in (whole, {}, {"label": []}))
    assert read(tmp_path / "a", data, features) == [([97], [1], 2), ([], [], 0.25), ([], [], 0.25)]


def test_a_misspelt_feature_is_pointed_out(tmp_path):
    with pytest.warns(stoker.StokerWarning, match='"lable". They have ."image", "label"'):
        read(tmp_path / "a", RECORDS[1], {"lable": FEATURES["label"]})


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (example({"label": [1.0]}), '"label" holds float32, but .* says int64'),
        (example({"label": [1, 2]}), '"label" has 2 values'),
        (example({"image": [b"a", b"b"]}), '"image" has 2 values'),
        (b"\xff\xd8 a picture", "not a tf.train.Example"),
    ],
)
def test_a_record_that_does_not_fit(tmp_path, data, message):
    good, (bad,) = split_bad(read(tmp_path / "a", RECORDS[0] + tfrecord(data) + RECORDS[1]))
    assert good == EXPECTED[:2]
    assert re.search(f"/a, record 1 at byte {len(RECORDS[0])}: .*{message}", bad)


@pytest.mark.filterwarnings("ignore:part of .* cannot be read")
def test_any_corrupt_byte_costs_only_its_record(tmp_path):
    start = len(RECORDS[0]) + len(RECORDS[1])
    for position in range(start, start + len(RECORDS[2])):
        data = bytearray(b"".join(RECORDS))
        data[position] ^= 0x10
        good, (bad,) = split_bad(read(tmp_path / "a", data))
        assert good == EXPECTED[:2] + EXPECTED[3:]
        assert "record 2" in bad
        assert "corrupt" in bad


@pytest.mark.parametrize("lost", [1, 10, len(RECORDS[-1]) - 3])
def test_a_partial_download(tmp_path, lost):
    with pytest.warns(stoker.StokerWarning, match="partial download"):
        good, (bad,) = split_bad(read(tmp_path / "a", b"".join(RECORDS)[:-lost]))
    assert good == EXPECTED[:-1]
    assert "record 4" in bad


def test_an_empty_shard_is_pointed_out(tmp_path):
    (tmp_path / "a0").touch()
    (tmp_path / "a1").write_bytes(RECORDS[1])
    with pytest.warns(stoker.StokerWarning, match='a0" is empty'):
        pipe = open_reader(fn.readers.tfrecord, path=tmp_path / "a*", features=FEATURES)
    assert epoch_of(pipe, np.ndarray.tolist) == EXPECTED[1:2]


def test_indexes(tmp_path):
    data, index = b"".join(RECORDS), tmp_path / "a.idx"
    index.write_text("".join(index_of(RECORDS).splitlines(keepends=True)[::2]))
    assert read(tmp_path / "a", data, index_path=index) == EXPECTED[::2]

    index.write_text(index_of(RECORDS[::-1]))
    with pytest.raises(stoker.DataError, match="stale"):
        read(tmp_path / "a", data, index_path=index)

    index.write_text(index_of(RECORDS[:3]))
    with pytest.warns(stoker.StokerWarning, match="stale"):
        assert read(tmp_path / "a", data, index_path=index) == EXPECTED[:3]

    with pytest.raises(stoker.ArgumentError, match="names 2 files, for 1"):
        read(tmp_path / "a", data, index_path=[index, index])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: FixedLenFeature([0], int64, 0), "positive integers"),
        (lambda: FixedLenFeature(3, int64, 0), "positive integers"),
        (lambda: FixedLenFeature([1], "int64", 0), "dtype must be"),
        (lambda: FixedLenFeature([], int64, [-1]), "must be a number"),
        (lambda: VarLenFeature(), "takes"),
        (lambda: fn.readers.tfrecord(path="a", features=["image"]), "must be a dict"),
        (lambda: fn.readers.tfrecord(path=[], features=FEATURES), "'path'"),
        (lambda: fn.readers.tfrecord(path="gs://a/b", features=FEATURES), "starts with gs://"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(stoker.ArgumentError, match=message):
        call()
