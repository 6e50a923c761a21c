"""DALI's iterators for PyTorch."""

import contextlib
import functools
from collections.abc import Sequence
from typing import Any

import torch

from .. import _streams, _torch
from .._enums import DALIDataType
from .._errors import ArgumentError
from ..pipeline import Pipeline
from ..tensors import Tensor, TensorList
from ._iterator import LastBatchPolicy, _DaliBaseIterator

#: PyTorch's dtype for each of Stoker's that it has.
to_torch_type: dict[DALIDataType, torch.dtype] = {
    dtype: getattr(torch, dtype._native_name())
    for dtype in DALIDataType
    if hasattr(torch, dtype._native_name())
}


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


class DALIGenericIterator(_DaliBaseIterator):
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

    __module__ = "stoker.plugin.pytorch"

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
        self._set_output_map(output_map)
        super().__init__(
            pipelines,
            size,
            reader_name,
            auto_reset,
            fill_last_batch,
            last_batch_padded,
            last_batch_policy,
            prepare_first_batch,
        )

    def __next__(self) -> list[dict[str, Any]]:
        return [
            self._convert_each(outputs, functools.partial(self._to_torch, kept))
            for outputs, kept in self._next_step()
        ]

    def _to_torch(self, kept: int | None, key: str, output: TensorList) -> Any:
        tensor = _torch.from_stoker(output.as_tensor())
        return tensor if kept is None or kept >= len(output) else tensor[:kept]


class DALIClassificationIterator(DALIGenericIterator):
    """A `DALIGenericIterator` for two outputs, with the keys "data" and "label"."""

    __module__ = "stoker.plugin.pytorch"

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


class DALIRaggedIterator(DALIGenericIterator):
    """A `DALIGenericIterator` for outputs whose samples may differ in shape.

    Args:
        output_types: A tag for each output. `DENSE_TAG`, the default, gives one tensor, and
            `SPARSE_LIST_TAG` a list with a tensor for each sample. `SPARSE_COO_TAG` gives a sparse
            tensor with the samples along its first axis, and the largest extent on each other one.
    """

    __module__ = "stoker.plugin.pytorch"

    DENSE_TAG = "dense"
    SPARSE_LIST_TAG = "sparse_list"
    SPARSE_COO_TAG = "sparse_coo"

    def __init__(
        self,
        pipelines: Pipeline | Sequence[Pipeline],
        output_map: Sequence[str],
        size: int = -1,
        reader_name: str | None = None,
        output_types: Sequence[str] | None = None,
        auto_reset: bool | str | None = False,
        fill_last_batch: bool | None = None,
        dynamic_shape: bool | None = False,
        last_batch_padded: bool = False,
        last_batch_policy: LastBatchPolicy = LastBatchPolicy.FILL,
        prepare_first_batch: bool = True,
    ) -> None:
        tags = [self.DENSE_TAG] * len(output_map) if output_types is None else list(output_types)
        known = (self.DENSE_TAG, self.SPARSE_LIST_TAG, self.SPARSE_COO_TAG)
        if len(tags) != len(output_map) or not all(tag in known for tag in tags):
            raise ArgumentError(
                f"'output_types' must have one of {list(known)} for each key of 'output_map', but "
                f"is {output_types!r:.200}"
            )
        self._output_tags = dict(zip(output_map, tags, strict=True))
        super().__init__(
            pipelines,
            output_map,
            size,
            reader_name,
            auto_reset,
            fill_last_batch,
            dynamic_shape,
            last_batch_padded,
            last_batch_policy,
            prepare_first_batch,
        )

    def _to_torch(self, kept: int | None, key: str, output: TensorList) -> Any:
        if self._output_tags[key] == self.DENSE_TAG:
            return super()._to_torch(kept, key, output)
        samples = [_torch.from_stoker(sample) for sample in output]
        if self._output_tags[key] == self.SPARSE_LIST_TAG:
            return samples[:kept]
        return _as_sparse(samples, len(samples[:kept]))


def _as_sparse(samples: list[torch.Tensor], count: int) -> torch.Tensor:
    """A COO tensor with an entry for every element of the first `count` samples."""
    device, rank = samples[0].device, samples[0].ndim
    # These say the dtype and rank even if no sample is kept.
    indices = [torch.empty((1 + rank, 0), dtype=torch.int64, device=device)]
    values = [samples[0].flatten()[:0]]
    for number, sample in enumerate(samples[:count]):
        ranges = [torch.arange(extent, device=device) for extent in sample.shape]
        grids = torch.meshgrid(torch.full((1,), number, device=device), *ranges, indexing="ij")
        indices.append(torch.stack(grids).flatten(1))
        values.append(sample.flatten())
    extents = [max((s.shape[axis] for s in samples[:count]), default=0) for axis in range(rank)]
    return torch.sparse_coo_tensor(
        torch.cat(indices, 1), torch.cat(values), (count, *extents), check_invariants=False
    )
