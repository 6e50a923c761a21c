import bz2
import gzip
import io
import lzma
import os
import random
import resource
import tarfile
import zipfile

import numpy as np
import pytest
from shard_formats import write_tar
from shard_support import epoch_of, open_reader, split_bad
from support import build

import stoker
from stoker import fn, types


def samples(count, size=700):
    generator = random.Random(count)
    return [(generator.randbytes(size + index), b"%d" % index) for index in range(count)]


def members(pairs, key="{:03}"):
    return [
        (f"{key.format(index)}.{extension}", data)
        for index, pair in enumerate(pairs)
        for extension, data in zip(["jpg", "cls"], pair, strict=True)
    ]


def reader(paths, ext=("jpg", "cls"), **arguments):
    return open_reader(fn.readers.webdataset, paths=paths, ext=list(ext), **arguments)


def read(*arguments, **keywords):
    return epoch_of(reader(*arguments, **keywords))


def write_index(archive, path, version="v1.2"):
    with tarfile.open(archive) as opened:
        fields = [
            f"{m.name.partition('.')[2]} {m.offset_data} {m.size}"
            + (f" {m.name}" if version == "v1.2" else "")
            for m in opened
        ]
    lines = [" ".join(fields[start : start + 2]) for start in range(0, len(fields), 2)]
    path.write_text("\n".join([f"{version} {len(lines)}", *lines, ""]))
    return path


@pytest.mark.parametrize("format", [tarfile.USTAR_FORMAT, tarfile.GNU_FORMAT, tarfile.PAX_FORMAT])
@pytest.mark.parametrize(
    "key", ["{}", "./v1.0/a b/{}", "d" * 90 + "/" + "k" * 60 + "{}", "猫/e\u0301{}", "\udce9{}"]
)
def test_names_of_every_kind(tmp_path, format, key):
    path = write_tar(tmp_path / "a.tar", members(samples(3), key), format=format)
    assert read(path) == samples(3)
    assert reader(path).run()[0][0].source_info().endswith(f":{key.format(0)}.jpg")


def test_members_of_a_sample_need_not_be_adjacent(tmp_path):
    listed = members(samples(5))
    assert read(write_tar(tmp_path / "a.tar", listed[::2] + listed[:0:-2])) == samples(5)


def test_clutter_is_no_sample(tmp_path):
    clutter = [
        "README",
        "README.md",
        ".DS_Store",
        "._000.jpg",
        "__MACOSX/000.jpg",
        ".git/a.jpg",
        "Thumbs.db",
    ]
    listed = [(name, b"x") for name in clutter] + members(samples(2))
    assert read(write_tar(tmp_path / "a.tar", listed)) == samples(2)


def test_dotted_and_alternative_extensions(tmp_path):
    listed = [("a.png", b"1"), ("a.seg.png", b"2"), ("b.seg.png", b"4"), ("b.jpg", b"3")]
    path = write_tar(tmp_path / "a.tar", listed)
    assert read(path, ["jpg;png", "seg.png"]) == [(b"1", b"2"), (b"3", b"4")]
    assert read(path, ["png;jpg", "jpg;png"]) == [(b"1", b"1"), (b"3", b"3")]


def test_missing_components(tmp_path):
    path = write_tar(tmp_path / "a.tar", [("a.jpg", b"1"), ("b.jpg", b"2"), ("b.cls", b"")])
    assert read(path) == [(b"1", b""), (b"2", b"")]
    assert read(path, missing_component_behavior="skip") == [(b"2", b"")]
    bad, good = read(path, missing_component_behavior="ERROR")
    assert 'a.jpg: the sample has no member with the extension "cls"' in bad
    assert good == (b"2", b"")


def test_an_extension_that_nothing_has_is_pointed_out(tmp_path):
    path = write_tar(tmp_path / "a.tar", [("a.JPG", b"1"), ("a.cls", b"2")])
    with pytest.warns(stoker.StokerWarning, match="case_sensitive_extensions=False"):
        reader(path)
    with pytest.raises(stoker.ArgumentError, match=r"png.*also have \[JPG, cls\]"):
        reader(path, ["png"])
    assert read(path, case_sensitive_extensions=False) == [(b"1", b"2")]


def test_dtypes(tmp_path):
    path = write_tar(tmp_path / "a.tar", [("a.f", np.float32([1.5, 2]).tobytes()), ("b.f", b"123")])
    good, bad = epoch_of(reader(path, ["f"], dtypes=types.FLOAT), np.ndarray.tolist)
    assert good == ([1.5, 2],)
    assert "3 bytes, which is no whole number of float32" in bad


def test_links_give_their_targets(tmp_path):
    path = write_tar(tmp_path / "a.tar", [("d/a.jpg", b"picture")])
    links = [("b.jpg", tarfile.LNKTYPE, "d/a.jpg"), ("e/c.jpg", tarfile.SYMTYPE, "../b.jpg")]
    with tarfile.open(path, "a") as archive:
        for name, kind, target in [*links, ("f.jpg", tarfile.SYMTYPE, "f.jpg")]:
            info = tarfile.TarInfo(name)
            info.type, info.linkname = kind, target
            archive.addfile(info)
    with pytest.warns(stoker.StokerWarning, match="--dereference"):
        good, bad = split_bad(read(path, ["jpg"]))
    assert good == [(b"picture",)] * 3
    assert len(bad) == 1


def test_joined_archives_lose_nothing(tmp_path):
    parts = [write_tar(tmp_path / "a.tar", members(samples(n))).read_bytes() for n in (2, 3)]
    (tmp_path / "a.tar").write_bytes(b"".join(parts))
    assert read(tmp_path / "a.tar") == samples(2) + samples(3)


@pytest.mark.parametrize(
    ("pattern", "order"),
    [
        ("s-{08..10}.tar", [8, 9, 10]),
        ("s-{10..09}.tar", [10, 9]),
        ("s-{10,08}.{tar,tar}", [10, 10, 8, 8]),
        ("s-*.tar", [8, 9, 10]),
        ("s-{1}.tar.gz", [1]),
    ],
)
def test_patterns(tmp_path, pattern, order):
    for number in (8, 9, 10):
        write_tar(tmp_path / f"s-{number:02}.tar", [("a.cls", b"%d" % number)])
    write_tar(tmp_path / "s-{1}.tar.gz", [("a.cls", b"1")])
    assert read(tmp_path / pattern, ["cls"]) == [(b"%d" % number,) for number in order]


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("s-{0..99999999999}.tar", "more than 1000000 files"),
        ("{0..999}{0..999}{0..9}", "more than 1000000 files"),
        ("none-*.tar", "no file matches"),
        ("*/a.tar", "For folders use braces"),
    ],
)
def test_bad_patterns(tmp_path, pattern, message):
    with pytest.raises(stoker.ArgumentError, match=message):
        reader(tmp_path / pattern)


@pytest.mark.parametrize("pieces", [1, 7])
def test_gzip_is_read_in_any_order(tmp_path, pieces):
    pairs = [(data.hex().encode(), label) for data, label in samples(40, 50_000)]
    plain = write_tar(tmp_path / "a.tar", members(pairs)).read_bytes()
    step = len(plain) // pieces + 1
    packed = [gzip.compress(plain[at : at + step], 1) for at in range(0, len(plain), step)]
    (tmp_path / "a.tgz").write_bytes(b"".join(packed) + bytes(100))
    assert read(tmp_path / "a.tgz") == pairs
    for read_ahead in (False, True):
        shuffled = read(tmp_path / "a.tgz", random_shuffle=True, read_ahead=read_ahead)
        assert shuffled != pairs
        assert sorted(shuffled) == sorted(pairs)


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


@pytest.mark.parametrize("version", ["v1.1", "v1.2"])
def test_an_index_is_used(tmp_path, version):
    path = write_tar(tmp_path / "a.tar", members(samples(4)))
    index = write_index(path, tmp_path / "a.idx", version)
    assert read(path, index_paths=index) == samples(4)
    assert read(path, index_paths=index, read_ahead=True) == samples(4)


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


def test_a_scan_is_kept_until_the_archive_changes(tmp_path, monkeypatch):
    monkeypatch.setenv("STOKER_SCAN_CACHE_DIRECTORY", str(tmp_path / "scans"))
    pairs = samples(30, 40_000)
    path = write_tar(tmp_path / "a.tar", members(pairs))
    assert read(path) == pairs
    (entry,) = (tmp_path / "scans").iterdir()
    written = entry.read_bytes(), entry.stat().st_ino
    assert read(path) == pairs
    assert entry.stat().st_ino == written[1]

    for damaged in (written[0][:-9], written[0].replace(b"001.jpg", b"000.jpg"), b""):
        entry.write_bytes(damaged)
        assert read(path) == pairs
        assert entry.read_bytes() == written[0]

    before = path.stat()
    write_tar(path, members(pairs[::-1]))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size
    assert read(path) == pairs[::-1]

    monkeypatch.setenv("STOKER_SCAN_CACHE_DIRECTORY", str(path / "not a folder"))
    assert read(path) == pairs[::-1]


def test_ten_thousand_shards_need_few_descriptors(tmp_path):
    shard = write_tar(tmp_path / "a.tar", [("a.cls", b"\0\0")], format=tarfile.GNU_FORMAT)
    header = shard.read_bytes()[:512]
    for number in range(10_000):
        (tmp_path / f"{number:04}.tar").write_bytes(header + number.to_bytes(1536, "little"))
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (1024, limits[1]))
    try:
        pattern = tmp_path / "{0000..9999}.tar"
        pipe = build(
            lambda: fn.readers.webdataset(
                paths=pattern, ext="cls", dtypes=types.UINT16, random_shuffle=True
            ),
            batch_size=10_000,
        )
        assert sorted(pipe.run()[0].as_array()[:, 0]) == list(range(10_000))
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def test_shards_and_checkpoints_work_as_for_any_reader(tmp_path):
    for part in range(3):
        write_tar(tmp_path / f"{part}.tar", [(f"{n}.cls", bytes([part * 8 + n])) for n in range(8)])

    def loader(rank):
        def graph():
            return fn.readers.webdataset(
                paths=tmp_path / "*.tar",
                ext="cls",
                random_shuffle=True,
                shard_id=rank,
                num_shards=2,
            )

        return stoker.Loader(build(graph, batch_size=4), ["x"])

    seen = []
    for rank in range(2):
        with loader(rank) as first, loader(rank) as second:
            seen += next(iter(first)).x[:, 0].tolist()
            second.load_state_dict(first.state_dict())
            seen += [value for batch in second for value in batch.x[:, 0].tolist()]
    assert sorted(seen) == list(range(24))


def link(archive, name, target, kind=tarfile.LNKTYPE):
    info = tarfile.TarInfo(name)
    info.type, info.linkname = kind, target
    archive.addfile(info)


def test_joined_archives_keep_their_own_members(tmp_path):
    parts = []
    for listed in ([("0.cls", b"A"), ("1.jpg", b"a")], [("./0.jpg", b"b"), ("./0.cls", b"B")]):
        with tarfile.open(write_tar(tmp_path / "a.tar", listed), "a") as archive:
            link(archive, "1.cls", "0.cls")
        parts.append((tmp_path / "a.tar").read_bytes())
    (tmp_path / "a.tar").write_bytes(b"".join(parts))
    assert read(tmp_path / "a.tar") == [(b"", b"A"), (b"a", b"A"), (b"b", b"B"), (b"", b"B")]


@pytest.mark.parametrize(("zeros", "message"), [(0, "no end marker"), (99 * 512, "ends in")])
def test_a_cut_between_members_is_pointed_out(tmp_path, zeros, message):
    path = write_tar(tmp_path / "a.tar", members(samples(4)), format=tarfile.GNU_FORMAT)
    path.write_bytes(path.read_bytes()[: 10 * 512] + bytes(zeros))
    with pytest.warns(stoker.StokerWarning, match=f"{message}.*partial download"):
        assert read(path) == samples(4)[:2]


def test_samples_with_nothing_to_read_are_counted(tmp_path):
    path = write_tar(tmp_path / "a.tar", [("a.jpg", b"1"), ("b.v2.jpg", b"2"), ("c.jpeg", b"3")])
    with pytest.warns(stoker.StokerWarning, match='2 samples, such as "b.v2.jpg"'):
        assert read(path, ["jpg"]) == [(b"1",)]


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
