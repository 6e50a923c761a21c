"""Calls a pipeline's Python sources, so that its worker threads never have to."""

import threading
import weakref
from collections.abc import Iterable

from . import _native, _streams
from ._errors import ArgumentError, Error
from ._sources import BatchInfo, Source

# A source that is stuck must not hold up the interpreter's exit for longer.
_CLOSING_SECONDS = 2.0


def _first(batch: _native.TensorList, count: int) -> _native.TensorList:
    return _native.TensorList([batch.sample(index) for index in range(min(count, batch.size()))])


class Feeder:
    """Feeds batches, errors and the ends of epochs to the executor, which delivers them in order.

    It holds no reference to the Python pipeline, so that dropping the pipeline can stop it. Nor
    does it own the sources, since one may be a method of the object that holds the pipeline.
    """

    def __init__(
        self, pipeline: _native.Pipeline, sources: Iterable[Source], batch_size: int, depth: int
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
        self._has_ended = False
        self._is_closed = False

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

    def delivered_short_batch(self) -> bool:
        """Whether a source ran out of samples partway through the batch delivered last."""
        return self._short_batch == self._pipeline.delivered_count() - 1

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
        if self._thread is not None and self._thread is not threading.current_thread():
            self._thread.join(_CLOSING_SECONDS)

    def _has_work(self) -> bool:
        return self._fed < self._wanted and not self._has_ended and not self._is_closed

    def _run(self) -> None:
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
            try:
                lists, ran_out = source.fetch(
                    self._pipeline, self.names, self._batch_size, self._next
                )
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
                self._next = BatchInfo(self._next.iteration + 1, self._next.epoch_idx)
            if is_last:
                self._has_ended = True
                self._pipeline.feed_end(self.names)
            self._changed.notify_all()
