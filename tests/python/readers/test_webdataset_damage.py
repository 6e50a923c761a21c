"""Archives and indexes that are damaged, cut short or stale."""

import bz2
import gzip
import io
import lzma
import os
import tarfile
import zipfile

import pytest
from shard_formats import write_tar
from shard_support import epoch_of, split_bad
from tar_support import link, members, read, reader, samples, write_index

import stoker


def zipped(data):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("a", data)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lzma.compress, r"decompress it with: xz -d '.*a\.tar'"),
        (bz2.compress, "bzip2 -d"),
        (zipped, "zip archive.*readers.file"),
        (lambda _: b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        (lambda _: b"<!DOCTYPE html><html>404", "HTML page"),
        (lambda _: gzip.compress(b"<html>"), "HTML page"),
        (lambda _: b"", "empty"),
        (lambda _: bytes(3 << 20), "partial download"),
        (lambda _: b"words " * 200, "not a tar archive"),
    ],
)
def test_what_is_no_archive_is_named(tmp_path, change, message):
    path = write_tar(tmp_path / "a.tar", members(samples(2)))
    path.write_bytes(change(path.read_bytes()))
    with pytest.raises(stoker.DataError, match=message) as raised:
        reader(path)
    assert str(path) in str(raised.value)


# Each sample of these takes five blocks: a header and two for its picture, a header and its label.
@pytest.mark.parametrize("policy", ["empty", "skip"])
@pytest.mark.parametrize("end", [10 * 512 + 100, 11 * 512 + 9, 13 * 512 + 5, 14 * 512])
def test_a_partial_download_keeps_its_whole_samples(tmp_path, end, policy):
    path = write_tar(tmp_path / "a.tar", members(samples(4)), format=tarfile.GNU_FORMAT)
    path.write_bytes(path.read_bytes()[:end])
    with pytest.warns(stoker.StokerWarning, match=r"a\.tar.*partial download"):
        good, bad = split_bad(read(path, missing_component_behavior=policy))
    assert good == samples(4)[:2]
    assert len(bad) == 1
    assert "partial download" in bad[0]


def test_a_partial_gzip_download(tmp_path):
    path = write_tar(tmp_path / "a.tgz", members(samples(9, 5000)), "w:gz")
    path.write_bytes(path.read_bytes()[:23_000])
    with pytest.warns(stoker.StokerWarning, match="partial download"):
        good, bad = split_bad(read(path))
    assert (good, len(bad)) == (samples(9, 5000)[:4], 1)


@pytest.mark.parametrize("block", [5, 8])
def test_a_corrupt_header_costs_one_sample(tmp_path, block):
    path = write_tar(tmp_path / "a.tar", members(samples(4)), format=tarfile.GNU_FORMAT)
    data = bytearray(path.read_bytes())
    data[block * 512 + 1] ^= 1
    path.write_bytes(data)
    with pytest.warns(stoker.StokerWarning, match=f"header at byte {block * 512} is corrupt"):
        good, bad = split_bad(read(path))
    assert (good, len(bad)) == ([samples(4)[index] for index in (0, 2, 3)], 1)


def test_an_endless_chain_of_headers_is_refused(tmp_path):
    header = tarfile.TarInfo("././@LongLink")
    header.type = tarfile.XHDTYPE
    (tmp_path / "a.tar").write_bytes(header.tobuf(tarfile.USTAR_FORMAT) * 50_000)
    with pytest.warns(stoker.StokerWarning, match=r"a\.tar.*corrupt"):
        good, bad = split_bad(read(tmp_path / "a.tar"))
    assert (good, len(bad)) == ([], 1)


def test_a_stale_index_is_never_misread(tmp_path):
    pairs = samples(4)
    path = write_tar(tmp_path / "a.tar", members(pairs))
    index = write_index(path, tmp_path / "a.idx")

    write_tar(path, members(samples(4, 2000)))
    with pytest.raises(stoker.DataError, match=r"a\.idx.*does not fit.*stale"):
        reader(path, index_paths=index)

    write_tar(path, members([pairs[0], pairs[2], pairs[1], pairs[3]]))
    good, bad = split_bad(read(path, index_paths=index))
    assert good == [pairs[0], pairs[3]]
    assert ["stale" in message for message in bad] == [True, True]

    write_tar(path, members(pairs + pairs))
    with pytest.warns(stoker.StokerWarning, match="goes on after"):
        reader(path, index_paths=index)

    index.write_text("v1.2 1\njpg 512 x a.jpg\n")
    with pytest.raises(stoker.DataError, match=r'a\.idx": line 2: "x" is not a number'):
        reader(path, index_paths=index)


def test_an_archive_that_changes_is_noticed(tmp_path):
    path = write_tar(tmp_path / "a.tar", members(samples(3)))
    pipe = reader(path)
    write_tar(path, members(samples(3)[::-1]))
    os.utime(path, (1, 1))
    assert all("changed while it was being read" in message for message in epoch_of(pipe))


@pytest.mark.parametrize(("zeros", "message"), [(0, "no end marker"), (99 * 512, "ends in")])
def test_a_cut_between_members_is_pointed_out(tmp_path, zeros, message):
    path = write_tar(tmp_path / "a.tar", members(samples(4)), format=tarfile.GNU_FORMAT)
    path.write_bytes(path.read_bytes()[: 10 * 512] + bytes(zeros))
    with pytest.warns(stoker.StokerWarning, match=f"{message}.*partial download"):
        assert read(path) == samples(4)[:2]


def test_an_unrelated_broken_link_costs_nothing(tmp_path):
    with tarfile.open(
        write_tar(tmp_path / "a.tar", [("0.jpg", b"a"), *members(samples(1))]), "a"
    ) as archive:
        link(archive, "latest", "/nowhere", tarfile.SYMTYPE)
    with pytest.warns(stoker.StokerWarning, match="latest"):
        assert read(tmp_path / "a.tar", missing_component_behavior="skip") == samples(1)


def test_a_stale_index_cannot_swap_members_of_one_size(tmp_path):
    listed = [("0.in", b"1"), ("0.out", b"2")]
    index = write_index(write_tar(tmp_path / "a.tar", listed), tmp_path / "a.idx")
    (bad,) = read(write_tar(tmp_path / "a.tar", listed[::-1]), ["in", "out"], index_paths=index)
    assert "stale" in bad


def test_a_wrong_gzip_checksum_fails_the_archive(tmp_path):
    plain = write_tar(tmp_path / "a.tar", [("a.jpg", b"IMAGE")]).read_bytes()
    (tmp_path / "a.tar").write_bytes(gzip.compress(plain, 0).replace(b"IMAGE", b"XMAGE"))
    with pytest.raises(stoker.DataError, match="compressed data is corrupt"):
        reader(tmp_path / "a.tar", ["jpg"])
