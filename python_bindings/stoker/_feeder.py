"""Calls a pipeline's Python sources, so that its worker threads never have to."""

import threading
import weakref
from collections import deque
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from . import _native, _streams, _tracing
from ._errors import ArgumentError, Error
from ._sources import BatchInfo, Source

if TYPE_CHECKING:  # It brings in `multiprocessing`, which few pipelines need.
    from ._workers.parallel_source import Prefetcher

# A source that is stuck must not hold up the interpreter's exit for longer.
_CLOSING_SECONDS = 2.0


def _first(batch: _native.TensorList, count: int) -> _native.TensorList:
    return _native.TensorList([batch.sample(index) for index in range(min(count, batch.size()))])


def _read_state(state: Mapping[str, Any], batch_size: int) -> tuple[BatchInfo, bool]:
    keys = ("iteration", "epoch", "batch_size", "has_ended")
    if not isinstance(state, Mapping) or not all(
        isinstance(state.get(key), int) and 0 <= state[key] < 2**40 for key in keys
    ):
        raise ArgumentError(f"the checkpoint's state of Python sources is damaged: {state!r:.200}")
    if state["batch_size"] != batch_size and state["iteration"] > 0:
        raise ArgumentError(
            f"the checkpoint has a 'batch_size' of {state['batch_size']}, and the pipeline of "
            f"{batch_size}; Python sources count batches, so within an epoch it must stay the same"
        )
    return BatchInfo(state["iteration"], state["epoch"]), bool(state["has_ended"])


class Feeder:
    """Feeds batches, errors and the ends of epochs to the executor, which delivers them in order.

    It holds no reference to the Python pipeline, so that dropping the pipeline can stop it. Nor
    does it own the sources, since one may be a method of the object that holds the pipeline.
    """

    def __init__(
        self,
        pipeline: _native.Pipeline,
        sources: Iterable["Source | Prefetcher"],
        batch_size: int,
        depth: int,
    ) -> None:
        self._pipeline = pipeline
        ordered = sorted(sources, key=lambda source: source.number)
        self._sources = [weakref.ref(source) for source in ordered]
        self._batch_size = batch_size
        self._depth = depth
        # The outputs of a source that the graph does not use are fetched, but not fed.
        self.names = pipeline.await_feeds([n for source in ordered for n in source.names])

        self._changed = threading.Condition()
        self._thread: threading.Thread | None = None
        self._wanted = 0
        self._fed = 0
        self._short_batch: int | None = None
        self._next = BatchInfo(0, 0)
        # Where each batch that may be undelivered stands, the latest last.
        self._fed_positions: deque[BatchInfo] = deque(maxlen=depth + 1)
        self._has_ended = False
        self._is_closed = False

    def deepen(self, depth: int) -> None:
        """Changes how far ahead the sources are called, if that is further."""
        with self._changed:
            self._depth = max(self._depth, depth)
            self._fed_positions = deque(self._fed_positions, maxlen=self._depth + 1)

    def request(self) -> None:
        """Asks for the batch that is next to be delivered, and for `depth - 1` after it."""
        wanted = self._pipeline.delivered_count() + self._depth
        with self._changed:
            self._wanted = wanted
            if self._depth == 1:
                if self._has_work():
                    self._feed_one(catching=Exception)
            elif self._thread is None:
                self._thread = threading.Thread(target=self._run, name="stoker-feeder", daemon=True)
                self._thread.start()
            else:
                self._changed.notify_all()

    def reset(self, only_if_drained: bool = False) -> None:
        """Begins the next epoch, if the sources have reached the end of this one."""
        # This fails in a forked child, where the wait would never end.
        delivered = self._pipeline.delivered_count()
        with self._changed:
            self._changed.wait_for(lambda: self._thread is None or not self._has_work())
            if self._has_ended and (delivered == self._fed or not only_if_drained):
                self._pipeline.resume()
                self._next = BatchInfo(0, self._next.epoch_idx + 1)
                self._wanted = self._fed
                self._has_ended = False

    def is_seekable(self) -> bool:
        """Whether every source is a function of its position."""
        return all(source.is_seekable for reference in self._sources if (source := reference()))

    def is_drained(self) -> bool:
        """Whether the batch delivered last was the last of the sources' epoch."""
        self.request()
        delivered = self._pipeline.delivered_count()
        with self._changed:
            self._changed.wait_for(lambda: self._thread is None or not self._has_work())
            return self._has_ended and delivered == self._fed

    def begin_epoch(self, epoch: int) -> None:
        """Starts the sources over if all of them can be. Otherwise they go on, and lose nothing."""
        sources = [source for reference in self._sources if (source := reference()) is not None]
        rewinds = all(source.can_rewind for source in sources)
        goes_on = not rewinds and self._wanted > 0 and not self.is_drained()
        delivered = self._pipeline.delivered_count()
        with self._changed:
            self._changed.wait_for(lambda: self._thread is None or not self._has_work())
            self._next = BatchInfo(self._next.iteration if goes_on else 0, epoch)
            if goes_on:
                return
            self._pipeline.drop_feeds(self.names)
            self._wanted = self._fed = delivered
            self._has_ended, self._short_batch = False, None
            for source in sources if rewinds else ():
                source.rewind()

    def delivered_short_batch(self) -> bool:
        """Whether a source ran out of samples partway through the batch delivered last."""
        return self._short_batch == self._pipeline.delivered_count() - 1

    def state(self) -> dict[str, Any]:
        """Where the batch that is next to be delivered stands, for `restore`."""
        delivered = self._pipeline.delivered_count()
        with self._changed:
            waiting = self._fed - delivered
            where = self._fed_positions[-waiting] if waiting > 0 else self._next
            return {
                "epoch": where.epoch_idx,
                "iteration": where.iteration,
                "batch_size": self._batch_size,
                "has_ended": where.iteration > 0 and self.delivered_short_batch(),
            }

    def restore(self, state: Mapping[str, Any]) -> None:
        """Makes the sources go on from `state`. It is for a pipeline that has not run yet."""
        where, has_ended = _read_state(state, self._batch_size)
        for reference in self._sources:
            source = reference()
            if source is not None and not source.is_seekable and where != BatchInfo(0, 0):
                raise ArgumentError(
                    f"{source.label} cannot be resumed, since an iterable or a callable without "
                    "arguments keeps its own position; make 'source' a function of a SampleInfo, "
                    "a BatchInfo or the iteration, or use readers.dataset"
                )
        with self._changed:
            if self._wanted > 0 or self._has_ended:
                raise ArgumentError(
                    "the pipeline's Python sources have started, so they cannot be resumed; load "
                    "the checkpoint into a new pipeline, before its first batch"
                )
            self._next = where
            if has_ended:
                self._has_ended = True
                self._short_batch = self._fed - 1
                self._pipeline.feed_end(self.names)

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
        if self._thread is not None and self._thread is not threading.current_thread():
            self._thread.join(_CLOSING_SECONDS)

    def _has_work(self) -> bool:
        return self._fed < self._wanted and not self._has_ended and not self._is_closed

    def _run(self) -> None:
        _native.name_thread("stoker-feeder")
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._is_closed or self._has_work())
                if self._is_closed:
                    return
            try:
                self._feed_one(catching=BaseException)
            except ArgumentError:  # Nothing is accepted once the pipeline is closed.
                return

    def _feed_one(self, catching: type[BaseException]) -> None:
        batches: dict[str, _native.TensorList] = {}
        failure = None
        is_empty = is_last = False
        size = self._batch_size
        # Every source is called whatever the others do, so that they stay aligned.
        for reference in self._sources:
            if (source := reference()) is None:
                raise ArgumentError("the pipeline is closed")
            fetch = source.fetch
            if _native.is_traced():
                is_remote = not isinstance(source, Source) and source.server.worker_count > 0
                fetch = _tracing.in_span(fetch, source.label, awaits_workers=is_remote)
            try:
                lists, ran_out = fetch(self._pipeline, self.names, self._batch_size, self._next)
                batches.update(zip(source.names, lists, strict=True))
                if ran_out:
                    is_last, size = True, min(size, lists[0].size())
            except StopIteration:
                is_empty = is_last = True
            except catching as error:
                failure = failure or error
        if failure is None and not is_empty:
            if is_last:
                self._short_batch = self._fed
                # The other sources may have more, or be endless.
                batches = {name: _first(batch, size) for name, batch in batches.items()}
            try:
                self._pipeline.feed(
                    [(name, batches[name]) for name in self.names], _streams.DEFAULT
                )
            except Error as error:
                failure = error
        if failure is not None:
            self._pipeline.feed_error(self.names, failure)

        with self._changed:
            if failure is not None or not is_empty:
                self._fed += 1
                self._fed_positions.append(self._next)
                self._next = BatchInfo(self._next.iteration + 1, self._next.epoch_idx)
            if is_last:
                self._has_ended = True
                self._pipeline.feed_end(self.names)
            self._changed.notify_all()
