"""The ways in which a `Loader` divides a pipeline's batches into epochs."""

import functools
import json
import time
from collections import defaultdict, deque
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from . import _checkpoint, _fields, _native
from ._errors import ArgumentError, warn
from ._feeder import Feeder
from ._stats import BadSample
from .pipeline import Pipeline

_BAD_SAMPLES_KEPT = 1000

#: The outputs, the indices, and which samples are valid.
Step = tuple[list[Any], Any, Any]


class ReaderEpochs:
    """The epochs of the first reader, which the native loader keeps."""

    def __init__(self, pipe: Pipeline, last_batch: str) -> None:
        self._native = _native.Loader(pipe._build(), last_batch)
        self._pipe = pipe
        self._feeder = pipe._feeder
        self._wait = pipe._waiting(self._native.next)
        self.epoch = self._native.epoch
        self._reported_size = 0
        self.stats, self.reset_stats = self._native.stats, self._native.reset_stats
        self._sources_must_begin = False

    @property
    def next(self) -> Callable[[], Step | None]:
        return self._wait if self._feeder is None else self._next_with_sources

    def size(self) -> int:
        self._reported_size = self._native.size()
        return self._reported_size

    def start_epoch(self) -> None:
        self._warn_if_cut_short()
        self._native.start_epoch()
        self._sources_must_begin = True
        if self._native.size() == 0:
            warn(
                'the epoch has no step, since "drop" leaves out a dataset that does not fill '
                "one batch on every shard; lower 'batch_size', or choose another 'last_batch'"
            )

    def set_epoch(self, epoch: int) -> bool:
        """Returns whether an iteration that has taken steps may go on."""
        self._warn_if_cut_short()
        self._native.set_epoch(epoch)
        return False

    def bad_samples(self) -> list[BadSample]:
        return self._pipe.bad_samples

    def state(self) -> dict[str, Any]:
        return _checkpoint.save(self._native, self._feeder, self._native.failed_steps())

    def load(self, state: dict[str, Any]) -> None:
        _checkpoint.restore(self._native, self._feeder, state, self._place_sources)

    def _place_sources(self, state: Mapping[str, Any]) -> Any:
        """Where the Python sources go on from, now that the reader stands at `state`."""
        assert self._feeder is not None
        sources = state[_checkpoint.SOURCES]
        if not isinstance(sources, dict) or not self._feeder.is_seekable():
            return sources
        reached = json.loads(self._native.checkpoint())
        if reached["consumed"] == 0:
            # They start over with the epoch, so any batch size and number of shards will do.
            return sources | {"iteration": 0, "has_ended": False}
        before, now = (each["readers"][0]["num_shards"] for each in (state, reached))
        if before != now:
            raise ArgumentError(
                f"cannot resume from the checkpoint: 'num_shards' was {before}, but is now {now}, "
                "and Python sources count each shard's batches; use the same number, or a "
                "checkpoint from the end of an epoch"
            )
        return sources

    def _warn_if_cut_short(self) -> None:
        left = self._native.remaining()
        if left > 0 and 0 < self._reported_size == (size := self._native.size()) - left:
            warn(
                f"an epoch was left after {size - left} of its {size} steps, which was len(loader) "
                "in another epoch; under 'max_tokens', ask for the length in each (in Lightning, "
                "with reload_dataloaders_every_n_epochs=1)"
            )

    def _next_with_sources(self) -> Step | None:
        assert self._feeder is not None
        left, size = self._native.remaining(), self._native.size()
        if self._sources_must_begin and left == size:
            self._feeder.begin_epoch(self.epoch())
        self._sources_must_begin = False
        self._feeder.request()
        try:
            return self._wait()
        except StopIteration:
            raise ArgumentError(
                f"a Python source ended after {size - left} of the reader's {size} steps; make it "
                "last for the whole epoch, or give it cycle=True"
            ) from None


class SourceEpochs:
    """Without a reader, an epoch lasts until a Python source ends."""

    def __init__(self, pipe: Pipeline, feeder: Feeder, last_batch: str) -> None:
        self._native = pipe._build()
        self._feeder = feeder
        self._wait = pipe._waiting(functools.partial(_native.run_counted, self._native))
        self._last_batch = last_batch
        self._batch_size = pipe.batch_size or 0
        self._epoch = 0
        #: How many samples came before this epoch. None until the sources have begun it.
        self._start: int | None = None
        #: The executor's counts of batches and samples, where those that were handed over end.
        self._handed_batches = self._handed_samples = 0
        self._has_stepped = False
        #: Whether `set_epoch` has asked for this epoch again, since its last step.
        self._repeats = False
        self._bad_samples: deque[BadSample] = deque(maxlen=_BAD_SAMPLES_KEPT)
        self._bad_count = pipe.bad_sample_count
        self._counted_until: float | None = None
        self.reset_stats()

    def epoch(self) -> int:
        return self._epoch

    def size(self) -> int:
        raise TypeError("the length of an epoch is unknown, since the pipeline has no reader")

    def start_epoch(self) -> None:
        if self._has_stepped:
            self._move_to(self._epoch if self._repeats else self._epoch + 1)
        self._counted_until = None

    def set_epoch(self, epoch: int) -> bool:
        # Lightning takes the first step of a loader with no length before it names the epoch.
        self._repeats = epoch == self._epoch
        if not self._repeats:
            self._move_to(epoch)
        return self._repeats

    def next(self) -> Step | None:
        asked = time.perf_counter()
        is_first = self._start is None
        if self._start is None:
            self._feeder.begin_epoch(self._epoch)
            self._start = self._take_position()
        self._has_stepped, self._repeats = True, False
        self._feeder.request()
        try:
            lists, serials, counts = self._wait()
        except StopIteration:
            if is_first:
                warn(
                    f"epoch {self._epoch} is empty, since a Python source ended at once; to start "
                    'an iterable over in each epoch, give it cycle="raise"'
                )
            self._move_to(self._epoch + 1)
            return None
        read = len(serials) + int(counts["bad_samples"])
        self._handed_batches += 1
        self._handed_samples += read
        if self._handed_batches != self._native.delivered_count():  # Some failed before it.
            self._take_position()
        is_short = read < self._batch_size
        if self._last_batch == "drop" and is_short and self._feeder.is_drained():
            self._move_to(self._epoch + 1)
            return None
        self._count(counts, asked)
        return self._make_step(lists, np.array(serials, np.int64) - self._start)

    def stats(self) -> dict[str, float]:
        return self._totals

    def reset_stats(self) -> None:
        self._totals: dict[str, float] = defaultdict(float)
        self._counted_until = None

    def bad_samples(self) -> list[BadSample]:
        """The executor numbers samples from the first, without epochs."""
        count, recent = self._native.bad_samples()
        new = recent[max(len(recent) - (count - self._bad_count), 0) :]
        start, self._bad_count = self._start or 0, count
        self._bad_samples.extend(BadSample(self._epoch, at - start, why) for _, at, why in new)
        return list(self._bad_samples)

    def state(self) -> dict[str, Any]:
        failed = 0 if self._start is None else self._native.delivered_count() - self._handed_batches
        state = _checkpoint.save(self._native, self._feeder, failed)
        if failed > 0:
            state["consumed"] = self._handed_samples
        sources = state[_checkpoint.SOURCES]
        sources["epoch"] = self._epoch
        if self._start is None:
            sources.update(iteration=0, has_ended=False)
        sources["first_sample"] = state["consumed"] if self._start is None else self._start
        return state

    def load(self, state: dict[str, Any]) -> None:
        sources = state.get(_checkpoint.SOURCES)
        start = _checkpoint.read_count(sources if isinstance(sources, dict) else {}, "first_sample")
        _checkpoint.restore(self._native, self._feeder, state)
        position = self._feeder.state()
        self._move_to(position["epoch"])
        self._start = start if position["iteration"] > 0 else None
        self._take_position()

    def _take_position(self) -> int:
        """Counts all that the executor has delivered as handed over, and returns the samples."""
        self._handed_batches = self._native.delivered_count()
        self._handed_samples = int(json.loads(self._native.checkpoint())["consumed"])
        return self._handed_samples

    def _move_to(self, epoch: int) -> None:
        self.bad_samples()  # While it is known which epoch they belong to.
        self._epoch, self._start = epoch, None
        self._has_stepped = self._repeats = False

    def _count(self, counts: dict[str, float], asked: float) -> None:
        now = time.perf_counter()
        counts["waiting_seconds"] = now - asked
        counts["seconds"] = now - (self._counted_until or asked)
        self._counted_until = now
        for name, count in counts.items():
            self._totals[name] += count

    def _make_step(self, lists: list[_native.TensorList], indices: Any) -> Step:
        count = len(indices)
        if self._last_batch == "pad" and count < self._batch_size:
            picks = [min(place, count - 1) for place in range(self._batch_size)]
            lists = [_native.TensorList([batch.sample(i) for i in picks]) for batch in lists]
            indices = indices[picks]
        outputs = [_fields.as_output(batch) for batch in lists]
        return outputs, indices, np.arange(len(indices)) < count


def open_epochs(pipe: Pipeline, last_batch: str) -> ReaderEpochs | SourceEpochs:
    if pipe._build().reader_shards() is not None:
        return ReaderEpochs(pipe, last_batch)
    if pipe._feeder is None:
        raise ArgumentError(
            "a Loader needs a reader, or an external_source with a 'source', to tell where epochs "
            "end, but the pipeline's outputs use neither; call its run() instead"
        )
    return SourceEpochs(pipe, pipe._feeder, last_batch)
