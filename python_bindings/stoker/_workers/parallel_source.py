"""`fn.external_source(parallel=True)`."""

import hashlib
from collections import deque
from collections.abc import Callable, Collection
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

from .. import _native
from .._errors import ArgumentError
from .._sources import BatchInfo, SampleInfo, Source
from . import seeding
from .answers import Outcome, finish
from .jobs import Job, Report, Task
from .samples import Structure, convert
from .server import Server


@dataclass(eq=False)
class SourceJob(Job):
    """A task's indices are samples' places in the epoch, or the one iteration of a batch.

    A stateful source has no use for the epoch. It is given the number of its pass instead, doubled,
    plus one if the pass begins by rewinding. After its end it waits for the next pass.
    """

    callback: Callable[[Any], Any]
    is_batched: bool
    wants_batch_info: bool
    is_stateful: bool
    batch_size: int
    rewind: Callable[[], None]
    _pass: int = 0
    _has_ended: bool = False

    def run(self, task: Task, out: _native.SharedBatch) -> Report:
        if not self.is_stateful:
            return self._draw(task, out)
        if task.epoch != self._pass:
            self._pass, self._has_ended = task.epoch, False
            if task.epoch % 2 == 1:
                self.rewind()
        report = Report(has_ended=True) if self._has_ended else self._draw(task, out)
        self._has_ended = report.has_ended
        return report

    def describe(self, index: int) -> str:
        return f"{self.label}, {'batch' if self.is_batched else 'sample'} {index}"

    def _draw(self, task: Task, out: _native.SharedBatch) -> Report:
        report = Report()
        seed_all = seeding.seeder() if self.seeds_generators else None
        for index, seed in zip(task.indices, task.seeds, strict=True):
            if seed_all is not None:
                seed_all(seed)
            try:
                item = self.callback(self._position(index, task.epoch))
            except StopIteration:
                report.has_ended = True
                break
            except Exception as error:
                report.error = report.error or self.failed(error, index)
            else:
                try:
                    if self.is_batched:
                        self.add_batches(item, out)
                    else:
                        out.add(self._split(item), convert)
                except ArgumentError as error:
                    report.error = report.error or self.misfit(error, index)
            # An iterable draws the rest of a failed batch, to stay aligned with other sources.
            if report.error is not None and not self.is_stateful:
                break
        return report

    def _split(self, item: Any) -> tuple[Any, ...]:
        return (item,) if self.structure.count is None else self.structure.split(item)

    def _position(self, index: int, epoch: int) -> Any:
        if self.is_batched:
            return BatchInfo(index, epoch) if self.wants_batch_info else index
        iteration, place = divmod(index, self.batch_size)
        return SampleInfo(index, place, iteration, epoch)


@dataclass(eq=False)
class ParallelSource(Source):
    """A source whose callback runs in workers. Each pipeline reads it through a `Prefetcher`."""

    seeds_generators: bool
    seed: int | None
    #: Batches that each worker may make ahead.
    depth: int


class Prefetcher:
    """Stands in for one pipeline's `ParallelSource` before its `Feeder`.

    A function of the position is asked for the batches after the present one, which are dropped if
    the epoch ends instead. A source that keeps its own position runs ahead in one worker, but
    not past its end. So what is delivered does not depend on how far ahead either is.
    """

    def __init__(self, source: ParallelSource, ordinal: int, batch_size: int) -> None:
        self.label, self.names, self.number = source.label, source.names, source.number
        self.is_seekable, self.can_rewind = source.is_seekable, source.can_rewind
        self.job = SourceJob(
            source.label,
            Structure(len(source.names) if source.gives_tuples else None),
            source.seeds_generators,
            source._callback,
            source.is_batched,
            source.wants_batch_info,
            not source.is_seekable,
            batch_size,
            source.rewind,
        )
        self.server: Server
        self._source = source
        self._ordinal = ordinal
        self._ahead: deque[tuple[BatchInfo, Future[Outcome]]] = deque()
        # For a stateful source, its pass as `SourceJob` takes it, and where in that it stands.
        self._pass = 0
        self._next: BatchInfo | None = None
        self._local: tuple[_native.SharedBatch, _native.BufferPool] | None = None

    def fetch(
        self, pipeline: _native.Pipeline, used: Collection[str], batch_size: int, where: BatchInfo
    ) -> tuple[list[_native.TensorList], bool]:
        """As `Source.fetch`."""
        if not self.is_seekable:
            where = self._next or BatchInfo(0, where.epoch_idx)
        if self.server.worker_count == 0:
            outputs, report = self._run_here(self._task(pipeline, where))
        else:
            outputs, report = self._from_workers(pipeline, where)
        self._next = BatchInfo(where.iteration + 1, where.epoch_idx)
        if report.has_ended and not self.is_seekable:
            self._begin_pass(rewinds=False)
        if report.error is not None:
            raise report.error
        if not outputs:
            raise StopIteration
        return outputs, report.has_ended

    def rewind(self) -> None:
        """As `Source.rewind`."""
        if not self.is_seekable:
            self._begin_pass(rewinds=True)

    def _begin_pass(self, rewinds: bool) -> None:
        self._pass = (self._pass // 2 + 1) * 2 + rewinds
        self._next = None
        self._ahead.clear()

    def _run_here(self, task: Task) -> Outcome:
        batch, buffers = self._local = self._local or (
            _native.SharedBatch(-1),
            _native.BufferPool(),
        )
        report = self.job.run_here(task, batch)
        return finish(self.label, lambda: batch.gather(len(self.names), buffers), report)

    def _from_workers(self, pipeline: _native.Pipeline, where: BatchInfo) -> Outcome:
        if self._ahead and self._ahead[0][0] != where:
            self._ahead.clear()
        depth = self._source.depth * (self.server.worker_count if self.is_seekable else 1)
        while len(self._ahead) < depth:
            later = BatchInfo(where.iteration + len(self._ahead), where.epoch_idx)
            task = self._task(pipeline, later)
            self._ahead.append((later, self.server.submit(self.job, task, self.job.is_stateful)))
        outcome = self._ahead[0][1].result()
        self._ahead.popleft()
        return outcome

    def _task(self, pipeline: _native.Pipeline, where: BatchInfo) -> Task:
        own = self._source.seed
        origin = (pipeline.seed(), self._ordinal) if own is None else own
        digest = hashlib.blake2b(repr((origin, where.epoch_idx)).encode(), digest_size=8).digest()
        # The top bit is spare, so adding an index cannot overflow.
        key = int.from_bytes(digest, "little") >> 1
        size = 1 if self.job.is_batched else self.job.batch_size
        first = where.iteration * size
        seeds = range(key + first, key + first + size)
        return Task(
            range(first, first + size), seeds, where.epoch_idx if self.is_seekable else self._pass
        )
