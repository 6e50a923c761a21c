"""DALI's iterators for PyTorch. The tensors share the pipeline's memory, and stay valid."""

import contextlib
from collections.abc import Sequence
from typing import Any

import torch

from .. import _streams, _torch
from .._errors import ArgumentError
from ..pipeline import Pipeline
from ..tensors import Tensor, TensorList
from . import _torch_functions as fn
from .base_iterator import LastBatchPolicy, _BaseIterator

__all__ = [
    "DALIClassificationIterator",
    "DALIGenericIterator",
    "LastBatchPolicy",
    "feed_ndarray",
    "fn",
]


def feed_ndarray(
    dali_tensor: Tensor | TensorList, arr: torch.Tensor, cuda_stream: Any = None
) -> torch.Tensor:
    """Copies a tensor or a batch into `arr`, which must have its shape and dtype, and returns that.

    A copy from a GPU is queued on `cuda_stream`, which is by default PyTorch's current stream.
    """
    tensor = dali_tensor.as_tensor() if isinstance(dali_tensor, TensorList) else dali_tensor
    stream = None
    if cuda_stream is not None and (index := tensor._gpu_index()) is not None:
        stream = _as_torch_stream(_streams.handle("cuda_stream", cuda_stream), index)
    with contextlib.nullcontext() if stream is None else torch.cuda.stream(stream):
        source = _torch.from_stoker(tensor)
        if (source.shape, source.dtype) != (arr.shape, arr.dtype):
            raise ArgumentError(
                f"the data has the shape {list(source.shape)} and {source.dtype}, but 'arr' has "
                f"{list(arr.shape)} and {arr.dtype}; give one that matches"
            )
        return arr.copy_(source)


def _as_torch_stream(handle: int, gpu_index: int) -> Any:
    cuda: Any = torch.cuda
    if handle == _streams.DEFAULT:
        return cuda.default_stream(gpu_index)
    return cuda.ExternalStream(handle, gpu_index)


class DALIGenericIterator(_BaseIterator):
    """Yields, for each step of an epoch, a list with one dict of tensors per pipeline.

    Outputs on a GPU become CUDA tensors, ready for the stream that is current at that step.

    Args:
        pipelines: A pipeline, or a list of them with one batch size.
        output_map: A distinct key for each of a pipeline's outputs.
        size: The samples in an epoch of all pipelines together. With neither this nor
            `reader_name`, an epoch lasts until a Python source raises `StopIteration`.
        reader_name: The `name` of the reader that sets the epochs. Each epoch then starts at its
            own first sample, and has `len(self)` steps on every shard.
        auto_reset: Begin the next epoch after raising `StopIteration`. A new `for` loop does so in
            any case.
        fill_last_batch: The older way to choose between `FILL` and `PARTIAL`.
        dynamic_shape, last_batch_padded: Accepted and ignored.
        last_batch_policy: What becomes of the samples that do not fill the last batch.
        prepare_first_batch: Start making batches at once.
    """

    def __init__(
        self,
        pipelines: Pipeline | Sequence[Pipeline],
        output_map: Sequence[str],
        size: int = -1,
        reader_name: str | None = None,
        auto_reset: bool | str | None = False,
        fill_last_batch: bool | None = None,
        dynamic_shape: bool | None = False,
        last_batch_padded: bool = False,
        last_batch_policy: LastBatchPolicy = LastBatchPolicy.FILL,
        prepare_first_batch: bool = True,
    ) -> None:
        if isinstance(output_map, str) or len(set(output_map)) != len(output_map):
            raise ArgumentError(f"'output_map' must be a list of distinct keys, not {output_map!r}")
        self.output_map = list(output_map)
        super().__init__(
            pipelines,
            size,
            reader_name,
            auto_reset,
            fill_last_batch,
            last_batch_policy,
            prepare_first_batch,
        )

    def __next__(self) -> list[dict[str, torch.Tensor]]:
        return [self._convert(outputs, kept) for outputs, kept in self._next_step()]

    def next(self) -> list[dict[str, torch.Tensor]]:
        return self.__next__()

    def _convert(self, outputs: Sequence[TensorList], kept: int | None) -> dict[str, torch.Tensor]:
        if len(outputs) != len(self.output_map):
            raise ArgumentError(
                f"the pipeline has {len(outputs)} outputs, but there are keys for "
                f"{len(self.output_map)}: {self.output_map}"
            )
        tensors = {}
        for key, output in zip(self.output_map, outputs, strict=True):
            try:
                batch = output.as_tensor()
            except ArgumentError as error:
                raise ArgumentError(f"output '{key}': {error}") from None
            tensor = _torch.from_stoker(batch)
            tensors[key] = tensor if kept is None or kept >= len(output) else tensor[:kept]
        return tensors


class DALIClassificationIterator(DALIGenericIterator):
    """A `DALIGenericIterator` for two outputs, with the keys "data" and "label"."""

    def __init__(
        self,
        pipelines: Pipeline | Sequence[Pipeline],
        size: int = -1,
        reader_name: str | None = None,
        auto_reset: bool | str | None = False,
        fill_last_batch: bool | None = None,
        dynamic_shape: bool | None = False,
        last_batch_padded: bool = False,
        last_batch_policy: LastBatchPolicy = LastBatchPolicy.FILL,
        prepare_first_batch: bool = True,
    ) -> None:
        super().__init__(
            pipelines,
            ["data", "label"],
            size,
            reader_name,
            auto_reset,
            fill_last_batch,
            dynamic_shape,
            last_batch_padded,
            last_batch_policy,
            prepare_first_batch,
        )
