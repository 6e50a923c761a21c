"""`TensorGPU` and `TensorListGPU` by themselves."""

import ctypes
import pickle

import numpy as np
import pytest
from cuda_support import GpuArray, need_two_gpus, on_gpu, on_host
from support import values

import stoker
from stoker import ArgumentError, types
from stoker.tensors import TensorCPU, TensorGPU, TensorListCPU, TensorListGPU

RAGGED = [np.int16([[1, 2]]), np.int16([[3, 4], [5, 6]])]


def ragged():
    """Its samples are apart in memory."""
    return TensorListGPU([on_gpu(sample) for sample in RAGGED], "HW")


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int64", "float16", "float64"])
@pytest.mark.parametrize("shape", [(), (0, 3), (2, 3, 5)])
def test_a_round_trip_keeps_everything(dtype, shape):
    array = np.random.default_rng(0).integers(0, 3, shape).astype(dtype)
    tensor = on_gpu(array, "HWC"[: len(shape)])
    assert (type(tensor), tensor.device, tensor.device_id()) == (TensorGPU, "gpu:0", 0)
    assert tensor.to("cuda:0") is tensor
    back = tensor.as_cpu()
    assert (type(back), back.layout()) == (TensorCPU, "HWC"[: len(shape)])
    np.testing.assert_array_equal(back, array, strict=True)


def test_a_batch_describes_itself():
    batch = ragged()
    assert (len(batch), batch.ndim(), batch.shape()) == (2, 2, [(1, 2), (2, 2)])
    assert (batch.dtype, batch.device_id(), batch.is_dense_tensor()) == (types.INT16, 0, False)
    assert repr(batch.at(-1)) == "TensorGPU(dtype=INT16, layout='HW', shape=[2, 2], device='gpu:0')"
    assert repr(batch).startswith("TensorListGPU(dtype=INT16, layout='HW', num_samples=2")
    assert values(batch.as_cpu()) == [sample.tolist() for sample in RAGGED]


def test_samples_that_are_apart_are_gathered():
    assert on_host(ragged().as_reshaped_tensor([2, 3])).tolist() == [[1, 2, 3], [4, 5, 6]]
    stacked = TensorListGPU([on_gpu(RAGGED[1]), on_gpu(-RAGGED[1])]).as_tensor()
    np.testing.assert_array_equal(on_host(stacked), [RAGGED[1], -RAGGED[1]])
    with pytest.raises(ArgumentError, match="back to back"):
        ragged().data_ptr()


def test_a_contiguous_batch_is_viewed():
    batch = TensorListCPU(np.ones((2, 3), "f")).to("gpu")
    assert batch.data_ptr() == batch.as_tensor().data_ptr() == batch[1].data_ptr() - 12


@pytest.mark.parametrize("non_blocking", [False, True])
def test_copy_to_external_follows_the_stream(non_blocking):
    target = GpuArray(np.full(7, -1, "int16"))
    pointer = ctypes.c_void_p(target.memory.address)
    ragged().copy_to_external(pointer, target.stream, non_blocking)
    assert target.read().tolist() == [1, 2, 3, 4, 5, 6, -1]


def test_astype_stays_on_the_gpu():
    tensor = on_gpu(np.float32([1.5, 300])).astype("uint8")
    assert (tensor.device, on_host(tensor).tolist()) == ("gpu:0", [2, 255])
    assert values(ragged().astype(types.BFLOAT16).as_cpu()) == [s.tolist() for s in RAGGED]


def test_a_tensor_grows_and_keeps_its_values():
    tensor = on_gpu(np.int32([1, 2, 3]))
    tensor.reserve(100)
    address = tensor.data_ptr()
    assert (tensor.capacity(), on_host(tensor).tolist()) == (100, [1, 2, 3])
    tensor.resize([10, 10])
    assert (tensor.shape(), tensor.data_ptr(), tensor.device) == ([10, 10], address, "gpu:0")


def test_data_moves_between_gpus():
    need_two_gpus()
    batch = ragged().to("cuda:1")
    assert (batch.device, batch.device_id(), batch.layout()) == ("gpu:1", 1, "HW")
    assert values(batch.as_cpu()) == [sample.tolist() for sample in RAGGED]
    assert TensorGPU.empty(3, device="gpu:1").__dlpack_device__() == (2, 1)


def test_pickling_keeps_the_device():
    copy = pickle.loads(pickle.dumps(ragged()))
    assert (type(copy), copy.layout()) == (TensorListGPU, "HW")
    assert values(copy.as_cpu()) == [sample.tolist() for sample in RAGGED]


@pytest.mark.parametrize("convert", [np.asarray, np.array, np.sum, lambda x: np.array([x, x])])
@pytest.mark.parametrize("make", [ragged, lambda: on_gpu(RAGGED[0])])
def test_numpy_is_told_to_call_as_cpu(make, convert):
    with pytest.raises(ArgumentError, match=r"gpu:0.*as_cpu\(\)"):
        convert(make())


@pytest.mark.parametrize(
    ("use", "error", "message"),
    [
        (lambda: memoryview(on_gpu(RAGGED[0])), BufferError, None),
        (lambda: ragged().as_array(), ArgumentError, "as_cpu"),
        (lambda: TensorCPU(on_gpu(RAGGED[0])), ArgumentError, "on gpu:0.*TensorGPU"),
        (lambda: TensorListGPU(RAGGED), ArgumentError, "on cpu.*TensorListCPU"),
        (lambda: TensorListGPU([on_gpu(RAGGED[0]), RAGGED[0]]), ArgumentError, "gpu:0.*cpu"),
        (lambda: TensorGPU.empty(1, device="cpu"), ArgumentError, "must be a GPU"),
        (lambda: ragged().to("gpu:x"), ArgumentError, "expected a device"),
        (lambda: ragged().to("gpu:99"), stoker.GpuError, "gpu:99"),
        (lambda: ragged().copy_to_external("here"), ArgumentError, "'ptr'"),
        (lambda: ragged().copy_to_external(8, "fast"), ArgumentError, "'cuda_stream'"),
    ],
)
def test_misuse_is_explained(use, error, message):
    with pytest.raises(error, match=message):
        use()


@pytest.mark.parametrize("kind", [TensorGPU, TensorListGPU])
def test_a_device_id_must_be_that_of_the_data(kind):
    data = on_gpu(RAGGED[1])
    assert kind(data, device_id=0).device == kind(data, None, -1).device == "gpu:0"
    with pytest.raises(ArgumentError, match="'device_id' is 1, but the data is on gpu:0"):
        kind(data, device_id=1)
