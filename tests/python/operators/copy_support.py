"""Inputs and comparisons for the tests of the operators that copy."""

import numpy as np

DTYPES = ["uint8", "bool", "int16", "float16", "uint32", "float32", "int64", "float64"]


def noise(rng, shape, dtype):
    """Any bit patterns, NaN and infinity among them."""
    if dtype == "bool":
        return np.asarray(rng.random(shape) < 0.5)
    count = int(np.prod(shape, dtype=np.int64)) * np.dtype(dtype).itemsize
    return np.frombuffer(rng.bytes(count), dtype).reshape(shape)


def random_shape(rng, rank, shortest=0):
    """Mostly short axes, and up to two that are long enough for vectors."""
    shape = rng.integers(1, 4, rank)
    for axis in rng.integers(0, rank, 2) if rank else []:
        shape[axis] = rng.integers(shortest, 40)
    return tuple(shape.tolist())


def assert_same(actual, expected, note=""):
    """The same shapes, dtypes and bits."""
    for got, wanted in zip(actual, expected, strict=True):
        assert (got.shape, got.dtype) == (wanted.shape, wanted.dtype), note
        assert got.tobytes() == wanted.tobytes(), note
