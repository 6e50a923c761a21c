"""What a pool refuses, what it holds, and how it ends."""

import gc
import os
import re
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest
import ray
from loader_support import NAMES, labels, numbered
from pool_datasets import Gate, Watched
from pool_support import is_running, processes_of, watched_loader
from support import build, wait_until, write_photos

import stoker
from stoker import fn
from stoker.ray import Pool


@pytest.mark.parametrize(("depth", "ahead"), [(None, 16), (4, 4), (9, 9)])
def test_the_queue_is_bounded(pool, tmp_path, depth, ahead):
    dataset = Watched(tmp_path, 1000)
    with watched_loader(pool, dataset, prefetch_queue_depth=depth) as loader:
        next(iter(loader))
        wait_until(lambda: len(dataset.reads()) >= 4 * (1 + ahead))
        time.sleep(0.3)
        assert sorted(dataset.reads()) == list(range(4 * (1 + ahead)))


def test_held_batches_leave_the_object_store(pool):
    """They are more than it holds."""

    def graph():
        label = fn.readers.file(files=[__file__] * 40)[1]
        return fn.full(fn.cast(label, dtype=stoker.types.UINT8), shape=[3 << 20])

    with stoker.Loader(build(graph), ["block"], pool=pool) as loader:
        held = [batch.block for batch in loader]
    assert np.concatenate([block[:, -1] for block in held]).tolist() == list(range(40))
    assert all(block.flags.writeable for block in held)


def test_what_cannot_be_pickled_is_refused_and_still_runs_locally(pool):
    lock = threading.Lock()

    def graph():
        number = fn.readers.dataset(range(4))
        return fn.python_function(number, function=lambda x: x + lock.locked())

    pipe = build(graph)
    with pytest.raises(stoker.ArgumentError, match=r"python_function \(.*pickling failed.*lock"):
        stoker.Loader(pipe, ["labels"], pool=pool)
    assert labels(stoker.Loader(pipe, ["labels"])) == [[0, 1], [2, 3]]


def test_a_graph_with_no_work_for_actors_is_refused(pool):
    pipe = build(lambda: fn.external_source([np.zeros((2, 1))]))
    with pytest.raises(stoker.ArgumentError, match="nothing to do"):
        stoker.Loader(pipe, ["zeros"], pool=pool)


def test_actors_that_lack_the_files_say_so(pool, tmp_path, monkeypatch):
    write_photos(tmp_path / "only-here", 4)
    monkeypatch.chdir(tmp_path)
    pipe = build(lambda: fn.readers.file(file_root="only-here"))
    with stoker.Loader(pipe, ["_jpegs", "labels"], pool=pool) as loader:
        batches = iter(loader)
        for _ in range(2):
            with pytest.raises(stoker.ArgumentError, match=r"an actor on .*every node.*only-here"):
                next(batches)
        assert loader.state_dict()["consumed"] == 0


def test_actors_that_find_another_dataset_say_so(pool, tmp_path):
    paths = write_photos(tmp_path, 6)
    pipe = build(lambda: fn.readers.file(file_root=tmp_path))
    pipe.build()
    paths[0].unlink()
    with (
        stoker.Loader(pipe, ["_jpegs", "labels"], pool=pool) as loader,
        pytest.raises(stoker.ArgumentError, match="trainer found 6 samples, but an actor found 5"),
    ):
        next(iter(loader))


def test_another_version_is_refused(pool, monkeypatch):
    monkeypatch.setattr(stoker, "__version__", "99.0")
    with (
        stoker.Loader(numbered(__file__, 4), NAMES, pool=pool) as loader,
        pytest.raises(stoker.ArgumentError, match=r"the trainer has 99\.0; install the same"),
    ):
        next(iter(loader))


def test_ctrl_c_ends_a_wait_and_loses_nothing(pool, tmp_path):
    gate = Gate(tmp_path)
    dataset = Watched(tmp_path, 8, at=0, event=gate)

    def interrupt():
        wait_until(lambda: 0 in dataset.reads())
        os.kill(os.getpid(), signal.SIGINT)

    with watched_loader(pool, dataset) as loader:
        batches = iter(loader)
        with pytest.raises(KeyboardInterrupt):
            threading.Thread(target=interrupt).start()
            next(batches)
        gate.open()
        assert [batch.index.tolist() for batch in batches] == [[0, 1, 2, 3], [4, 5, 6, 7]]


def test_loaders_that_are_closed_or_dropped_leave_no_thread(pool, tmp_path):
    processes = processes_of(pool, tmp_path)

    def workers():
        names = [path for each in processes for path in Path(f"/proc/{each}/task").glob("*/comm")]
        return sum(path.exists() and path.read_text().startswith("stoker") for path in names)

    def own():
        return sum(thread.name.startswith("stoker-ray") for thread in threading.enumerate())

    loaders = [watched_loader(pool, Watched(tmp_path, 40)) for _ in range(2)]
    assert [next(iter(loader)).size for loader in loaders] == [4, 4]
    assert workers() > 0
    assert own() > 0
    loaders.pop().close()
    loaders.clear()
    gc.collect()
    wait_until(lambda: workers() == 0 and own() == 0)


def test_missing_resources_are_an_error_in_time(cluster):
    with pytest.warns(stoker.StokerWarning, match="needs 64 CPUs, but the cluster has"):
        starved = Pool(1, num_threads=64, timeout=0.5)
    with starved, stoker.Loader(numbered(__file__, 4), NAMES, pool=starved) as loader:
        with pytest.raises(stoker.Error, match=r"none of the pool's actors .*'num_cpus': 64"):
            next(iter(loader))
        assert loader.state_dict()["consumed"] == 0


def test_options_that_ray_refuses(cluster):
    with pytest.raises(stoker.ArgumentError, match=r"Ray refuses 'actor_options'.*num_cpu"):
        Pool(1, actor_options={"num_cpu": 1})


def test_closing_a_pool_frees_its_actors_and_fails_its_loaders(pool, tmp_path):
    processes_of(pool, tmp_path)
    own = Pool(1)
    loader = watched_loader(own, Watched(tmp_path, 100))
    process = next(iter(loader)).process[0]
    copy = ray.get(ray.put(own))
    own.close()
    wait_until(lambda: not is_running(process) and ray.available_resources().get("CPU") == 2)
    with loader, pytest.raises(stoker.ArgumentError, match="the pool is closed"):
        list(loader)
    with pytest.raises(stoker.ArgumentError, match="the pool is closed"):
        watched_loader(own, Watched(tmp_path, 8))
    with (
        watched_loader(copy, Watched(tmp_path, 8)) as loader,
        pytest.raises(stoker.Error, match="all of the pool's actors are gone"),
    ):
        list(loader)


def test_closing_the_only_loader_of_a_dropped_pool_frees_its_actors(cluster, tmp_path):
    with watched_loader(Pool(1), Watched(tmp_path, 100)) as loader:
        process = next(iter(loader)).process[0]
    wait_until(lambda: not is_running(process))


def test_the_manuals_samples_run_and_exit_cleanly(pool, tmp_path):
    page = (Path(__file__).parents[3] / "docs/ray.md").read_text()
    program = "\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    write_photos(tmp_path / "photos", 20)
    # A loader and a pool that are still at work must not hold up the exit.
    ending = "\nnext(iter(left := stoker.Loader(training(root), NAMES, pool=stoker.ray.Pool(1))))\n"
    (tmp_path / "train.py").write_text(program + ending)
    run = subprocess.run(
        [sys.executable, "train.py"], cwd=tmp_path, capture_output=True, text=True, timeout=110
    )
    assert run.returncode == 0, run.stderr
    assert "Traceback" not in run.stderr
    assert "(16, 64, 64, 3)" in run.stdout
    assert "[10, 10]" in run.stdout
