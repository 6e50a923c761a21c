"""Defines a pipeline's graph, starts the executor and the Python workers, and stops them."""

import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, cast

from .. import _checkpoint, _graph, _native
from .._errors import ArgumentError, forward_native_warnings
from .._feeder import Feeder
from .._values import ScalarConstant
from .._workers import setup
from .state import State

if TYPE_CHECKING:
    from .._workers.server import Server
    from . import Pipeline

_Self = TypeVar("_Self", bound="Building")


class Building(State):
    _is_defining = False

    @staticmethod
    def current() -> "Pipeline | None":
        """The pipeline whose graph this thread is defining."""
        return _graph.scopes.pipelines[-1] if _graph.scopes.pipelines else None

    def __enter__(self: _Self) -> _Self:
        _graph.scopes.pipelines.append(cast("Pipeline", self))
        return self

    def __exit__(self, *_: object) -> None:
        _graph.scopes.pipelines.pop()

    def define_graph(self) -> Any:
        """A subclass may return its outputs from this, in place of calling `set_outputs`."""
        raise ArgumentError(
            "the pipeline has no outputs; call set_outputs first, or override define_graph"
        )

    def set_outputs(self, *outputs: Any) -> None:
        """Says what `run` returns. Numbers and arrays become constants."""
        if self._built is not None:
            raise ArgumentError("the pipeline is built, so its outputs cannot change")
        if self._started is not None:
            raise ArgumentError("the pipeline's workers have started, so its outputs cannot change")
        nodes = []
        for index, output in enumerate(outputs):
            try:
                nodes.append(_graph.as_node(output))
            except ArgumentError as error:
                if isinstance(output, int | float | ScalarConstant):
                    raise ArgumentError(f"output {index}: {error}") from None
                raise ArgumentError(
                    f"output {index} must be a node, a number or an array, not {output!r:.80}; "
                    "unpack a list with *nodes, or a dict with *nodes.values()"
                ) from None
        calls = {node: node._node.before_transfers() for node in self._nodes}
        roots = [*nodes, *(node for node, call in calls.items() if call.is_preserved())]
        self._sources = frozenset().union(*(node._sources for node in roots))
        self._definition = _native.Definition([node._node for node in nodes], [*calls.values()])
        if not self._depth_is_given:
            uses_gpu = self._definition.uses_gpu()
            self._depth = setup.default_depth(self._sources, self.py_num_workers, uses_gpu)

    def start_py_workers(self) -> None:
        """Starts the worker processes before `build` would, such as before CUDA or JAX is used."""
        if self._is_closed:
            raise ArgumentError("the pipeline is closed")
        with self._building:
            self._start_workers()

    def build(self, define_graph: Callable[[], Any] | None = None) -> None:
        """Validates the graph and opens its datasets. The other methods call it if need be.

        `define_graph` takes the place of the method of that name.
        """
        if define_graph is not None:
            self._define(define_graph)
        self._make_once()

    def close(self) -> None:
        """Stops the threads and frees the memory that no output holds.

        Dropping the pipeline or leaving the interpreter does the same. Outputs stay valid.
        """
        self._is_closed = True
        _close(self._built, self._feeder, self._started and self._started.server)

    def _define(self, define_graph: Callable[[], Any] | None = None) -> None:
        """Sets the outputs from a function or from the method, unless they are set."""
        if not (define_graph is None or callable(define_graph)):
            raise ArgumentError(f"'define_graph' must be a function, not {define_graph!r:.80}")
        if self._definition is not None:
            if define_graph is not None:
                raise ArgumentError("the pipeline has outputs already; leave 'define_graph' out")
            return
        if self._is_defining:
            raise ArgumentError(
                "the pipeline cannot be built, fed or asked about its readers from within "
                "define_graph; do that after it has returned"
            )
        self._is_defining = True
        _graph.scopes.pipelines.append(cast("Pipeline", self))
        try:
            outputs = (define_graph or self.define_graph)()
            if outputs is not None:
                self.set_outputs(*(outputs if isinstance(outputs, list | tuple) else [outputs]))
            elif self._definition is None:
                raise ArgumentError("define_graph returned nothing; return the output nodes")
        finally:
            _graph.scopes.pipelines.pop()
            self._is_defining = False

    def _defined(self) -> _native.Definition:
        self._define()
        assert self._definition is not None
        if self._batch_size is None:
            raise ArgumentError("the pipeline needs a 'batch_size'")
        if self._is_cpu_only and self._definition.uses_gpu():
            raise ArgumentError(
                "the graph uses the GPU, but 'device_id' is CPU_ONLY_DEVICE_ID; give a GPU's "
                "index, or None for the current one"
            )
        self._definition.options = _native.Options(
            self._batch_size,
            self._num_threads or 0,
            self.seed,
            self._depth,
            self._device_id,
            self._on_error,
            self._max_bad_samples,
        )
        return self._definition

    def _build(self) -> _native.Pipeline:
        if self._built is None:
            self.build()  # A subclass may override it.
        return self._make_once()

    def _make_once(self) -> _native.Pipeline:
        if self._is_closed:
            raise ArgumentError("the pipeline is closed")
        if self._built is None:
            # One thread may feed while another runs, and either may be the first to get here.
            with self._building:
                self._built = self._built or self._make()
            forward_native_warnings()
        return self._built

    def _start_workers(self) -> setup.Started:
        if self._started is None:
            batch_size = self._defined().options.batch_size
            self._started = setup.start(self._sources, self._worker_settings, batch_size)
            weakref.finalize(self, _close, None, None, self._started.server)
        return self._started

    def _make(self) -> _native.Pipeline:
        definition = self._defined()
        server, sources = self._start_workers()
        built = feeder = None
        try:
            built = definition.build(self._seed_is_given)
            if sources:
                # Nothing else may draw random numbers while seeded code in this process does.
                depth = 1 if server is not None and server.turns is not None else self._depth
                feeder = Feeder(built, sources, definition.options.batch_size, depth)
            if self._checkpoint is not None:
                _checkpoint.restore(built, feeder, self._checkpoint)
            if server is not None:
                server.serve(built)
        except BaseException:
            self._started = None
            _close(built, feeder, server)
            raise
        self._feeder = feeder
        weakref.finalize(self, _close, built, feeder, server)
        self._nodes.clear()
        return built


def _close(built: _native.Pipeline | None, feeder: Feeder | None, server: "Server | None") -> None:
    if built is not None:
        if built.is_inherited():
            return
        built.close()
    # Before the feeder, which may be waiting for a worker.
    if server is not None:
        server.close()
    if feeder is not None:
        feeder.close()
