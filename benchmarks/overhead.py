"""The executor's overhead: pipelines whose samples take next to no work, in Stoker and in DALI.

    .venv/bin/python benchmarks/overhead.py --dali ENVIRONMENT/bin/python

The libraries take turns, each run in a process of its own, and the table gives the medians of the
rounds. Run nothing else meanwhile.
"""

import argparse
import importlib
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

LIBRARIES = ("stoker", "nvidia.dali")


def one_operator(fn: Any, batch_size: int) -> Any:
    return fn.random.coin_flip()


def ten_operators(fn: Any, batch_size: int) -> Any:
    values = fn.random.coin_flip(shape=[4])
    for _ in range(9):
        values = fn.copy(values)
    return values


def arithmetic(fn: Any, batch_size: int) -> Any:
    return (fn.random.uniform(shape=[16]) * 2.0 + 1.0) * fn.random.coin_flip()


def python_source(fn: Any, batch_size: int) -> Any:
    batch = np.zeros((batch_size, 16), np.int32)
    return fn.copy(fn.external_source(lambda: batch))


def ragged_and_padded(fn: Any, batch_size: int) -> Any:
    lengths = fn.random.coin_flip(shape=[1]) + 8
    return fn.pad(fn.random.coin_flip(shape=lengths))


GRAPHS: dict[str, Callable[[Any, int], Any]] = {
    "One operator": one_operator,
    "Ten operators": ten_operators,
    "Arithmetic": arithmetic,
    "A Python source": python_source,
    "Ragged, then padded": ragged_and_padded,
}
CASES = [(name, batch_size) for name in GRAPHS for batch_size in (1, 256)]


def make_pipeline(module: str, name: str, batch_size: int, threads: int) -> Any:
    library = importlib.import_module(module)
    pipe = library.Pipeline(batch_size=batch_size, num_threads=threads, device_id=None, seed=1)
    with pipe:
        pipe.set_outputs(GRAPHS[name](importlib.import_module(f"{module}.fn"), batch_size))
    pipe.build()
    return pipe


def microseconds_per_batch(pipe: Any, seconds: float) -> float:
    for _ in range(50):
        pipe.run()
    start, batches = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - start) < seconds:
        pipe.run()
        batches += 1
    return 1e6 * elapsed / batches


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--dali", default=sys.executable, help="an interpreter that has DALI")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=5, help="runs of each library")
    parser.add_argument("--seconds", type=float, default=0.25, help="for each case in a run")
    parser.add_argument("--run", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.run:
        pipes = (make_pipeline(options.run, *case, options.threads) for case in CASES)
        print(json.dumps([microseconds_per_batch(pipe, options.seconds) for pipe in pipes]))
        return

    rounds: dict[str, list[list[float]]] = {library: [] for library in LIBRARIES}
    for _ in range(options.rounds):
        for python, library in zip([sys.executable, options.dali], LIBRARIES, strict=True):
            command = [python, "-B", __file__, *sys.argv[1:], "--run", library]
            run = subprocess.run(command, capture_output=True, text=True)
            if run.returncode != 0:
                sys.exit(f"error: {library} failed:\n{run.stderr}")
            rounds[library].append(json.loads(run.stdout.splitlines()[-1]))
    print("| Graph | Batch | Stoker, µs a batch | DALI | DALI ÷ Stoker |")
    print("|---|---:|---:|---:|---:|")
    for case, (name, batch_size) in enumerate(CASES):
        own, peer = (statistics.median(run[case] for run in runs) for runs in rounds.values())
        print(f"| {name} | {batch_size} | {own:.1f} | {peer:.1f} | {peer / own:.2f} |")


if __name__ == "__main__":
    main()
