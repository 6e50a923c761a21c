"""One pass over every sample that a target's pipeline can read, noting the bad ones."""

import argparse
import contextlib
import itertools
import os
from collections.abc import Callable, Iterator
from typing import Any

from .. import _native, _tensor_list, fn
from .._errors import ArgumentError, DataError, forward_native_warnings, warn
from .._pipeline import Pipeline
from .._progress import ProgressBar, write_line
from .._text import printable
from ..tensors import TensorList
from ._findings import Finding, each_file_once
from ._parser import positive_integer
from ._target import IMAGE_PATTERNS, SKIP_BAD_SAMPLES, Target

#: A pipeline remembers only so many bad samples, and a whole batch may be bad.
_LARGEST_BATCH = 1000
#: The arguments with which a reader's epoch repeats samples, or leaves some to other epochs.
_SAMPLING = frozenset(
    [
        "balance_classes",
        "bucket_window",
        "max_length",
        "max_tokens",
        "num_shards",
        "pad_last_batch",
        "sample_lengths",
        "sample_weights",
        "samples_per_epoch",
        "shard_id",
        "weights",
    ]
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--limit",
        metavar="N",
        type=positive_integer,
        help="stop after the batch that reaches N samples, which a folder gives in random order",
    )


class Survey:
    """Iterating gives the good samples of each batch, as one list for each output."""

    def __init__(
        self,
        target: Target,
        arguments: argparse.Namespace,
        title: str,
        from_images: Callable[[Any, Any], Any],
    ) -> None:
        """`from_images` makes the outputs for a folder, from its decoded images and labels."""
        self._limit: int | None = arguments.limit
        self._bar = ProgressBar(title, is_shown=arguments.progress)
        self._from_images = from_images
        self.good_count = 0
        self.bad: list[Finding] = []
        #: With repeats, since a reader that is shorter than another starts over.
        self._bad_count = 0
        self._has_repeats = False
        #: Whether `--limit` ended it.
        self.is_cut_short = False
        if (arguments.batch_size or 0) > _LARGEST_BATCH:
            raise ArgumentError(f"--batch-size can be at most {_LARGEST_BATCH} for this command")
        # Whole photographs are large, so a folder's batches only keep the threads busy.
        threads = arguments.threads or _native.available_cpus()
        small = {"batch_size": min(max(16, 2 * threads), _LARGEST_BATCH)}
        self.pipe = self._build(target, {} if target.folder is None else small)
        if (self.pipe.batch_size or 0) > _LARGEST_BATCH:
            self.pipe.close()
            self.pipe = self._build(target, {"batch_size": _LARGEST_BATCH})

    @property
    def count(self) -> int:
        return self.good_count + self._bad_count

    def __iter__(self) -> Iterator[list[TensorList]]:
        with self._showing_findings_if_stopped(), self._bar, contextlib.closing(self.pipe):
            steps, total = self._begin()
            for _ in steps:
                if self._limit is not None and self.count >= self._limit:
                    self.is_cut_short = True
                    break
                try:
                    outputs = self._step()
                except StopIteration:
                    break
                self._bar.update(self.count, total and max(total, self.count))
                if outputs:
                    yield outputs
        forward_native_warnings()
        if self._has_repeats:
            self.bad = each_file_once(self.bad)
        self.bad.sort(key=lambda finding: finding.index or 0)
        if self.count == 0:
            raise ArgumentError("the pipeline gave no samples; check its source")

    @contextlib.contextmanager
    def _showing_findings_if_stopped(self) -> Iterator[None]:
        """There will be no result, but they may have taken hours to find."""
        try:
            yield
        except BaseException:
            for finding in self.bad:
                write_line(printable(finding.line()))
            raise

    def _build(self, target: Target, options: dict[str, Any]) -> Pipeline:
        with _whole_epochs():
            pipe = target.pipeline(self._read_folder, **SKIP_BAD_SAMPLES, **options)
            pipe.build()
        return pipe

    def _read_folder(self, folder: str) -> Any:
        # Only with its own filters does the reader warn of what it passes over, and only a local
        # folder can be searched for that here.
        filters = IMAGE_PATTERNS if os.path.isdir(folder) else None
        files, labels = fn.readers.file(
            file_root=folder, file_filters=filters, random_shuffle=self._limit is not None
        )
        return self._from_images(fn.decoders.image(files), labels)

    def _begin(self) -> tuple[Iterator[int], int | None]:
        """The steps, and how many samples to expect."""
        built = self.pipe._build()
        if built.reader_shards() is None:
            if self._limit is None:
                warn("the pipeline has no reader, so this lasts until a source ends; see --limit")
            return itertools.count(), self._limit
        sizes = {name: built.describe_reader(name)["epoch_size"] for name in built.reader_names()}
        reader, size = max(sizes.items(), key=lambda named: named[1])
        self._has_repeats = min(sizes.values()) < size
        return iter(range(built.iterate_by_epoch(reader, "pad"))), min(size, self._limit or size)

    def _step(self) -> list[TensorList]:
        try:
            outputs, count = self.pipe._run()
        except DataError:
            # So ends a batch with no good sample, if there is none to stand in as padding either.
            if self.pipe.bad_sample_count == self._bad_count:
                raise
            outputs, count = (), 0
        total, recent = self.pipe._build().bad_samples()
        new = recent[len(recent) - (total - self._bad_count) :]
        self._bad_count = total
        self.bad += [Finding.parse(index, message) for _, index, message in new]
        self.good_count += count
        return [_first(output, count) for output in outputs] if count else []


def _first(batch: TensorList, count: int) -> TensorList:
    if count == len(batch):
        return batch
    return _tensor_list.wrap(_native.TensorList([batch._list.sample(i) for i in range(count)]))


@contextlib.contextmanager
def _whole_epochs() -> Iterator[None]:
    """Makes each reader that is called meanwhile give every one of its samples once."""
    call = _native.call
    numbers = itertools.count()

    def without_sampling(name: str, inputs: Any, arguments: dict[str, Any], *others: Any) -> Any:
        if "readers." in name:
            arguments = {key: value for key, value in arguments.items() if key not in _SAMPLING}
            # Epochs go by a reader's name. One that begins so is hidden from the user.
            arguments.setdefault("name", b"__surveyed_%d" % next(numbers))
        return call(name, inputs, arguments, *others)

    _native.call = without_sampling  # type: ignore[assignment]
    try:
        yield
    finally:
        _native.call = call
