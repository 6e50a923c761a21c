"""Python callables and iterables as sources of batches."""

import inspect
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from . import _native, _streams, _tensor_list
from ._errors import ArgumentError

_CYCLES: dict[object, str] = {
    None: "no",
    False: "no",
    True: "quiet",
    "no": "no",
    "quiet": "quiet",
    "raise": "raise",
}


@dataclass(frozen=True)
class SampleInfo:
    """Which sample a source with `batch=False` is asked for."""

    idx_in_epoch: int
    idx_in_batch: int
    iteration: int
    epoch_idx: int


@dataclass(frozen=True)
class BatchInfo:
    """Which batch a source with `batch_info=True` is asked for."""

    iteration: int
    epoch_idx: int


class _Cycle:
    """Takes one item a call from an iterable, and starts it over as `mode` says."""

    def __init__(self, restart: Callable[[], Iterable[Any]], mode: str) -> None:
        self._restart = restart
        self._mode = mode
        self._items: Iterator[Any] | None = None

    def __call__(self, _position: object) -> Any:
        is_fresh = self._items is None
        if self._items is None:
            self._items = iter(self._restart())
        try:
            return next(self._items)
        except StopIteration:
            if self._mode != "no":
                self._items = None
            if self._mode == "quiet" and not is_fresh:
                return self(None)
            raise


@dataclass(frozen=True)
class _WithoutPosition:
    function: Callable[[], Any]

    def __call__(self, _position: object) -> Any:
        return self.function()


def _takes_position(function: Callable[..., Any]) -> bool:
    try:
        signature = inspect.signature(function)
    except ValueError:  # Some built-ins have none.
        return False
    for arguments in ((None,), ()):
        try:
            signature.bind(*arguments)
        except TypeError:
            continue
        return bool(arguments)
    raise ArgumentError(f"'source' must take one positional argument or none, not {signature}")


def _as_callback(source: Any, cycle: Any) -> Callable[[Any], Any]:
    mode = _CYCLES.get(cycle) if isinstance(cycle, str | int | None) else None
    if mode is None:
        raise ArgumentError(f'\'cycle\' must be "no", "quiet", "raise" or a bool, not {cycle!r}')
    if callable(source) and any(map(inspect.isgeneratorfunction, (source, type(source).__call__))):
        return _Cycle(source, mode)
    if inspect.isgenerator(source) and mode != "no":
        raise ArgumentError(
            "a generator cannot be started over for 'cycle'; pass the generator function itself"
        )
    if isinstance(source, Iterable) or (hasattr(source, "__getitem__") and not callable(source)):
        return _Cycle(lambda: source, mode)
    if not callable(source):
        raise ArgumentError(
            f"'source' must be a callable or an iterable, not a {type(source).__name__}"
        )
    if mode != "no":
        raise ArgumentError("'cycle' needs an iterable or a generator function as 'source'")
    callback: Callable[[Any], Any] = source if _takes_position(source) else _WithoutPosition(source)
    return callback


@dataclass(eq=False)
class Source:
    """The Python side of one `external_source` call."""

    label: str
    #: The inputs that it feeds, one per output.
    names: list[str]
    source: Any
    cycle: Any
    is_batched: bool
    gives_tuples: bool
    wants_batch_info: bool
    no_copy: bool
    #: Sources are called in this order.
    number: int
    #: What it gives on a GPU is read after what is queued on this stream.
    stream: int | None

    def __post_init__(self) -> None:
        self._callback = _as_callback(self.source, self.cycle)
        #: Whether what it gives is a function of the position.
        self.is_seekable = not isinstance(self._callback, _Cycle | _WithoutPosition)
        self.can_rewind = self.is_seekable or _CYCLES[self.cycle] == "raise"

    def rewind(self) -> None:
        """Makes an iterable start over."""
        if isinstance(self._callback, _Cycle):
            self._callback._items = None

    def fetch(
        self, pipeline: _native.Pipeline, used: Collection[str], batch_size: int, where: BatchInfo
    ) -> tuple[list[_native.TensorList], bool]:
        """One batch per output, and whether the source ran out while making it.

        Raises `StopIteration` if it had nothing at all. `used` names the outputs in the graph.
        """
        if not self.is_batched:
            return self._fetch_samples(pipeline, used, batch_size, where)
        item = self._callback(where if self.wants_batch_info else where.iteration)
        batches = self._convert(item, lambda part: _tensor_list.borrow(part, None, self.stream))
        return self._keep(pipeline, used, batches), False

    def _fetch_samples(
        self, pipeline: _native.Pipeline, used: Collection[str], batch_size: int, where: BatchInfo
    ) -> tuple[list[_native.TensorList], bool]:
        rows, failure = [], None
        for index in range(batch_size):
            position = where.iteration * batch_size + index
            try:
                item = self._callback(SampleInfo(position, index, where.iteration, where.epoch_idx))
                # Kept at once, since the source may reuse its buffer for the next sample.
                parts = self._convert(item, lambda x: _tensor_list.borrow([x], None, self.stream))
                rows.append([part.sample(0) for part in self._keep(pipeline, used, parts)])
            except StopIteration:
                if not rows and failure is None:
                    raise
                break
            except Exception as error:
                # The rest of the batch is still drawn, to stay aligned with other sources.
                failure = failure or error
        if failure is not None:
            raise failure
        try:
            batches = [_native.TensorList(samples) for samples in zip(*rows, strict=True)]
        except ArgumentError as error:
            raise ArgumentError(f"{self.label}: {error}") from None
        return batches, len(rows) < batch_size

    def _convert(
        self, item: Any, convert: Callable[[Any], _native.TensorList]
    ) -> list[_native.TensorList]:
        try:
            if not self.gives_tuples:
                return [convert(item)]
            count = len(item) if hasattr(item, "__len__") else None
            if count != len(self.names):
                found = f"a {type(item).__name__}" if count is None else f"{count} items"
                raise ArgumentError(
                    f"'num_outputs' is {len(self.names)}, but the source gave {found}; return a "
                    "tuple with one item per output"
                )
            return [convert(part) for part in item]
        except ArgumentError as error:
            raise ArgumentError(f"{self.label}: {error}") from None

    def _keep(
        self, pipeline: _native.Pipeline, used: Collection[str], batches: list[_native.TensorList]
    ) -> list[_native.TensorList]:
        if self.no_copy:
            return batches
        stream = self.stream or _streams.DEFAULT
        return [
            pipeline.copy_for(name, batch, stream) if name in used else batch
            for name, batch in zip(self.names, batches, strict=True)
        ]
