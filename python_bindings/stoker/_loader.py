"""The training loop's view of a pipeline: epochs of batches."""

import contextlib
import copy
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from numpy import ndarray

from . import _batch, _checkpoint, _epochs, _fields, _options, _tensor_list, _torch
from ._batch import Batch, assemble
from ._errors import ArgumentError, forward_native_warnings, warn
from ._stats import BadSample, LoaderStats
from ._text import never_raises, printable
from .pipeline import Pipeline

if TYPE_CHECKING:
    from .ray import Pool

_LAST_BATCH = ("partial", "drop", "pad")


class Loader:
    """Runs a pipeline epoch by epoch: each `for batch in loader` reads the next one.

    The first reader decides the epochs, and every shard of it takes `len(loader)` steps. Without a
    reader, an epoch lasts until a Python source ends. Leaving a loop early gives up the rest of its
    epoch. The loader takes over the pipeline, and is for one thread at a time.

    Args:
        pipe: A pipeline that no other loader or iterator uses.
        names: The `Batch` field of each output. One that begins with an underscore stays on the
            host, and may hold Python objects or samples of different shapes, as a list.
        framework: "numpy", "torch" or "jax". The fields share the pipeline's memory, and stay valid
            as long as they are held. With "numpy", an output on a GPU is a `TensorGPU`.
        last_batch: What becomes of the samples that do not fill an epoch's last batch. "partial"
            makes it shorter, "drop" leaves them out, and "pad" fills it with samples whose `valid`
            is False. Under "partial", a shard that has none left gets one such sample.
        pool: A `stoker.ray.Pool`, whose actors then do the pipeline's CPU work. The batches and
            the checkpoints stay the same.
    """

    __module__ = "stoker"
    #: Lightning expects this of anything that has a `sampler`.
    batch_sampler = None

    def __init__(
        self,
        pipe: Pipeline,
        names: Sequence[str],
        framework: str = "numpy",
        last_batch: str = "partial",
        *,
        pool: "Pool | None" = None,
    ) -> None:
        _check_arguments(pipe, names, last_batch)
        self._pipe = pipe
        self._names = tuple(names)
        self._framework = _fields.find_framework(framework)
        # Whether each host array only needs `from_numpy`, which then cannot fail.
        self._is_plain = framework != "jax" and not pipe._expected
        _batch.register_pytrees()
        move_to_pool = None
        if pool is not None:
            from .ray._attach import prepare

            move_to_pool = prepare(pipe, pool)
        self._epochs = _epochs.open_epochs(pipe, last_batch)
        self._dispatcher = None if move_to_pool is None else move_to_pool()
        pipe._user = "Loader"
        self._origin = pipe._batch_origin(self._names)
        self._settings = f"framework={framework!r}, last_batch={last_batch!r}"
        # Identifies the iterator that may take steps, without keeping it alive.
        self._turn: object | None = None
        self._has_stepped = False
        self._final_state: dict[str, Any] | None = None
        self._has_checked_shards = False
        self._check_shards()

    @property
    def epoch(self) -> int:
        """The epoch that is under way, or else the one that the next iteration reads."""
        return self._epochs.epoch()

    @property
    def sampler(self) -> "_Sampler":
        """For code written for PyTorch's `DataLoader`, which calls `sampler.set_epoch`."""
        return _Sampler(self)

    @property
    def stats(self) -> LoaderStats:
        """Counts and rates since the loader was made, or since `reset_stats`."""
        counts = self._epochs.stats()
        types: dict[str, Any] = LoaderStats.__annotations__
        return LoaderStats(**{name: kind(counts[name]) for name, kind in types.items()})

    @property
    def bad_samples(self) -> list[BadSample]:
        """The last 1,000 samples that `on_error` skipped or substituted, oldest first."""
        return self._epochs.bad_samples()

    def reset_stats(self) -> None:
        self._epochs.reset_stats()

    def set_epoch(self, epoch: int) -> None:
        """Makes the next iteration read `epoch`, or this one if it has yet to take a step.

        It starts from the beginning, unless a state within that epoch has just been loaded.
        """
        number = _options.integer("epoch", epoch)
        if not 0 <= number < 2**31:
            raise ArgumentError(f"'epoch' must be from 0 to 2**31 - 1, not {number}")
        goes_on = self._epochs.set_epoch(number)
        if self._has_stepped and not goes_on:
            self._turn = None

    def state_dict(self) -> dict[str, Any]:
        """Where the batches that were handed over end. It is small, and is plain JSON data."""
        if self._final_state is not None:
            return copy.deepcopy(self._final_state)
        return self._epochs.state()

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Makes the next iteration go on from `state`, which any one rank may have saved.

        The batch size, the threads and the number of shards may differ. If samples would be lost or
        repeated, or get other random numbers, it raises `ArgumentError` and says what differs.
        """
        self._pipe._build()  # Refuses if it is closed.
        self._epochs.load(_checkpoint.parse(state))
        if self._has_stepped:
            self._turn = None

    def close(self) -> None:
        """Closes the pipeline. Batches, `stats` and `state_dict` stay usable."""
        if self._final_state is None:
            # Closed sources have no position, and in a forked child there is none to ask for.
            with contextlib.suppress(ArgumentError):
                self._final_state = self._epochs.state()
        self._pipe.close()
        if self._dispatcher is not None:
            self._dispatcher.close()

    def __enter__(self) -> "Loader":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __len__(self) -> int:
        """The steps in the whole of `epoch`, those before a loaded state included."""
        return self._epochs.size()

    def __bool__(self) -> bool:
        return True

    def __iter__(self) -> Iterator[Batch]:
        self._pipe._build()  # Refuses if it is closed.
        self._check_shards()
        self._epochs.start_epoch()
        self._turn, self._has_stepped = object(), False
        return _Iterator(self)

    @never_raises
    def __repr__(self) -> str:
        state = "closed" if self._pipe._is_closed else f"epoch {self.epoch}"
        names = printable(", ".join(self._names))
        return f"<Loader of {names}: batch_size={self._pipe.batch_size}, {self._settings}; {state}>"

    def __reduce__(self) -> Any:
        raise ArgumentError(
            "a Loader cannot be pickled or copied; make one in each process, and save its "
            "state_dict()"
        )

    def _check_shards(self) -> None:
        if self._has_checked_shards or (world_size := _torch.world_size()) == 1:
            return
        self._has_checked_shards = True
        shards = self._pipe._build().reader_shards()
        if shards is not None and shards[1] == 1:
            warn(
                f"torch.distributed has {world_size} processes, but the reader is not sharded, so "
                "each reads the whole dataset; give it shard_id=rank and num_shards=world_size"
            )

    def _convert(self, outputs: list[Any]) -> dict[str, Any]:
        if self._pipe._expected:
            # An array has lost its layout.
            expected = {k: v for k, v in self._pipe._expected.items() if k != "output_layout"}
            lists = [_tensor_list.wrap(_tensor_list.borrow(output)) for output in outputs]
            _options.check_outputs(lists, expected)
        pairs = zip(self._names, outputs, strict=True)
        return {name: _fields.as_field(name, output, self._framework) for name, output in pairs}


class _Iterator:
    """One epoch. Unlike a generator it survives an error, so a loop may go on after a bad batch."""

    __slots__ = ("_from_host", "_has_ended", "_loader", "_names", "_next", "_origin", "_turn")

    def __init__(self, loader: Loader) -> None:
        self._loader = loader
        self._turn = loader._turn
        self._next = loader._epochs.next
        self._names = loader._names
        self._origin = loader._origin
        self._from_host = loader._framework.from_host
        self._has_ended = False

    def __iter__(self) -> "_Iterator":
        return self

    def __next__(self) -> Batch:
        loader = self._loader
        if loader._turn is not self._turn:
            raise self._why_it_cannot_step()
        loader._has_stepped = True
        step = self._next()
        if step is None:
            loader._turn, self._has_ended = None, True
            forward_native_warnings()
            raise StopIteration
        outputs, indices, valid = step
        convert, fields = self._from_host, {}
        if loader._is_plain:
            for name, output in zip(self._names, outputs):  # noqa: B905
                if type(output) is not ndarray or not output.flags.writeable:
                    break
                fields[name] = output if convert is None else convert(output)
            else:
                return assemble(fields, indices, valid, convert, self._origin)
        return assemble(loader._convert(outputs), indices, valid, convert, self._origin)

    def __repr__(self) -> str:
        return f"<iterator over {self._loader!r}>"

    def _why_it_cannot_step(self) -> Exception:
        if self._has_ended:
            return StopIteration()
        return ArgumentError(
            "this iterator is out of date, since its loader began another iteration, or was moved "
            "by set_epoch or load_state_dict; use one iterator at a time, and call iter() again"
        )


class _Sampler:
    def __init__(self, loader: Loader) -> None:
        self.set_epoch = loader.set_epoch


def _check_arguments(pipe: Any, names: Any, last_batch: Any) -> None:
    if not isinstance(pipe, Pipeline):
        raise ArgumentError(
            f"'pipe' must be a Pipeline, not {pipe!r:.80}; call a function that has @pipeline_def "
            "to get one, and read a dataset in it with fn.readers.dataset"
        )
    if pipe._user is not None:
        raise ArgumentError(
            f"a {pipe._user} already uses this pipeline; keep using that, or make another pipeline"
        )
    if pipe._checkpoint is not None:
        raise ArgumentError(
            "the pipeline's 'checkpoint' is for run() and DALI's iterators; resume a Loader with "
            "its load_state_dict"
        )
    if isinstance(names, str | bytes) or not isinstance(names, Sequence):
        raise ArgumentError(f"'names' must be a list with one name per output, not {names!r:.80}")
    _batch.check_names(names)
    if (count := pipe._defined().output_count()) != len(names):
        raise ArgumentError(
            f"the pipeline has {count} outputs, but 'names' has {len(names)}: {list(names)}"
        )
    if not isinstance(last_batch, str) or last_batch not in _LAST_BATCH:
        raise ArgumentError(
            f'\'last_batch\' must be "partial", "drop" or "pad", not {last_batch!r}'
        )
