"""What passes between a trainer and an actor."""

import importlib
import os
import pickle
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from .. import _arrays, _as_dali, _native, _plugins, jpeg_index
from .._errors import ArgumentError
from .._workers.jobs import ExternalNode, Report
from . import _cluster

#: A request for a batch, or its result. Ray carries arrays in shared memory, without pickling them.
Parcel = list[npt.NDArray[np.uint8]]


def to_parcel(parts: _native.TensorList) -> Parcel:
    return [np.asarray(parts.sample(index)) for index in range(parts.size())]


def from_parcel(parcel: Parcel) -> _native.TensorList:
    return _native.TensorList([_arrays.borrow(part) for part in parcel])


def own_version() -> str:
    """Without the DALI version that `install_as_dali` puts before it."""
    return str(importlib.import_module("stoker").__version__).rpartition("+stoker.")[2]


class Reply(NamedTuple):
    #: None or one. That of a batch that failed has its bad samples.
    results: Sequence[Parcel] = ()
    #: An error, packed so that it arrives whatever its class.
    failure: bytes | None = None
    warnings: Sequence[str] = ()

    def failed(self, error: BaseException) -> "Reply":
        return self._replace(failure=Report(error=error).dumps())

    def error(self) -> BaseException | None:
        return None if self.failure is None else Report.merge([(0, self.failure)]).error


@dataclass(frozen=True)
class Shipment:
    """A pipeline, with the state of the trainer's process that it depends on."""

    graph: bytes
    #: Pickled apart, since they can be unpickled only once the rest is in place.
    python_nodes: bytes
    num_threads: int
    plugins: list[tuple[str, bool]]
    is_dali: bool
    index_budget: int
    index_directory: str | None

    @staticmethod
    def pack(graph: bytes, nodes: Collection[ExternalNode], num_threads: int) -> "Shipment":
        index = jpeg_index.status()
        return Shipment(
            graph,
            _pickle_nodes(nodes),
            num_threads,
            _plugins.loaded(),
            _as_dali.is_installed(),
            index.memory_budget,
            None if index.directory is None else os.path.abspath(index.directory),
        )

    def unpack(self) -> tuple[_native.Definition, list[ExternalNode]]:
        """Also makes this process like the trainer's."""
        if self.is_dali:
            _as_dali.install_as_dali()
        _plugins.load_all(self.plugins)
        index = jpeg_index.status()
        if self.index_directory not in (None, index.directory and os.fspath(index.directory)):
            jpeg_index.configure(directory=self.index_directory)
        jpeg_index.configure(memory_budget=self.index_budget)

        definition = _native.Definition.deserialize_trusted(self.graph)
        given = definition.options
        definition.options = _native.Options(
            given.batch_size, self.num_threads, given.seed, 1, None, given.on_error
        )
        return definition, pickle.loads(self.python_nodes)


def _pickle_nodes(nodes: Collection[ExternalNode]) -> bytes:
    try:
        return bytes(_cluster.library().cloudpickle.dumps(list(nodes)))
    except Exception as error:
        labels = ", ".join(sorted(node.job.label for node in nodes))
        raise ArgumentError(
            f"{labels}: a pool's actors get a pickled copy of it, and pickling failed: {error}; "
            "open files, locks and connections on first use"
        ) from error
