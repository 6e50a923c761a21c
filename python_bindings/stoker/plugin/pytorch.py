"""DALI's iterators for PyTorch. The tensors share the pipeline's memory, and stay valid."""

from collections.abc import Sequence

import torch
from torch.utils.dlpack import from_dlpack

from .._errors import ArgumentError
from ..pipeline import Pipeline
from ..tensors import TensorListCPU
from .base_iterator import LastBatchPolicy, _BaseIterator

__all__ = ["DALIClassificationIterator", "DALIGenericIterator", "LastBatchPolicy"]


class DALIGenericIterator(_BaseIterator):
    """Yields, for each step of an epoch, a list with one dict of tensors per pipeline.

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

    def _convert(
        self, outputs: Sequence[TensorListCPU], kept: int | None
    ) -> dict[str, torch.Tensor]:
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
            # PyTorch has no read-only tensors.
            tensor = from_dlpack(batch.__dlpack__(copy=batch._is_read_only()))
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
