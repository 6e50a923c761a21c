"""How workers start, fail and end. A hang fails through the timeout."""

import contextlib
import gc
import os
import random
import re
import signal
import subprocess
import sys
import textwrap
import threading
import time
import traceback

import numpy as np
import pytest
from support import build, take, wait_until
from workers_support import Computed, children, descriptors, is_running

import stoker
from stoker import ArgumentError, fn

METHODS = pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])


def read(sample_at, **options):
    dataset = Computed(1000, sample_at)
    options = {"py_num_workers": 2} | options
    return build(lambda: fn.readers.dataset(dataset, num_outputs=1), **options)


def start(pipe):
    """The ids of its forked workers."""
    before = children()
    pipe.start_py_workers()
    return sorted(children() - before)


@contextlib.contextmanager
def nothing_left_behind():
    gc.collect()
    before = children(), descriptors(), set(threading.enumerate())
    yield
    assert children() <= before[0] and descriptors() <= before[1]
    assert set(threading.enumerate()) <= before[2]


@METHODS
def test_closures_run_and_draw_alike_under_each_start_method(method):
    offset = 5

    def sample_at(index):
        return [index + offset, random.random(), np.random.rand()]

    expected = take(read(sample_at, py_num_workers=0), 2)
    assert take(read(sample_at, py_start_method=method), 2) == expected
    assert [row[0] for row in expected[1]] == [7, 8]


def test_what_cannot_be_pickled_is_reported():
    lock = threading.Lock()
    with nothing_left_behind(), pytest.raises(ArgumentError, match=r'pickles.*lock.*"fork"'):
        read(lambda _: lock.locked(), py_start_method="spawn").build()


@pytest.mark.parametrize(
    "options", [{"py_num_workers": -1}, {"py_start_method": "thread"}, {"py_timeout": 0}]
)
def test_bad_options(options):
    with pytest.raises(ArgumentError, match=next(iter(options))):
        read(int, **options)


class TwoArgumentsError(ValueError):
    def __init__(self, path, line):
        super().__init__(f"{path} at {line}")
        self.lock = threading.Lock()


def make_local_error():
    class LocalError(KeyError):
        pass

    return LocalError("local")


@pytest.mark.parametrize(
    ("make", "kind", "message"),
    [
        (lambda: FileNotFoundError(2, "gone", "a.wav"), FileNotFoundError, "gone: 'a.wav'"),
        (lambda: TwoArgumentsError("a", 3), TwoArgumentsError, "a at 3"),
        (make_local_error, KeyError, "local"),
        (StopIteration, stoker.Error, "sample 1: it raised StopIteration"),
    ],
)
def test_an_exception_has_its_type_and_traceback_whatever_on_error_says(make, kind, message):
    def sample_at(index):
        if index == 1:
            raise make()
        return index

    pipe = read(sample_at, on_error="skip")
    with pytest.raises(kind, match=message) as caught:
        pipe.run()
    assert "raise make()" in "".join(traceback.format_exception(caught.value))
    assert take(pipe, 1) == [[2, 3]]


@pytest.mark.parametrize(
    ("end", "message"),
    [
        (lambda: signal.raise_signal(signal.SIGKILL), "killed by SIGKILL.*out of memory"),
        (lambda: signal.raise_signal(signal.SIGTERM), "killed by SIGTERM"),
        (lambda: os._exit(3), "exited with code 3"),
        (lambda: threading.Event().wait(), "(?s:stuck.* 1 seconds.*'py_timeout'.*in wait)"),
    ],
)
def test_a_dead_or_stuck_worker_fails_every_later_batch(end, message):
    with nothing_left_behind():
        pipe = read(lambda index: end() if index == 1 else index, py_timeout=1)
        with pytest.raises(stoker.Error, match=f"readers.dataset.*at index 1.*{message}"):
            pipe.run()
        for _ in range(pipe.prefetch_queue_depth - 1):
            with contextlib.suppress(stoker.Error):  # It may have been finished.
                pipe.run()
        for _ in range(3):
            with pytest.raises(stoker.Error, match=message):
                pipe.run()
        pipe.close()


def test_a_state_saved_after_a_workers_death_loses_no_sample():
    def loader(sample_at):
        pipe = build(lambda: fn.readers.dataset(Computed(9, sample_at), num_outputs=1))
        return stoker.Loader(pipe, ["x"])

    first = loader(lambda index: signal.raise_signal(signal.SIGKILL) if index == 5 else index)
    seen = []
    with pytest.raises(stoker.Error, match="SIGKILL"), first:
        for batch in first:
            seen += batch.x.tolist()
    with loader(int) as second:
        second.load_state_dict(first.state_dict())
        assert seen + [x for batch in second for x in batch.x.tolist()] == list(range(9))


def test_the_timeout_counts_from_the_last_sample_and_not_while_idle():
    pipe = read(
        lambda index: time.sleep(0.1 * (index < 20)) or index,
        batch_size=20,
        py_num_workers=1,
        py_timeout=1,
    )
    assert take(pipe, 1) == [list(range(20))]
    time.sleep(1.5)
    assert take(pipe, 4)[-1] == list(range(80, 100))


def test_killing_workers_at_random_moments_never_hangs():
    rng = random.Random(0)

    def graph(is_reader):
        if is_reader:
            return fn.readers.dataset(Computed(1000, lambda i: np.full(i, i)), num_outputs=1)
        return fn.external_source(lambda i: np.full(99, i.idx_in_epoch), batch=False, parallel=True)

    with nothing_left_behind():
        for trial in range(200):
            pipe = stoker.pipeline_def(graph)(trial % 2, batch_size=4, py_num_workers=1 + trial % 3)
            victim = rng.choice(start(pipe))
            killer = threading.Timer(rng.uniform(0, 0.015), os.kill, [victim, signal.SIGKILL])
            killer.start()
            with pytest.raises(stoker.Error, match=f"{victim} was killed by SIGKILL"):
                for step in range(10**9):
                    last = pipe.run()[0].at(3)
                    assert (last == (4 * step + 3) % (1000 if trial % 2 else 2**62)).all()
            killer.join()
            pipe.close()


@pytest.mark.parametrize("steps", [None, 0, 3])
@pytest.mark.parametrize("is_dropped", [False, True])
def test_closing_or_dropping_leaves_nothing_even_if_workers_are_busy(steps, is_dropped):
    with nothing_left_behind():
        pipe = read(lambda index: index if index < 6 else time.sleep(1000))
        assert len(start(pipe)) == 2
        if steps is not None:
            pipe.build()
            take(pipe, steps)
        if is_dropped:
            del pipe
        else:
            pipe.close()


def test_workers_outlive_the_thread_that_started_them_and_ignore_ctrl_c():
    pipe, workers = read(int), []
    thread = threading.Thread(target=lambda: workers.extend(start(pipe)))
    thread.start()
    thread.join()
    take(pipe, 1)
    for worker in workers:
        os.kill(worker, signal.SIGINT)
    time.sleep(0.5)
    assert take(pipe, 9)[-1] == [18, 19]


def test_workers_see_no_gpu_and_use_one_torch_thread():
    import torch

    pipe = read(lambda _: [len(os.environ["CUDA_VISIBLE_DEVICES"]), torch.get_num_threads()])
    assert take(pipe, 1) == [[[0, 1], [0, 1]]]


SCRIPT = """
import ctypes, os, sys, time
import stoker

class Dataset:
    def __len__(self):
        return 100
    def __getitem__(self, index):
        if index >= 2:
            ctypes.PyDLL(None).sleep(1000)  # It keeps the GIL.
        return os.getpid()

def main():
    global pipe
    graph = lambda: stoker.fn.readers.dataset(Dataset(), num_outputs=1)
    pipe = stoker.pipeline_def(graph, batch_size=2, py_num_workers=2, py_start_method=sys.argv[1])()
    print(*pipe.run()[0].as_array(), flush=True)
    sys.stdin.read()
"""


def launch(tmp_path, method, ending):
    (tmp_path / "train.py").write_text(SCRIPT + textwrap.dedent(ending))
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen(
        [sys.executable, "-Wignore::DeprecationWarning", tmp_path / "train.py", method],
        text=True,
        **pipes,
    )


@METHODS
@pytest.mark.parametrize("is_killed", [False, True])
def test_workers_end_with_their_parent(tmp_path, method, is_killed):
    with launch(tmp_path, method, "if __name__ == '__main__': main()") as trainer:
        workers = [int(word) for word in trainer.stdout.readline().split()]
        assert len(set(workers)) == 2 and all(map(is_running, workers))
        trainer.kill() if is_killed else trainer.stdin.close()
        wait_until(lambda: not any(map(is_running, workers)), seconds=30)
        assert (trainer.wait(), trainer.stderr.read()) == (-signal.SIGKILL * is_killed, "")


def test_a_fork_of_the_trainer_exits_without_ending_the_workers(tmp_path):
    ending = """
        graph = lambda: stoker.fn.readers.dataset(range(100))
        pipe = stoker.pipeline_def(graph, batch_size=1)()
        pipe.run()
        if (fork := os.fork()) == 0:
            sys.exit()
        os.waitpid(fork, 0)
        print(sum(pipe.run()[0].at(0) for _ in range(10)))
    """
    with launch(tmp_path, "fork", ending) as trainer:
        assert trainer.communicate() == ("55\n", "")


@pytest.mark.parametrize("workers", [0, 1])
def test_ctrl_c_interrupts_a_wait_for_a_stuck_dataset(tmp_path, workers):
    ending = f"""
        import signal
        trainer = os.getpid()
        Dataset.__getitem__ = lambda *_: os.kill(trainer, signal.SIGINT) or time.sleep(1000)
        graph = lambda: stoker.fn.readers.dataset(Dataset(), num_outputs=1)
        try:
            stoker.pipeline_def(graph, batch_size=1, py_num_workers={workers})().run()
        except KeyboardInterrupt:
            print("interrupted")
    """
    with launch(tmp_path, "fork", ending) as trainer:
        assert trainer.communicate() == ("interrupted\n", "")


def test_a_workers_own_child_does_not_hide_its_death():
    reading, writing = os.pipe()

    def sample_at(_):
        if os.fork() == 0:
            os.close(writing)
            os.read(reading, 1)
        os._exit(4)

    try:
        with pytest.raises(stoker.Error, match="exited with code 4"):
            read(sample_at).run()
    finally:
        os.close(writing)
        os.close(reading)


def test_spawning_without_a_main_guard_says_so(tmp_path):
    with launch(tmp_path, "spawn", "main()") as trainer:
        assert re.search("exited with code 1.*__main__", trainer.communicate()[1])
