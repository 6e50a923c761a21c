"""A pipeline's arguments, and the places for what is made from them."""

import inspect
import os
import threading
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from .. import _checkpoint, _native, _options
from .._feeder import Feeder
from .._graph import DataNode
from .._sources import Source
from .._worker_settings import Settings
from .._workers import setup

if TYPE_CHECKING:
    from .._workers.jobs import ExternalNode


class State:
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
    def prefetch_queue_depth(self) -> int:
        return self._depth

    @property
    def py_num_workers(self) -> int:
        return self._worker_settings.count

    @property
    def py_start_method(self) -> str:
        return self._worker_settings.start_method


ARGUMENTS = [name for name in inspect.signature(State).parameters if name != "hints"]
