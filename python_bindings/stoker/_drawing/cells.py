"""One sample's part of a sheet: a picture for each output that has one, and words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image

from . import boxes, captions, levels, overlays, pictures
from .outputs import Array
from .roles import Role

_MOST_FRAMES = 4
_GAP = 2


@dataclass(frozen=True)
class Cell:
    #: None in the place of an output's picture if its sample is empty.
    panels: list[Image.Image | None]
    #: Its labels, and then its other values and its file.
    titles: list[str]
    details: list[str]


def draw(roles: Sequence[Role], index: int, side: int) -> Cell:
    """`side` is the longer side of an image, in pixels."""
    panels = [_panel(role, roles, index, side) for role in roles if role.is_picture]
    titles = [captions.label(r, index) for r in roles if r.kind == "label" and r.host is None]
    details = [captions.values(role, index) for role in roles if role.kind == "values"]
    if name := source(roles, index).rpartition("/")[2]:
        details.append(name)
    return Cell(panels, titles, details)


def source(roles: Sequence[Role], index: int) -> str:
    """The file or record that a sample came from, or an empty string."""
    known = (role.output.sources[index] for role in roles if role.output.sources)
    return next(filter(None, known), "")


def _panel(role: Role, roles: Sequence[Role], index: int, side: int) -> Image.Image | None:
    sample = role.samples[index]
    if sample.size == 0:
        return None
    if role.kind == "spectrogram":
        longest = max(other.shape[1] for other in role.samples)
        return pictures.heat_map(sample, _sound_size(side, sample.shape[1] / longest))
    if role.kind == "waveform":
        return _waveform(sample, _sound_size(side, len(sample) / max(map(len, role.samples))))
    guests = [other for other in roles if other.host is role]
    masks = [guest.samples[index][..., 0] for guest in guests if guest.kind == "mask"]
    views = []
    for cut in _cuts(role, sample, [sample[..., 0]] if role.kind == "mask" else masks):
        view = _view(role, sample[cut], side)
        for mask in masks:
            view = overlays.with_mask(view, mask[cut])
        views.append(view)
    for guest in guests:
        if guest.kind != "mask":
            _mark(views[0], guest, roles, index, (sample.shape[2], sample.shape[1]))
    return _side_by_side(views)


def _sound_size(side: int, share: float) -> pictures.Size:
    """All have one scale of time, so that a short sound looks short."""
    return max(round(2 * side * share), 1), max(side // 2, 1)


def _waveform(sample: Array, size: pictures.Size) -> Image.Image:
    low, high = levels.bounds(sample, outliers=0)
    peak = max(-low, high)
    picture = Image.new("RGB", size, pictures.PAPER)
    height = max(size[1] // sample.shape[1], 1)
    for at, channel in enumerate(sample.T):
        limits = (-peak, peak) if low < 0 else (0, high)
        picture.paste(pictures.curve(channel, (size[0], height), limits), (0, at * height))
    return picture


def _cuts(role: Role, sample: Array, masks: Sequence[Array]) -> list[tuple[Any, ...]]:
    """Subscripts of the planes to show: an image, some frames, or a volume's three sections."""
    if "F" in role.layout or len(sample) == 1:
        frames = np.linspace(0, len(sample) - 1, min(len(sample), _MOST_FRAMES)).round()
        return [(int(frame),) for frame in frames]
    cuts: list[tuple[Any, ...]] = []
    is_inside = masks[0] != 0 if masks and masks[0].any() else None
    for axis in range(3):
        place = sample.shape[axis] // 2
        if is_inside is not None:  # The middle might miss every object.
            others = tuple(other for other in range(3) if other != axis)
            place = int(np.count_nonzero(is_inside, axis=others).argmax())
        cuts.append((*[slice(None)] * axis, place))
    return cuts


def _view(role: Role, plane: Array, side: int) -> Image.Image:
    size = pictures.fitted((plane.shape[1], plane.shape[0]), side)
    if role.levels is None:
        return overlays.with_mask(Image.new("RGB", size), plane[..., 0], tint=0.8)
    # Converting every pixel of a huge image would take gigabytes.
    step = max(max(plane.shape[:2]) // (4 * side), 1)
    pixels = role.levels.pixels(plane[::step, ::step])
    return pictures.photograph(pixels[..., ::-1] if role.output.facts.is_bgr else pixels, size)


def _mark(
    picture: Image.Image, role: Role, roles: Sequence[Role], index: int, size: pictures.Size
) -> None:
    rows = role.samples[index]
    unit = (1, 1) if role.is_relative else size
    if role.kind == "points":
        overlays.draw_points(picture, rows[np.isfinite(rows).all(axis=1)] / unit)
        return
    corners = boxes.corners(rows, role.kind) / np.tile(unit, 2)
    labels = next((other for other in roles if other.host is role), None)
    numbers = np.zeros(len(rows), np.int64) if labels is None else labels.samples[index].ravel()
    # A row without an area is padding.
    is_shown = np.isfinite(corners).all(axis=1) & (corners[:, 2:] > corners[:, :2]).all(axis=1)
    if labels is not None and role.output.facts.has_anchors:
        is_shown &= numbers != 0
    # Several anchors may have one box.
    marks = np.unique(np.column_stack([corners, numbers])[is_shown], axis=0)
    classes = [int(number) for number in marks[:, 4]]
    names = ["" if labels is None else captions.class_name(labels, number) for number in classes]
    overlays.draw_boxes(picture, marks[:, :4], classes, names)


def _side_by_side(views: Sequence[Image.Image]) -> Image.Image:
    width = sum(view.width + _GAP for view in views) - _GAP
    whole = Image.new("RGB", (width, max(view.height for view in views)), "white")
    left = 0
    for view in views:
        whole.paste(view, (left, (whole.height - view.height) // 2))
        left += view.width + _GAP
    return whole
