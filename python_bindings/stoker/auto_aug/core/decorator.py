"""The decorator that makes augmentations."""

from ._decorator import augmentation

__all__ = ["augmentation"]
