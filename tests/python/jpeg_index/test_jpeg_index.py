"""The settings, the hit rate, and building ahead of time."""

import os
import re
import signal
import threading
from pathlib import Path

import numpy as np
import pytest
from index_support import contents, decode_and_check, run_python, variant
from PIL import Image
from support import build

import stoker
from stoker import fn, jpeg_index


def test_each_loader_has_its_own_hit_rate(photos):
    def graph(paths):
        jpegs, _ = fn.readers.file(files=[str(path) for path in paths])
        # The second decoder always finds the index, which does not make the sample a hit.
        return fn.decoders.image_crop(jpegs, crop=[8, 8]), fn.decoders.image_random_crop(jpegs)

    jpeg_index.build(photos[:3], progress=False)
    with (
        stoker.Loader(build(lambda: graph(photos[:6]), batch_size=1), ["a", "_b"]) as one,
        stoker.Loader(build(lambda: graph(photos[6:]), batch_size=1), ["a", "_b"]) as other,
    ):
        for _ in zip(one, other, strict=True):
            pass
        assert (one.stats.jpeg_index_hits, one.stats.jpeg_index_misses) == (3, 3)
        assert other.stats.jpeg_index_hit_rate == 0
        other.reset_stats()
        list(other)
        assert "100.0% JPEG index hits" in str(other.stats)


def test_the_budget_limits_memory(photos):
    jpeg_index.configure(memory_budget=1500)
    assert decode_and_check(contents(photos)) == 0
    status = jpeg_index.status()
    assert 0 < status.memory_bytes <= status.memory_budget == 1500
    assert decode_and_check(contents(photos)) == status.memory_files / 12
    with pytest.warns(stoker.StokerWarning, match="did not fit in memory"):
        assert jpeg_index.build(photos, progress=False).not_kept == 12 - status.memory_files


def test_configure_changes_only_what_it_is_given(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    jpeg_index.configure(directory="index")
    jpeg_index.configure(memory_budget=np.int64(5))
    jpeg_index.configure()
    status = jpeg_index.status()
    assert (status.memory_budget, status.directory) == (5, tmp_path / "index")


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    jpeg_index.configure(directory="~/index")
    assert jpeg_index.status().directory == tmp_path / "index"
    monkeypatch.delenv("HOME")
    with pytest.raises(ValueError, match="HOME is not set"):
        jpeg_index.configure(directory="~/index")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: jpeg_index.configure(memory_budget=-1), "whole number of bytes"),
        (lambda: jpeg_index.configure(memory_budget="1G"), "whole number of bytes"),
        (lambda: jpeg_index.configure(memory_budget=2**64), "whole number of bytes"),
        (lambda: jpeg_index.configure(directory=""), "give a path, or None"),
        (lambda: jpeg_index.configure(directory=True), "give a path, or None"),
        (lambda: jpeg_index.configure(directory="a\0b"), "NUL"),
        (lambda: jpeg_index.configure(directory=__file__), "is a file; give a directory"),
        (lambda: jpeg_index.build("/no/such/folder"), "No such file"),
        (lambda: jpeg_index.build(Path(__file__).parent), "no .*jpg .* give a list"),
        (lambda: jpeg_index.build(b"\xff\xd8"), "of type bytes; give a folder"),
        (lambda: jpeg_index.build(3), "of type int"),
        (lambda: jpeg_index.build([b"", np.zeros(3)]), "item 1 .* ndarray"),
        (lambda: jpeg_index.build([], num_threads=0), "'num_threads' is 0"),
        (lambda: jpeg_index.build([], progress=print), "True or False"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(stoker.ArgumentError, match=message):
        call()


def test_building_a_folder(photos, tmp_path, capsys):
    root = tmp_path / "photos"
    picture = Image.open(photos[0])
    picture.save(root / "progressive.JPEG", progressive=True)
    picture.save(root / "really_png.jpg", "PNG")
    (root / "cut.jpg").write_bytes(photos[0].read_bytes()[:-200])
    (root / "empty.jpg").touch()
    (root / "notes.txt").touch()
    (root / "class0" / "loop").symlink_to(root)
    decode_and_check(contents(photos[:2]))  # In memory is not yet in the directory.
    jpeg_index.configure(directory=tmp_path / "index", memory_budget=0)

    report = jpeg_index.build(root, num_threads=3)
    assert str(report) == "13 indexed, 0 already indexed, 0 not kept, 1 not JPEG, 2 bad"
    assert [bad.position for bad in report.bad_files] == [0, 1]
    assert "cut.jpg" in report.bad_files[0].reason
    assert re.search(r"100%.* 16/16", capsys.readouterr().err)
    assert jpeg_index.status().directory_files == 13
    assert decode_and_check(contents([*photos, root / "progressive.JPEG"])) == 1

    assert jpeg_index.build(root, progress=False).already_indexed == 13
    assert jpeg_index.build(photos[0], progress=False).already_indexed == 1
    assert capsys.readouterr().err == ""


def test_building_from_any_iterable(photos, monkeypatch):
    monkeypatch.setattr("stoker._jpeg_sources._CHUNK_BYTES", 5000)
    files = contents(photos)
    items = [*files[:9], np.frombuffer(files[9], np.uint8), photos[10], str(photos[11])]
    report = jpeg_index.build(iter([*items, b"", "/no/such.jpg"]))
    assert report.indexed == 12
    assert [bad.position for bad in report.bad_files] == [12, 13]
    assert report.bad_files[0].reason.startswith("item 12: ")
    assert decode_and_check(files) == 1
    assert jpeg_index.build([]) == jpeg_index.BuildReport()


def ctrl_c():
    os.kill(os.getpid(), signal.SIGINT)


def test_ctrl_c_stops_a_build_and_keeps_its_work(tmp_path):
    noise = Image.frombytes("L", (2000, 2000), np.random.default_rng(0).bytes(2000 * 2000))
    noise.save(tmp_path / "large.jpg")
    file = (tmp_path / "large.jpg").read_bytes()
    # Each failure takes as long as indexing, so the whole list would take minutes.
    (tmp_path / "bad.jpg").write_bytes(variant(file, 0)[:-100] + b"\xff\xd9")

    def interrupt():
        while jpeg_index.status().memory_files == 0:
            pass
        ctrl_c()

    thread = threading.Thread(target=interrupt)
    thread.start()
    with pytest.raises(KeyboardInterrupt):
        jpeg_index.build([file] + [str(tmp_path / "bad.jpg")] * 50_000, num_threads=1)
    thread.join()
    assert jpeg_index.status().memory_files == 1


def test_an_unchanged_program_uses_the_environment_and_writes_at_exit(photos, tmp_path):
    program = f"""
from stoker import fn, jpeg_index, pipeline_def
graph = lambda: fn.decoders.image(fn.readers.file(file_root={str(tmp_path / "photos")!r})[0])
pipeline_def(graph, batch_size=12)().run()
print(jpeg_index.status().memory_budget)
"""
    result = run_python(program, DIRECTORY=tmp_path / "index", MEMORY_BUDGET="3M")
    assert (int(result.stdout), result.stderr) == (3 << 20, "")
    jpeg_index.configure(directory=tmp_path / "index")
    assert decode_and_check(contents(photos)) == 1
    assert jpeg_index.status().memory_bytes == 0

    result = run_python(program, DIRECTORY=photos[0], MEMORY_BUDGET="lots")
    assert int(result.stdout) == 1 << 30
    assert 'BUDGET is ignored: "lots" is not a size' in result.stderr
    assert "DIRECTORY is ignored" in result.stderr
