"""CuPy and JAX on a real GPU."""

import numpy as np
import pytest
from cuda_support import Stream, import_on_hardware, on_host
from support import build

from stoker import ArgumentError, eager, fn

DATA = np.arange(24, dtype="f").reshape(2, 3, 4)


def incremented(data):
    return build(lambda: fn.external_source(name="x", device="gpu") + 1).run(x=data)[0]


def test_cupy_on_a_side_stream():
    cupy = import_on_hardware("cupy")
    with cupy.cuda.Stream(non_blocking=True) as stream:
        values = cupy.asarray(DATA)
        array = cupy.empty_like(values)
        array.data.memset_async(0, array.nbytes, stream)
        Stream(stream.ptr).stall()
        array.data.copy_from_device_async(values.data, array.nbytes, stream)
        result = eager.neg(array[:, ::-1])
        assert isinstance(result, cupy.ndarray)
        np.testing.assert_array_equal(result.get(), -DATA[:, ::-1])
        batch = incremented(array)
        for shared in (cupy.from_dlpack(batch), cupy.asarray(batch.as_tensor())):
            assert shared.data.ptr == batch.data_ptr()
            np.testing.assert_array_equal(shared.get(), DATA + 1)
        channels_last = array[None].transpose(0, 3, 1, 2)
        assert eager.neg(channels_last).strides[1:] == channels_last.strides[1:]


def test_jax_both_ways(monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = import_on_hardware("jax")
    if jax.default_backend() != "gpu":
        pytest.skip("this JAX cannot use CUDA")
    array = jax.device_put(DATA)
    np.testing.assert_array_equal(on_host(eager.neg(array)), -DATA)
    np.testing.assert_array_equal(jax.dlpack.from_dlpack(incremented(array)), DATA + 1)
    narrow = jax.device_put(DATA.astype(jax.numpy.bfloat16))
    np.testing.assert_array_equal(on_host(eager.neg(narrow)), -DATA)
    with pytest.raises(ArgumentError, match="read-only"):
        eager.neg(array, out=array)
