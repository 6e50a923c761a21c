"""TrivialAugment (Müller and Hutter, 2021): one random augmentation, of a random strength."""

from ._trivial_augment import (
    apply_trivial_augment,
    get_trivial_augment_wide_suite,
    trivial_augment_wide,
)

__all__ = ["apply_trivial_augment", "get_trivial_augment_wide_suite", "trivial_augment_wide"]
