"""Each reader over each protocol."""

import io
import struct
import zipfile

import pytest
from remote_support import (
    ODD_NAMES,
    built,
    first_epoch,
    noise,
    read_files,
    read_folder,
    read_tar,
    tar_of,
    tar_pipeline,
)

import stoker
from stoker import fn, tfrecord

SAMPLES = [noise(1000 + 9000 * index, index) for index in range(20)]


def test_files(store):
    store.put({f"{index}.jpg": content for index, content in enumerate(SAMPLES)})
    assert read_files([f"{store.url}/{index}.jpg" for index in range(20)]) == SAMPLES
    with pytest.raises(stoker.DataError, match=r"absent.jpg.*not found"):
        read_files([f"{store.url}/absent.jpg"])


def test_a_folder(store):
    store.put({f"data/b +%é/{name}": name.encode() for name in ODD_NAMES})
    store.put({"data/a/": b"", "data/c/d/e.jpg": b"e", "data/c/.hidden.jpg": b"hidden"})
    store.put({"data2/a/outside.jpg": b"outside"})
    expected = [*((name.encode(), 1) for name in sorted(ODD_NAMES)), (b"e", 2)]
    assert read_folder(f"{store.url}/data") == read_folder(f"{store.url}/data/") == expected
    with pytest.raises(stoker.ArgumentError, match=r"cannot list the folder.*absent"):
        read_folder(f"{store.url}/absent")


def test_a_list_beside_its_files(store):
    store.put({"list.txt": b"in/a b.jpg 7\n./in/c+d.jpg 8\n"})
    store.put({"in/a b.jpg": b"ab", "in/c+d.jpg": b"cd"})
    pipe = built(lambda: fn.readers.file(file_list=f"{store.url}/list.txt", name="reader"))
    assert first_epoch(pipe) == [(b"ab", struct.pack("<i", 7)), (b"cd", struct.pack("<i", 8))]


def test_tars(store):
    store.put({"shard-0.tar": tar_of(SAMPLES[:8]), "shard-1.tar": tar_of(SAMPLES[8:])})
    assert read_tar([f"{store.url}/shard-{{0..1}}.tar"]) == SAMPLES
    shuffled = read_tar([f"{store.url}/shard-{{0..1}}.tar"], random_shuffle=True)
    assert shuffled != SAMPLES and sorted(shuffled) == sorted(SAMPLES)


def test_a_tar_that_is_replaced(store):
    store.put({"a.tar": tar_of(SAMPLES)})
    pipe = tar_pipeline([f"{store.url}/a.tar"])
    store.put({"a.tar": tar_of([bytes(len(content)) for content in SAMPLES])})
    with pytest.raises(stoker.DataError, match=r"a.tar.*has changed"):
        for _ in range(1000):
            assert {content for (content,) in first_epoch(pipe)} <= set(SAMPLES)
    assert read_tar([f"{store.url}/a.tar"])[3] == bytes(len(SAMPLES[3]))


def test_a_zip(store):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for index, content in enumerate(SAMPLES):
            archive.writestr(f"{index // 10}/{index:02}.jpg", content)
    store.put({"a.zip": buffer.getvalue()})
    assert read_folder(f"{store.url}/a.zip") == [(c, i // 10) for i, c in enumerate(SAMPLES)]


def masked_crc(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0x82F63B78 if crc & 1 else 0)
    crc ^= 0xFFFFFFFF
    return struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF)


def record_of(content):
    def field(number, payload):
        return bytes([number << 3 | 2, len(payload)]) + payload

    example = field(1, field(1, field(1, b"data") + field(2, field(1, field(1, content)))))
    length = struct.pack("<Q", len(example))
    return length + masked_crc(length) + example + masked_crc(example)


def test_tfrecords(store):
    contents = [content[:90] for content in SAMPLES]
    store.put({f"{i}.tfrecord": b"".join(map(record_of, contents[i:][:10])) for i in (0, 10)})
    features = {"data": tfrecord.FixedLenFeature((), tfrecord.string, "")}
    paths = [f"{store.url}/{i}.tfrecord" for i in (0, 10)]
    pipe = built(lambda: fn.readers.tfrecord(path=paths, features=features, name="reader")["data"])
    assert first_epoch(pipe) == [(content,) for content in contents]
