"""Turns one array into one picture."""

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from . import levels
from .outputs import Array

Size = tuple[int, int]

PAPER = "#f2f3f5"
_INK = "#2563a8"
_SUPERSAMPLING = 3


def fitted(size: Size, side: int) -> Size:
    """The same proportions, with `side` as the longer."""
    width, height = (max(round(extent * side / max(*size, 1)), 1) for extent in size)
    return width, height


def photograph(pixels: Array, size: Size) -> Image.Image:
    """RGB bytes at another size. Small images show their pixels, rather than a blur."""
    picture = Image.fromarray(np.ascontiguousarray(pixels))
    is_small = size[0] >= 3 * picture.width
    return picture.resize(size, Image.Resampling.NEAREST if is_small else Image.Resampling.BICUBIC)


def heat_map(values: Array, size: Size) -> Image.Image:
    """A matrix with its first row at the bottom, from dark for its least to bright."""
    low, high = levels.bounds(values)
    # Frames of silence lie so far below the rest that they would leave the sound little contrast.
    first, third = levels.bounds(values, outliers=0.25)
    low = max(low, first - 1.5 * (third - first))
    with np.errstate(all="ignore"):
        shares = (values[::-1].astype(np.float64) - low) / ((high - low) or 1)
    grey = Image.fromarray((255 * np.nan_to_num(shares).clip(0, 1)).round().astype(np.uint8))
    return ImageOps.colorize(
        grey.resize(size, Image.Resampling.BOX), "#100828", "#f8f0a0", "#c03868"
    )


def curve(values: Array, size: Size, limits: tuple[float, float]) -> Image.Image:
    """A signal from left to right, with the lower limit at the bottom. No peak is lost."""
    width, height = (_SUPERSAMPLING * extent for extent in size)
    starts = np.unique(np.linspace(0, len(values), width, endpoint=False).astype(np.int64))
    extremes = [np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)]
    low, high = limits if limits[0] < limits[1] else (limits[0] - 1, limits[0] + 1)
    with np.errstate(all="ignore"):
        shares = (np.stack(extremes, axis=1).ravel().astype(np.float64) - low) / (high - low)
    across = np.linspace(0, width - 1, len(starts)).repeat(2)
    down = (0.95 - 0.9 * np.nan_to_num(shares, nan=0.5).clip(0, 1)) * height
    picture = Image.new("RGB", (width, height), PAPER)
    ImageDraw.Draw(picture).line(np.stack([across, down], 1).ravel().tolist(), _INK, _SUPERSAMPLING)
    return picture.reduce(_SUPERSAMPLING)
