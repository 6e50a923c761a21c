"""Loaders whose every batch is compared with that of a calm run on one thread."""

import functools
import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import stoker

from .datasets import SIZE, SPOILT
from .graphs import WORKLOADS, Place

BATCH_SIZE, EPOCHS = 8, 2
STEPS = -(-SIZE // BATCH_SIZE)
POLICIES = ("raise", "skip", "substitute")


class WrongResultError(Exception):
    """Stoker gave something other than it should have."""


def expect(holds: bool, what: str) -> None:
    if not holds:
        raise WrongResultError(what)


@dataclass(frozen=True)
class Recipe:
    """All that a pipeline's batches depend on."""

    place: Place
    workload: str
    on_error: str

    def pipeline(self, **options: Any) -> stoker.Pipeline:
        workload = WORKLOADS[self.workload]
        define = stoker.pipeline_def(workload.graph, enable_conditionals=workload.has_conditionals)
        pipe: stoker.Pipeline = define(
            self.place, batch_size=BATCH_SIZE, seed=1, on_error=self.on_error, **options
        )
        return pipe

    def loader(self, pipe: stoker.Pipeline) -> stoker.Loader:
        names = ["results", "numbers", "workers"]
        return stoker.Loader(pipe, names[: 3 if WORKLOADS[self.workload].has_workers else 2])


def _take(batches: Iterator[stoker.Batch]) -> stoker.Batch | None:
    """None stands for a batch with a bad sample."""
    try:
        return next(batches)
    except stoker.DataError:
        return None


def digest(batch: stoker.Batch | None) -> bytes | None:
    if batch is None:
        return None
    return hashlib.sha1(batch.results.tobytes() + batch.indices.tobytes()).digest()


@functools.cache
def calm_digests(recipe: Recipe) -> list[list[bytes | None]]:
    """By epoch and step. Their samples are checked against what the datasets hold."""
    pipe = recipe.pipeline(num_threads=1, prefetch_queue_depth=1, py_num_workers=0)
    good = sorted(set(range(SIZE)) - set(SPOILT))
    epochs = []
    with recipe.loader(pipe) as loader:
        for _ in range(EPOCHS):
            batches = iter(loader)
            taken = [_take(batches) for _ in range(STEPS)]
            numbers = [n for b in taken if b is not None for n in b.numbers.ravel().tolist()]
            indices = [n for b in taken if b is not None for n in b.indices.tolist()]
            is_complete = {
                "raise": None in taken and set(numbers) <= set(good),
                "skip": sorted(numbers) == good,
                "substitute": len(numbers) == SIZE and sorted(set(numbers)) == good,
            }[recipe.on_error]
            expect(numbers == indices and is_complete, f"{recipe} gave the samples {numbers}")
            epochs.append([digest(batch) for batch in taken])
    return epochs


class Run:
    """A loader, and the place in its epochs where it should be."""

    def __init__(self, recipe: Recipe, pipe: stoker.Pipeline) -> None:
        self.recipe = recipe
        self.loader = recipe.loader(pipe)
        self._batches: Iterator[stoker.Batch] = iter(())
        self._epoch, self._step = 0, STEPS
        # A state resumes after the last good batch, so failed ones come again.
        self._resumed_step = 0

    def start_epoch(self, epoch: int) -> None:
        """Abandons the iterator, wherever it is."""
        self.loader.set_epoch(epoch)
        self._batches = iter(self.loader)
        self._epoch, self._step, self._resumed_step = epoch, 0, 0

    def resume(self, earlier: "Run") -> None:
        self.loader.load_state_dict(earlier.loader.state_dict())
        self._batches = iter(self.loader)
        self._epoch = earlier._epoch
        self._step = self._resumed_step = earlier._resumed_step

    @property
    def steps_left(self) -> int:
        return STEPS - self._step

    def step(self) -> stoker.Batch | None:
        batch = _take(self._batches)
        expected = calm_digests(self.recipe)[self._epoch][self._step]
        expect(digest(batch) == expected, f"{self.recipe}: epoch {self._epoch}, step {self._step}")
        self._step += 1
        if batch is not None:
            self._resumed_step = self._step
        return batch
