#!/usr/bin/env python3
"""ImageNet preprocessing through Ray's actors, as a share of the rate of as many local threads.

    ray_rate.py FOLDER [--actors 2] [--nodes 1] [--dtype uint8] [--rounds 5] [--seconds 3]

Each actor has one thread. With two nodes, the trainer is on one and the actors are on the other.
The cluster is started on this machine, in a network namespace that has only loopback. The two
loaders take turns, first with every file in the JPEG index and then with no index.
"""

import argparse
import contextlib
import itertools
import json
import logging
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import stoker
import stoker.ray
from stoker import fn, jpeg_index, types

LOOPBACK_ONLY = Path(__file__).resolve().parents[1] / "scripts/lib/loopback_only.py"
BATCH = 50
INDEXED = 0.98


def jpegs_in(folder: Path) -> list[str]:
    paths = folder.resolve().rglob("*")
    return sorted(str(path) for path in paths if path.suffix.lower() in (".jpeg", ".jpg"))


def training(files: list[str], dtype: str, threads: int) -> stoker.Pipeline:
    @stoker.pipeline_def(batch_size=BATCH, num_threads=threads, seed=1)
    def graph() -> Any:
        jpegs, labels = fn.readers.file(files=files, random_shuffle=True)
        images = fn.resize(fn.decoders.image_random_crop(jpegs), size=[224, 224])
        mirror = fn.random.coin_flip()
        if dtype == "uint8":
            return fn.crop_mirror_normalize(images, mirror=mirror, dtype=types.UINT8), labels
        return fn.crop_mirror_normalize(images, mirror=mirror, mean=128.0, std=64.0), labels

    return graph()


@contextlib.contextmanager
def cluster(nodes: int, cpus: int) -> Iterator[None]:
    import ray
    from ray.cluster_utils import Cluster

    with tempfile.TemporaryDirectory() as folder:
        os.environ["RAY_TMPDIR"] = folder
        started: Any = Cluster()
        try:
            node = {"object_store_memory": 1 << 30, "include_dashboard": False}
            started.add_node(num_cpus=cpus if nodes == 1 else 0, **node)
            if nodes == 2:
                started.add_node(num_cpus=cpus, **node)
            ray.init(started.address, logging_level=logging.ERROR)
            yield
        finally:
            ray.shutdown()
            started.shutdown()


class Run:
    def __init__(self, pipe: stoker.Pipeline, pool: stoker.ray.Pool | None) -> None:
        self.loader = stoker.Loader(pipe, ["images", "labels"], last_batch="drop", pool=pool)
        self.ahead = pipe.prefetch_queue_depth + 1
        self.batches = itertools.chain.from_iterable(itertools.repeat(self.loader))

    def rate(self, seconds: float) -> float:
        """The batches that were made while the other loader ran are not counted."""
        for _ in range(self.ahead):
            next(self.batches)
        self.loader.reset_stats()
        start, count = time.perf_counter(), 0
        while (elapsed := time.perf_counter() - start) < seconds:
            count += next(self.batches).size
        time.sleep(0.6)  # Its queue fills, and it leaves the CPUs to the other.
        return count / elapsed


def compare(files: list[str], pool: stoker.ray.Pool, args: argparse.Namespace) -> dict[str, Any]:
    runs = [Run(training(files, args.dtype, args.actors), where) for where in (None, pool)]
    with runs[0].loader, runs[1].loader as remote:
        for run in runs:
            run.rate(args.seconds)
            for _ in range(20 if jpeg_index.status().memory_budget else 0):
                if run.loader.stats.jpeg_index_hit_rate < INDEXED:
                    run.rate(args.seconds)
        rates = [[run.rate(args.seconds) for run in runs] for _ in range(args.rounds)]
        shares = [through_ray / here for here, through_ray in rates]
        return {
            "local": round(statistics.median(here for here, _ in rates)),
            "ray": round(statistics.median(through_ray for _, through_ray in rates)),
            "share": round(statistics.median(shares), 3),
            "least_share": round(min(shares), 3),
            "ray_index_hit_rate": round(remote.stats.jpeg_index_hit_rate, 3),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--actors", type=int, default=2)
    parser.add_argument("--nodes", type=int, choices=[1, 2], default=1)
    parser.add_argument("--dtype", choices=["uint8", "float32"], default="uint8")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=3.0)
    args = parser.parse_args()
    files = jpegs_in(args.folder)
    if len(files) < BATCH:
        parser.error(f"{args.folder} has {len(files)} JPEG files, and a batch needs {BATCH}")
    if "STOKER_LOOPBACK_ONLY" not in os.environ:
        os.execv(sys.executable, [sys.executable, str(LOOPBACK_ONLY), sys.executable, *sys.argv])

    result = {"actors": args.actors, "nodes": args.nodes, "dtype": args.dtype}
    with cluster(args.nodes, args.actors), stoker.ray.Pool(args.actors) as pool:
        result["indexed"] = compare(files, pool, args)
        jpeg_index.configure(memory_budget=0)
        result["no_index"] = compare(files, pool, args)
    print(json.dumps(result))


if __name__ == "__main__":
    main()
