"""`fn.readers.dataset`."""

import dataclasses
import inspect
import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt

from .. import _graph, _native, _operator_functions, _options
from .._errors import ArgumentError, DataError, Error, calling_line
from .._worker_settings import Settings
from .jobs import ExternalNode, Job, Report, Task
from .processes import WATCH_SECONDS, Processes
from .samples import Structure

_OPERATOR = "_readers.dataset"
# How many bad samples may come before the one that shows the structure.
_PROBED_SAMPLES = 64
_numbers = itertools.count()


@dataclass(eq=False)
class DatasetJob(Job):
    dataset: Any

    def run(self, task: Task, out: _native.SharedBatch) -> Report:
        if not self.seeds_generators and (samples := self._all_at_once(task.indices)) is not None:
            return self.map_samples(task, out, lambda _: next(samples))
        return self.map_samples(task, out, self.dataset.__getitem__)

    def _all_at_once(self, indices: Sequence[int]) -> Any:
        """PyTorch's protocol for datasets that are quicker by the batch."""
        if not callable(read := getattr(self.dataset, "__getitems__", None)):
            return None
        try:
            samples = read(list(indices))
        except Exception:  # Reading them one by one finds which is at fault.
            return None
        return iter(samples) if type(samples) is list and len(samples) == len(indices) else None


class _Probe(DatasetJob):
    """Finds the structure of the first good sample."""

    def run(self, task: Task, out: _native.SharedBatch) -> Report:
        for index in task.indices:
            try:
                return Report(value=Structure.of(self.dataset[index]))
            except DataError as error:
                last = str(error)
            except Exception as error:
                return Report(error=self.failed(error, index))
        message = f"the first {len(task.indices)} samples are all bad, the last with: {last}"
        return Report(error=DataError(f"{self.label}: {message}; give 'num_outputs' or 'keys'"))


def dataset(
    dataset: Any,
    /,
    num_outputs: int | None = None,
    *,
    keys: str | Iterable[Any] | None = None,
    labels: Any = None,
    fingerprint: str | None = None,
    seed_generators: bool = True,
    **arguments: Any,
) -> Any:
    """Reads anything that has `len()` and `[index]`, in the pipeline's Python workers.

    Arrays, tensors, numbers, lists of numbers, bytes and PIL images become tensors. Other values
    are pickled, for a `Loader` field whose name begins with an underscore. Raising
    `stoker.DataError` marks a bad sample. Any other exception fails its batch.

    Without `num_outputs` or `keys`, the first sample is read at once to see what it is: a tuple
    gives a list of nodes, a dict a dict of nodes, and anything else one node.

    Args:
        dataset: Such as a list, a `torch.utils.data.Dataset` or a Hugging Face dataset.
        num_outputs: Samples are tuples or lists of this length. With 1, a sample is the output.
        keys: Samples are dicts, and a node is returned for each of these keys, in a list. One
            string gives one node.
        labels: Each sample's class, for `balance_classes`. By default they are the dataset's
            `targets` or `labels`.
        fingerprint: Names this version of the data. A checkpoint is refused if this or the length
            differs.
        seed_generators: Seed `random`, `numpy.random` and PyTorch before each sample.
    """
    label = f"readers.dataset ({calling_line()})"
    try:
        size = _size(dataset)
        structure = _declared_structure(num_outputs, keys)
        if arguments.get("balance_classes"):
            arguments["labels"] = _classes(dataset, labels)
        elif labels is not None:
            raise ArgumentError("'labels' has no effect without 'balance_classes'; give both")
    except ArgumentError as error:
        raise ArgumentError(f"{label}: {error}") from None

    is_keyed = structure is None
    if structure is None:
        structure = _probe(_Probe(label, Structure(), True, dataset), min(size, _PROBED_SAMPLES))
    if not 1 <= structure.output_count <= _options.MOST_OUTPUTS:
        raise ArgumentError(
            f"{label}: a sample must have from 1 to {_options.MOST_OUTPUTS} outputs, not "
            f"{structure.output_count}; with num_outputs=1 a list is one output"
        )
    arguments["name"] = arguments.get("name") or f"__dataset_{next(_numbers)}"
    arguments.update(_size=size, num_outputs=structure.output_count, fingerprint=fingerprint)
    nodes = _graph.call(_OPERATOR, [], arguments)
    job = DatasetJob(label, structure, bool(seed_generators), dataset)
    sources = frozenset([ExternalNode(nodes[0].name, job, may_use_workers=True, size=size)])
    for node in nodes:
        node._sources = sources
    if is_keyed and structure.keys is not None:
        return dict(zip(structure.keys, nodes, strict=True))
    return nodes[0] if structure.count is None or isinstance(keys, str) else nodes


def _size(dataset: Any) -> int:
    kinds = [kind.__name__ for kind in type(dataset).__mro__]
    if isinstance(dataset, str | bytes | type) or hasattr(dataset, "__fspath__"):
        raise ArgumentError(f"expected a dataset object, but got {dataset!r:.80}")
    if "IterableDataset" in kinds or not all(
        hasattr(dataset, name) for name in ("__len__", "__getitem__")
    ):
        raise ArgumentError(
            f"a {kinds[0]} is not a dataset with len() and [index]; read an iterable with "
            "external_source(parallel=True)"
        )
    if isinstance(dataset, Mapping) and len(dataset) > 0 and 0 not in dataset:
        raise ArgumentError(
            f"a {kinds[0]} with the keys {list(dataset)[:8]!r:.200} is not indexed by number; give "
            "one of its values, or a list of samples"
        )
    if (size := len(dataset)) == 0:
        raise ArgumentError("the dataset is empty")
    return size


def _declared_structure(num_outputs: Any, keys: Any) -> Structure | None:
    if keys is not None:
        if num_outputs is not None:
            raise ArgumentError("give 'num_outputs' or 'keys', not both")
        if not isinstance(keys, Iterable) or isinstance(keys, set | frozenset):
            raise ArgumentError(f"'keys' must be a string or a list, not {keys!r:.80}")
        keys = (keys,) if isinstance(keys, str) else tuple(keys)
        return Structure(len(keys), keys)
    if num_outputs is None:
        return None
    count = _options.integer("num_outputs", num_outputs)
    return Structure(None if count == 1 else count)


def _classes(dataset: Any, labels: Any) -> npt.NDArray[np.int64]:
    for name in ("targets", "labels"):
        if labels is None:
            labels = getattr(dataset, name, None)
    if labels is None:
        raise ArgumentError(
            f"'balance_classes' needs each sample's class, and a {type(dataset).__name__} has no "
            "'targets' or 'labels'; give 'labels', or 'sample_weights'"
        )
    try:
        values = np.asarray(labels)
        return np.unique(values, return_inverse=True)[1].astype(np.int64).reshape(values.shape)
    except (TypeError, ValueError) as error:
        raise ArgumentError(f"the labels must be one number or string a sample: {error}") from None


def _probe(job: _Probe, count: int) -> Structure:
    """It runs in a worker of its own, since a dataset may open files that forks must not share."""
    pipelines = _graph.scopes.pipelines
    settings = pipelines[-1]._worker_settings if pipelines else Settings()
    task = Task(range(count), [0] * count)
    if settings.count == 0 or type(job.dataset) in (list, tuple, range, np.ndarray):
        report = job.run_here(task, _native.SharedBatch(-1))
    else:
        processes = Processes([job], dataclasses.replace(settings, count=1))
        try:
            processes.pool.submit(0, 0, 0, task.indices, task.seeds, 1, None)
            while not (results := processes.pool.collect(WATCH_SECONDS)):
                if (fault := processes.fault()) is not None:
                    raise Error(fault)
        finally:
            processes.close()
        report = Report.merge(results[0].messages())
    if report.error is not None:
        raise report.error
    assert isinstance(report.value, Structure)
    return report.value


def document_reader_arguments(reader: Callable[..., Any]) -> None:
    """Ends its docstring with the arguments that all readers have."""
    schema = _native.describe_operator(_OPERATOR)
    own = {"_size", "_class_names", *inspect.signature(dataset).parameters}
    schema["arguments"] = [item for item in schema["arguments"] if item["name"] not in own]
    shared = _operator_functions.graph_function(schema).__doc__ or ""
    reader.__doc__ = inspect.cleandoc(reader.__doc__ or "") + shared.partition("Args:")[2]


document_reader_arguments(dataset)
