"""Ctrl-C, early destruction, fork and exit. A hang fails through the timeout."""

import gc
import os
import subprocess
import sys
import textwrap

import numpy as np
import pytest
from support import build

from stoker import ArgumentError, fn

PRELUDE = """
import os, signal, threading, time
import numpy as np
import stoker
from stoker import fn

def build(graph, **options):
    return stoker.pipeline_def(graph, batch_size=2, num_threads=2, seed=1, **options)()

def noise():
    return fn.random.normal(shape=[100_000])
"""


def run_script(body):
    script = PRELUDE + textwrap.dedent(body)
    result = subprocess.run(
        [sys.executable, "-W", "ignore::DeprecationWarning", "-c", script],
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout.split()


@pytest.mark.parametrize("depth", [1, 2])
def test_ctrl_c_interrupts_a_wait_and_loses_no_batch(depth):
    printed = run_script(f"""
        ready = threading.Event()
        def source(iteration):
            ready.wait()
            return np.full(2, iteration)
        pipe = build(lambda: fn.external_source(source), prefetch_queue_depth={depth})
        threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
        try:
            pipe.run()
        except KeyboardInterrupt:
            ready.set()
            print(*(pipe.run()[0].at(0) for _ in range(3)))
    """)
    assert printed == ["0", "1", "2"]


def test_exit_with_work_in_flight_a_stuck_source_and_a_busy_daemon_thread():
    printed = run_script("""
        def source(iteration):
            time.sleep(1000 if iteration else 0)
            return np.ones(2)
        stuck = build(lambda: fn.external_source(source, no_copy=True))
        held = stuck.run()
        busy = build(noise)
        busy.run()
        def consume():
            try:
                while True:
                    build(noise).run()
            except stoker.Error:
                pass
        threading.Thread(target=consume, daemon=True).start()
        time.sleep(0.1)
        print("leaving")
    """)
    assert printed == ["leaving"]


def test_a_forked_child_gets_an_error_can_build_its_own_and_exits():
    printed = run_script("""
        pipe = build(lambda: noise() + fn.external_source(lambda: np.ones(2, "f")))
        held = pipe.run()
        if (child := os.fork()) == 0:
            try:
                pipe.run()
            except stoker.Error as error:
                print("forked" in str(error), len(build(noise).run()[0]), len(held[0].as_array()))
            del pipe, held
        else:
            print(os.waitpid(child, 0)[1], len(pipe.run()[0]))
    """)
    assert printed == ["True", "2", "2", "0", "2"]


@pytest.mark.parametrize("order", ["torch, stoker", "stoker, torch"])
def test_either_import_order_with_pytorch(order):
    script = (
        f"import {order}; p = stoker.pipeline_def(lambda: 7, batch_size=1)();"
        "print(torch.from_dlpack(stoker.Pipeline.deserialize(p.serialize()).run()[0]).item())"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "7\n"


def test_dropping_a_pipeline_ends_its_threads():
    def threads():
        return set(os.listdir("/proc/self/task"))

    gc.collect()
    before = threads()
    pipe = build(lambda: fn.external_source(lambda: np.ones(2)) + 1, num_threads=3)
    pipe.run()
    started = threads() - before
    assert len(started) == 4
    del pipe
    while started & threads():  # A joined thread's entry lingers for a moment.
        os.sched_yield()


def test_a_closed_pipeline_says_so_and_its_outputs_remain():
    pipe = build(lambda: 5)
    (output,) = pipe.run()
    pipe.close()
    pipe.close()
    with pytest.raises(ArgumentError, match="closed"):
        pipe.run()
    assert output.as_array().tolist() == [5, 5]


def test_a_pipeline_whose_source_refers_to_it_is_collected():
    printed = run_script("""
        import gc

        class Loader:
            def __init__(self):
                self.pipe = build(lambda: fn.external_source(self.next_batch))

            def next_batch(self):
                return np.ones(2)

        Loader().pipe.run()
        deadline = time.monotonic() + 10
        while threading.active_count() > 1 and time.monotonic() < deadline:
            gc.collect()
        print(threading.active_count())
    """)
    assert printed == ["1"]
