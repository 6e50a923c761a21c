"""The samples to draw, on the host, with what is known of them."""

from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

from .. import _objects
from .._tensor_list import TensorList

Array: TypeAlias = npt.NDArray[Any]


def some_values(sample: Array) -> Array:
    """Some thousands from all over it. The step is odd, so that it seldom keeps to one column."""
    values: Array = sample.flat[:: sample.size >> 14 | 1]
    return values


@dataclass
class Facts:
    """What the graph or the user says of an output. The rest is guessed from its values."""

    kind: str | None = None
    #: Whether the user chose `kind`, so that samples which do not fit it are an error.
    is_demanded: bool = False
    #: A mean and a deviation, such that `value * deviation + mean` undoes the normalization.
    normalization: tuple[Array, Array] | None = None
    is_bgr: bool = False
    class_names: list[str] = field(default_factory=list)
    #: Whether it has a row for each anchor, of which those with the label 0 are background.
    has_anchors: bool = False
    #: Something that the user should be told, if there is anything.
    note: str = ""


@dataclass
class Output:
    #: Its number in the pipeline, or its field in a batch.
    name: str
    #: Arrays, or any objects if `holds_objects`.
    samples: list[Any] = field(default_factory=list)
    layout: str = ""
    #: Each sample's file or record, or an empty string.
    sources: list[str] = field(default_factory=list)
    facts: Facts = field(default_factory=Facts)

    @property
    def holds_objects(self) -> bool:
        return self.layout == _objects.LAYOUT

    def take(self, batch: TensorList, count: int) -> None:
        """Adds the batch's first samples, up to `count` of them."""
        tensors = [batch[index] for index in range(min(count, len(batch)))]
        if not tensors:
            return
        self.layout = batch.layout()
        self.sources += [tensor.source_info() for tensor in tensors]
        if self.holds_objects:
            self.samples += _objects.unpack(batch.as_cpu()._list)[:count]
        else:
            self.samples += [np.asarray(tensor.as_cpu()) for tensor in tensors]

    def describe(self) -> str:
        """Such as "uint8[?, ?, 3] HWC", with a question mark where the samples differ."""
        if self.holds_objects:
            return "objects"
        axes = zip(*(sample.shape for sample in self.samples), strict=False)
        extents = ", ".join(str(axis[0]) if len(set(axis)) == 1 else "?" for axis in axes)
        return f"{self.samples[0].dtype}[{extents}] {self.layout}".rstrip()
