"""A full disk or an interrupt leaves no half-written file, and spoils no earlier one."""

import contextlib
import errno
import os
import resource
import runpy
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from jpeg_index.index_support import contents, decode_and_check
from remote.faulty_server import FaultyServer
from remote.remote_support import noise, read_files_twice, read_tar, tar_of
from support import build, wait_until, write_photos

import stoker
from stoker import fn, jpeg_index

EXAMPLES = Path(__file__).parents[2] / "examples"


@contextlib.contextmanager
def room_for(size):
    """No file can grow beyond `size` bytes. As on a full disk, a write is cut short, then fails."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def save_as_the_examples_do(path):
    with runpy.run_path(str(EXAMPLES / "saving.py"))["replacing"](path) as file:
        file.write(b"x" * 100)


@pytest.fixture(params=["serialize", "checkpoint", "examples"])
def save(request):
    pipe = build(fn.random.uniform)
    pipe.build()
    if request.param == "examples":
        return save_as_the_examples_do
    return lambda path: getattr(pipe, request.param)(filename=path)


@pytest.mark.parametrize("earlier", [{}, {"saved": b"earlier"}])
def test_a_full_disk_changes_nothing(save, earlier, tmp_path):
    for name, data in earlier.items():
        (tmp_path / name).write_bytes(data)
    with pytest.raises(OSError) as raised, room_for(20):
        save(tmp_path / "saved")
    assert (raised.value.errno, files_in(tmp_path)) == (errno.EFBIG, earlier)


def test_ctrl_c_changes_nothing(save, tmp_path, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    (tmp_path / "saved").write_bytes(b"earlier")
    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        save(tmp_path / "saved")
    assert files_in(tmp_path) == {"saved": b"earlier"}


def test_a_link_and_a_pipe_stay_what_they_are(save, tmp_path):
    (tmp_path / "link").symlink_to("saved")
    save(tmp_path / "link")
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        save(tmp_path / "pipe")
        assert pipe.read() == (tmp_path / "saved").read_bytes() != b""
    assert (tmp_path / "link").is_symlink()
    assert stat.S_ISFIFO((tmp_path / "pipe").stat().st_mode)


@pytest.mark.parametrize(("room", "kept"), [(5, ["lock"]), (9000, ["format", "lock"])])
def test_a_full_disk_leaves_no_part_of_a_jpeg_index(tmp_path, room, kept):
    files = contents(write_photos(tmp_path / "photos", 3))
    jpeg_index.configure(directory=tmp_path / "index")
    try:
        with pytest.warns(stoker.StokerWarning, match="cannot be written"), room_for(room):
            assert jpeg_index.build(files, progress=False).not_kept == 3
        assert sorted(files_in(tmp_path / "index")) == kept
        jpeg_index.configure(directory=tmp_path / "index")
        assert jpeg_index.build(files, progress=False).not_kept == 0
        assert decode_and_check(files) == 1
    finally:
        jpeg_index.configure(directory=None)


@pytest.fixture
def shard(tmp_path, monkeypatch):
    """Large enough for its scan to be kept, with its one sample."""
    monkeypatch.setenv("STOKER_SCAN_CACHE_DIRECTORY", str(tmp_path / "scans"))
    (tmp_path / "a.tar").write_bytes(tar_of([bytes(1 << 20)]))
    return tmp_path / "a.tar"


def test_a_full_disk_leaves_no_part_of_a_scan(shard, tmp_path):
    with room_for(20):
        assert read_tar(shard) == [bytes(1 << 20)]
    assert os.listdir(tmp_path / "scans") == []


def test_the_draft_of_a_killed_scan_is_cleared_away(shard, tmp_path):
    program = f"""
import resource, signal, sys, stoker
pipe = stoker.pipeline_def(stoker.fn.readers.webdataset, batch_size=1)(paths="{shard}", ext="bin")
if sys.argv[1] == "killed":  # At the scan's 21st byte.
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20))
pipe.build()
"""
    assert subprocess.run([sys.executable, "-B", "-c", program, "killed"]).returncode < 0
    (draft,) = (tmp_path / "scans").iterdir()
    assert draft.suffix == ".scan-draft"
    os.utime(draft, (0, draft.stat().st_mtime - 700))
    subprocess.run([sys.executable, "-c", program, "spared"], check=True)
    assert [path.suffix for path in (tmp_path / "scans").iterdir()] == [".scan"]


def test_a_full_disk_leaves_no_part_of_a_download(tmp_path, monkeypatch):
    monkeypatch.setenv("STOKER_REMOTE_CACHE_DIRECTORY", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with FaultyServer() as server:
        server.put({"a.jpg": noise(100_000)})
        with pytest.warns(stoker.StokerWarning, match="write to the cache"), room_for(50_000):
            assert read_files_twice([f"{server.url}/a.jpg"]) == [noise(100_000)]
            # A download for a later epoch may still be at the disk.
            wait_until(lambda: not any(tmp_path.glob("stoker-remote-1/*/*")))
    assert list(files_in(tmp_path)) == ["usage"]
