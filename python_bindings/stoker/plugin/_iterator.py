"""What DALI's iterators for all frameworks share."""

import contextlib
import enum
import json
import math
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
import numpy.typing as npt

from .. import _checkpoint, _options
from .._errors import ArgumentError, DataError, warn
from .._text import counted, never_raises
from ..pipeline import Pipeline
from ..tensors import TensorList

_Self = TypeVar("_Self", bound="_BaseIterator")
#: One pipeline's outputs, and how many of their samples to hand over. None means all.
_Step = tuple[tuple[TensorList, ...], int | None]


class LastBatchPolicy(enum.Enum):
    """What becomes of the samples that do not fill an epoch's last batch."""

    __module__ = "stoker.plugin.base_iterator"

    #: The last sample fills the batch under `pad_last_batch`, and otherwise the first ones do.
    FILL = 0
    #: They are left out.
    DROP = 1
    #: The batch is shorter. It is empty on a shard that has fewer samples than the others.
    PARTIAL = 2


class _BaseIterator:
    """Divides the batches of one or several pipelines into epochs of `len(self)` steps.

    State that DALI's iterators lack has names that a subclass's own cannot collide with.
    """

    def __init__(
        self,
        pipelines: Pipeline | Sequence[Pipeline],
        size: int,
        reader_name: str | None,
        auto_reset: bool | str | None,
        fill_last_batch: bool | None,
        last_batch_policy: LastBatchPolicy,
        prepare_first_batch: bool,
    ) -> None:
        self._pipes = list(pipelines) if isinstance(pipelines, Sequence) else [pipelines]
        if not self._pipes or not all(isinstance(pipe, Pipeline) for pipe in self._pipes):
            raise ArgumentError(
                f"'pipelines' must be a Pipeline or a list of them, not {pipelines!r:.80}; call a "
                "function that has @pipeline_def to get one"
            )
        if auto_reset not in (None, False, True, "no", "yes"):
            raise ArgumentError(f'\'auto_reset\' must be "yes", "no" or a bool, not {auto_reset!r}')
        if not isinstance(last_batch_policy, LastBatchPolicy):
            raise ArgumentError(
                f"'last_batch_policy' must be a LastBatchPolicy, not {last_batch_policy!r}"
            )
        if fill_last_batch is not None:
            last_batch_policy = LastBatchPolicy.FILL if fill_last_batch else LastBatchPolicy.PARTIAL
        self._last_batch_policy = last_batch_policy
        self._auto_reset = auto_reset in (True, "yes")
        self._reader_name = reader_name
        # As in `size=epoch_size / world_size`.
        is_fraction = isinstance(size, float) and math.isfinite(size)
        self._size = _options.count("size", int(size) if is_fraction else size) or -1
        self.__step = 0
        self.__has_ended = False
        #: A subclass may keep a step here that it has taken ahead of its caller.
        self._first_batch: Any = None

        for pipe in self._pipes:
            if pipe._user == "Loader":
                raise ArgumentError("a Loader already uses this pipeline; make another pipeline")
            pipe.build()
        self.batch_size = self._common("batch_size", [pipe.batch_size or 0 for pipe in self._pipes])
        self.__reader_steps = None if reader_name is None else self._follow(reader_name)
        self._resume()
        for pipe in self._pipes:
            pipe._user = type(self).__name__
            if prepare_first_batch:
                pipe._prefetch()

    @property
    def size(self) -> int:
        """The samples in one epoch of a shard, or -1 if that is unknown."""
        return self._size

    def reset(self) -> None:
        """Begins the next epoch, once this one has ended."""
        if self._is_at_end():
            self._begin_epoch()
        elif self.__step > 0:
            warn("reset() does nothing before the end of an epoch; take the remaining batches")

    def checkpoints(self) -> list[bytes]:
        """Each pipeline's `checkpoint`. An iterator over the new ones takes the steps left."""
        step = {_checkpoint.ITERATOR_STEP: self.__step}
        return [json.dumps(json.loads(pipe.checkpoint()) | step).encode() for pipe in self._pipes]

    def __iter__(self: _Self) -> _Self:
        if self._is_at_end() and self._first_batch is None:
            self._begin_epoch()
        return self

    def __len__(self) -> int:
        if self.__steps is None:
            raise TypeError("the length of an epoch is unknown; give 'reader_name' or 'size'")
        return self.__steps

    def __bool__(self) -> bool:
        return True

    @never_raises
    def __repr__(self) -> str:
        steps = "" if self.__steps is None else f" of {self.__steps}"
        state = ", closed" if any(pipe._is_closed for pipe in self._pipes) else ""
        return (
            f"<{type(self).__name__} of {counted(len(self._pipes), 'pipeline')}{state}: "
            f"batch_size={self.batch_size}, last_batch_policy={self._last_batch_policy.name}; "
            f"{self.__step}{steps} steps taken>"
        )

    @staticmethod
    def _common(what: str, values: list[int]) -> int:
        if len(set(values)) > 1:
            raise ArgumentError(f"the pipelines must agree in '{what}', but have {values}")
        return values[0]

    def _follow(self, reader_name: str) -> int:
        if self._size > 0:
            raise ArgumentError("give 'reader_name' or 'size', not both")
        metas = [pipe.reader_meta(reader_name) for pipe in self._pipes]
        total, shards, padded = (
            self._common(key, [meta[key] for meta in metas])
            for key in ("epoch_size", "number_of_shards", "pad_last_batch")
        )
        self._size_no_pad, self._shards_num = total, shards
        drops = self._last_batch_policy is LastBatchPolicy.DROP
        self._size = total // shards if drops else -(-total // shards)
        wraps = self._last_batch_policy is LastBatchPolicy.FILL and not padded
        last_batch = "drop" if drops else "wrap" if wraps else "pad"
        return max(pipe._build().iterate_by_epoch(reader_name, last_batch) for pipe in self._pipes)

    def _resume(self) -> None:
        """Takes up the epoch where the pipelines' checkpoints left it."""
        states = [pipe._checkpoint or {} for pipe in self._pipes]
        saved = [_checkpoint.read_count(state, _checkpoint.ITERATOR_STEP) for state in states]
        if self._reader_name is None or self.__steps is None:
            self.__step = self._common("checkpoint's step", saved)
            return
        # The batch size or the number of shards may have changed since.
        left = self._common("steps left", [pipe._build().steps_left() for pipe in self._pipes])
        self.__step = self.__steps - left
        if self.__step == 0 and any(saved):
            self._begin_epoch()

    @property
    def __steps(self) -> int | None:
        """Those of an epoch. A subclass may change `_size`."""
        if self.__reader_steps is not None or self._size < 0:
            return self.__reader_steps
        full, rest = divmod(self._size, len(self._pipes) * self.batch_size)
        return full if self._last_batch_policy is LastBatchPolicy.DROP else full + (rest > 0)

    @property
    def _counter(self) -> int:
        """The samples so far in this epoch, padding included, counted as `size` counts them."""
        return self.__step * self.batch_size * (1 if self._reader_name else len(self._pipes))

    def _is_at_end(self) -> bool:
        return self.__has_ended or (self.__steps is not None and self.__step >= self.__steps)

    def _begin_epoch(self) -> None:
        for pipe in self._pipes:
            if self._reader_name is None and self.__step == self.__steps:
                self._skip_dropped_batch(pipe)
            pipe._end_epoch()
        self.__step, self.__has_ended = 0, False

    def _skip_dropped_batch(self, pipe: Pipeline) -> None:
        has_rest = self._size % (len(self._pipes) * self.batch_size) > 0
        if has_rest and self._last_batch_policy is LastBatchPolicy.DROP:
            with contextlib.suppress(StopIteration, DataError):
                pipe.run()

    def _next_step(self) -> list[_Step]:
        try:
            if self._is_at_end():
                raise StopIteration
            return self._take_step()
        except StopIteration:
            self.__has_ended = True
            if self._auto_reset:
                self._begin_epoch()
            raise

    def _take_step(self) -> list[_Step]:
        results, failure = [], None
        # A pipeline that fails has used up its batch, so the others must too.
        for pipe in self._pipes:
            try:
                results.append(pipe._run())
            except Exception as error:
                failure = failure or error
        self.__step += 1
        if failure is not None:
            raise failure
        drops = self._last_batch_policy is LastBatchPolicy.DROP
        if drops and any(pipe._delivered_short_batch() for pipe in self._pipes):
            raise StopIteration
        return [(outputs, self.__kept(i, valid)) for i, (outputs, valid) in enumerate(results)]

    def __kept(self, pipeline: int, valid_count: int) -> int | None:
        if self._last_batch_policy is not LastBatchPolicy.PARTIAL or self.__steps is None:
            return None
        if self._reader_name is not None:
            return valid_count
        before = ((self.__step - 1) * len(self._pipes) + pipeline) * self.batch_size
        return max(self._size - before, 0)


class _DaliBaseIterator(_BaseIterator):
    """The base of the framework iterators, with the members that subclasses of DALI's rely on.

    A subclass's `__next__` takes a step with `_get_outputs`, and asks `_remove_padded` how many
    samples to keep. `_size_no_pad` and `_shards_num` describe the reader, if one is named.
    """

    def __init__(
        self,
        pipelines: Pipeline | Sequence[Pipeline],
        size: int = -1,
        reader_name: str | None = None,
        auto_reset: bool | str | None = False,
        fill_last_batch: bool | None = None,
        last_batch_padded: bool = False,
        last_batch_policy: LastBatchPolicy = LastBatchPolicy.FILL,
        prepare_first_batch: bool = True,
    ) -> None:
        super().__init__(
            pipelines,
            size,
            reader_name,
            auto_reset,
            fill_last_batch,
            last_batch_policy,
            prepare_first_batch,
        )
        self._num_gpus = len(self._pipes)
        self._last_batch_padded = last_batch_padded
        if reader_name is not None:
            meta = self._pipes[0].reader_meta(reader_name)
            self._last_batch_padded = bool(meta["pad_last_batch"])
        self._prepare_first_batch = prepare_first_batch
        #: For each pipeline, how many samples of the last step were kept, and how many it had.
        self._last_counts: list[tuple[int, int]] = []

    def __next__(self) -> Any:
        raise NotImplementedError("a subclass converts the outputs of _get_outputs()")

    def next(self) -> Any:
        return self.__next__()

    def _get_outputs(self) -> list[tuple[TensorList, ...]]:
        """Takes a step, and gives each pipeline's outputs. Raises `StopIteration` at the end."""
        steps = self._next_step()
        sizes = [len(outputs[0]) for outputs, _ in steps]
        self._last_counts = [
            (size if kept is None else min(kept, size), size)
            for (_, kept), size in zip(steps, sizes, strict=True)
        ]
        return [outputs for outputs, _ in steps]

    def _remove_padded(self) -> tuple[npt.NDArray[np.bool_], npt.NDArray[np.int64]]:
        """For each pipeline, whether the last step is to be cut short, and the samples to keep."""
        kept, sizes = np.array(self._last_counts, np.int64).reshape(-1, 2).T
        return kept < sizes, kept

    def _schedule_runs(self, release_outputs: bool = True) -> None:
        """Does nothing, since `_get_outputs` keeps the pipelines busy."""

    def _advance_and_check_drop_last(self, *_: Any, **__: Any) -> bool:
        """Does nothing, since `_get_outputs` counts the steps and never gives one to be dropped."""
        return False

    def _set_output_map(self, output_map: Sequence[str]) -> None:
        if isinstance(output_map, str) or len(set(output_map)) != len(output_map):
            raise ArgumentError(f"'output_map' must be a list of distinct keys, not {output_map!r}")
        self.output_map = list(output_map)
        self._output_categories = set(output_map)

    def _convert_each(
        self, outputs: Sequence[TensorList], convert: Callable[[str, TensorList], Any]
    ) -> dict[str, Any]:
        """One pipeline's outputs under the keys of `output_map`."""
        if len(outputs) != len(self.output_map):
            raise ArgumentError(
                f"the pipeline has {len(outputs)} outputs, but there are keys for "
                f"{len(self.output_map)}: {self.output_map}"
            )
        converted = {}
        for key, output in zip(self.output_map, outputs, strict=True):
            try:
                converted[key] = convert(key, output)
            except ArgumentError as error:
                raise ArgumentError(f"output '{key}': {error}") from None
        return converted
