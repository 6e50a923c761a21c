"""Arbitrary Python objects as samples: each travels as its pickle, marked by a layout."""

import pickle
from typing import Any

import numpy as np

from . import _arrays, _native
from ._errors import ArgumentError

LAYOUT = "@"


def pack(value: Any) -> _native.Tensor:
    """One sample that holds `value`."""
    try:
        data = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    except Exception as error:
        raise ArgumentError(
            f"a {type(value).__name__} is not an array, and cannot be pickled: {error}"
        ) from error
    tensor = _arrays.borrow(data)
    tensor._set_layout(LAYOUT)
    return tensor


def unpack(batch: _native.TensorList) -> list[Any]:
    """The objects of a batch on the host whose layout is `LAYOUT`."""
    return [pickle.loads(np.asarray(batch.sample(index)).data) for index in range(batch.size())]
