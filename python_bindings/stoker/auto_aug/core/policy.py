"""What AutoAugment applies."""

from ._policy import Policy

__all__ = ["Policy"]
