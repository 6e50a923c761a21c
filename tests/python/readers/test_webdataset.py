import gzip
import os
import resource
import tarfile

import numpy as np
import pytest
from shard_formats import write_tar
from shard_support import epoch_of, split_bad
from support import build
from tar_support import link, members, read, reader, samples, write_index

import stoker
from stoker import fn, types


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


@pytest.mark.parametrize("version", ["v1.1", "v1.2"])
def test_an_index_is_used(tmp_path, version):
    path = write_tar(tmp_path / "a.tar", members(samples(4)))
    index = write_index(path, tmp_path / "a.idx", version)
    assert read(path, index_paths=index) == samples(4)
    assert read(path, index_paths=index, read_ahead=True) == samples(4)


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


def test_joined_archives_keep_their_own_members(tmp_path):
    parts = []
    for listed in ([("0.cls", b"A"), ("1.jpg", b"a")], [("./0.jpg", b"b"), ("./0.cls", b"B")]):
        with tarfile.open(write_tar(tmp_path / "a.tar", listed), "a") as archive:
            link(archive, "1.cls", "0.cls")
        parts.append((tmp_path / "a.tar").read_bytes())
    (tmp_path / "a.tar").write_bytes(b"".join(parts))
    assert read(tmp_path / "a.tar") == [(b"", b"A"), (b"a", b"A"), (b"b", b"B"), (b"", b"B")]


def test_samples_with_nothing_to_read_are_counted(tmp_path):
    path = write_tar(tmp_path / "a.tar", [("a.jpg", b"1"), ("b.v2.jpg", b"2"), ("c.jpeg", b"3")])
    with pytest.warns(stoker.StokerWarning, match='2 samples, such as "b.v2.jpg"'):
        assert read(path, ["jpg"]) == [(b"1",)]
