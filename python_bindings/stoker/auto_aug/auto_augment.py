"""AutoAugment (Cubuk et al., 2018): one of a learned list of short sequences of augmentations."""

from ._auto_augment import (
    apply_auto_augment,
    auto_augment,
    auto_augment_image_net,
    get_image_net_policy,
    get_reduced_cifar10_policy,
    get_reduced_image_net_policy,
    get_svhn_policy,
)

__all__ = [
    "apply_auto_augment",
    "auto_augment",
    "auto_augment_image_net",
    "get_image_net_policy",
    "get_reduced_cifar10_policy",
    "get_reduced_image_net_policy",
    "get_svhn_policy",
]
