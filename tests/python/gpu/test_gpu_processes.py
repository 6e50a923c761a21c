"""What needs a process of its own: no driver, no memory, forks and exits."""

import os
import subprocess
import sys
import textwrap

import pytest
from cuda_support import is_emulated

PREAMBLE = """
import os, sys
import numpy as np
import stoker
from stoker import eager, fn, types
from stoker.tensors import TensorCPU, TensorGPU

def build(graph, batch_size=2, **options):
    return stoker.pipeline_def(graph, batch_size=batch_size, num_threads=2, **options)()

def counting():
    return fn.external_source(lambda n: np.full((2, 500), n, "f"))

def error_of(use):
    try:
        use()
    except stoker.Error as error:
        return f"{type(error).__name__}: {error}"
"""


def run(program, **environment):
    """The lines that the program prints. It must end cleanly."""
    result = subprocess.run(
        [sys.executable, "-W", "ignore", "-c", PREAMBLE + textwrap.dedent(program)],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout.splitlines()


def test_without_a_driver_only_asking_for_the_gpu_fails():
    program = """
        print(build(lambda: counting() + 1, device_id=0).run()[0].at(0)[0], eager.neg(np.ones(1)))
        print(error_of(build(lambda: counting().gpu()).run))
        print(error_of(build(lambda: counting().gpu(), device_id=0).build))
        print(error_of(lambda: TensorCPU(np.ones(1)).to("gpu")))
        print(error_of(lambda: TensorGPU.empty(1)))
        print(error_of(lambda: eager.cast(np.ones(1), dtype="uint8", device="gpu")))
        print(error_of(lambda: stoker.RunningStats().to("gpu")))
    """
    first, *errors = run(program, STOKER_EMULATOR_NO_DRIVER="1", CUDA_VISIBLE_DEVICES="")
    assert (first, len(errors)) == ("1.0 [-1.]", 6)
    for error in errors:
        assert error.startswith("GpuError: ")
        assert "driver" in error
        assert error.endswith("keep the data on the CPU")


def test_cpu_work_does_not_load_the_driver():
    if is_emulated():
        pytest.skip("the stand-in has no driver to load")
    program = """
        build(lambda: counting() + 1, device_id=0).run()[0].as_tensor().as_cpu().data_ptr()
        stoker.RunningStats().update(eager.neg(np.ones((2, 2))))
        print("libcuda.so" in open("/proc/self/maps").read())
    """
    assert run(program) == ["False"]


def test_running_out_of_memory_names_the_operator_and_the_size_and_costs_one_batch():
    program = """
        def graph():
            extent = fn.external_source([np.full((256, 1), n) for n in (2**30, 2)])
            ones = types.Constant([1.0], device="gpu")
            return fn.slice(ones, start=[0], shape=extent, axes=[0], out_of_bounds_policy="pad")

        pipe = build(graph, batch_size=256)
        print(error_of(pipe.run))
        print(error_of(lambda: TensorGPU.empty(2**38)))
        print(pipe.run()[0].as_cpu().as_array().sum())
    """
    in_graph, direct, total = run(program)
    assert in_graph.startswith("OutOfMemoryError: slice (")
    assert f"{2**40} bytes on gpu:0" in in_graph
    assert direct.startswith("OutOfMemoryError: ")
    assert total == "256.0"


def test_a_forked_child_is_refused_and_the_parent_goes_on():
    program = """
        pipe = build(lambda: counting().gpu() + 1)
        (batch,) = pipe.run()
        tensor = eager.neg(batch[0])
        if os.fork() == 0:
            for use in (pipe.run, batch.as_cpu, tensor.data_ptr, lambda: eager.neg(tensor)):
                print(error_of(use))
            del batch, tensor, pipe, use
            print(build(lambda: counting() + 5).run()[0].at(0)[0])
            sys.exit()
        print(os.wait()[1], np.asarray(tensor.as_cpu())[0], pipe.run()[0].as_cpu().at(0)[0])
    """
    *errors, child, parent = run(program)
    assert ["fork" in error for error in errors] == [True] * 4
    assert (child, parent) == ("5.0", "0 -1.0 2.0")


def test_the_interpreter_exits_with_work_in_flight():
    program = """
        import threading

        pipe = build(lambda: counting().gpu() + 1, prefetch_queue_depth=4)
        held = pipe.run()
        capsule = held[0].__dlpack__()
        started = threading.Event()

        def work():
            while True:
                eager.neg(held[0]).as_cpu()
                started.set()

        threading.Thread(target=work, daemon=True).start()
        started.wait()
        pipe.run()
        print("leaving")
    """
    assert run(program) == ["leaving"]
