"""Finds which axes of an image, a volume or a video are which."""

from collections.abc import Sequence

import numpy as np

from .outputs import Array

_COLOUR_COUNTS = {1, 3, 4}


def are_spatial(layout: str, rank: int) -> bool:
    """Whether `layout` names a height and a width, and perhaps channels and depth or frames."""
    letters = set(layout)
    is_known = {"H", "W"} <= letters <= set("HWCD") or {"H", "W"} <= letters <= set("HWCF")
    return is_known and len(letters) == len(layout) == rank


def guess(samples: Sequence[Array]) -> str:
    """The layout of samples with two to four axes. Channels are few, and the same in all."""
    extents = [set(axis) for axis in zip(*(sample.shape for sample in samples), strict=True)]
    if len(extents) == 2:
        return "HW"
    is_channels = [len(axis) == 1 and axis <= _COLOUR_COUNTS for axis in extents]
    if not any(is_channels):
        is_channels = [axis <= {*_COLOUR_COUNTS, 2} for axis in extents]
    if len(extents) == 3:
        return "HWC" if is_channels[2] else "CHW" if is_channels[0] else "DHW"
    if is_channels[3]:
        return "FHWC" if extents[3] == {3} else "DHWC"
    return "FCHW" if extents[1] == {3} else "CDHW"


def as_dhwc(sample: Array, layout: str) -> Array:
    """A view with all four axes. Frames stand where the depth would."""
    layout = layout.replace("F", "D")
    absent = [axis for axis in "DHWC" if axis not in layout]
    order = [*layout, *absent]
    whole = np.expand_dims(sample, tuple(range(len(layout), 4)))
    return whole.transpose([order.index(axis) for axis in "DHWC"])
