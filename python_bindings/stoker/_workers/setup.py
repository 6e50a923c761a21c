"""Sorts out the Python code of a graph, and says where each part of it runs."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING, NamedTuple

from .._sources import Source

if TYPE_CHECKING:
    from .._worker_settings import Settings
    from .jobs import ExternalNode
    from .parallel_source import Prefetcher
    from .server import Server

# Ready batches hold device memory, which the model needs.
_MOST_GPU_BATCHES = 4


class Started(NamedTuple):
    #: None if the graph needs none.
    server: Server | None
    #: What a `Feeder` is to call.
    sources: list[Source | Prefetcher]


def start(code: Collection[Source | ExternalNode], settings: Settings, batch_size: int) -> Started:
    if not code:
        return Started(None, [])
    # Not at the top, where they would slow down `import stoker`.
    from .parallel_source import ParallelSource, Prefetcher
    from .server import Server

    sources = sorted((item for item in code if isinstance(item, Source)), key=lambda s: s.number)
    fetchers = [
        Prefetcher(source, ordinal, batch_size) if isinstance(source, ParallelSource) else source
        for ordinal, source in enumerate(sources)
    ]
    prefetchers = [fetcher for fetcher in fetchers if isinstance(fetcher, Prefetcher)]
    nodes = [item for item in code if not isinstance(item, Source)]
    if not nodes and not prefetchers:
        return Started(None, fetchers)
    server = Server(nodes, [prefetcher.job for prefetcher in prefetchers], settings)
    for prefetcher in prefetchers:
        prefetcher.server = server
    return Started(server, fetchers)


def default_depth(code: Collection[Source | ExternalNode], workers: int, uses_gpu: bool) -> int:
    """Two batches for each worker that reads a dataset, so that a slow sample stalls no other."""
    if not any(not isinstance(item, Source) and item.may_use_workers for item in code):
        return 2
    return max(2, min(2 * workers, _MOST_GPU_BATCHES) if uses_gpu else 2 * workers)
