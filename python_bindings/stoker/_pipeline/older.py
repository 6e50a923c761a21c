"""The part of `Pipeline` that programs written for DALI's older API call."""

import contextlib
from typing import TYPE_CHECKING, Any

from .. import _absent, _graph, _native
from .._errors import ArgumentError
from .._tensor_list import TensorList
from .running import Running

if TYPE_CHECKING:
    from . import Pipeline


def _read_back(name: str, default: Any) -> Any:
    """A property for an argument that tunes DALI's executor."""

    def read(self: "Older") -> Any:
        value = self._tuning.get(name)
        return default if value is None else value

    return property(read, doc="As given to the constructor.")


class Older(Running):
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
        with self:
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

    def _check_api_type_scope(self, kind: Any) -> contextlib.AbstractContextManager[None]:
        """Programs that began as a copy of one of DALI's iterators put this around their calls."""
        return contextlib.nullcontext()

    def _for_each_output(self, argument: str) -> list[Any]:
        value = self._expected.get(argument)
        return list(value) if isinstance(value, list | tuple) else [value] * self.num_outputs
