"""The part of `Pipeline` that programs written for DALI's older API subclass and call."""

import contextlib
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, cast

from . import _absent, _graph, _native
from ._errors import ArgumentError
from ._feeder import Feeder
from .tensors import TensorList

if TYPE_CHECKING:
    from ._pipeline import Pipeline


def _read_back(name: str, default: Any) -> Any:
    """A property for an argument that tunes DALI's executor."""

    def read(self: "OlderPipeline") -> Any:
        value = self._tuning.get(name)
        return default if value is None else value

    return property(read, doc="As given to the constructor.")


class OlderPipeline:
    """A base of `Pipeline`, and of nothing else."""

    _batch_size: int | None
    _built: _native.Pipeline | None
    _checkpoint: dict[str, Any] | None
    _definition: _native.Definition | None
    _depth: int
    _expected: dict[str, Any]
    _feeder: Feeder | None
    _tuning: dict[str, Any]

    _is_defining = False
    #: How many batches `iter_setup` has been called for, and whether it has ended the epoch.
    _scheduled_count = 0
    _setup_has_ended = False

    if TYPE_CHECKING:

        def set_outputs(self, *outputs: Any) -> None: ...
        def _build(self) -> _native.Pipeline: ...
        def _prefetch(self) -> None: ...
        def _deliver(
            self, cuda_stream: Any, looks_ahead: bool, inputs: Mapping[str, Any]
        ) -> tuple[TensorList, ...]: ...

    def define_graph(self) -> Any:
        """A subclass may return its outputs from this, in place of calling `set_outputs`."""
        raise ArgumentError(
            "the pipeline has no outputs; call set_outputs first, or override define_graph"
        )

    def iter_setup(self) -> None:
        """A subclass may call `feed_input` here, or raise `StopIteration` to end the epoch.

        It is called once for each batch, `prefetch_queue_depth - 1` batches ahead, by the thread
        that asks for batches. A `Loader` does not call it.
        """

    @staticmethod
    def push_current(pipeline: "Pipeline") -> "Pipeline | None":
        """Begins `with pipeline:`, and returns the pipeline that was current."""
        stack = _graph.scopes.pipelines
        stack.append(pipeline)
        return stack[-2] if len(stack) > 1 else None

    @staticmethod
    def pop_current() -> None:
        """Undoes the last `push_current`."""
        if not _graph.scopes.pipelines:
            raise ArgumentError("no pipeline is current; call push_current first")
        _graph.scopes.pipelines.pop()

    def add_sink(self, edge: _graph.DataNode) -> None:
        """Has `edge` computed even if no output needs it. Call it before the outputs are set."""
        if self._definition is not None:
            raise ArgumentError("the pipeline's outputs are set already; call add_sink before that")
        with cast("Pipeline", self):
            _graph.call("copy", [edge], {"preserve": True})

    def deserialize_and_build(self, serialized_pipeline: bytes) -> None:
        """Takes the graph that `serialize` gave, and builds it with this pipeline's options."""
        if self._definition is not None:
            raise ArgumentError("the pipeline has a graph already; use Pipeline.deserialize")
        if not isinstance(serialized_pipeline, bytes | bytearray | memoryview):
            raise ArgumentError("give the bytes from serialize()")
        self._definition = _native.Definition.deserialize(bytes(serialized_pipeline))
        self._batch_size = self._batch_size or self._definition.options.batch_size
        self._build()

    def schedule_run(self) -> None:
        """Starts on the next `prefetch_queue_depth` batches, without waiting for any."""
        self._prefetch()

    def share_outputs(self, cuda_stream: Any = None) -> tuple[TensorList, ...]:
        """Like `run`, but `iter_setup` is called only if no batch is scheduled."""
        return self._deliver(cuda_stream, looks_ahead=False, inputs={})

    def release_outputs(self) -> None:
        """Does nothing, since an output's memory is reused once nothing holds it."""

    def outputs(self, cuda_stream: Any = None) -> tuple[TensorList, ...]:
        """The same as `share_outputs`."""
        return self.share_outputs(cuda_stream)

    def empty(self) -> bool:
        """Whether every batch that was scheduled has been handed over."""
        if self._built is None or self._scheduled_count <= self._built.delivered_count():
            return True
        return self._feeder is not None and self._feeder.is_drained()

    def enable_api_check(self, enable: bool) -> None:
        """Does nothing, since `run` may be mixed with the scheduling methods."""

    @property
    def num_outputs(self) -> int:
        self._define()
        assert self._definition is not None
        return self._definition.output_count()

    def output_dtype(self) -> list[Any]:
        """For each output, the constructor's argument of this name, or None."""
        return self._for_each_output("output_dtype")

    def output_ndim(self) -> list[Any]:
        """For each output, the constructor's argument of this name, or None."""
        return self._for_each_output("output_ndim")

    @property
    def is_restored_from_checkpoint(self) -> bool:
        return self._checkpoint is not None

    @property
    def cpu_queue_size(self) -> int:
        """The same as `prefetch_queue_depth`."""
        return self._depth

    gpu_queue_size = cpu_queue_size

    concurrency = _read_back("concurrency", None)
    default_cuda_stream_priority = _read_back("default_cuda_stream_priority", 0)
    enable_memory_stats = _read_back("enable_memory_stats", False)
    exec_async = _read_back("exec_async", True)
    exec_dynamic = _read_back("exec_dynamic", True)
    exec_pipelined = _read_back("exec_pipelined", True)
    exec_separated = _read_back("exec_separated", False)
    max_streams = _read_back("max_streams", -1)
    set_affinity = _read_back("set_affinity", False)
    stream_policy = _read_back("stream_policy", None)

    executor_statistics = _absent.Attribute("Pipeline.executor_statistics")
    external_source_shm_statistics = _absent.Attribute("Pipeline.external_source_shm_statistics")
    input_feed_count = _absent.Attribute("Pipeline.input_feed_count")
    output_stream = _absent.Attribute("Pipeline.output_stream")
    save_graph_to_dot_file = _absent.Attribute("Pipeline.save_graph_to_dot_file")

    def _check_api_type_scope(self, kind: Any) -> contextlib.AbstractContextManager[None]:
        """Programs that began as a copy of one of DALI's iterators put this around their calls."""
        return contextlib.nullcontext()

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
        self.push_current(cast("Pipeline", self))
        try:
            outputs = (define_graph or self.define_graph)()
            if outputs is not None:
                self.set_outputs(*(outputs if isinstance(outputs, list | tuple) else [outputs]))
            elif self._definition is None:
                raise ArgumentError("define_graph returned nothing; return the output nodes")
        finally:
            self.pop_current()
            self._is_defining = False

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

    def _for_each_output(self, argument: str) -> list[Any]:
        value = self._expected.get(argument)
        return list(value) if isinstance(value, list | tuple) else [value] * self.num_outputs
