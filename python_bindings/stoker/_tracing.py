"""`stoker.trace`: a timeline of what the pipelines do."""

import contextlib
import os
from collections.abc import Callable, Iterator
from typing import ParamSpec, TypeVar

from . import _native, _options
from ._errors import forward_native_warnings

DEFAULT_MAX_EVENTS = 1_000_000
_MOST_EVENTS = 1_000_000_000

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


@contextlib.contextmanager
def trace(
    file: str | bytes | os.PathLike[str], *, max_events: int = DEFAULT_MAX_EVENTS
) -> Iterator[None]:
    """Records what every pipeline of this process does during a `with` block.

    Leaving the block writes `file`, as JSON that https://ui.perfetto.dev opens. There may be one
    trace at a time.

    Args:
        file: Where the trace goes. It is written whole or not at all.
        max_events: The trace is cut after so many, with a warning. Each takes about 100 bytes of
            memory, and 250 of the file.
    """
    path = _options.path("file", file)
    count = _options.integer_within("max_events", max_events, 1, _MOST_EVENTS)
    session = _native.TraceSession(os.fsencode(path), count)
    try:
        yield
    finally:
        session.finish()
        forward_native_warnings()


trace.__module__ = "stoker"


def in_span(
    function: Callable[_Arguments, _Result], label: str, awaits_workers: bool = False
) -> Callable[_Arguments, _Result]:
    """`function`, with its calls in the trace as the user's code behind the node with `label`."""

    def call(*values: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
        span = _native.PythonSpan(encode(label), awaits_workers)
        try:
            return function(*values, **keywords)
        finally:
            span.end()

    return call


def encode(label: str) -> bytes:
    return label.encode(errors="surrogateescape")
