"""Answers the executor's requests with what a job has made."""

from collections.abc import Callable

from .. import _native, _objects, _tracing
from .._errors import Error
from .jobs import ExternalNode, Report, Task

Outcome = tuple[list[_native.TensorList], Report]


def finish(label: str, outputs: Callable[[], list[_native.TensorList]], report: Report) -> Outcome:
    """Gets the outputs of a task that has run, which fails if its samples make no batch."""
    if report.error is not None:
        return [], report
    try:
        return outputs(), report
    except Error as error:
        return [], Report(error=type(error)(f"{label}: {error}"))


def answer(requests: _native.Requests, ticket: int, outcome: Outcome) -> None:
    outputs, report = outcome
    if report.error is not None:
        requests.fail(ticket, report.error)
    else:
        requests.answer(ticket, outputs, report.bad_samples)


def answer_here(
    requests: _native.Requests,
    node: ExternalNode,
    request: _native.Request,
    batch: _native.SharedBatch,
    buffers: _native.BufferPool,
) -> None:
    """Runs the node's job on this thread, unless the request has been given up."""
    if not requests.is_wanted(request.ticket):
        return
    seeds = request.seeds
    task = Task(request.indices or range(len(seeds)), seeds, inputs=request.inputs)

    def outputs() -> list[_native.TensorList]:
        lists = batch.gather(node.job.structure.output_count, buffers)
        for output, layout in zip(lists, node.layouts, strict=False):
            if layout and output.layout() != _objects.LAYOUT:
                output.set_layout(layout)
        if report.sources:
            _native.set_sources(lists, report.sources)
        return lists

    run = node.job.run_here
    if _native.is_traced():
        run = _tracing.in_span(run, node.job.label)
    try:
        report = run(task, batch)
    except BaseException as error:
        report = Report(error=error)
    answer(requests, request.ticket, finish(node.job.label, outputs, report))
