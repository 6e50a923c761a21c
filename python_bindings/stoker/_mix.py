"""`fn.readers.mix`."""

import bisect
import functools
import itertools
from dataclasses import dataclass
from typing import Any

from . import _graph, _native, _operator_functions
from ._errors import ArgumentError, calling_line
from ._graph import DataNode
from ._workers.jobs import ExternalNode, Job, Report, Task

_numbers = itertools.count()


@dataclass(eq=False)
class _MixJob(Job):
    """Passes each sample on to the job of the dataset that it is from."""

    jobs: list[Job]
    #: Each dataset's first index, and then the size.
    starts: list[int]

    def run(self, task: Task, out: _native.SharedBatch) -> Report:
        bad_samples: list[tuple[int, str]] = []
        sources: list[bytes] = []
        first = 0
        source_of = functools.partial(bisect.bisect, self.starts[1:])
        for source, run in itertools.groupby(task.indices, source_of):
            indices = [index - self.starts[source] for index in run]
            part = Task(indices, task.seeds[first : first + len(indices)])
            report = self.jobs[source].run(part, out)
            if report.error is not None:
                return report
            bad_samples += [(first + place, reason) for place, reason in report.bad_samples]
            sources += report.sources
            first += len(indices)
        are_all_known = len(sources) + len(bad_samples) == first
        return Report(bad_samples, sources=sources if are_all_known else [])


@functools.wraps(_operator_functions.graph_function(_native.describe_operator("readers.mix")))
def mix(*sources: Any, **arguments: Any) -> Any:
    label = f"readers.mix ({calling_line()})"
    try:
        outputs = _outputs_of_each(sources)
    except ArgumentError as error:
        raise ArgumentError(f"{label}: {error}") from None
    arguments.setdefault("num_outputs", len(outputs[0]))
    inputs = [node for nodes in outputs for node in nodes]
    if datasets := [dataset for nodes in outputs for dataset in _datasets_of(nodes[0])]:
        nodes = _mix_datasets(label, datasets, inputs, arguments)
    else:
        nodes = _graph.call("readers.mix", inputs, arguments)
    if isinstance(sources[0], dict):
        return dict(zip(sources[0], nodes, strict=True))
    return nodes[0] if isinstance(sources[0], DataNode) and len(nodes) == 1 else nodes


def _outputs_of_each(sources: tuple[Any, ...]) -> list[list[DataNode]]:
    if not sources:
        raise ArgumentError("give at least one reader's outputs")
    outputs: list[list[DataNode]] = []
    for number, source in enumerate(sources):
        nodes = [source]
        if isinstance(source, dict | list | tuple):
            nodes = list(source.values() if isinstance(source, dict) else source)
        if not nodes or not all(isinstance(node, DataNode) for node in nodes):
            raise ArgumentError(
                f"source {number} is {source!r:.80}; give what each reader returned, as separate "
                "arguments"
            )
        outputs.append(nodes)
        if len(nodes) != len(outputs[0]):
            raise ArgumentError(
                f"source {number} has {len(nodes)} outputs, but the first has {len(outputs[0])}; "
                "mix readers of one kind, and give all of their outputs"
            )
    keys = [list(source) for source in sources if isinstance(source, dict)]
    if other := next((own for own in keys if own != keys[0]), None):
        raise ArgumentError(
            f"one source has the keys {keys[0]}, and another {other}; give each reader 'keys', in "
            "matching order"
        )
    return outputs


def _datasets_of(node: DataNode) -> list[ExternalNode]:
    return [s for s in node._sources if isinstance(s, ExternalNode) and s.size is not None]


def _mix_datasets(
    label: str, datasets: list[ExternalNode], inputs: list[DataNode], arguments: dict[str, Any]
) -> list[DataNode]:
    """One external reader takes their place. Building it fails unless each source is a dataset."""
    arguments["name"] = arguments.get("name") or f"__mix_{next(_numbers)}"
    nodes = _graph.call("_readers.mix", inputs, arguments)
    jobs = [dataset.job for dataset in datasets]
    starts = [0, *itertools.accumulate(dataset.size or 0 for dataset in datasets)]
    seeds_generators = any(job.seeds_generators for job in jobs)
    job = _MixJob(label, jobs[0].structure, seeds_generators, jobs, starts)
    may_use_workers = any(dataset.may_use_workers for dataset in datasets)
    sources = frozenset([ExternalNode(nodes[0].name, job, may_use_workers, size=starts[-1])])
    for node in nodes:
        node._sources = sources
    return nodes
