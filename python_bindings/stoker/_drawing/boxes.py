"""The conventions for a box's four numbers."""

from collections.abc import Sequence

import numpy as np

from .outputs import Array

FORMATS = {
    "xyxy": "left, top, right, bottom",
    "xywh": "left, top, width, height",
    "cxcywh": "centre and size",
}


def corners(rows: Array, kind: str) -> Array:
    """Each box's left, top, right and bottom."""
    first, second = np.hsplit(rows.astype(np.float64), 2)
    with np.errstate(all="ignore"):
        if kind == "xywh":
            return np.hstack([first, first + second])
        if kind == "cxcywh":
            return np.hstack([first - second / 2, first + second / 2])
    return np.hstack([first, second])


def are_relative(samples: Sequence[Array]) -> bool:
    """Whether coordinates are shares of the image's size. Those may pass its edges a little."""
    values = np.concatenate([sample.ravel() for sample in samples])
    return bool((values[np.isfinite(values)] <= 2).all())


def guess_format(samples: Sequence[Array], sizes: Sequence[tuple[int, int]]) -> str:
    """The first format under which the most boxes lie in their images, which have `sizes`."""
    is_relative = are_relative(samples)

    def count_inside(kind: str) -> int:
        count = 0
        for rows, size in zip(samples, sizes, strict=True):
            unit = (1, 1) if is_relative else np.maximum(size, 1)
            start, end = np.hsplit(corners(rows, kind) / np.tile(unit, 2), 2)
            count += int(((start >= -0.01) & (start < end) & (end <= 1.01)).all(axis=1).sum())
        return count

    return max(FORMATS, key=count_inside)
