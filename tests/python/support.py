"""Short ways to run a graph."""

import time

import numpy as np
from PIL import Image

import stoker


def build(graph, **options):
    options = {"batch_size": 2, "num_threads": 2, "seed": 1} | options
    return stoker.pipeline_def(graph, **options)()


def values(batch):
    return [np.array(sample).tolist() for sample in batch]


def take(pipe, batches, output=0):
    """One output's samples as lists, for each of the next batches."""
    return [values(pipe.run()[output]) for _ in range(batches)]


def write_photos(folder, count, seed=0):
    """Smooth JPEGs of varying size in two class folders."""
    rng = np.random.default_rng(seed)
    paths = []
    for index in range(count):
        coarse = Image.fromarray(rng.integers(0, 256, (6, 6, 3), dtype="uint8"))
        path = folder / f"class{index % 2}" / f"{index:03}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        coarse.resize(tuple(rng.integers(70, 160, 2)), Image.BICUBIC).save(path, quality=90)
        paths.append(path)
    return sorted(paths)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.01)
