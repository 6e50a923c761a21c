"""Runs a pipeline for `stoker bench`: first untraced for its rate, then traced."""

import os
import time
from typing import NamedTuple

from .. import _native, _tracing
from .._epochs import ReaderEpochs
from .._errors import ArgumentError, forward_native_warnings
from .._pipeline import Pipeline
from .._progress import ProgressBar
from ._bench_profile import Profile, Total

# The share of the time for each of the two measurements. The rest is for warming up.
_MEASURED = 0.45
# A trace misses what is under way at either end, so a measurement lasts for several queues' worth.
_QUEUES_MEASURED = 4


class Rates(NamedTuple):
    steady: float
    #: None unless that epoch ended. Then the steady rate is of later ones.
    first_epoch: float | None


def measure(
    pipe: Pipeline, seconds: float, trace: str | None, shows_progress: bool
) -> tuple[Rates, Profile]:
    file = None if trace is None else os.fsencode(trace)
    _native.TraceSession(file, 1)  # Refuses a bad name now, and writes nothing.
    with ProgressBar("Measuring", is_shown=shows_progress) as bar:
        run = _Run(pipe, seconds, bar)
        run.go_on(1 - 2 * _MEASURED, queues=1)
        try:
            return run.measure(file)
        except _FirstEpochEnded:
            return run.measure(file)


class _FirstEpochEnded(Exception):  # noqa: N818
    """Caches make later epochs differ, so a measurement must not have some of both."""


class _Run:
    def __init__(self, pipe: Pipeline, seconds: float, bar: ProgressBar) -> None:
        built = pipe._build()
        self._pipe = pipe
        self._seconds = seconds
        self._bar = bar
        self._server = pipe._started and pipe._started.server
        has_workers = self._server is not None and self._server._processes is not None
        self._workers = pipe.py_num_workers if has_workers else 0
        has_setup = type(pipe).iter_setup is not Pipeline.iter_setup
        if has_setup:
            vars(pipe)["iter_setup"] = _tracing.in_span(pipe.iter_setup, "iter_setup")
        # As a `Loader` would, if a reader alone says where epochs end.
        self._epochs = None
        if built.reader_shards() is not None and pipe._feeder is None and not has_setup:
            self._epochs = ReaderEpochs(pipe, "partial")
        self._started = time.perf_counter()
        self._samples = 0
        self._first_epoch: float | None = None
        self._is_measuring = False
        self._shares_done = 0.0

    def measure(self, file: bytes | None) -> tuple[Rates, Profile]:
        self._is_measuring, self._shares_done = True, 1 - 2 * _MEASURED
        samples, seconds = self.go_on(_MEASURED, _QUEUES_MEASURED)
        return Rates(samples / seconds, self._first_epoch), self._profile(file)

    def go_on(self, share: float, queues: int) -> tuple[int, float]:
        """Takes batches for a share of the time, or longer. Returns their samples and seconds."""
        least_batches = queues * max(self._pipe.prefetch_queue_depth, self._workers)
        least_seconds = max(share * self._seconds, 1e-9)
        start = shown = time.perf_counter()
        first, batches, done = self._samples, 0, 0.0
        while done < 1:
            self._samples += self._take()
            batches += 1
            now = time.perf_counter()
            done = min((now - start) / least_seconds, batches / least_batches, 1)
            if now - shown > 0.05 or done == 1:  # Redrawing would slow tiny batches down.
                shown = now
                self._bar.update(
                    self._samples, round(self._samples / (self._shares_done + share * done))
                )
        self._shares_done += share
        return self._samples - first, now - start

    def _profile(self, file: bytes | None) -> Profile:
        if self._epochs is not None:
            self._epochs.reset_stats()
        session = _native.TraceSession(file, _tracing.DEFAULT_MAX_EVENTS)
        try:
            cpu_before = time.process_time()
            samples, _ = self.go_on(_MEASURED, _QUEUES_MEASURED)
            cpu_seconds = time.process_time() - cpu_before
            seconds, totals = session.finish()
        finally:
            del session  # A traceback would keep it recording.
        forward_native_warnings()
        counts = self._epochs.stats() if self._epochs is not None else {}
        misses = counts.get("jpeg_index_misses", 0)
        return Profile(
            totals=[Total(*total) for total in totals],
            seconds=seconds,
            cpu_seconds=cpu_seconds,
            samples=samples,
            batch_size=self._pipe.batch_size or 0,
            depth=self._pipe.prefetch_queue_depth,
            threads=self._pipe.num_threads,
            cpus=_native.available_cpus(),
            workers=self._workers,
            unindexed=misses and misses / (misses + counts["jpeg_index_hits"]),
            takes_turns=self._server is not None and self._server.turns is not None,
        )

    def _take(self) -> int:
        """The number of samples in the next batch."""
        if self._epochs is None:
            return self._take_from_stream()
        while (step := self._epochs.next()) is None:
            if self._first_epoch is None:
                self._first_epoch = self._samples / (time.perf_counter() - self._started)
                if self._is_measuring:
                    raise _FirstEpochEnded
        valid = step[2]
        return len(valid) if valid[-1] else int(valid.sum())

    def _take_from_stream(self) -> int:
        for _ in range(2):
            try:
                return len(self._pipe.run()[0])
            except StopIteration:
                self._pipe.reset()
        raise ArgumentError(
            f"a Python source ended after {self._samples:,} samples, which are too few to "
            "measure, and did not start over; give it cycle=True, or lower --seconds"
        )
