"""Iterators that hand a pipeline's batches to a training framework."""

from .. import _absent

__getattr__ = _absent.module_getattr(__name__)
