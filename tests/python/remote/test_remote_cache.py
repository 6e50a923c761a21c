"""The disk cache."""

import subprocess
import sys
from pathlib import Path

import pytest
from faulty_server import Answer
from remote_support import noise, read_file, read_files, read_files_twice, read_tar, tar_of

import stoker

SAMPLES = [noise(20_000 * index + 1, index) for index in range(12)]


@pytest.fixture(autouse=True)
def cache(home, monkeypatch):
    monkeypatch.setenv("STOKER_REMOTE_CACHE_DIRECTORY", "~/cache")
    return home / "cache"


def entries(cache):
    return list(cache.glob("*/*/*"))


def disk_bytes(cache):
    return sum(path.stat().st_blocks * 512 for path in entries(cache))


def serve_samples(server):
    server.put({f"{index}.jpg": content for index, content in enumerate(SAMPLES)})
    return [f"{server.url}/{index}.jpg" for index in range(len(SAMPLES))]


def refuse_get(request, answer):
    return Answer(403) if request.method == "GET" else None


def test_files_are_fetched_once(server):
    urls = serve_samples(server)
    assert read_files(urls) == SAMPLES
    server.fault = refuse_get
    assert read_files(urls) == SAMPLES


def test_a_tar_is_fetched_once_in_whatever_order_it_is_read(server):
    server.put({"a.tar": tar_of(SAMPLES)})
    assert sorted(read_tar([f"{server.url}/a.tar"], random_shuffle=True)) == sorted(SAMPLES)
    server.fault = refuse_get
    assert read_tar([f"{server.url}/a.tar"]) == SAMPLES


def test_nothing_stale_is_served(store, cache):
    for seed in range(3):
        samples = [noise(50_000, seed + index) for index in range(4)]
        store.put({"a.jpg": samples[0], "a.tar": tar_of(samples)})
        assert read_file(f"{store.url}/a.jpg") == samples[0]
        assert read_tar([f"{store.url}/a.tar"]) == samples
    assert len(entries(cache)) == 2


def test_a_deleted_file_is_not_served(server):
    url = serve_samples(server)[3]
    read_file(url)
    server.files.clear()
    with pytest.raises(stoker.DataError, match="not found"):
        read_file(url)


@pytest.mark.parametrize(
    ("headers", "is_kept"),
    [
        ({}, False),
        ({"ETag": "1", "Cache-Control": "private, no-store"}, False),
        ({"Last-Modified": "Mon, 01 Jan 2024 00:00:09 GMT"}, False),
        ({"Last-Modified": "Mon, 01 Jan 2024 00:00:00 GMT"}, True),
    ],
)
def test_only_a_file_whose_changes_would_show_is_kept(server, cache, headers, is_kept):
    date = {"Date": "Mon, 01 Jan 2024 00:00:09 GMT"}
    server.fault = lambda *_: Answer(200, b"content", headers | date)
    assert read_file(f"{server.url}/a.jpg") == b"content"
    assert len(entries(cache)) == is_kept


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:-1],
        lambda data: data[:-1] + bytes([data[-1] ^ 1]),
        lambda data: bytes(len(data)),
        lambda data: data[32768:65536] + data[:32768] + data[65536:],
    ],
)
def test_damage_is_a_miss_and_is_mended(server, cache, damage):
    urls = serve_samples(server)
    read_files(urls)
    for path in [*entries(cache), *cache.glob("*/usage")]:
        path.write_bytes(damage(path.read_bytes()))
    assert read_files(urls) == SAMPLES
    server.fault = refuse_get
    assert read_files(urls) == SAMPLES


def test_processes_share_it_within_its_budget(server, cache, monkeypatch):
    monkeypatch.setenv("STOKER_REMOTE_CACHE_BUDGET", "500K")
    cache.mkdir()
    (cache / "mine.txt").write_text("not Stoker's")
    here = Path(__file__).parent
    program = (
        f"import sys; sys.path[:0] = {[str(here), str(here.parent)]}\n"
        "from test_remote_cache import *\n"
        "assert all(read_files(sys.argv[1:]) == SAMPLES for _ in range(4))"
    )
    command = [sys.executable, "-c", program, *serve_samples(server)]
    children = [subprocess.Popen(command) for _ in range(3)]
    assert [child.wait() for child in children] == [0, 0, 0]
    assert 0 < disk_bytes(cache) <= 500 << 10
    assert (cache / "mine.txt").exists()


def test_a_cache_that_cannot_be_written_is_a_warning(server, cache):
    cache.write_text("a file")
    with pytest.warns(stoker.StokerWarning, match="cannot write to the cache"):
        assert read_files_twice(serve_samples(server)) == SAMPLES
