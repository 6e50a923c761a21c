import struct
import zipfile

import numpy as np
import pytest
from shard_support import epoch_of, open_reader, split_bad

import stoker
from stoker import fn

NAMES = ["cat/1.jpg", "cat/deep/0.jpg", "dog/2.JPG", "猫/3.png"]
EXPECTED = [(name.encode() * 50, label) for name, label in zip(NAMES, [0, 0, 1, 3], strict=True)]


def write(path, prefix="", method=zipfile.ZIP_DEFLATED, zip64=False):
    with zipfile.ZipFile(path, "w", method) as archive:
        archive.writestr(prefix + "empty/", b"")
        for name in reversed(NAMES):
            with archive.open(prefix + name, "w", force_zip64=zip64) as member:
                member.write(name.encode() * 50)
        for name in ["__MACOSX/cat/._1.jpg", prefix + ".git/a.jpg", prefix + "cat/._1.jpg"]:
            archive.writestr(name, b"clutter")
    return path


def read(root, **arguments):
    samples = epoch_of(open_reader(fn.readers.file, file_root=root, **arguments))
    return [s if isinstance(s, str) else (s[0], np.frombuffer(s[1], "i4")[0]) for s in samples]


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
@pytest.mark.parametrize("prefix", ["", "./", "pets/", "pets/pets/"])
@pytest.mark.parametrize("read_ahead", [False, True])
def test_class_folders(tmp_path, method, prefix, read_ahead):
    assert read(write(tmp_path / "a.zip", prefix, method), read_ahead=read_ahead) == EXPECTED


def test_a_folder_in_the_archive(tmp_path):
    root = write(tmp_path / "a.zip", "pets/train/") / "pets" / "train"
    assert read(root) == EXPECTED
    pipe = open_reader(fn.readers.file, file_root=root)
    assert pipe.class_names() == ["cat", "dog", "empty", "猫"]
    assert pipe.run()[0][0].source_info() == str(root / NAMES[0])
    with pytest.raises(stoker.ArgumentError, match='has no folder "val/"'):
        read(tmp_path / "a.zip" / "val")


def test_a_list_of_members(tmp_path):
    (tmp_path / "list.csv").write_text("path,label\ndog/2.JPG,7\nnone.jpg,8\n")
    good, bad = read(write(tmp_path / "a.zip"), file_list=tmp_path / "list.csv")
    assert good == (EXPECTED[2][0], 7)
    assert 'a.zip/none.jpg": the archive has no such file' in bad


def test_zip64_a_comment_and_a_program_in_front(tmp_path, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 10)
    path = write(tmp_path / "a.zip", zip64=True)
    with zipfile.ZipFile(path, "a") as archive:
        archive.comment = b"PK\5\6 is a signature"
    assert b"PK\6\6" in path.read_bytes()
    path.write_bytes(b"MZ" * 500 + path.read_bytes())
    assert read(path) == EXPECTED


def edit_entry(path, name, offset, form, value):
    data = bytearray(path.read_bytes())
    struct.pack_into(form, data, data.rindex(name.encode()) - 46 + offset, value)
    path.write_bytes(data)


@pytest.mark.parametrize(
    ("offset", "form", "value", "message"),
    [
        (8, "<H", 1, "encrypted"),
        (10, "<H", 9, "other than Deflate"),
        (16, "<I", 1, "checksum is wrong"),
        (24, "<I", 2**32 - 2, "stored bytes cannot hold"),
        (24, "<I", 999, "checksum is wrong"),
        (42, "<I", 1, "not where the archive's directory says"),
    ],
)
def test_a_bad_member_costs_only_itself(tmp_path, offset, form, value, message):
    edit_entry(write(tmp_path / "a.zip"), "dog/2.JPG", offset, form, value)
    good, (bad,) = split_bad(read(tmp_path / "a.zip"))
    assert good == EXPECTED[:2] + EXPECTED[3:]
    assert "a.zip/dog/2.JPG" in bad
    assert message in bad


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: data[:-30], "partial download"),
        (lambda data: data.replace(b"PK\1\2", b"PK\1\1", 1), "directory is corrupt"),
        (lambda _: b"<html>", "HTML page"),
        (lambda _: b"a.jpg" + bytes(1000), "not a zip archive.*readers.webdataset"),
    ],
)
def test_a_bad_archive(tmp_path, change, message):
    path = write(tmp_path / "a.zip")
    path.write_bytes(change(path.read_bytes()))
    with pytest.raises(stoker.ArgumentError, match=r"a\.zip.*" + message):
        read(path)
