"""Policies that pick random augmentations for each image.

`auto_augment`, `rand_augment` and `trivial_augment` have the published ones, `augmentations` has
what they pick from, and `core` is for making your own.
"""
