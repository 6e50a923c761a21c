"""Decides what an output is, from what is known of it and else from its shapes and values."""

from collections.abc import Collection

import numpy as np

from .._errors import ArgumentError
from . import axes, boxes
from .outputs import Output, some_values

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
_MOST_CHANNELS = 8
_SHORTEST_WAVEFORM = 256
_MOST_MASK_VALUES = 32


def decide(output: Output, earlier: Collection[str]) -> str:
    """`earlier` has the kinds of the outputs before it. "boxes" leaves their convention open."""
    kind = output.facts.kind
    if output.facts.is_demanded:
        assert kind is not None
        if not fits(output, kind):
            raise ArgumentError(
                f"output {output.name} is {output.describe()}, but '{kind}' needs {_NEEDS[kind]}; "
                "choose another kind for it"
            )
        return kind
    if kind is None or not fits(output, kind):
        kind = _guess(output, earlier)
    return "mask" if kind == "image" and _looks_like_mask(output, "image" in earlier) else kind


def fits(output: Output, kind: str) -> bool:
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


def layout_of(output: Output) -> str:
    """The axes of an image or a mask."""
    is_given = axes.are_spatial(output.layout, output.samples[0].ndim)
    return output.layout if is_given else axes.guess(output.samples)


def _guess(output: Output, earlier: Collection[str]) -> str:
    if output.holds_objects or len({sample.ndim for sample in output.samples}) > 1:
        return "values"
    first = output.samples[0]
    if output.layout in ("ft", "tf"):
        return "spectrogram"
    if axes.are_spatial(output.layout, first.ndim) or first.ndim in (3, 4):
        return "image"
    if first.ndim == 2:
        return _guess_matrix(output, "image" in earlier)
    if _are_weights(output):
        return "label"
    if _looks_like_sound(output):
        return "waveform"
    is_named_label = any(word in output.name.lower() for word in ("label", "class", "target"))
    # A dataset may give an index or an age too, which its class names are not for.
    has_names = bool(output.facts.class_names) and "label" not in earlier
    is_label = is_named_label or (has_names and all(s.size == 1 for s in output.samples))
    return "label" if first.dtype.kind in "biu" and is_label and first.ndim < 2 else "values"


def _guess_matrix(output: Output, has_image: bool) -> str:
    is_float = output.samples[0].dtype.kind == "f"
    if fits(output, "xyxy") and (has_image or "box" in output.name.lower()):
        return "boxes"
    if fits(output, "points") and has_image and is_float:
        return "points"
    if _looks_like_sound(output):
        return "waveform"
    shapes = {sample.shape for sample in output.samples}
    if all(min(shape) <= _MOST_CHANNELS for shape in shapes):
        return "boxes" if fits(output, "xyxy") else "values"
    # The length of a sound varies, or is greater than the number of its bands.
    is_square = len(shapes) == 1 and all(max(shape) <= 1.5 * min(shape) for shape in shapes)
    return "spectrogram" if is_float and not is_square else "image"


def _looks_like_sound(output: Output) -> bool:
    dtype = output.samples[0].dtype
    longest = max(max(sample.shape, default=1) for sample in output.samples)
    is_long = longest >= _SHORTEST_WAVEFORM
    return (dtype.kind == "f" or dtype == np.int16) and is_long and fits(output, "waveform")


def _looks_like_mask(output: Output, has_image: bool) -> bool:
    layout, dtype = layout_of(output), output.samples[0].dtype
    if any(axes.as_dhwc(sample, layout).shape[3] != 1 for sample in output.samples):
        return False
    if "mask" in output.name.lower() or dtype.kind == "b":
        return fits(output, "mask")
    if dtype.kind == "f":
        return False
    values = [set(np.unique(some_values(sample)).tolist()) for sample in output.samples]
    if has_image:
        return max(map(len, values)) <= _MOST_MASK_VALUES or dtype.itemsize == 8
    # Alone, it is one only if it would look black as an image. By custom, 255 is "ignore".
    classes = set().union(*values) - {0, 255}
    return bool(classes) and 0 < min(classes) <= max(classes) <= _MOST_MASK_VALUES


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
