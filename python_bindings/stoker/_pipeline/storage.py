"""Saves and loads a pipeline's graph and its position."""

import json
import os
from collections.abc import Callable
from typing import Any, TypeVar

from .. import _checkpoint, _native
from .._errors import ArgumentError
from .._sources import Source
from .._whole_file import write_whole_file
from .building import Building

_Self = TypeVar("_Self", bound="Storage")


class Storage(Building):
    def checkpoint(self, filename: str | os.PathLike[str] | None = None) -> bytes:
        """Where the batches that were delivered end, for a new pipeline's `checkpoint` argument.

        It is a short JSON text. With `filename` it is also saved.
        """
        data = json.dumps(_checkpoint.save(self._build(), self._feeder)).encode()
        if filename is not None:
            write_whole_file(filename, data)
        return data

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
            if not isinstance(source, Source):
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
            write_whole_file(filename, data)
        return data

    @classmethod
    def deserialize(
        cls: type[_Self],
        serialized_pipeline: bytes | None = None,
        filename: str | os.PathLike[str] | None = None,
        **arguments: Any,
    ) -> _Self:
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
