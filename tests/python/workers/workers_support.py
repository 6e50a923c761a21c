"""Datasets that a spawned worker can import, and ways to see what a process holds."""

import os
import random
from pathlib import Path

import numpy as np

import stoker


class Computed:
    """A dataset whose samples are a function of the index."""

    def __init__(self, size, sample_at):
        self.size, self.sample_at = size, sample_at

    def __len__(self):
        return self.size

    def __getitem__(self, index):
        return self.sample_at(index)


def draws(_=None):
    """One normal number each leaves a spare one behind in `random` and NumPy."""
    import torch

    return np.array(
        [random.random(), random.gauss(0, 1), np.random.rand(), np.random.randn(), torch.rand(())]
    )


def epoch(pipe, names, **options):
    """Each field's samples, as lists."""
    with stoker.Loader(pipe, names, **options) as loader:
        batches = list(loader)
    return [[np.asarray(x).tolist() for batch in batches for x in batch[name]] for name in names]


def children():
    """Those of this process that are workers or not, ended or not."""
    found = set()
    for status in Path("/proc").glob("[0-9]*/stat"):
        if _fields(status)[1:2] == [str(os.getpid())]:
            found.add(int(status.parent.name))
    return found


def descriptors():
    return len(os.listdir("/proc/self/fd"))


def is_running(pid):
    return _fields(Path(f"/proc/{pid}/stat"))[:1] not in ([], ["Z"])


def _fields(status):
    try:
        return status.read_text().rpartition(")")[2].split()
    except OSError:
        return []
