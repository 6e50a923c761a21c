"""NumPy files for the tests."""

import io

import numpy as np
from support import build

from stoker import fn


def array_of(shape, dtype="<f4", order="C", seed=0):
    values = np.random.default_rng(seed).uniform(0, 120, shape)
    return np.array(values > 60 if dtype == "?" else values, dtype, order=order)


def npy(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def npy_with_header(text, elements=b""):
    return b"\x93NUMPY\1\0" + len(text).to_bytes(2, "little") + text.encode() + elements


def save(folder, *arrays):
    """The paths of a file for each array, or for each file's bytes."""
    paths = [folder / f"{index}.npy" for index in range(len(arrays))]
    for path, array in zip(paths, arrays, strict=True):
        path.write_bytes(array if isinstance(array, bytes) else npy(array))
    return [str(path) for path in paths]


def reader(count, on_error="raise", **arguments):
    def graph():
        outputs = fn.readers.numpy(name="reader", **arguments)
        return tuple(outputs) if isinstance(outputs, list) else outputs

    return build(graph, batch_size=count, on_error=on_error, prefetch_queue_depth=1)


def read(count, **arguments):
    """The first samples of the first output."""
    return [np.array(sample) for sample in reader(count, **arguments).run()[0]]


def assert_arrays(actual, expected):
    assert len(actual) == len(expected)
    for found, array in zip(actual, expected, strict=True):
        native = np.asarray(array).astype(array.dtype.name)
        np.testing.assert_array_equal(np.array(found), native, strict=True)
