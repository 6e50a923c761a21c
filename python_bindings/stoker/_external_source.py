"""`fn.external_source`, which needs more of Python than its schema can describe."""

import functools
import inspect
import itertools
from collections.abc import Callable
from typing import Any

from . import _graph, _options, _streams
from ._errors import ArgumentError, calling_line, suggestion
from ._sources import Source
from ._workers.parallel_source import ParallelSource

# Hints, and the arguments that every operator takes.
_PASSED_ON = (
    "bytes_per_sample_hint",
    "device",
    "prefetch_queue_depth",
    "preserve",
    "seed",
    "use_copy_kernel",
)
_numbers = itertools.count()


def external_source(
    source: Any = None,
    num_outputs: int | None = None,
    *,
    cycle: bool | str | None = None,
    name: str | None = None,
    layout: Any = None,
    dtype: Any = None,
    ndim: Any = None,
    batch: bool | None = True,
    batch_info: bool | None = False,
    no_copy: bool | None = False,
    blocking: bool | None = False,
    repeat_last: bool = False,
    cuda_stream: Any = None,
    parallel: bool | None = False,
    seed_generators: bool | None = None,
    **arguments: Any,
) -> Any:
    """Brings data from Python into a pipeline.

    A batch is a list of arrays, an array with samples along its first axis, or another pipeline's
    output. It may be shorter than `batch_size`. Arrays may be of NumPy or any library with DLPack
    or `__cuda_array_interface__`. With `device="gpu"`, data on the pipeline's GPU stays there and
    host data is uploaded. Otherwise data on a GPU is downloaded.

    Args:
        source: A callable, an iterable or a generator function. A callable may take one argument:
            the batch's number in the epoch, or a `SampleInfo` when `batch` is False. Raising
            `StopIteration` ends the epoch: `Pipeline.run` then raises it too, until
            `Pipeline.reset`. Any other exception reaches `run` in place of its batch. The source
            is called on a background thread, `prefetch_queue_depth - 1` batches ahead; at depth 1,
            `run` calls it. Without a source, give the data to `Pipeline.feed_input`.
        num_outputs: The source gives tuples of this length, and a list of nodes is returned.
        cycle: What an iterable does at its end. "no" stays there, "quiet" or True starts over, and
            "raise" ends the epoch and starts over in the next.
        name: What `Pipeline.feed_input` calls this input.
        layout: Names for the axes of a sample. With `num_outputs` it may be a list.
        dtype: The dtype that the data must have. With `num_outputs` it may be a list.
        ndim: The number of axes that a sample must have. With `num_outputs` it may be a list.
        batch: False if the source gives one sample at a time.
        batch_info: Pass the source a `BatchInfo` instead of a number.
        no_copy: Use the arrays in place. They must not change until their batch, and any output
            that passes them through, is done with.
        blocking: When nothing was fed, wait for another thread to feed instead of failing.
        repeat_last: When nothing new was fed, use the last batch again.
        cuda_stream: What the source gives on a GPU is read after what is queued on this stream, as
            well as after what the array's library has queued for it.
        parallel: Call the source in the pipeline's `py_num_workers` processes, each of which has
            its own copy. A function of the position is shared among them, and may be asked for
            positions beyond the end. Any other source stays in one. Its data must be on the host.
        seed_generators: With `parallel`, seed `random`, `numpy.random` and PyTorch before each
            call, from `seed` or the pipeline's. It is on by default.

    With `parallel`, `prefetch_queue_depth` batches for each worker are made ahead, by default 2.
    `use_copy_kernel` is accepted and ignored.
    """
    label = f"external_source ({calling_line()})"
    number = next(_numbers)
    base = name or f"__external_source_{number}"
    try:
        _check_spelling(arguments)
        if num_outputs is not None:
            num_outputs = _options.integer_within(
                "num_outputs", num_outputs, 1, _options.MOST_OUTPUTS
            )
        _check(source, num_outputs, cycle, repeat_last)
        if parallel and source is None:
            raise ArgumentError("'parallel' needs a 'source'")
        if seed_generators and not parallel:
            raise ArgumentError("'seed_generators' needs parallel=True")
        names = [base] if num_outputs is None else [f"{base}[{i}]" for i in range(num_outputs)]
        declared = {"layout": layout, "dtype": dtype, "ndim": ndim}
        per_output = {key: _per_output(key, value, len(names)) for key, value in declared.items()}
        feeder = None
        if source is not None:
            kind: Callable[..., Source] = Source
            if parallel:
                kind = functools.partial(
                    ParallelSource,
                    seeds_generators=seed_generators is None or bool(seed_generators),
                    seed=_options.seed(arguments.get("seed")),
                    depth=_options.prefetch_depth(arguments.get("prefetch_queue_depth")),
                )
            feeder = kind(
                label=label,
                names=names,
                source=source,
                cycle=cycle,
                is_batched=batch is None or batch,
                gives_tuples=num_outputs is not None,
                wants_batch_info=bool(batch_info),
                no_copy=bool(no_copy),
                number=number,
                stream=None if cuda_stream is None else _streams.handle("cuda_stream", cuda_stream),
            )
    except ArgumentError as error:
        raise ArgumentError(f"{label}: {error}") from None

    arguments.update(no_copy=no_copy, blocking=blocking, repeat_last=repeat_last)
    nodes = []
    for index, input_name in enumerate(names):
        own = {key: values[index] for key, values in per_output.items()}
        (node,) = _graph.call("external_source", [], {**arguments, **own, "name": input_name})
        if feeder is not None:
            node._sources = frozenset([feeder])
        nodes.append(node)
    return nodes[0] if num_outputs is None else nodes


def _check_spelling(arguments: dict[str, Any]) -> None:
    """The schema cannot suggest the arguments that only this function has."""
    own = [name for name in inspect.signature(external_source).parameters if name != "arguments"]
    if unknown := sorted(arguments.keys() - _PASSED_ON):
        name = unknown[0]
        ending = suggestion(name, [*own, *_PASSED_ON]) or f"; the arguments are {', '.join(own)}"
        raise ArgumentError(f"there is no argument '{name}'{ending}")


def _check(source: Any, num_outputs: Any, cycle: Any, repeat_last: bool) -> None:
    if source is None and (num_outputs is not None or cycle not in (None, False, "no")):
        raise ArgumentError("'num_outputs' and 'cycle' need a 'source'")
    if source is not None and repeat_last:
        raise ArgumentError("'repeat_last' is for fed data, and cannot be used with a 'source'")


def _per_output(argument: str, value: Any, count: int) -> list[Any]:
    if not isinstance(value, list | tuple):
        return [value] * count
    if len(value) > count:
        raise ArgumentError(f"'{argument}' has {len(value)} items for {count} outputs")
    return [*value, *[None] * (count - len(value))]
