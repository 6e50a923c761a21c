"""`stoker.trace`."""

import json
import os
import resource
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from support import build, write_photos
from trace_support import named, read_trace

import stoker
from stoker import ArgumentError, fn


def traced(tmp_path, graph, batches=3, **options):
    with stoker.trace(tmp_path / "trace.json"):
        pipe = build(graph, **options)
        for _ in range(batches):
            pipe.run()
        pipe.close()
    return read_trace(tmp_path / "trace.json")


def test_shows_each_sample_in_its_stage_and_each_region_under_its_producer(tmp_path):
    paths = write_photos(tmp_path / "photos", 6)

    def graph():
        files, _ = fn.readers.file(file_root=str(tmp_path / "photos"))
        return fn.crop(fn.resize(fn.decoders.image(files), size=[40, 40]), crop=[8, 9])

    spans = traced(tmp_path, graph)
    crops = [span for span in named(spans, "crop") if span.batch < 3]
    assert sorted((s.batch, s.sample, s.index, s.source) for s in crops) == [
        (index // 2, index % 2, index, str(path)) for index, path in enumerate(paths)
    ]
    line = f"{__file__}:{graph.__code__.co_firstlineno + 2}"
    for crop in crops:
        assert (crop.thread, crop.parent.name) == ("stoker-worker", "stage 0")
        assert (crop.line, crop.elements) == (line, 8 * 9 * 3)
        (resize,) = (span for span in spans if span.parent is crop)
        (decode,) = (span for span in spans if span.parent is resize)
        assert (resize.name, decode.name) == ("resize", "decoders.image")
        assert crop.self_us + resize.self_us + decode.self_us == crop.end - crop.start
        (life,) = (span for span in named(spans, "batch") if span.batch == crop.batch)
        assert life.start <= crop.start <= crop.end <= life.end


def test_shows_batch_operators_and_only_the_branches_that_were_taken(tmp_path):
    def graph():
        numbers = fn.external_source(lambda: np.arange(4, dtype="int32")[:, None])
        if numbers[0] == 3:
            numbers = fn.copy(numbers)
        return fn.pad(numbers)

    spans = traced(tmp_path, graph, batch_size=4, enable_conditionals=True)
    assert {span.sample for span in named(spans, "copy")} == {3}
    pads = [span for span in named(spans, "pad") if span.category == "batch_operator"]
    assert {span.batch for span in pads} >= {0, 1, 2}


def slow_number(*_):
    time.sleep(0.002)
    return np.int32(1)


class SlowNumbers:
    def __len__(self):
        return 100

    __getitem__ = slow_number


def test_shows_python_code_on_its_threads_and_the_waits_for_it(tmp_path):
    def graph():
        numbers = fn.external_source(slow_number, batch=False)
        return fn.python_function(numbers, function=slow_number, seed_generators=False)

    spans = traced(tmp_path, graph)
    for name, thread in [
        ("external_source", "stoker-feeder"),
        ("python_function", "stoker-runner"),
    ]:
        calls = named(spans, name)
        assert len(calls) >= 3
        assert {(span.thread, span.line.split(":")[0]) for span in calls} == {(thread, __file__)}
        assert all(span.end - span.start >= 2 * 2000 for span in calls)
    assert len(named(spans, "wait for python_function")) >= 3
    assert {span.category for span in named(spans, "wait for a batch")} == {"consumer_wait"}


@pytest.mark.parametrize(
    ("name", "graph"),
    [
        ("readers.dataset", lambda: fn.readers.dataset(SlowNumbers(), num_outputs=1)),
        ("external_source", lambda: fn.external_source(slow_number, batch=False, parallel=True)),
    ],
)
def test_shows_what_each_worker_process_does(tmp_path, name, graph):
    spans = traced(tmp_path, graph, py_num_workers=2)
    parts = named(spans, name)
    assert {(span.category, span.worker) for span in parts} == {("worker", 0), ("worker", 1)}
    assert {span.index for span in parts} >= {0, 2, 4}
    assert len(named(spans, f"wait for {name}")) >= 3


def test_any_file_name_stays_text(tmp_path):
    name = os.fsencode(tmp_path) + b'/a"},\n\\\xff.bin'
    with open(name, "wb") as file:
        file.write(b"x")
    spans = traced(tmp_path, lambda: fn.readers.file(files=[os.fsdecode(name)])[0])
    assert {span.source for span in named(spans, "readers.file")} == {name.decode(errors="replace")}


def test_is_cut_at_max_events_and_says_so(tmp_path):
    path = tmp_path / "trace.json"
    with (
        pytest.warns(UserWarning, match="was cut.*'max_events'"),
        stoker.trace(path, max_events=20),
    ):
        build(lambda: fn.random.uniform(), batch_size=100).run()
    assert len(read_trace(path)) == 20
    whole = json.loads(path.read_text())
    assert whole["otherData"]["stoker_trace_version"] == 1
    assert whole["otherData"]["dropped_events"] >= 80
    assert "trace cut" in [event["name"] for event in whole["traceEvents"]]


def test_is_written_when_the_block_fails(tmp_path):
    path = tmp_path / "trace.json"
    with pytest.raises(KeyboardInterrupt), stoker.trace(path):
        build(lambda: fn.random.uniform()).run()
        raise KeyboardInterrupt
    assert named(read_trace(path), "random.uniform")


def test_a_full_disk_leaves_the_old_file_and_no_other(tmp_path):
    path = tmp_path / "trace.json"
    path.write_text("old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    assert signal.getsignal(signal.SIGXFSZ) == signal.SIG_IGN
    try:
        with pytest.raises(stoker.Error, match=r"trace\.json.*too large"), stoker.trace(path):
            build(lambda: fn.random.uniform(), batch_size=100).run()
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("trace.json", "old")]
    with stoker.trace(path):
        pass
    assert read_trace(path) == []


def test_a_file_that_is_replaced_keeps_its_permissions(tmp_path):
    path = tmp_path / "trace.json"
    path.write_text("old")
    path.chmod(0o640)
    with stoker.trace(path):
        pass
    assert (read_trace(path), path.stat().st_mode & 0o777) == ([], 0o640)


def test_a_write_protected_file_is_refused():
    # Root ignores permissions, and its tmp_path is closed to the user that stands in for it.
    program = """
import os, pathlib, tempfile, stoker
trace = stoker.trace
if os.getuid() == 0:
    os.setuid(65534)
with tempfile.TemporaryDirectory() as folder:
    path = pathlib.Path(folder, "trace.json")
    path.touch(0o444)
    with trace(path):
        pass
"""
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert 'trace.json": it is write-protected' in run.stderr


@pytest.mark.parametrize(
    ("file", "options", "message"),
    [
        ("missing/trace.json", {}, "missing/trace.json.*writable folder"),
        (".", {}, "it is a folder"),
        ("", {}, "must not be empty"),
        ("a\0b", {}, "null character"),
        (3, {}, "'file' must be a path"),
        ("trace.json", {"max_events": 0}, "'max_events' must be from 1"),
        ("trace.json", {"max_events": 2**70}, "'max_events'"),
        ("trace.json", {"max_events": 1.5}, "'max_events'"),
    ],
)
def test_a_mistake_is_refused_before_the_block(tmp_path, monkeypatch, file, options, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ArgumentError, match=message), stoker.trace(file, **options):
        pytest.fail("the block ran")
    assert not list(tmp_path.iterdir())


def test_there_is_one_at_a_time(tmp_path):
    with stoker.trace(tmp_path / "outer.json"):
        with pytest.raises(ArgumentError, match="another trace"), stoker.trace(tmp_path / "in"):
            pass
        build(lambda: fn.random.uniform()).run()
    assert named(read_trace(tmp_path / "outer.json"), "random.uniform")


def test_a_forked_child_leaves_the_file_to_its_parent_and_may_have_its_own(tmp_path):
    program = """
import os, stoker
from stoker import fn
def run(operator):
    stoker.pipeline_def(lambda: operator(), batch_size=2, num_threads=2)().run()
with stoker.trace("parent.json"):
    run(fn.random.uniform)
    if child := os.fork():
        assert os.waitpid(child, 0)[1] == 0 and not os.path.exists("parent.json")
    else:
        with stoker.trace("child.json"):
            run(fn.random.normal)
"""
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
    for file, operator in [("parent.json", "random.uniform"), ("child.json", "random.normal")]:
        spans = read_trace(tmp_path / file)
        assert {span.name for span in spans if span.category == "operator"} == {operator}
