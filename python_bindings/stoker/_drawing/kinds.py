"""Decides what each output is, from what is known of it and else from its shapes and values."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from .._errors import ArgumentError
from . import axes, boxes, levels
from .outputs import Array, Output

#: What each kind needs of its samples, as the end of a sentence.
_NEEDS = {
    "image": "two to four axes",
    "mask": "two to four axes of integers",
    "spectrogram": "two axes",
    "waveform": "one axis, or a second for at most 8 channels",
    "points": "two numbers in each row",
    "label": "integers, or a weight for each class",
    **dict.fromkeys(boxes.FORMATS, "four numbers in each row"),
}
_PICTURES = ("image", "spectrogram", "waveform", "mask")
_OVERLAYS = (*boxes.FORMATS, "points")
_MOST_CHANNELS = 8
_SHORTEST_WAVEFORM = 256
_MOST_MASK_VALUES = 32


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
        roles.append(_role(output, _known_kind(output) or _guess_kind(output, roles)))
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


def _known_kind(output: Output) -> str | None:
    kind = output.facts.kind
    if kind is None or _fits(output, kind):
        return "mask" if kind == "image" and _is_decoded_mask(output) else kind
    if output.facts.is_demanded:
        raise ArgumentError(
            f"output {output.name} is {output.describe()}, but '{kind}' needs {_NEEDS[kind]}; "
            "choose another kind for it"
        )
    return None


def _fits(output: Output, kind: str) -> bool:
    if kind in ("values", "hidden") or output.holds_objects:
        return kind in ("values", "hidden")
    shapes = [sample.shape for sample in output.samples]
    if len({len(shape) for shape in shapes}) > 1:
        return False
    rank, is_whole = len(shapes[0]), output.samples[0].dtype.kind in "biu"
    match kind:
        case "image":
            return 2 <= rank <= 4
        case "mask":
            return 2 <= rank <= 4 and (
                is_whole or all((s == s.round()).all() for s in output.samples)
            )
        case "spectrogram":
            return rank == 2 or (rank == 3 and any({s[at] for s in shapes} == {1} for at in (0, 2)))
        case "waveform":
            return rank == 1 or (rank == 2 and all(min(s) <= _MOST_CHANNELS for s in shapes))
        case "label":
            return rank <= 1 or (rank == 2 and is_whole and all(s[1] == 1 for s in shapes))
    width = 2 if kind == "points" else 4
    return rank in (1, 2) and all(s[-1] == width or 0 in s for s in shapes)


def _is_decoded_mask(output: Output) -> bool:
    """A PNG file of class numbers, which as an image would look black."""
    if output.facts.is_demanded or output.samples[0].dtype.kind not in "iu":
        return False
    layout = _layout(output)
    is_grey = all(axes.as_dhwc(sample, layout).shape[3] == 1 for sample in output.samples)
    # By custom, 255 marks the pixels that training ignores.
    classes = _distinct_values(output) - {0, 255} if is_grey else set()
    return bool(classes) and 0 < min(classes) <= max(classes) <= _MOST_MASK_VALUES


def _distinct_values(output: Output) -> set[int]:
    steps = [max(sample.size >> 14, 1) | 1 for sample in output.samples]
    some = (sample.ravel()[::step] for sample, step in zip(output.samples, steps, strict=True))
    return set(np.unique(np.concatenate(list(some))).tolist())


def _guess_kind(output: Output, earlier: Sequence[Role]) -> str:
    if output.holds_objects or len({sample.ndim for sample in output.samples}) > 1:
        return "values"
    first, name = output.samples[0], output.name.lower()
    is_whole = first.dtype.kind in "biu"
    longest = max(max(sample.shape, default=1) for sample in output.samples)
    has_image = any(role.kind == "image" for role in earlier)
    if output.layout in ("ft", "tf"):
        return "spectrogram"
    if axes.are_spatial(output.layout, first.ndim) or first.ndim in (3, 4):
        return "mask" if _looks_like_mask(output, has_image) else "image"
    if first.ndim == 2 and not output.layout.startswith("t"):
        if _fits(output, "xyxy") and (has_image or "box" in name or longest < _SHORTEST_WAVEFORM):
            return "boxes"
        if _fits(output, "points") and has_image and not is_whole:
            return "points"
    is_sound = first.dtype.kind == "f" or first.dtype == np.int16
    if first.ndim in (1, 2) and _are_weights(output):
        return "label"
    if is_sound and longest >= _SHORTEST_WAVEFORM and _fits(output, "waveform"):
        return "waveform"
    if first.ndim == 2 and any(min(sample.shape) > _MOST_CHANNELS for sample in output.samples):
        if is_whole:
            return "mask" if _looks_like_mask(output, has_image) else "image"
        # The length of a sound varies, or is greater than the number of its bands.
        is_square = len({s.shape for s in output.samples}) == 1 and longest <= 1.5 * min(
            first.shape
        )
        return "image" if is_square else "spectrogram"
    is_one_number = all(sample.size == 1 for sample in output.samples)
    is_named_label = any(word in name for word in ("label", "class", "target"))
    # A dataset may give an index or an age too, which its class names are not for.
    has_names = bool(output.facts.class_names) and all(role.kind != "label" for role in earlier)
    is_label = is_named_label or (is_one_number and has_names)
    return "label" if is_whole and is_label and _fits(output, "label") else "values"


def _looks_like_mask(output: Output, has_image: bool) -> bool:
    layout, dtype = _layout(output), output.samples[0].dtype
    if any(axes.as_dhwc(sample, layout).shape[3] != 1 for sample in output.samples):
        return False
    if "mask" in output.name.lower() or dtype.kind == "b":
        return _fits(output, "mask")
    if dtype.kind == "f":
        return False
    # Wide integers beside an image are class numbers, however many.
    if has_image and (dtype.itemsize >= 4 or len(_distinct_values(output)) <= _MOST_MASK_VALUES):
        return True
    return _is_decoded_mask(output)


def _are_weights(output: Output) -> bool:
    """Whether each sample has a weight for each class, as from `one_hot` or `mixup`."""
    first = output.samples[0]
    if first.dtype.kind != "f" or first.ndim != 1 or first.size < 2:
        return False
    return all(
        s.shape == first.shape
        and 0 <= s.min() <= s.max() <= 1
        and abs(s.sum(dtype=float) - 1) < 0.01
        for s in output.samples
    )


def _layout(output: Output) -> str:
    is_given = axes.are_spatial(output.layout, output.samples[0].ndim)
    return output.layout if is_given else axes.guess(output.samples)


def _role(output: Output, kind: str) -> Role:
    role = Role(output, kind, output.samples)
    if output.facts.note and not output.facts.is_demanded:
        role.notes.append(output.facts.note)
    if kind in ("image", "mask"):
        role.layout = _layout(output)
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
    values = np.concatenate(
        [sample.ravel()[:: max(sample.size >> 14, 1) | 1] for sample in samples]
    )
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
        if not is_free or role.host is not None or not _fits(role.output, "label"):
            continue
        pairs = zip(role.samples, box_role.samples, strict=True)
        if role.samples[0].dtype.kind in "iu" and all(a.size == len(b) for a, b in pairs):
            role.kind, role.host = "label", box_role
            if box_role.output.facts.has_anchors:
                box_role.notes.append("anchors with the label 0 are left out")
            return
