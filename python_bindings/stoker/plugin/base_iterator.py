"""The epoch logic of the framework iterators."""

# Programs written for DALI derive their own iterators from it.
from ._iterator import LastBatchPolicy
from ._iterator import _DaliBaseIterator as _DaliBaseIterator

__all__ = ["LastBatchPolicy"]
