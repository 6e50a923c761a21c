"""Draws masks, boxes and points on a picture."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageColor, ImageDraw

from . import lettering
from .outputs import Array

_PALETTE = "#ffe14d #2fe06b #ff4d4d #38b6ff #ff9d2e #d06bff #2ee6d6 #ff7ac2 #b5e62e #8c9bff #d9a877"
_COLOURS = np.array([ImageColor.getrgb(name) for name in _PALETTE.split()], np.uint8)
#: By custom, the number of pixels that training ignores.
_IGNORED = 255
_TINT = 0.35
_MOST_MARKS = 1000
_TAG_SIZE = 10


def colour(number: int) -> tuple[int, ...]:
    return tuple(_COLOURS[number % len(_COLOURS)].tolist())


def with_mask(picture: Image.Image, mask: Array, tint: float = _TINT) -> Image.Image:
    """Tints and outlines the regions of each number but 0. `mask` may have any size."""
    rows, columns = (
        ((np.arange(shown) + 0.5) * extent / shown).astype(np.int64)
        for shown, extent in zip(picture.size[::-1], mask.shape, strict=True)
    )
    with np.errstate(invalid="ignore"):
        numbers = mask[np.ix_(rows, columns)].astype(np.int64)
    colours = _COLOURS[numbers % len(_COLOURS)]
    colours[(numbers == _IGNORED) | (numbers < 0)] = 255
    around = np.pad(numbers, 1, mode="edge")
    neighbours = [around[:-2, 1:-1], around[2:, 1:-1], around[1:-1, :-2], around[1:-1, 2:]]
    is_edge = (np.stack(neighbours) != numbers).any(axis=0)
    weights = (np.where(is_edge, 1, tint) * (numbers != 0))[..., None]
    return Image.fromarray(
        (np.asarray(picture) * (1 - weights) + colours * weights).round().astype(np.uint8)
    )


def draw_boxes(
    picture: Image.Image, corners: Array, numbers: Sequence[int], names: Sequence[str]
) -> None:
    """`corners` are shares of the picture's size. A box's number gives its colour."""
    draw = ImageDraw.Draw(picture)
    far = np.tile(picture.size, 2)
    boxes = (corners.clip(-1, 2) * far).round().astype(np.int64)[:_MOST_MARKS]
    boxes[:, 2:] = np.maximum(boxes[:, 2:] - 1, boxes[:, :2])
    marks = list(zip(boxes.tolist(), numbers, names, strict=False))
    for box, number, _ in marks:
        # The dark rim keeps it visible on its own colour.
        draw.rectangle(np.add(box, [-1, -1, 1, 1]).tolist(), outline="black")
        draw.rectangle(box, outline=colour(number), width=2 if picture.width > 150 else 1)
    for (left, top, right, bottom), number, name in marks:
        if name and right >= 0 and bottom >= 0 and left < far[0] and top < far[1]:
            text, font = lettering.fit(name, _TAG_SIZE, picture.width / 2)
            width, height = round(font.getlength(text)) + 4, _TAG_SIZE + 2
            x = max(min(left, picture.width - width), 0)
            y = top - height if top >= height else max(top, 0)
            draw.rectangle((x, y, x + width - 1, y + height - 1), colour(number))
            draw.text((x + 2, y - 1), text, "black", font)


def draw_points(picture: Image.Image, points: Array) -> None:
    """`points` are shares of the picture's size."""
    draw = ImageDraw.Draw(picture)
    for x, y in (points.clip(-1, 2) * picture.size)[:_MOST_MARKS].tolist():
        draw.ellipse((x - 3, y - 3, x + 2, y + 2), colour(0), "black")
