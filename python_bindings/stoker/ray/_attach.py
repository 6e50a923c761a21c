"""Moves a pipeline's CPU work to a pool."""

import dataclasses
from collections.abc import Callable
from typing import Any

from .. import _native
from .._errors import ArgumentError
from .._workers.jobs import ExternalNode
from .._workers.parallel_source import ParallelSource
from ..pipeline import Pipeline
from ._dispatcher import CALLS_PER_ACTOR, Dispatcher
from ._messages import Shipment
from ._pool import Pool

# A call costs Ray as much as decoding tens of photographs does, so small batches share one.
_SAMPLES_PER_CALL = 256
_MOST_BATCHES_PER_CALL = 4
_MOST_DEPTH = 1024


def prepare(pipe: Pipeline, pool: Any) -> Callable[[], Dispatcher]:
    """Builds the pipeline, and refuses what cannot work. It moves when the result is called."""
    if not isinstance(pool, Pool):
        raise ArgumentError(f"'pool' must be a stoker.ray.Pool or None, not {pool!r:.80}")
    if (reason := pool._why_unusable()) is not None:
        raise ArgumentError(reason)
    graph = pipe._defined().serialize()
    parallel = [source for source in pipe._sources if isinstance(source, ParallelSource)]
    if not parallel and pipe._started is None:
        # Only datasets would have used them.
        pipe._worker_settings = dataclasses.replace(pipe._worker_settings, count=0)
    built = pipe._build()
    if (names := _native.delegated_externals(built)) is None:
        raise ArgumentError(
            "the pool would have nothing to do, since the graph has no CPU operator before the GPU "
            "and Python sources stay in the trainer; leave out 'pool', or use fn.readers.dataset"
        )
    nodes = [source for source in pipe._sources if isinstance(source, ExternalNode)]
    shipment = Shipment.pack(graph, [node for node in nodes if node.name in names], pool._threads)
    depth, batches_per_call = _size_queue(pipe, pool)
    # Nothing may draw random numbers in the background while such code runs.
    is_seeded_here = any(node.job.seeds_generators for node in nodes if node.name not in names) or (
        pipe.py_num_workers == 0 and any(source.seeds_generators for source in parallel)
    )

    def move() -> Dispatcher:
        pipe._depth = depth
        if pipe._feeder is not None and not is_seeded_here:
            pipe._feeder.deepen(depth)
        return Dispatcher(pool, shipment, _native.delegate(built, depth), batches_per_call)

    return move


def _size_queue(pipe: Pipeline, pool: Pool) -> tuple[int, int]:
    """How many batches are under way, and how many of them share a call."""
    calls = CALLS_PER_ACTOR * len(pool._actors)
    wanted = min(max(_SAMPLES_PER_CALL // (pipe.batch_size or 1), 1), _MOST_BATCHES_PER_CALL)
    depth = pipe._depth if pipe._depth_is_given else min(calls * wanted, _MOST_DEPTH)
    return depth, min(max(depth // calls, 1), wanted)
