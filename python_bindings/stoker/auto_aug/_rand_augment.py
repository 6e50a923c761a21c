"""RandAugment's suites, and how one is applied."""

from collections.abc import Sequence
from typing import Any

from .. import _options
from . import _common
from . import augmentations as a
from .core import Augmentation, select, signed_bin

_MOST_STEPS = 64


def rand_augment(
    data: Any,
    n: int,
    m: Any,
    num_magnitude_bins: int = 31,
    shape: Any = None,
    fill_value: int | None = 128,
    interp_type: Any = None,
    max_translate_abs: Any = None,
    max_translate_rel: Any = None,
    seed: int | None = None,
    monotonic_mag: bool = True,
    excluded: Sequence[str] | None = None,
) -> Any:
    """Applies `n` random augmentations to each image, at the bin `m` of `num_magnitude_bins`.

    Args:
        data: RGB images of uint8 with the layout HWC, or sequences of them.
        shape: Starts with the height and width, as a tuple or a node. With it, translations are a
            share of those, up to `max_translate_rel`, and else up to `max_translate_abs` pixels.
            Each limit is a number, or one for the height and one for the width.
        fill_value: For what moving the image uncovers. None repeats the edge.
        interp_type: For moving the image. By default it is linear.
        seed: Replaces the pipeline's seed for the choices.
        monotonic_mag: Whether a higher bin is always stronger. False gives the paper's ranges.
        excluded: The names of augmentations to leave out.
    """
    get_suite = get_rand_augment_suite if monotonic_mag else get_rand_augment_non_monotonic_suite
    suite = get_suite(shape is not None, max_translate_abs, max_translate_rel)
    suite = _common.without(suite, excluded)
    arguments = _common.image_arguments(
        suite, shape=shape, fill_value=fill_value, interp_type=interp_type
    )
    return apply_rand_augment(suite, data, n, m, num_magnitude_bins, seed, **arguments)


def apply_rand_augment(
    augmentations: Sequence[Augmentation],
    data: Any,
    n: int,
    m: Any,
    num_magnitude_bins: int = 31,
    seed: int | None = None,
    **kwargs: Any,
) -> Any:
    """`rand_augment` with your own list. Each augmentation gets those of `kwargs` that it has."""
    steps = _options.integer_within("n", n, 0, _MOST_STEPS)
    if steps > 0:
        _common.check_suite(augmentations, kwargs)
    for step in range(steps):
        data = select(
            augmentations,
            _common.draw_index(len(augmentations), f"augmentation {step}", seed),
            data,
            magnitude_bin=signed_bin(m, seed=_common.seed_for(f"sign {step}", seed)),
            num_magnitude_bins=num_magnitude_bins,
            **kwargs,
        )
    return data


def get_rand_augment_suite(
    use_shape: bool = False, max_translate_abs: Any = None, max_translate_rel: Any = None
) -> list[Augmentation]:
    """The 14 augmentations, each growing stronger with the bin."""
    return [
        *_geometric(use_shape, max_translate_abs, max_translate_rel),
        *(a.brightness, a.contrast, a.color, a.sharpness),
        a.posterize.augmentation((8, 4)),
        a.solarize,
        *(a.equalize, a.auto_contrast, a.identity),
    ]


def get_rand_augment_non_monotonic_suite(
    use_shape: bool = False, max_translate_abs: Any = None, max_translate_rel: Any = None
) -> list[Augmentation]:
    """The same with AutoAugment's ranges, in which some are strongest at both ends or the first."""
    return [
        *_geometric(use_shape, max_translate_abs, max_translate_rel),
        *_common.rising_enhancements(),
        a.posterize,
        a.solarize.augmentation((0, 256)),
        *(a.equalize, a.auto_contrast, a.identity),
    ]


def _geometric(use_shape: bool, absolute: Any, relative: Any) -> list[Augmentation]:
    moves = _common.translations(use_shape, absolute, relative, (100, 100 / 224))
    return [*moves, a.shear_x, a.shear_y, a.rotate]
