import gzip
import posixpath
import struct
import tarfile

import numpy as np
import pytest
from corpus_support import each_file
from shard_support import epoch_of, open_reader

from stoker import fn, tfrecord


@pytest.mark.filterwarnings("ignore:.*no_end_blocks.tar. has no end marker")
@each_file("tar/*/*")
def test_tar_archives_agree_with_tarfile(path):
    samples = {}
    with tarfile.open(path) as archive:
        for member in archive:
            folder, name = posixpath.split(member.name)
            stem, _, extension = name.partition(".")
            if stem and extension and not member.isdir():
                data = archive.extractfile(member).read()
                samples.setdefault((folder, stem), {})[extension] = data
    extensions = sorted({extension for sample in samples.values() for extension in sample})
    assert epoch_of(open_reader(fn.readers.webdataset, paths=path, ext=extensions)) == [
        tuple(sample.get(extension, b"") for extension in extensions) for sample in samples.values()
    ]


def take_varint(data):
    length = next(at for at, byte in enumerate(data) if byte < 0x80) + 1
    return sum((byte & 0x7F) << 7 * at for at, byte in enumerate(data[:length])), data[length:]


def fields(data):
    """Of a message in which every field has a length."""
    while data:
        tag, data = take_varint(data)
        assert tag & 7 == 2
        size, data = take_varint(data)
        yield tag >> 3, data[:size]
        data = data[size:]


def parse_example(data):
    parsed = {}
    for _, entry in fields(dict(fields(data))[1]):
        name, feature = dict(fields(entry)).values()
        ((kind, values),) = fields(feature)
        runs = [run for _, run in fields(values)]
        packed = b"".join(runs)
        if kind == 1:
            longest = max(map(len, runs), default=0)
            parsed[name.decode()] = tfrecord.string, [list(r.ljust(longest, b"\0")) for r in runs]
        elif kind == 2:
            parsed[name.decode()] = tfrecord.float32, np.frombuffer(packed, "<f4").tolist()
        else:
            parsed[name.decode()] = tfrecord.int64, (numbers := [])
            while packed:
                number, packed = take_varint(packed)
                numbers.append(number - (number >> 63 << 64))
    return parsed


@each_file("tfrecord/*")
def test_tfrecords_agree_with_a_plain_parser(path):
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    examples = []
    while data:
        (size,) = struct.unpack_from("<Q", data)
        examples.append(parse_example(data[12 : 12 + size]))
        data = data[16 + size :]
    kinds = {name: kind for parsed in examples for name, (kind, _) in parsed.items()}
    features = {name: tfrecord.VarLenFeature(kind, None) for name, kind in kinds.items()}
    pipe = open_reader(fn.readers.tfrecord, path=path, features=features)
    assert epoch_of(pipe, np.ndarray.tolist) == [
        tuple(parsed.get(name, (None, []))[1] for name in kinds) for parsed in examples
    ]
