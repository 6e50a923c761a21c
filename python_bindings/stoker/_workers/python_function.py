"""`fn.python_function`."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import _graph, _native, _objects, _options, _tensor_list
from .._errors import ArgumentError, DataError, calling_line
from . import seeding
from .jobs import ExternalNode, Job, Report, Task, reason
from .samples import Structure

_numbers = itertools.count()


@dataclass(eq=False)
class FunctionJob(Job):
    function: Callable[..., Any]
    is_batched: bool
    #: A node needs an output, so a function without any gets zeros.
    has_outputs: bool

    def run(self, task: Task, out: _native.SharedBatch) -> Report:
        inputs = [_as_arguments(batch) for batch in task.inputs]
        if not self.is_batched:
            return self.map_samples(task, out, lambda i: self._call([x[i] for x in inputs], 0))
        size = len(task.seeds)
        if self.seeds_generators:
            seeding.seeder()(task.seeds[0])
        try:
            item = self._call(inputs, [0] * size)
        except DataError as error:
            return Report(bad_samples=[(place, reason(error)) for place in range(size)])
        except Exception as error:
            return Report(error=self.failed(error, 0))
        try:
            if (count := self.add_batches(item, out)) != size:
                raise ArgumentError(
                    f"got {count} samples for a batch of {size}; return one for each"
                )
        except ArgumentError as error:
            return Report(error=self.misfit(error, 0))
        return Report()

    def describe(self, index: int) -> str:
        return self.label if self.is_batched else f"{self.label}, sample {index} of its batch"

    def _call(self, arguments: list[Any], nothing: Any) -> Any:
        result = self.function(*arguments)
        if (result is None) == self.has_outputs:
            count = self.structure.output_count if self.has_outputs else 0
            found = "None" if result is None else f"a {type(result).__name__}"
            raise ArgumentError(
                f"{self.label}: 'num_outputs' is {count}, but the function returned {found}"
            )
        if self.structure.count is None and isinstance(result, tuple) and len(result) == 1:
            return result[0]
        return result if self.has_outputs else nothing


def _as_arguments(batch: _native.TensorList) -> list[Any]:
    """Copies, since other operators may be reading what the function changes."""
    if batch.layout() == _objects.LAYOUT:
        return _objects.unpack(batch)
    return [np.array(sample) for sample in _tensor_list.wrap(batch)]


def python_function(
    *inputs: Any,
    function: Callable[..., Any],
    num_outputs: int = 1,
    batch_processing: bool = False,
    output_layouts: Any = None,
    seed_generators: bool = True,
    device: str | None = None,
    **arguments: Any,
) -> Any:
    """Calls a Python function on each sample, on one thread of the trainer's process.

    It gets a NumPy array of its own for each input, and may return what a dataset's sample may
    hold. Raising `stoker.DataError` marks a bad sample. Any other exception fails its batch. Inputs
    on a GPU are downloaded for it, and its outputs are then uploaded.

    Args:
        function: Takes one argument per input, and returns a value, or a tuple of them.
        num_outputs: How many values it returns. With 0 it is called only for its effects.
        batch_processing: Call it once a batch, with a list of arrays for each input. It returns a
            list or an array of as many samples for each output.
        output_layouts: Names for the axes of all outputs, or a list with those of each.
        seed_generators: Seed `random`, `numpy.random` and PyTorch before each call. It then runs
            only while the trainer waits for a batch, and otherwise in the background.
        device: Where the outputs are. By default they are on the GPU if an input is.
    """
    label = f"python_function ({calling_line()})"
    try:
        count = _options.integer_within("num_outputs", num_outputs, 0, _options.MOST_OUTPUTS)
        if not callable(function):
            raise ArgumentError(f"'function' must be callable, not {function!r:.80}")
        if device not in (None, "cpu", "gpu"):
            raise ArgumentError(f'\'device\' must be "cpu" or "gpu", not {device!r}')
        layouts = _layouts(output_layouts, count)
    except ArgumentError as error:
        raise ArgumentError(f"{label}: {error}") from None

    arguments["name"] = arguments.get("name") or f"__python_function_{next(_numbers)}"
    if count == 0:
        arguments["preserve"] = True
    nodes = _graph.call("_python_function", inputs, {**arguments, "num_outputs": max(count, 1)})
    structure = Structure(count if count > 1 else None)
    job = FunctionJob(
        label, structure, bool(seed_generators), function, bool(batch_processing), count > 0
    )
    own = ExternalNode(nodes[0].name, job, may_use_workers=False, layouts=layouts)
    for node in nodes:
        node._sources |= {own}
    if count == 0:
        return None
    has_gpu_input = any(isinstance(x, _graph.DataNode) and x.device == "gpu" for x in inputs)
    if device == "gpu" or (device is None and has_gpu_input):
        nodes = [node.gpu() for node in nodes]
    return nodes[0] if count == 1 else nodes


def _layouts(value: Any, count: int) -> list[str | None]:
    layouts = list(value) if isinstance(value, list | tuple) else [value] * count
    if len(layouts) > count or not all(isinstance(layout, str | None) for layout in layouts):
        raise ArgumentError(
            f"'output_layouts' must be a string, or a list of at most {count}, not {value!r:.80}"
        )
    return layouts
