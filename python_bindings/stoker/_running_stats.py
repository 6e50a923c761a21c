"""Per-channel statistics of a dataset that does not fit in memory."""

from typing import Any

import numpy as np
import numpy.typing as npt

from . import _eager_call, _tensor_list
from ._eager_operands import is_batch
from ._enums import DALIDataType
from ._errors import ArgumentError
from ._text import never_raises
from .tensors import TensorCPU, TensorList

_Values = npt.NDArray[np.float64]


class RunningStats:
    """Each channel's mean and deviation over all the data given so far, in which every element
    counts once. The state is float64 whatever the data's dtype, and can be pickled.

    Args:
        axis: The channel axis of a sample, by number or name. By default it is C if the layout has
            one, and else the last.
    """

    __module__ = "stoker"

    def __init__(self, axis: int | str | None = None) -> None:
        if isinstance(axis, np.integer):
            axis = int(axis)
        if not (
            axis is None or isinstance(axis, int) or (isinstance(axis, str) and len(axis) == 1)
        ):
            raise ArgumentError(f"'axis' must be a number or one letter, not {axis!r}")
        self._axis = axis
        self._device = "cpu"
        self._count = 0
        self._mean: _Values = np.zeros(0)
        self._squared_deviations: _Values = np.zeros(0)

    @property
    def dtype(self) -> DALIDataType:
        return DALIDataType.FLOAT64

    @property
    def device(self) -> str:
        """Where host data is reduced. Data on a GPU is reduced where it is."""
        return self._device

    @property
    def count(self) -> int:
        """The elements seen in each channel."""
        return self._count

    @property
    def mean(self) -> _Values:
        """Shaped to broadcast against a sample: (C,) for "HWC", and (C, 1, 1) for "CHW"."""
        self._check_count(0)
        return self._mean.copy()

    def variance(self, ddof: int = 0) -> _Values:
        """The squared deviations divided by `count - ddof`, shaped as `mean` is."""
        self._check_count(ddof)
        return self._squared_deviations / (self._count - ddof)

    def stddev(self, ddof: int = 0) -> _Values:
        return np.sqrt(self.variance(ddof))

    def to(self, device: Any) -> "RunningStats":
        """Sets `device`. The results stay NumPy arrays, since arguments are read on the CPU."""
        # Making a tensor there is what finds out whether there is such a device.
        self._device = TensorCPU.empty().to(device).device
        return self

    def update(self, data: Any, layout: str | None = None) -> "RunningStats":
        """Takes in one sample, a list of samples or a pipeline's batch."""
        batch = _tensor_list.wrap(_tensor_list.borrow(data if is_batch(data) else [data], layout))
        if batch.device == "cpu":
            batch = batch.to(self._device)
        channel = self._channel_axis(batch)
        reduction = {
            "axes": [axis for axis in range(batch.ndim()) if axis != channel],
            "keep_dims": True,
            "dtype": DALIDataType.FLOAT64,
        }
        means = _eager_call.run("reductions.mean", [batch], reduction)
        variances = _eager_call.run("reductions.variance", [batch, means], reduction)
        means, variances = means.as_cpu(), variances.as_cpu()
        # Gathered apart, so that a sample which is refused leaves the state as it was.
        seen = RunningStats()
        for shape, mean, variance in zip(batch.shape(), means, variances, strict=True):
            if 0 not in shape:
                count = int(np.prod(shape)) // shape[channel]
                kept = mean.shape()[channel:]
                seen._add(count, np.reshape(mean, kept), np.reshape(variance, kept) * count)
        return self.merge(seen)

    def merge(self, other: "RunningStats") -> "RunningStats":
        """Takes in all that `other` has seen."""
        if not isinstance(other, RunningStats):
            raise ArgumentError(f"cannot merge a {type(other).__name__}; give data to update()")
        if other._count > 0:
            self._add(other._count, other._mean, other._squared_deviations)
        return self

    @never_raises
    def __repr__(self) -> str:
        if self._count == 0:
            return "RunningStats(count=0)"
        mean, stddev = self.mean.ravel(), self.stddev().ravel()
        return f"RunningStats(count={self._count}, mean={mean}, stddev={stddev})"

    def _add(self, count: int, mean: _Values, squared_deviations: _Values) -> None:
        """The pairwise update of Chan, Golub and LeVeque, which a large offset does not harm."""
        if self._count == 0:
            self._count, self._mean, self._squared_deviations = count, mean, squared_deviations
            return
        if mean.size != self._mean.size:
            raise ArgumentError(
                f"the data has {mean.size} channels, after {self._mean.size} before; set 'axis' to "
                "an axis that all samples share"
            )
        shape, share = self._mean.shape, count / (self._count + count)
        with np.errstate(invalid="ignore", over="ignore"):
            step = mean.reshape(shape) - self._mean
            between = step * step * (self._count * share)
            self._squared_deviations = self._squared_deviations + between
            self._squared_deviations += squared_deviations.reshape(shape)
            # Once either mean is infinite the step is NaN, but their sum is the right answer.
            whole = self._mean + mean.reshape(shape)
            self._mean = np.where(np.isfinite(step), self._mean + step * share, whole)
        self._count += count

    def _channel_axis(self, batch: TensorList) -> int:
        rank, layout = batch.ndim(), batch.layout()
        axis = self._axis if self._axis is not None else "C" if "C" in layout else -1
        if isinstance(axis, str) and axis in layout:
            return layout.index(axis)
        if isinstance(axis, int) and -rank <= axis < rank:
            return axis % rank
        raise ArgumentError(
            f'there is no channel axis {axis!r} in samples with {rank} axes and layout "{layout}"'
        )

    def _check_count(self, ddof: int) -> None:
        if self._count <= max(ddof, 0):
            raise ArgumentError(
                f"this needs more than {ddof} elements per channel, but has seen {self._count}; "
                "call update() with more data"
            )
