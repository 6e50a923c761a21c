"""RandAugment (Cubuk et al., 2019): a few random augmentations, all of one strength."""

from ._rand_augment import (
    apply_rand_augment,
    get_rand_augment_non_monotonic_suite,
    get_rand_augment_suite,
    rand_augment,
)

__all__ = [
    "apply_rand_augment",
    "get_rand_augment_non_monotonic_suite",
    "get_rand_augment_suite",
    "rand_augment",
]
