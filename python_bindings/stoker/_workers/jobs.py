"""The user's Python code, in the form that runs in a worker or in the trainer's process."""

import contextlib
import os
import pickle
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .. import _native
from .._errors import ArgumentError, DataError, Error
from . import seeding
from .samples import Structure, convert


class Task(NamedTuple):
    indices: Sequence[int]
    seeds: Sequence[int]
    epoch: int = 0
    inputs: Sequence[_native.TensorList] = ()


@dataclass
class Report:
    """What a task has to say besides its samples. It is false if that is nothing."""

    #: The place of each in the task, and why it is bad.
    bad_samples: list[tuple[int, str]] = field(default_factory=list)
    error: BaseException | None = None
    #: Whether a source ran out.
    has_ended: bool = False
    value: Any = None
    #: Where each good sample came from, if the job says. It does not travel from workers.
    sources: list[bytes] = field(default_factory=list)

    def __bool__(self) -> bool:
        is_cut = self.error is not None or self.has_ended
        return is_cut or bool(self.bad_samples) or self.value is not None

    def dumps(self) -> bytes:
        error = None if self.error is None else _pack_error(self.error)
        return pickle.dumps((self.bad_samples, error, self.has_ended, self.value))

    @staticmethod
    def merge(messages: Sequence[tuple[int, bytes]]) -> "Report":
        """Of the parts of a task, from the place where each began and what it `dumps`."""
        merged = Report()
        for first, message in messages:
            bad_samples, error, merged.has_ended, merged.value = pickle.loads(message)
            merged.bad_samples += [(first + place, reason) for place, reason in bad_samples]
            merged.error = None if error is None else _unpack_error(*error)
        return merged


@dataclass(eq=False)
class Job:
    """One node's work."""

    label: str
    structure: Structure
    seeds_generators: bool

    def run(self, task: Task, out: _native.SharedBatch) -> Report:
        """Adds the task's samples to `out`."""
        raise NotImplementedError

    def run_here(self, task: Task, out: _native.SharedBatch) -> Report:
        """`run`, in a process whose generators are someone else's."""
        out.clear()
        with seeding.generators_kept() if self.seeds_generators else contextlib.nullcontext():
            return self.run(task, out)

    def describe(self, index: int) -> str:
        return f"{self.label}, sample {index}"

    def failed(self, error: Exception, index: int) -> Exception:
        """An error of the user's code, as the training loop gets it."""
        if isinstance(error, StopIteration):  # It would end the loop as if nothing were wrong.
            cause, error = error, Error(f"{self.describe(index)}: it raised StopIteration")
            error.__cause__ = cause
        elif hasattr(error, "add_note"):
            error.add_note(f"Raised in {self.describe(index)}.")
        return error

    def misfit(self, error: ArgumentError, index: int) -> ArgumentError:
        """An error in what the user's code returned."""
        return ArgumentError(f"{self.describe(index)}: {error}")

    def map_samples(
        self, task: Task, out: _native.SharedBatch, sample_at: Callable[[int], Any]
    ) -> Report:
        """Runs a function of the index, for which a `DataError` marks a bad sample."""
        report = Report()
        seed_all = seeding.seeder() if self.seeds_generators else None
        add, split = out.add, self.structure.split
        for place, index in enumerate(task.indices):
            if seed_all is not None:
                seed_all(task.seeds[place])
            try:
                sample = sample_at(index)
            except DataError as error:
                report.bad_samples.append((place, reason(error)))
                out.skip()
                continue
            except Exception as error:
                return Report(error=self.failed(error, index))
            try:
                add(split(sample), convert)
            except ArgumentError as error:
                return Report(error=self.misfit(error, index))
            except Exception as error:  # An image is decoded only now.
                return Report(error=self.failed(error, index))
        return report

    def add_batches(self, item: Any, out: _native.SharedBatch) -> int:
        """Adds what holds a batch for each output, and returns the number of samples."""
        batches = (item,) if self.structure.count is None else self.structure.split(item)
        try:
            sizes = [len(batch) for batch in batches]
        except TypeError:
            sizes = []
        if not sizes or any(isinstance(batch, str | dict) for batch in batches):
            kinds = ", ".join(type(batch).__name__ for batch in batches)
            raise ArgumentError(f"a batch must be a list of samples or an array, but got {kinds}")
        if len(set(sizes)) > 1 or sizes[0] == 0:
            raise ArgumentError(
                f"the outputs have {sizes} samples; give all the same number, and at least one"
            )
        for sample in zip(*batches, strict=True):
            out.add(sample, convert)
        return sizes[0]


@dataclass(eq=False)
class ExternalNode:
    """The Python side of a node whose batches the executor asks for."""

    name: str
    job: Job
    may_use_workers: bool
    layouts: Sequence[str | None] = ()
    #: The number of samples, if it is a reader.
    size: int | None = None


class WorkerTraceback(Exception):  # noqa: N818
    """The cause of an exception from a worker, which shows where it was raised there."""

    __module__ = "stoker"


def reason(error: DataError) -> str:
    return (str(error) or type(error).__name__).encode(errors="backslashreplace").decode()


def _pack_error(error: BaseException) -> tuple[list[bytes], str, str]:
    """Ways to rebuild it, the best first, since many exceptions do not survive pickling."""
    text = "".join(traceback.format_exception(error))
    message = traceback.format_exception_only(error)[0].strip()
    importable = [kind for kind in type(error).__mro__ if issubclass(kind, BaseException)]
    ways = [error, (type(error), error.args, vars(error)), (type(error), (str(error),), {})]
    pickles = []
    for way in [*ways, *((kind, (message,), {}) for kind in importable[1:])]:
        with contextlib.suppress(Exception):
            data = _dumps(way)
            if way is not error or str(pickle.loads(data)) == str(error):
                pickles.append(data)
    return pickles, message, f"in the worker with process id {os.getpid()}:\n\n{text}"


def _dumps(value: Any) -> bytes:
    try:
        return pickle.dumps(value)
    except Exception:
        # It knows the classes that it brought to this worker.
        import cloudpickle

        return bytes(cloudpickle.dumps(value))


def _unpack_error(pickles: list[bytes], message: str, text: str) -> BaseException:
    error: BaseException = Error(message)
    for data in pickles:
        with contextlib.suppress(Exception):
            way = pickle.loads(data)
            if not isinstance(way, BaseException):
                kind, arguments, attributes = way
                way = kind.__new__(kind)
                way.args = arguments
                vars(way).update(attributes)
            error = way
            break
    error.__cause__ = WorkerTraceback(text)
    return error
