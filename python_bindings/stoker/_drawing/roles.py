"""Prepares each output for drawing, and finds which belong together."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from .._errors import ArgumentError
from . import axes, boxes, kinds, levels
from .outputs import Array, Output, some_values

_PICTURES = ("image", "spectrogram", "waveform", "mask")
_OVERLAYS = (*boxes.FORMATS, "points")


@dataclass(eq=False)
class Role:
    """How one output is drawn."""

    output: Output
    kind: str
    #: The samples as the kind has them: DHWC, frequency by time, time by channel, or in rows.
    samples: list[Array] = field(default_factory=list)
    #: For an image or a mask, the layout of the output's own samples.
    layout: str = ""
    levels: "levels.Levels | None" = None
    #: The image that a mask, boxes or points are drawn on, or the boxes that labels belong to.
    host: "Role | None" = None
    #: Whether boxes or points are in shares of the image's size, rather than in pixels.
    is_relative: bool = False
    #: What was assumed or done.
    notes: list[str] = field(default_factory=list)

    @property
    def is_picture(self) -> bool:
        return self.kind in _PICTURES and self.host is None

    def describe(self) -> str:
        name = f"boxes ({boxes.FORMATS[self.kind]})" if self.kind in boxes.FORMATS else self.kind
        return "; ".join([f"{self.output.describe()}: {name}", *self.notes])


def assign(outputs: Sequence[Output]) -> list[Role]:
    """A role for each output. All have the same number of samples, which is not 0."""
    roles: list[Role] = []
    for output in outputs:
        roles.append(_role(output, kinds.decide(output, [role.kind for role in roles])))
    pictures = [role for role in roles if role.kind in ("image", "mask")]
    images = [role for role in pictures if role.kind == "image"]
    for at, role in enumerate(roles):
        # The nearest before it is the likeliest, as in (left, left_mask, right, right_mask).
        nearest = [*reversed(roles[:at]), *roles[at + 1 :]]
        if role.kind == "mask":
            role.host = next((r for r in nearest if r in images and _cover(r, role)), None)
        elif role.kind in (*_OVERLAYS, "boxes"):
            flat = [r for r in nearest if r in (images or pictures) and _is_flat(r)]
            _put_on(role, flat[0] if flat else None)
    for role in roles:
        if role.kind in boxes.FORMATS:
            _find_labels(role, roles)
    return roles


def _role(output: Output, kind: str) -> Role:
    role = Role(output, kind, output.samples)
    if output.facts.note and not output.facts.is_demanded:
        role.notes.append(output.facts.note)
    if kind in ("image", "mask"):
        role.layout = kinds.layout_of(output)
        role.samples = [axes.as_dhwc(sample, role.layout) for sample in output.samples]
        if role.layout != output.layout and len(role.layout) > 2:
            role.notes.append(f"taken as {role.layout}")
    if kind == "image":
        _fit_levels(role)
    elif kind == "spectrogram":
        _prepare_spectrograms(role)
    elif kind == "waveform":
        is_planar = all(s.ndim == 2 and s.shape[0] < s.shape[1] for s in output.samples)
        role.samples = [
            s[:, None] if s.ndim == 1 else s.T if is_planar else s for s in role.samples
        ]
    elif kind in (*_OVERLAYS, "boxes"):
        role.samples = [sample.reshape(-1, 2 if kind == "points" else 4) for sample in role.samples]
    floats = [] if output.holds_objects else [s for s in output.samples if s.dtype.kind == "f"]
    if not all(np.isfinite(sample).all() for sample in floats):
        role.notes.append("it has NaN or infinite values")
    return role


def _fit_levels(role: Role) -> None:
    filled = [sample for sample in role.samples if sample.size]
    if not filled:
        return
    role.levels = levels.fit(filled, role.output.facts.normalization)
    if role.levels.note:
        role.notes.append(role.levels.note)
    if (channels := filled[0].shape[3]) not in (1, 3):
        role.notes.append(
            f"the first {'is' if channels < 3 else '3 are'} shown of {channels} channels"
        )
    if role.output.facts.is_bgr:
        role.notes.append("blue comes first")


def _prepare_spectrograms(role: Role) -> None:
    samples = role.samples
    if samples[0].ndim == 3:
        samples = [s[0] if {t.shape[0] for t in samples} == {1} else s[..., 0] for s in samples]
    rows, columns = ({sample.shape[axis] for sample in samples} for axis in (0, 1))
    layout = role.output.layout
    if layout not in ("ft", "tf") and len(rows) > len(columns):
        layout = "tf"
        role.notes.append("taken as time by frequency")
    padded = [sample.T if layout == "tf" else sample for sample in samples]
    samples = [_without_padding(sample) for sample in padded]
    if any(sample.size < whole.size for sample, whole in zip(samples, padded, strict=True)):
        role.notes.append("constant frames at the end, such as padding, are left blank")
    values = np.concatenate([some_values(sample) for sample in samples])
    positive = values[np.isfinite(values) & (values > 0)].astype(np.float64)
    # Powers span so many orders of magnitude that only the loudest would show.
    if positive.size and not (values < 0).any() and positive.max() / 100 > np.median(positive):
        floor = max(positive.max() * 1e-8, 1e-300)
        samples = [10 * np.log10(np.maximum(s.astype(np.float64), floor)) for s in samples]
        role.notes.append("shown in decibels")
    role.samples = samples


def _without_padding(spectrogram: Array) -> Array:
    varied = np.flatnonzero((spectrogram != spectrogram[:1, -1:]).any(axis=0))
    return spectrogram[:, : varied[-1] + 1] if varied.size else spectrogram


def _is_flat(role: Role) -> bool:
    return "D" not in role.layout and "F" not in role.layout


def _cover(image: Role, mask: Role) -> bool:
    pairs = zip(image.samples, mask.samples, strict=True)
    return all(one.shape[:3] == other.shape[:3] for one, other in pairs)


def _put_on(role: Role, image: Role | None) -> None:
    if image is None:
        if role.output.facts.is_demanded:
            raise ArgumentError(
                f"output {role.output.name} cannot be drawn as '{role.kind}', since no output is "
                "an image to draw on; return the decoded image too"
            )
        role.kind, role.samples = "values", role.output.samples
        return
    role.host = image
    if role.kind == "boxes":
        sizes = [(sample.shape[2], sample.shape[1]) for sample in image.samples]
        role.kind = boxes.guess_format(role.samples, sizes)
        role.notes.append("that convention is a guess")
    role.is_relative = boxes.are_relative(role.samples)
    role.notes.append("from 0 to 1" if role.is_relative else "in pixels")


def _find_labels(box_role: Role, roles: Sequence[Role]) -> None:
    """The first integers after the boxes, or else before, that are as many as they are."""
    at = roles.index(box_role)
    for role in [*roles[at + 1 :], *roles[:at]]:
        is_free = role.kind == "label" or (role.kind == "values" and not role.output.facts.kind)
        if not is_free or role.host is not None or not kinds.fits(role.output, "label"):
            continue
        pairs = zip(role.samples, box_role.samples, strict=True)
        if role.samples[0].dtype.kind in "iu" and all(a.size == len(b) for a, b in pairs):
            role.kind, role.host = "label", box_role
            if box_role.output.facts.has_anchors:
                box_role.notes.append("anchors with the label 0 are left out")
            return
