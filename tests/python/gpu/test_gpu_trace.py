"""The GPU's thread in a trace, and NVTX ranges."""

import os
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pytest
from support import build
from trace_support import named, read_trace

import stoker
from stoker import fn


def test_shows_what_the_gpus_thread_queues_and_waits_for(tmp_path):
    with stoker.trace(tmp_path / "trace.json"):
        pipe = build(lambda: fn.copy(fn.random.uniform().gpu()).cpu())
        pipe.run()
        pipe.close()
    spans = [span for span in read_trace(tmp_path / "trace.json") if span.batch == 0]
    for name in ["upload", "copy", "wait for the GPU"]:
        (span,) = named(spans, name)
        assert (span.thread, span.parent.name) == ("stoker-gpu", "queue stage 1")


def test_a_profiler_gets_ranges_that_nest(tmp_path):
    nvcc, compiler = shutil.which("nvcc"), shutil.which("c++")
    if nvcc is None or compiler is None:
        pytest.skip("the listener needs a compiler and the CUDA toolkit's headers")
    library, headers = tmp_path / "listener.so", Path(nvcc).resolve().parents[1] / "include"
    source = Path(__file__).with_name("nvtx_listener.cxx")
    subprocess.run([compiler, "-shared", "-fPIC", "-I", headers, source, "-o", library], check=True)
    program = (
        "import stoker\n"
        "graph = lambda: stoker.fn.copy(stoker.fn.random.uniform().gpu())\n"
        "stoker.pipeline_def(graph, batch_size=2)().run()"
    )
    environment = os.environ | {"NVTX_INJECTION64_PATH": str(library)}
    output = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)

    stacks, paths, batches = defaultdict(list), set(), {}
    for line in output.splitlines():
        call, key, text = line.split("\t")
        if call == "push":
            stacks[key].append(text)
            paths.add(tuple(stacks[key]))
        elif call == "pop":
            stacks[key].pop()
        elif call == "start":
            batches[key] = text
        elif call == "end":
            paths.add(batches.pop(key))
        else:
            paths.add((call, text))
    assert not batches and not any(stacks.values())
    assert paths >= {
        ("domain", "Stoker"),
        ("stage 0", "random.uniform (<string>:2)"),
        ("queue stage 1", "copy (<string>:2)"),
        "batch 0",
    }
