"""The parts that augmentations and policies are made of."""

from ._augmentation import Augmentation, signed_bin
from ._select import select
from .decorator import augmentation
from .policy import Policy

_Augmentation = Augmentation  # DALI's name for it.

__all__ = ["Augmentation", "Policy", "augmentation", "select", "signed_bin"]
