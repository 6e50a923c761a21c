"""Other libraries read what Stoker has made, on their own streams."""

import dlpack_support as dlpack
import numpy as np
import pytest
from cuda_support import InterfaceArray, Stream, on_gpu
from support import build

from stoker import ArgumentError, eager, fn, types
from stoker.tensors import TensorGPU

SHAPE = (2, 50)


def counting():
    """Batch number `n` is filled with `n + 1`."""
    return build(lambda: fn.external_source(lambda n: np.full(SHAPE, n, "f")).gpu() + 1)


def ones(cuda_stream=None):
    """A pipeline and its only batch. Dropping it or running it further would wait for that."""
    pipe = build(lambda: fn.external_source(name="x").gpu() + 1)
    return pipe, pipe.run(cuda_stream=cuda_stream, x=np.zeros(SHAPE, "f"))[0]


def pending(values):
    """A tensor of Stoker's whose values wait for slow work on the default stream."""
    tensor = on_gpu(-values)
    Stream(1).stall()
    return eager.neg(tensor)


@pytest.mark.parametrize("handle", [None, 1, 2, "new"])
def test_dlpack_makes_the_consumers_stream_wait(handle):
    stream = Stream(None if handle == "new" else handle or 1)
    given = stream.cuda_stream if handle == "new" else handle
    _pipe, batch = ones()
    assert batch.__dlpack_device__() == (dlpack.CUDA, 0)
    np.testing.assert_array_equal(dlpack.read(batch.__dlpack__(stream=given), stream)(), 1)
    capsule = pending(np.int32([4, 5])).__dlpack__(stream=given)
    assert dlpack.read(capsule, stream)().tolist() == [4, 5]


def test_run_makes_the_given_stream_wait():
    stream = Stream()
    _pipe, batch = ones(stream)
    np.testing.assert_array_equal(dlpack.read(batch.__dlpack__(stream=-1), stream)(), 1)


def test_a_batch_may_be_dropped_while_its_read_is_queued():
    pipe, stream = counting(), Stream()
    reads = []
    for _ in range(8):
        capsule = pipe.run()[0].__dlpack__(stream=stream.cuda_stream)
        stream.stall()
        reads.append(dlpack.read(capsule, stream))
        del capsule
    for _ in range(8):
        pipe.run()[0].data_ptr()
    for number, read in enumerate(reads):
        np.testing.assert_array_equal(read(), number + 1)


def test_the_array_interface_and_data_ptr_wait():
    _pipe, batch = ones()
    interface = batch.__cuda_array_interface__
    address = interface["data"][0]
    np.testing.assert_array_equal(Stream().read(address, SHAPE, "f")(), 1)
    assert interface == {
        "version": 3,
        "shape": SHAPE,
        "typestr": "<f4",
        "data": (batch.data_ptr(), False),
        "strides": None,
        "stream": None,
    }
    tensor = pending(np.int32([4, 5]))
    assert Stream().read(tensor.data_ptr(), 2, "int32")().tolist() == [4, 5]


def test_the_array_interface_of_odd_tensors():
    assert TensorGPU.empty([0, 3]).__cuda_array_interface__["data"] == (0, False)
    assert not hasattr(TensorGPU.empty(1, types.BFLOAT16), "__cuda_array_interface__")


def test_memory_lent_through_the_array_interface_outlives_a_resize():
    tensor = on_gpu(np.int32([1, 2, 3]))
    address = tensor.__cuda_array_interface__["data"][0]
    tensor.resize(100_000)
    others = [on_gpu(np.int32([7, 8, 9])) for _ in range(20)]
    assert address not in [other.data_ptr() for other in others]
    assert Stream().read(address, 3, "int32")().tolist() == [1, 2, 3]


def test_imported_memory_is_exported_in_order():
    stream = Stream()
    tensor = TensorGPU(InterfaceArray(np.int32([1, 2])))
    assert dlpack.read(tensor.__dlpack__(stream=stream.cuda_stream), stream)().tolist() == [1, 2]
    tensor = TensorGPU(InterfaceArray(np.int32([3, 4])))
    assert stream.read(tensor.data_ptr(), 2, "int32")().tolist() == [3, 4]


def test_dlpack_copies_on_request():
    tensor = pending(np.int32([4, 5]))
    capsule = tensor.__dlpack__(copy=True)
    assert dlpack.read(capsule, Stream(1))().tolist() == [4, 5]
    assert dlpack.describe(capsule).data != tensor.data_ptr()
    assert np.from_dlpack(tensor, device="cpu").tolist() == [4, 5]


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"stream": 0}, ArgumentError),
        ({"stream": -2}, ArgumentError),
        ({"stream": "default"}, ArgumentError),
        ({"dl_device": (dlpack.CUDA, 1)}, BufferError),
        ({"dl_device": (dlpack.CPU, 0), "copy": False}, BufferError),
    ],
)
def test_dlpack_refuses(options, error):
    with pytest.raises(error, match=r"'stream'|device"):
        TensorGPU.empty(1).__dlpack__(**options)
