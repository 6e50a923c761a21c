"""Feeds a pipeline and takes its batches."""

import functools
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from .. import _options, _streams, _tensor_list
from .._errors import ArgumentError, forward_native_warnings
from .._graph import DataNode
from .._stats import BadSample
from .._tensor_list import TensorList
from .building import Building

_Result = TypeVar("_Result")


class Running(Building):
    #: How many batches `iter_setup` has been called for, and whether it has ended the epoch.
    _scheduled_count = 0
    _setup_has_ended = False

    @property
    def bad_samples(self) -> list[BadSample]:
        """The last 1,000 samples that were skipped or substituted in delivered batches."""
        recent = [] if self._built is None else self._built.bad_samples()[1]
        return [BadSample(*each) for each in recent]

    @property
    def bad_sample_count(self) -> int:
        """How many there were in all."""
        return 0 if self._built is None else self._built.bad_samples()[0]

    def run(self, /, cuda_stream: Any = None, **inputs: Any) -> tuple[TensorList, ...]:
        """The next batch of an endless stream, one list per output.

        If a sample is bad it raises `DataError`, unless `on_error` says otherwise, and the next
        call goes on with the next batch. Other keyword arguments are given to `feed_input` first.

        It does not wait for the GPU: sharing or copying an output there orders what is needed. With
        `cuda_stream`, whatever is queued on that stream from now on also starts after the outputs.
        """
        return self._deliver(cuda_stream, looks_ahead=True, inputs=inputs)

    def feed_input(
        self,
        data_node: DataNode | str,
        data: Any,
        layout: str | None = None,
        cuda_stream: Any = None,
        use_copy_kernel: bool = False,
    ) -> None:
        """Queues a batch for an `external_source`, given as its node or its name.

        Data on a GPU is read after what its library has queued for it, and after what is queued on
        `cuda_stream`. Without `no_copy`, it may be overwritten as soon as this returns.
        """
        built = self._build()
        name = data_node.name if isinstance(data_node, DataNode) else data_node
        if self._feeder is not None and name in self._feeder.names:
            raise ArgumentError(f"the input '{name}' has a 'source', so it cannot be fed")
        borrows = built.borrows(name)
        try:
            stream = _streams.handle("cuda_stream", cuda_stream)
            batch = _tensor_list.borrow(
                data, layout or None, None if cuda_stream is None else stream
            )
        except ArgumentError as error:
            raise ArgumentError(f"cannot feed the input '{name}': {error}") from None
        built.feed([(name, batch if borrows else built.copy_for(name, batch, stream))], stream)

    def iter_setup(self) -> None:
        """A subclass may call `feed_input` here, or raise `StopIteration` to end the epoch.

        It is called once for each batch, `prefetch_queue_depth - 1` batches ahead, by the thread
        that asks for batches. A `Loader` does not call it.
        """

    def reset(self) -> None:
        """Begins the next epoch of the Python sources or `iter_setup`, if they have ended one."""
        self._setup_has_ended = False
        if self._feeder is not None:
            self._feeder.reset()

    def _waiting(self, wait: Callable[[], _Result]) -> Callable[[], _Result]:
        """Every wait for a batch goes through this, since some Python code runs only then."""
        server = self._started and self._started.server
        if server is None or server.turns is None:
            return wait
        return functools.partial(server.turns.give, wait)

    def _prefetch(self) -> None:
        self._build().prefetch()
        self._schedule(self._depth)
        if self._feeder is not None:
            self._feeder.request()

    def _schedule(self, count: int) -> bool:
        """Calls `iter_setup` until `count` batches are under way. Returns whether any is."""
        delivered = self._build().delivered_count()
        self._scheduled_count = max(self._scheduled_count, delivered)
        while self._scheduled_count < delivered + count and not self._setup_has_ended:
            try:
                self.iter_setup()
            except StopIteration:
                self._setup_has_ended = True
            else:
                self._scheduled_count += 1
        return self._scheduled_count > delivered

    def _end_epoch(self) -> None:
        """Like `reset`, but also when the sources would end the epoch on their next call."""
        self._schedule(1)
        self._setup_has_ended = False
        if self._feeder is not None:
            self._feeder.request()
            self._feeder.reset(only_if_drained=True)
        if type(self).reset is not Running.reset:  # A subclass starts its own data over there.
            self.reset()

    def _delivered_short_batch(self) -> bool:
        return self._feeder is not None and self._feeder.delivered_short_batch()

    def _deliver(
        self, cuda_stream: Any, looks_ahead: bool, inputs: Mapping[str, Any]
    ) -> tuple[TensorList, ...]:
        if self._user == "Loader":
            raise ArgumentError(
                "run() would take a batch from the Loader that uses this pipeline; iterate over "
                "that, or make another pipeline"
            )
        stream = None if cuda_stream is None else _streams.handle("cuda_stream", cuda_stream)
        for name, data in inputs.items():
            self.feed_input(name, data, cuda_stream=cuda_stream)
        outputs = self._run(looks_ahead)[0]
        if stream is not None:
            for output in outputs:
                output._list.order_before(stream)
        return outputs

    def _run(self, looks_ahead: bool = True) -> tuple[tuple[TensorList, ...], int]:
        """The next batch, and how many of its samples are not an iterator's padding."""
        built = self._build()
        # Before the batch is taken, since a filter may turn a warning into an exception.
        forward_native_warnings()
        if not self._schedule(self._depth if looks_ahead else 1):
            raise StopIteration
        if self._feeder is not None:
            self._feeder.request()
        lists, valid_count = self._waiting(built.run)()
        outputs = tuple(map(_tensor_list.wrap, lists))
        if self._expected:
            _options.check_outputs(outputs, self._expected)
        return outputs, valid_count
