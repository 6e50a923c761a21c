"""TrivialAugment's suite, and how it is applied."""

from collections.abc import Sequence
from typing import Any

from . import _common
from . import augmentations as a
from .core import Augmentation
from .core._augmentation import bin_count
from .rand_augment import apply_rand_augment


def trivial_augment_wide(
    data: Any,
    num_magnitude_bins: int = 31,
    shape: Any = None,
    fill_value: int | None = 128,
    interp_type: Any = None,
    max_translate_abs: Any = None,
    max_translate_rel: Any = None,
    seed: int | None = None,
    excluded: Sequence[str] | None = None,
) -> Any:
    """Applies one of the wide suite to each image. The arguments are those of `rand_augment`."""
    suite = get_trivial_augment_wide_suite(shape is not None, max_translate_abs, max_translate_rel)
    suite = _common.without(suite, excluded)
    arguments = _common.image_arguments(
        suite, shape=shape, fill_value=fill_value, interp_type=interp_type
    )
    return apply_trivial_augment(suite, data, num_magnitude_bins, seed, **arguments)


def apply_trivial_augment(
    augmentations: Sequence[Augmentation],
    data: Any,
    num_magnitude_bins: int = 31,
    seed: int | None = None,
    **kwargs: Any,
) -> Any:
    """The same with your own list. Each augmentation gets those of `kwargs` that it has."""
    magnitude = _common.draw_index(bin_count(num_magnitude_bins), "magnitude", seed)
    return apply_rand_augment(augmentations, data, 1, magnitude, num_magnitude_bins, seed, **kwargs)


def get_trivial_augment_wide_suite(
    use_shape: bool = False, max_translate_abs: Any = None, max_translate_rel: Any = None
) -> list[Augmentation]:
    """RandAugment's 14 augmentations, with wider ranges."""
    enhancements = a.brightness, a.contrast, a.color, a.sharpness
    return [
        *_common.translations(use_shape, max_translate_abs, max_translate_rel, (32, 1.0)),
        *(one.augmentation((0, 0.99)) for one in (a.shear_x, a.shear_y)),
        a.rotate.augmentation((0, 135)),
        *(one.augmentation((0.01, 0.99)) for one in enhancements),
        a.posterize.augmentation((8, 2)),
        a.solarize,
        *(a.equalize, a.auto_contrast, a.identity),
    ]
