"""Compares loaders, and waits for a cluster."""

import dataclasses
import os
from pathlib import Path

import numpy as np
from pool_datasets import Watched
from support import build, wait_until

import stoker
from stoker import fn


def plain(value):
    """Exact, and comparable with ==."""
    if isinstance(value, list):
        return [plain(item) for item in value]
    if hasattr(value, "as_cpu"):
        value = np.asarray(value.as_cpu())
    if isinstance(value, np.ndarray):
        return str(value.dtype), value.shape, value.tobytes(), value.flags.writeable
    return value


def steps(loader, count=None):
    """Each step's batch or error, and the state after it, for one epoch or `count` steps of it."""
    iterator, taken = iter(loader), []
    while len(taken) != count:
        try:
            batch = next(iterator)
            step = plain([*vars(batch).values(), batch.indices, batch.valid])
        except StopIteration:
            break
        except stoker.DataError as error:
            step = str(error)
        taken.append((step, loader.state_dict()))
    return taken


def counts(loader):
    stats = dataclasses.asdict(loader.stats)
    stats["jpeg_lookups"] = stats.pop("jpeg_index_hits") + stats.pop("jpeg_index_misses")
    return {name: count for name, count in stats.items() if "seconds" not in name}


def two_epochs(loader):
    return steps(loader) + steps(loader)


def assert_as_local(pool, make_pipeline, names, use=two_epochs, **options):
    """Returns what `use` gave, and the loader that had the pool."""
    outcomes = []
    for where in (None, pool):
        with stoker.Loader(make_pipeline(), names, pool=where, **options) as loader:
            outcomes.append((use(loader), loader.bad_samples, counts(loader)))
    assert outcomes[0][0]
    assert outcomes[1] == outcomes[0]
    return outcomes[1][0], loader


def watched_loader(pool, dataset, batch_size=4, **options):
    pipe = build(lambda: fn.readers.dataset(dataset, 2), batch_size=batch_size, **options)
    return stoker.Loader(pipe, ["index", "process"], pool=pool)


def processes_of(pool, folder):
    """Waits until both of the pool's actors make batches."""
    found = set()

    def has_both():
        found.update(process for batch in loader for process in batch.process.tolist())
        return len(found) >= 2

    (folder / "probe").mkdir(exist_ok=True)
    with watched_loader(pool, Watched(folder / "probe", 16)) as loader:
        wait_until(has_both)
    assert os.getpid() not in found
    return found


def _status(process):
    return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()


def parent_of(process):
    """For an actor, that is its node's raylet."""
    return int(_status(process)[1])


def is_running(process):
    try:
        return _status(process)[0] != "Z"
    except OSError:
        return False
