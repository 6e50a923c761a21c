"""Counts the work in a batch that threads cannot share, and from it the cores that can be fed.

    .venv/bin/python benchmarks/serial_work.py FOLDER_OF_JPEGS

It needs the benchmarks to be built, and two idle CPUs: each pipeline runs on one thread, beside a
loop that only takes its batches. The serial work is the sum of

    loop     the CPU time of the consumer's thread, with Python's
    set-up   choosing a batch's samples, inferring specs, laying out outputs, waking threads
    between  what follows each stage: the next one's set-up, or readying the batch for its consumer
    locks    the time for which the pipeline's thread holds any mutex, the pool's queue included

and the cores are the rest of the work, divided by that sum. This takes all four parts to exclude
each other, though those of different batches overlap. It leaves out what many cores add: cache
lines that travel between them, more threads to wake, and shared memory bandwidth.
"""

import argparse
import ctypes
import itertools
import json
import os
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

from overhead import GRAPHS

import stoker
from stoker import fn

METER = Path(__file__).resolve().parents[1] / "build/release/benchmarks/liblock_meter.so"
CPUS = sorted(os.sched_getaffinity(0))
BATCH_SIZE = 256
SERIAL_PARTS = ["loop", "set-up", "between", "locks"]

Take = Callable[[], Any]


def imagenet(folder: Path) -> Take:
    files = sorted(str(p) for p in folder.rglob("*") if p.suffix.lower() in (".jpeg", ".jpg"))
    if not files:
        sys.exit(f"error: {folder} has no JPEG file")

    def graph() -> Any:
        # Repeated, so that epochs seldom end, as on the real dataset.
        jpegs, labels = fn.readers.file(
            files=files * (50_000 // len(files) + 1), random_shuffle=True
        )
        images = fn.resize(fn.decoders.image_random_crop(jpegs), size=[224, 224])
        mirror = fn.random.coin_flip()
        return fn.crop_mirror_normalize(images, mean=128.0, std=64.0, mirror=mirror), labels

    loader = stoker.Loader(pipeline(graph), ["images", "labels"])
    return itertools.chain.from_iterable(itertools.repeat(loader)).__next__


def tiny(name: str) -> Take:
    return pipeline(lambda: GRAPHS[name](fn, BATCH_SIZE)).run


def pipeline(graph: Callable[[], Any]) -> stoker.Pipeline:
    return stoker.pipeline_def(graph, batch_size=BATCH_SIZE, num_threads=1, seed=1)()


def repeat(take: Take, batches: int) -> None:
    for _ in range(batches):
        take()


def cpu_times(take: Take, batches: int) -> dict[str, float]:
    process, thread = time.process_time(), time.thread_time()
    repeat(take, batches)
    loop, whole = time.thread_time() - thread, time.process_time() - process
    return {"loop": 1e6 * loop / batches, "whole": 1e6 * whole / batches}


def lock_times(take: Take, batches: int) -> dict[str, float]:
    meter = ctypes.CDLL(str(METER))
    meter.lock_meter_holds.restype = meter.lock_meter_nanoseconds.restype = ctypes.c_int64
    meter.lock_meter_start()
    repeat(take, batches)
    meter.lock_meter_stop()
    microseconds = meter.lock_meter_nanoseconds() / 1e3
    return {"locks": microseconds / batches, "holds": meter.lock_meter_holds() / batches}


def executor_times(take: Take, batches: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        with stoker.trace(path := Path(folder, "trace.json")):
            repeat(take, batches)
        events = json.loads(path.read_bytes())["traceEvents"]
    spans: dict[str, list[float]] = {}
    for event in events:
        if event.get("cat") == "executor":
            spans.setdefault(event["name"], []).append(event["args"]["self_us"])
    times: dict[str, float] = defaultdict(float)
    for name, each in spans.items():
        times["set-up" if name == "set up" else "between"] += statistics.median(each)
    return times


def row(name: str, take: Take, batches: int, traced_batches: int, rounds: int) -> str:
    # Sharing a CPU, the loop would run in the middle of what wakes it, and be counted twice.
    os.sched_setaffinity(0, CPUS[-1:])  # The pipeline's thread starts with the first batch.
    take()
    os.sched_setaffinity(0, CPUS[:1])
    repeat(take, 2 * batches)  # Fills the caches and the JPEG index.
    runs = [
        cpu_times(take, batches) | lock_times(take, batches) | executor_times(take, traced_batches)
        for _ in range(rounds)
    ]
    median = {key: statistics.median(run[key] for run in runs) for key in runs[0]}
    serial = sum(median[part] for part in SERIAL_PARTS)
    shared = max(median["whole"] - serial, 0.0)  # Some parts are not CPU time, but elapsed.
    parts = " | ".join(f"{median[part]:.1f}" for part in SERIAL_PARTS)
    totals = f"{serial:.1f} | {shared:,.0f} | {shared / serial:,.1f}"
    return f"| {name} | {parts} | {median['holds']:.0f} | {totals} |"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=5, help="the table gives their medians")
    options = parser.parse_args()
    if os.environ.get("LD_PRELOAD") != str(METER):
        if not METER.exists():
            sys.exit(f"error: {METER} is missing; ./scripts/test cpp builds it")
        environment = os.environ | {"LD_PRELOAD": str(METER)}
        os.execve(sys.executable, [sys.executable, "-B", *sys.argv], environment)

    print(f"Microseconds for a batch of {BATCH_SIZE}:\n")
    print("| Pipeline | Loop | Set-up | Between | Locks | Locks taken | Serial | Shared | Cores |")
    print("|---|" + "---:|" * 8)
    print(row("ImageNet training", imagenet(options.folder), 6, 6, options.rounds), flush=True)
    for name in ["One operator", "Ten operators", "Arithmetic"]:
        print(row(name, tiny(name), 1000, 20, options.rounds), flush=True)


if __name__ == "__main__":
    main()
