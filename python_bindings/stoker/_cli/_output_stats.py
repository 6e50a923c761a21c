"""The statistics of one output of a pipeline."""

import math
from collections import Counter
from typing import Any

import numpy as np

from .. import _objects
from .._enums import DALIDataType
from .._running_stats import RunningStats
from ..tensors import TensorList

#: Beyond so many different values, integers are taken to be no labels.
_MOST_CLASSES = 1_000_000
_COMMONEST_SHAPES = 5


class OutputStats:
    def __init__(self) -> None:
        self.dtype = ""
        self.layout = ""
        self._shapes: Counter[tuple[int, ...]] = Counter()
        #: By the number of channels, which may differ between samples.
        self._moments: dict[int, RunningStats] = {}
        #: How often each value occurs, for as long as every sample is one integer.
        self.labels: Counter[int] | None = Counter()

    def add(self, batch: TensorList) -> None:
        batch = batch.as_cpu()
        self.layout = batch.layout()
        if self.layout == _objects.LAYOUT:
            self.dtype, self.layout, self.labels = "object", "", None
            return
        self.dtype = "float32" if batch.dtype == DALIDataType.FLOAT else batch.dtype.name.lower()
        shapes = batch.shape()
        self._shapes.update(shapes)
        self._count_labels(batch, shapes)
        if batch.dtype == DALIDataType.BOOL:
            batch = batch.astype(DALIDataType.UINT8)
        if "C" not in self.layout:
            column = batch.as_reshaped_tensor([sum(map(math.prod, shapes)), 1])
            self._moments.setdefault(1, RunningStats()).update(column, "")
            return
        counts = [shape[self.layout.index("C")] for shape in shapes]
        for channels in set(counts):
            alike = [sample for sample, n in zip(batch, counts, strict=True) if n == channels]
            self._moments.setdefault(channels, RunningStats()).update(alike, self.layout)

    def describe(self) -> dict[str, Any]:
        moments = [each for _, each in sorted(self._moments.items()) if each.count]
        return {
            "dtype": self.dtype,
            "layout": self.layout,
            "values": [
                {
                    "count": each.count,
                    "mean": each.mean.ravel().tolist(),
                    "std": each.stddev().ravel().tolist(),
                }
                for each in moments
            ],
            "extents": self._extents(),
            "commonest_shapes": [
                {"shape": shape, "count": count}
                for shape, count in sorted(self._shapes.items(), key=lambda s: (-s[1], s[0]))[
                    :_COMMONEST_SHAPES
                ]
            ],
            "different_shapes": len(self._shapes),
        }

    def _count_labels(self, batch: TensorList, shapes: list[tuple[int, ...]]) -> None:
        if self.labels is None:
            return
        if "int" in self.dtype and set(shapes) <= {(), (1,)} and len(self.labels) < _MOST_CLASSES:
            self.labels.update(batch.as_array().ravel().tolist())
        else:
            self.labels = None

    def _extents(self) -> list[dict[str, float]]:
        """For each axis, unless the samples differ in rank."""
        if len(set(map(len, self._shapes))) != 1:
            return []
        counts = list(self._shapes.values())
        by_axis = (np.repeat(axis, counts) for axis in zip(*self._shapes, strict=True))
        return [
            {"min": int(each.min()), "median": float(np.median(each)), "max": int(each.max())}
            for each in by_axis
        ]
