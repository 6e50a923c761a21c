"""Loading a serialized pipeline runs no Python and loads no library, whoever made it."""

import pickle
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
from support import build

import stoker
from stoker import fn

HEADER = b"\x0a\x0fstoker.pipeline\x10\x01\x1a"


def forge(serialized, old, new):
    """Replaces bytes with as many others, and makes the checksum fit."""
    assert len(old) == len(new) and old in serialized and serialized.startswith(HEADER)
    start = len(HEADER)
    while serialized[start] & 0x80:  # The length of the contents.
        start += 1
    contents = serialized[start + 1 : -5].replace(old, new)
    checksum = zlib.crc32(contents).to_bytes(4, "little")
    return serialized[: start + 1] + contents + serialized[-5:-4] + checksum


def layout(name):
    return b"layout\x1a\x01" + name


class Canary:
    """Makes a file when it is unpickled."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize(
    "mark",
    [
        lambda data: stoker.types.Constant(data, layout="Q"),
        lambda data: fn.reshape(stoker.types.Constant(data), layout="Q"),
        lambda data: fn.reshape(fn.external_source(name="x"), layout="Q"),
        lambda data: fn.external_source(name="x", layout="Q"),
    ],
    ids=["constant", "reshaped", "reshaped at run time", "fed"],
)
def test_bytes_cannot_be_marked_for_unpickling(tmp_path, mark):
    data = np.frombuffer(pickle.dumps(Canary(tmp_path / "canary")), np.uint8)
    (tmp_path / "a.jpg").write_bytes(b"x")

    def graph():
        return mark(data), fn.readers.file(files=[str(tmp_path / "a.jpg")])[1]

    forged = forge(build(graph, batch_size=1).serialize(), layout(b"Q"), layout(b"@"))
    with pytest.raises(stoker.ArgumentError, match=r"Python objects|unpickled"):
        pipe = stoker.Pipeline.deserialize(forged)
        with stoker.Loader(pipe, ["_objects", "labels"]) as loader:
            if b"external_source" in forged:
                pipe.feed_input("x", [data])
            next(iter(loader))
    assert not (tmp_path / "canary").exists()


def test_a_node_that_stands_for_python_code_is_refused():
    serialized = build(lambda: fn.random.coin_flip()).serialize()
    with pytest.raises(stoker.ArgumentError, match="stands for Python code"):
        stoker.Pipeline.deserialize(forge(serialized, b"random.coin_flip", b"_python_function"))


@pytest.mark.parametrize("name", [b"colorsys.hsv_rgb", b"libresolv.so.2\0\0"])
def test_an_unknown_operator_is_not_looked_for(name):
    def loaded():
        maps = Path("/proc/self/maps").read_text().split()
        return set(sys.modules), {word for word in maps if ".so" in word}

    serialized = build(lambda: fn.random.coin_flip()).serialize()
    before = loaded()
    with pytest.raises(stoker.ArgumentError, match="no operator"):
        stoker.Pipeline.deserialize(forge(serialized, b"random.coin_flip", name))
    assert loaded() == before
