"""Maps an image's values to 0..255, so that it shows in its own colours."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .outputs import Array

_IMAGENET_MEAN = np.array([0.485, 0.456, 0.406])
_IMAGENET_DEVIATION = np.array([0.229, 0.224, 0.225])
_VALUES_PER_SAMPLE = 1 << 14


@dataclass(frozen=True)
class Levels:
    """A pixel is `value * gain + offset`, with one of each, or one for each channel."""

    gain: Array
    offset: Array
    #: How they were found, if that is worth saying.
    note: str = ""

    def pixels(self, values: Array) -> Array:
        """RGB for values whose channels come last. Magenta stands for NaN and infinity."""
        values = _shown_channels(values)
        with np.errstate(all="ignore"):
            levels = values * self.gain + self.offset
        pixels = np.nan_to_num(levels).clip(0, 255).round().astype(np.uint8)
        pixels = np.repeat(pixels, 3 // pixels.shape[-1], axis=-1)
        pixels[~np.isfinite(values).all(axis=-1)] = (255, 0, 255)
        return pixels


UNCHANGED = Levels(np.ones(1), np.zeros(1))


def fit(samples: Sequence[Array], normalization: tuple[Array, Array] | None) -> Levels:
    """One mapping for all `samples`, whose channels come last, so that they can be compared."""
    count = min(_shown_channels(sample).shape[-1] for sample in samples)
    values = np.concatenate([_some_pixels(sample)[:, :count] for sample in samples])
    values = values[np.isfinite(values).all(axis=1)]
    if normalization is not None and all(
        part.size == 1 or count <= part.size <= samples[0].shape[-1] for part in normalization
    ):
        mean, deviation = (part[:count] for part in normalization)
        with np.errstate(all="ignore"):
            gain, offset, note = _original_range(values * deviation + mean)
        if not note and (mean.any() or (deviation != 1).any()):
            note = "normalization undone"
        return Levels(deviation * gain, mean * gain + offset, note)
    if samples[0].dtype == np.uint8:
        return UNCHANGED
    if _looks_like_imagenet(values):
        note = "taken to have ImageNet's mean and deviation"
        return Levels(255 * _IMAGENET_DEVIATION, 255 * _IMAGENET_MEAN, note)
    gain, offset, note = _original_range(values)
    return Levels(np.array([gain]), np.array([offset]), note)


def bounds(values: Array, outliers: float = 0.001) -> tuple[float, float]:
    """The least and the greatest finite value, but for that share at each end."""
    finite = values[np.isfinite(values)].astype(np.float64).clip(-1e300, 1e300)
    if finite.size == 0:
        return 0.0, 0.0
    low, high = np.quantile(finite, [outliers, 1 - outliers])
    return (float(low), float(high)) if low < high else (float(finite.min()), float(finite.max()))


def _shown_channels(values: Array) -> Array:
    return values[..., : 3 if values.shape[-1] >= 3 else 1]


def _some_pixels(sample: Array) -> Array:
    """A row for each of a number of pixels, which come from all over the sample."""
    sample = _shown_channels(sample)
    total = int(np.prod(sample.shape[:-1]))
    places = np.linspace(0, total - 1, min(total, _VALUES_PER_SAMPLE)).astype(np.int64)
    rows: Array = sample[np.unravel_index(places, sample.shape[:-1])]
    return rows.astype(np.float64)


def _looks_like_imagenet(values: Array) -> bool:
    if values.shape[1] != 3 or values.size == 0 or values.min() >= 0 or abs(values).max() <= 1.05:
        return False
    # Tight enough to tell it from other normalizations of about that range.
    restored = (values * _IMAGENET_DEVIATION + _IMAGENET_MEAN).T
    return all(low >= -0.01 and high <= 1.01 for low, high in map(bounds, restored))


def _original_range(values: Array) -> tuple[float, float, str]:
    """The gain and the offset, and a note unless the values have one of the usual ranges."""
    low, high = bounds(values)
    # Sharp filters and noise overshoot a little.
    if low >= -0.1 and high <= 1.2:
        return 255.0, 0.0, ""
    if low >= -1.05 and high <= 1.05:
        return 127.5, 127.5, "taken to lie between -1 and 1"
    if low >= -0.3 * high and 16 <= high <= 400:
        return 1.0, 0.0, ""
    gain = 255 / ((high - low) or 1)
    return gain, -low * gain, f"black is {low:.3g} and white is {high:.3g}"
