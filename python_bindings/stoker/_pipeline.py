"""`Pipeline`: a graph with its options, and the executor and Python workers that run it."""

import functools
import inspect
import json
import os
import threading
import weakref
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, overload

from . import _checkpoint, _graph, _native, _options, _streams, _tensor_list
from ._errors import ArgumentError, forward_native_warnings
from ._feeder import Feeder
from ._graph import DataNode
from ._older_pipeline import OlderPipeline
from ._sources import Source
from ._stats import BadSample
from ._values import ScalarConstant
from ._workers import setup
from ._workers.jobs import ExternalNode
from ._workers.processes import Settings
from ._workers.server import Server
from .tensors import TensorList

_Result = TypeVar("_Result")


class Pipeline(OlderPipeline):
    """A graph of operators, and the threads that run it.

    Make one with `pipeline_def`, call operators inside `with pipe:` and give their results to
    `set_outputs`, or subclass it and override `define_graph`. The output depends on the graph, the
    data and the seed, and not on threads or prefetching.

    Args:
        batch_size: Samples in a batch.
        num_threads: Worker threads. By default, the CPUs that this process may use.
        device_id: The GPU, if the graph uses one. By default it is the current device of the thread
            that builds the pipeline. With `types.CPU_ONLY_DEVICE_ID`, using one is an error.
        seed: Decides sample order and random numbers. By default it is random.
        exec_pipelined: False is the same as `prefetch_queue_depth=1`.
        prefetch_queue_depth: Batches that are being made or are ready, ahead of `run`. By default
            2, or with `readers.dataset` 2 for each Python worker (at most 4 if a GPU is used).
        on_error: What a sample's `DataError` does. "raise" fails its batch, "skip" leaves the
            sample out, and "substitute" reads another in its place. See `bad_samples`.
        max_bad_samples: How many may be skipped or substituted before that is an error.
        checkpoint: Go on from what `checkpoint()` or an iterator's `checkpoints()` returned.
            Without `seed`, the pipeline takes the checkpoint's.
        py_num_workers: Processes that run `readers.dataset` and parallel `external_source`. With 0
            they run in this process.
        py_start_method: How those start: "fork", "forkserver" or "spawn".
        py_timeout: The seconds after which a worker that finishes no sample is an error, or None.
        output_dtype, output_ndim, output_layout: What the outputs must have, for all or for each.

    DALI's other arguments tune its executor, and are accepted and ignored.
    """

    __module__ = "stoker.pipeline"

    def __init__(
        self,
        batch_size: int | None = None,
        num_threads: int | None = None,
        device_id: int | None = None,
        seed: int | None = None,
        exec_pipelined: bool = True,
        prefetch_queue_depth: int | dict[str, int] | None = None,
        exec_async: bool = True,
        bytes_per_sample: int = 0,
        set_affinity: bool = False,
        max_streams: int | None = None,
        default_cuda_stream_priority: int | None = None,
        *,
        on_error: str = "raise",
        max_bad_samples: int = 1000,
        checkpoint: bytes | str | Mapping[str, Any] | None = None,
        py_num_workers: int = 1,
        py_start_method: str = "fork",
        py_timeout: float | None = 300.0,
        output_dtype: Any = None,
        output_ndim: Any = None,
        output_layout: Any = None,
        **hints: Any,
    ) -> None:
        _options.check_hints(hints, ARGUMENTS)
        self._batch_size = _options.count("batch_size", batch_size)
        self._num_threads = _options.count("num_threads", num_threads)
        self._device_id = _options.device_id(device_id)
        self._is_cpu_only = device_id == _options.CPU_ONLY_DEVICE_ID
        chosen = _options.seed(seed)
        self._seed = int.from_bytes(os.urandom(7), "little") if chosen is None else chosen
        self._seed_is_given = chosen is not None
        self._on_error = _options.on_error(on_error)
        self._max_bad_samples = _options.max_bad_samples(max_bad_samples)
        self._checkpoint = None if checkpoint is None else _checkpoint.parse(checkpoint)
        self._depth = _options.prefetch_depth(prefetch_queue_depth) if exec_pipelined else 1
        self._depth_is_given = prefetch_queue_depth is not None or not exec_pipelined
        self._worker_settings = Settings.checked(py_num_workers, py_start_method, py_timeout)
        expected = {"dtype": output_dtype, "ndim": output_ndim, "layout": output_layout}
        self._expected = {f"output_{k}": v for k, v in expected.items() if v is not None}
        self._tuning = hints | {
            "default_cuda_stream_priority": default_cuda_stream_priority,
            "exec_async": exec_async,
            "exec_pipelined": exec_pipelined,
            "exec_separated": isinstance(prefetch_queue_depth, Mapping),
            "max_streams": max_streams,
            "set_affinity": set_affinity,
        }

        self._nodes: list[DataNode] = []  # Every call made in its scope, used or not.
        self._definition: _native.Definition | None = None
        self._sources: frozenset[Source | ExternalNode] = frozenset()
        self._started: setup.Started | None = None
        self._building = threading.RLock()  # A subclass's `define_graph` runs while it is held.
        self._built: _native.Pipeline | None = None
        self._feeder: Feeder | None = None
        self._is_closed = False
        self._user: str | None = None  # The kind of object that iterates over it.

    @property
    def batch_size(self) -> int | None:
        return self._batch_size

    @property
    def max_batch_size(self) -> int | None:
        return self._batch_size

    @property
    def num_threads(self) -> int:
        return self._num_threads or _native.available_cpus()

    @property
    def device_id(self) -> int | None:
        """The GPU that was asked for, or else the one that the built pipeline uses."""
        if self._device_id is None and self._built is not None:
            return self._built.gpu_index()
        return self._device_id

    @property
    def seed(self) -> int:
        """The seed in use. If none was given, it is random, or that of a loaded checkpoint."""
        return self._seed if self._built is None else self._built.seed()

    @property
    def bad_samples(self) -> list[BadSample]:
        """The last 1,000 samples that were skipped or substituted in delivered batches."""
        return (
            [] if self._built is None else list(map(BadSample._make, self._built.bad_samples()[1]))
        )

    @property
    def bad_sample_count(self) -> int:
        """How many there were in all."""
        return 0 if self._built is None else self._built.bad_samples()[0]

    @property
    def prefetch_queue_depth(self) -> int:
        return self._depth

    @property
    def py_num_workers(self) -> int:
        return self._worker_settings.count

    @property
    def py_start_method(self) -> str:
        return self._worker_settings.start_method

    @staticmethod
    def current() -> "Pipeline | None":
        """The pipeline whose graph this thread is defining."""
        return _graph.scopes.pipelines[-1] if _graph.scopes.pipelines else None

    def __enter__(self) -> "Pipeline":
        _graph.scopes.pipelines.append(self)
        return self

    def __exit__(self, *_: object) -> None:
        _graph.scopes.pipelines.pop()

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

    def reset(self) -> None:
        """Begins the next epoch of the Python sources or `iter_setup`, if they have ended one."""
        self._setup_has_ended = False
        if self._feeder is not None:
            self._feeder.reset()

    def checkpoint(self, filename: str | os.PathLike[str] | None = None) -> bytes:
        """Where the batches that were delivered end, for a new pipeline's `checkpoint` argument.

        It is a short JSON text. With `filename` it is also saved.
        """
        data = json.dumps(_checkpoint.save(self._build(), self._feeder)).encode()
        if filename is not None:
            with open(filename, "wb") as file:
                file.write(data)
        return data

    @overload
    def reader_meta(self, name: str) -> dict[str, int]: ...
    @overload
    def reader_meta(self, name: None = None) -> dict[str, dict[str, int]]: ...
    def reader_meta(self, name: str | None = None) -> Any:
        """The size and sharding of the reader called `name`, or of each named reader."""
        built = self._build()
        if name is not None:
            return built.describe_reader(name)
        # A dataset without a name is given one that begins so.
        names = [name for name in built.reader_names() if name and not name.startswith("__")]
        return {name: built.describe_reader(name) for name in names}

    @overload
    def epoch_size(self, name: str) -> int: ...
    @overload
    def epoch_size(self, name: None = None) -> dict[str, int]: ...
    def epoch_size(self, name: str | None = None) -> Any:
        """The samples in an epoch of the reader called `name`, or of each named reader.

        It counts all shards, and the padding that `pad_last_batch` adds to make them equal.
        """
        if name is not None:
            return self.reader_meta(name)["epoch_size_padded"]
        return {name: meta["epoch_size_padded"] for name, meta in self.reader_meta().items()}

    def class_names(self, name: str | None = None) -> list[str]:
        """The name of each label of the reader called `name`, or of the first that has names."""
        return self._build().class_names(name or "")

    def serialize(
        self,
        define_graph: Callable[[], Any] | None = None,
        filename: str | os.PathLike[str] | None = None,
    ) -> bytes:
        """The graph and its options, which Python and C++ can load. Also saved, with `filename`.

        Python sources are not included: the loaded pipeline is fed through their names.
        `define_graph` is as for `build`.
        """
        self._define(define_graph)
        for source in self._sources:
            if isinstance(source, ExternalNode):
                raise ArgumentError(
                    f"{source.job.label}: Python code cannot be serialized; use an external_source "
                    "with a 'name' in its place, and feed the loaded pipeline with feed_input"
                )
            if source.names[0].startswith("__"):
                raise ArgumentError(
                    f"{source.label}: a Python source cannot be serialized; give the node a "
                    "'name', and feed the loaded pipeline with feed_input"
                )
        data = self._defined().serialize()
        if filename is not None:
            with open(filename, "wb") as file:
                file.write(data)
        return data

    @classmethod
    def deserialize(
        cls,
        serialized_pipeline: bytes | None = None,
        filename: str | os.PathLike[str] | None = None,
        **arguments: Any,
    ) -> "Pipeline":
        """Loads what `serialize` made. Keyword arguments replace the stored options."""
        data = serialized_pipeline
        if filename is not None and data is None:
            with open(filename, "rb") as file:
                data = file.read()
        elif filename is not None or not isinstance(data, bytes | bytearray | memoryview):
            raise ArgumentError("give either the bytes from serialize(), or 'filename'")
        try:
            definition = _native.Definition.deserialize(bytes(data))
        except ArgumentError as error:
            raise ArgumentError(f"{filename}: {error}" if filename else str(error)) from None
        stored = definition.options
        options: dict[str, Any] = {
            "batch_size": stored.batch_size,
            "num_threads": stored.num_threads or None,
            "device_id": stored.device_id,
            "seed": stored.seed,
            "prefetch_queue_depth": stored.prefetch_queue_depth,
            "on_error": stored.on_error,
            "max_bad_samples": stored.max_bad_samples,
        }
        pipeline = cls(**options | {k: v for k, v in arguments.items() if v is not None})
        pipeline._definition = definition
        return pipeline

    def close(self) -> None:
        """Stops the threads and frees the memory that no output holds.

        Dropping the pipeline or leaving the interpreter does the same. Outputs stay valid.
        """
        self._is_closed = True
        _close(self._built, self._feeder, self._started and self._started.server)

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

    def _end_epoch(self) -> None:
        """Like `reset`, but also when the sources would end the epoch on their next call."""
        self._schedule(1)
        self._setup_has_ended = False
        if self._feeder is not None:
            self._feeder.request()
            self._feeder.reset(only_if_drained=True)
        if type(self).reset is not Pipeline.reset:  # A subclass starts its own data over there.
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


ARGUMENTS = [name for name in inspect.signature(Pipeline).parameters if name != "hints"]


def _close(built: _native.Pipeline | None, feeder: Feeder | None, server: Server | None) -> None:
    if built is not None:
        if built.is_inherited():
            return
        built.close()
    # Before the feeder, which may be waiting for a worker.
    if server is not None:
        server.close()
    if feeder is not None:
        feeder.close()
