"""DALI's iterators for JAX. The arrays share the pipeline's memory if they can, and stay valid."""

from .. import _absent
from ._iterator import LastBatchPolicy
from ._jax_iterator import DALIGenericIterator, data_iterator

__all__ = ["DALIGenericIterator", "LastBatchPolicy", "data_iterator"]

__getattr__ = _absent.module_getattr(__name__)
