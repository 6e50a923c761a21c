"""Each augmentation of the published policies, in terms of operators."""

from typing import Any

import numpy as np

from .. import fn, math
from .core import augmentation

_PIXEL_AXES = [-3, -2]
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_ALL_BITS = np.uint8(255)


def warp_x_param(magnitude: float) -> list[float]:
    return [magnitude, 0]


def warp_y_param(magnitude: float) -> list[float]:
    return [0, magnitude]


def shift_enhance_range(magnitude: float) -> float:
    """A factor, which is 1 for no change."""
    return 1 + magnitude


def sharpness_kernel(magnitude: float) -> Any:
    """Moves an image away from its smoothed self by `magnitude`, or towards it if negative."""
    unchanged = np.pad(np.ones((1, 1), np.float32), 1)
    smoothed = (1 + 4 * unchanged) / 13
    return (unchanged + magnitude * (unchanged - smoothed)).astype(np.float32)


def sharpness_kernel_shifted(magnitude: float) -> Any:
    """The same for a factor, which is 1 for no change."""
    return sharpness_kernel(magnitude - 1)


def poster_mask_uint8(magnitude: float) -> Any:
    """Keeps so many high bits, and at least one."""
    return np.uint8(256 - 2 ** (8 - min(max(round(float(magnitude)), 1), 8)))


def solarize_add_shift(shift: float) -> Any:
    return np.uint8(min(max(int(shift), 0), 255))


def _warp(data: Any, matrix: Any, fill_value: Any, interp_type: Any) -> Any:
    return fn.warp_affine(
        data, matrix=matrix, fill_value=fill_value, interp_type=interp_type, inverse_map=False
    )


def _shear(data: Any, shear: Any, fill_value: Any = 128, interp_type: Any = None) -> Any:
    """Slants the image about its top left corner."""
    return _warp(data, fn.transforms.shear(shear=shear), fill_value, interp_type)


def _translate(data: Any, offset: Any, fill_value: Any = 128, interp_type: Any = None) -> Any:
    """Moves the image by a number of pixels."""
    return _warp(data, fn.transforms.translation(offset=offset), fill_value, interp_type)


shear_x = augmentation(
    _shear, mag_range=(0, 0.3), randomly_negate=True, mag_to_param=warp_x_param, name="shear_x"
)
shear_y = shear_x.augmentation(mag_to_param=warp_y_param, name="shear_y")
translate_x_no_shape = augmentation(
    _translate,
    mag_range=(0, 250),
    randomly_negate=True,
    mag_to_param=warp_x_param,
    name="translate_x",
)
translate_y_no_shape = translate_x_no_shape.augmentation(
    mag_to_param=warp_y_param, name="translate_y"
)


@augmentation(mag_range=(0.0, 1.0), randomly_negate=True, mag_to_param=warp_x_param)
def translate_x(
    data: Any, rel_offset: Any, shape: Any, fill_value: Any = 128, interp_type: Any = None
) -> Any:
    """Moves the image by a share of its width. `shape` starts with the height and the width."""
    return _translate(data, rel_offset * shape[1], fill_value, interp_type)


@augmentation(mag_range=(0.0, 1.0), randomly_negate=True, mag_to_param=warp_y_param)
def translate_y(
    data: Any, rel_offset: Any, shape: Any, fill_value: Any = 128, interp_type: Any = None
) -> Any:
    """Moves the image by a share of its height. `shape` starts with the height and the width."""
    return _translate(data, rel_offset * shape[0], fill_value, interp_type)


@augmentation(mag_range=(0, 30), randomly_negate=True)
def rotate(
    data: Any,
    angle: Any,
    fill_value: Any = 128,
    interp_type: Any = None,
    rotate_keep_size: bool = True,
) -> Any:
    """Turns the image by degrees."""
    return fn.rotate(
        data,
        angle=angle,
        fill_value=fill_value,
        interp_type=interp_type,
        keep_size=rotate_keep_size,
    )


_enhancement = augmentation(
    mag_range=(0, 0.9), randomly_negate=True, mag_to_param=shift_enhance_range
)


def _brightness(data: Any, parameter: Any) -> Any:
    """Scales the distance from black."""
    return fn.brightness(data, brightness=parameter)


def _contrast(data: Any, parameter: Any) -> Any:
    """Scales the distance from the image's mean luma."""
    means = fn.reductions.mean(data, axes=_PIXEL_AXES, keep_dims=True)
    centre = fn.reductions.sum(means * _LUMA, axes=-1, keep_dims=True)
    return fn.cast_like(data * parameter + centre * (1 - parameter), data)


def _color(data: Any, parameter: Any) -> Any:
    """Scales the distance from grey."""
    return fn.saturation(data, saturation=parameter)


brightness = _enhancement(_brightness, name="brightness")
contrast = _enhancement(_contrast, name="contrast")
color = _enhancement(_color, name="color")


@augmentation(mag_range=(0, 0.9), randomly_negate=True, mag_to_param=sharpness_kernel)
def sharpness(data: Any, kernel: Any) -> Any:
    """Scales the distance from the smoothed image."""
    return fn.experimental.filter(data, kernel)


@augmentation(mag_range=(0, 4), mag_to_param=poster_mask_uint8, param_device="auto")
def posterize(data: Any, mask: Any) -> Any:
    """Keeps a number of high bits."""
    return data & mask


@augmentation(mag_range=(256, 0), param_device="auto")
def solarize(data: Any, threshold: Any) -> Any:
    """Inverts the values from a threshold up."""
    return data ^ ((data >= threshold) * _ALL_BITS)


@augmentation(mag_range=(0, 110), mag_to_param=solarize_add_shift, param_device="auto")
def solarize_add(data: Any, shift: Any) -> Any:
    """Adds to the values below 128."""
    return data + (data < np.uint8(128)) * math.min(shift, data ^ _ALL_BITS)


@augmentation
def invert(data: Any, _: None) -> Any:
    """Makes the negative."""
    return data ^ _ALL_BITS


@augmentation
def equalize(data: Any, _: None) -> Any:
    """Flattens each channel's histogram."""
    return fn.experimental.equalize(data)


@augmentation
def auto_contrast(data: Any, _: None) -> Any:
    """Stretches each channel to the full range, unless it has just one value."""
    low = fn.reductions.min(data, axes=_PIXEL_AXES, keep_dims=True)
    spread = fn.reductions.max(data, axes=_PIXEL_AXES, keep_dims=True) - low
    is_flat = spread == 0
    scale = 255.0 / (spread + is_flat * 255)
    return fn.cast_like((data - low * (spread > 0)) * scale, data)


@augmentation
def identity(data: Any, _: None) -> Any:
    """Changes nothing."""
    return data
