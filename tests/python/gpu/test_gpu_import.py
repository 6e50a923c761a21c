"""Stoker reads what other libraries are still writing, on their own streams."""

import dlpack_support as dlpack
import numpy as np
import pytest
from cuda_support import InterfaceArray, Memory, Stream, need_two_gpus, on_gpu, on_host
from dlpack_support import DLPackArray
from support import build

from stoker import ArgumentError, eager, fn
from stoker.tensors import TensorCPU, TensorGPU

BATCH = np.arange(12, dtype="f").reshape(2, 6)

each_protocol = pytest.mark.parametrize("kind", [DLPackArray, InterfaceArray])


def fed(**arguments):
    return build(lambda: fn.external_source(name="x", **{"device": "gpu"} | arguments) + 1)


@each_protocol
def test_an_array_is_shared_and_read_in_order(kind):
    array = kind(BATCH)
    tensor = TensorGPU(array)
    np.testing.assert_array_equal(on_host(tensor), BATCH, strict=True)
    assert tensor.data_ptr() == array.memory.address


def test_managed_memory_counts_as_the_gpus_and_pinned_memory_as_the_hosts():
    array = DLPackArray(BATCH)
    array.device_type = dlpack.MANAGED
    np.testing.assert_array_equal(on_host(TensorGPU(array)), BATCH)

    class Pinned:
        memory = Memory(8, pinned=True)

        def __dlpack_device__(self):
            return dlpack.PINNED, 0

        def __dlpack__(self):
            return dlpack.make_capsule(self.memory.address, [2], np.dtype("f"), dlpack.PINNED)

    Pinned.memory.view(2, "f")[:] = [3, 4]
    assert np.asarray(TensorCPU(Pinned())).tolist() == [3, 4]
    array.device_type = dlpack.ROCM
    with pytest.raises(ArgumentError, match="neither on the cpu nor on a CUDA GPU"):
        TensorGPU(array)


def test_strides_and_the_read_only_flag_are_honoured():
    array = InterfaceArray(BATCH, shape=(3, 2), strides=(-8, 24))
    array.__cuda_array_interface__["data"] = (array.memory.address + 20, True)
    np.testing.assert_array_equal(on_host(TensorGPU(array)), BATCH.T[::-2])
    with pytest.raises(ArgumentError, match="read-only"):
        eager.neg(on_gpu(np.ones((3, 2), "f")), out=array)


def test_version_2_is_read_after_the_default_stream():
    array = InterfaceArray(BATCH, Stream(1), version=2)
    del array.__cuda_array_interface__["stream"]
    np.testing.assert_array_equal(on_host(TensorGPU(array)), BATCH)


def test_an_empty_array_may_have_a_null_pointer():
    tensor = TensorGPU(InterfaceArray(BATCH, shape=(0, 2), data=(0, False)))
    assert on_host(eager.neg(tensor)).shape == (0, 2)


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ({"mask": object()}, "mask"),
        ({"data": (BATCH.ctypes.data, False)}, "no GPU's memory"),
        ({"data": (0, False)}, "no GPU's memory"),
        ({"data": None}, "malformed"),
        ({"version": 1}, "version 1"),
        ({"stream": 0}, "must not be 0"),
        ({"typestr": "<c8"}, "complex64"),
        ({"typestr": ">f4"}, "native"),
        ({"shape": (2, -1)}, "malformed"),
        ({"strides": (4,)}, "one stride per axis"),
    ],
)
def test_a_bad_interface_is_refused(entries, message):
    with pytest.raises(ArgumentError, match=message):
        TensorGPU(InterfaceArray(BATCH, **entries))


@each_protocol
@pytest.mark.parametrize("device", ["gpu", "cpu"])
def test_an_array_may_be_overwritten_once_it_is_fed(kind, device):
    pipe, array = fed(device=device), kind(BATCH)
    for step in range(3):
        pipe.feed_input("x", array)
        array.write(BATCH + step + 1)
    for step in range(3):
        (output,) = pipe.run()
        assert output.device.startswith(device)
        np.testing.assert_array_equal(on_host(output), BATCH + step + 1)


@each_protocol
def test_no_copy_uses_the_array_in_place(kind):
    def graph():
        node = fn.external_source(name="x", device="gpu", no_copy=True)
        return node, node + 1

    array = kind(BATCH)
    same, more = build(graph).run(x=array)
    assert same.data_ptr() == array.memory.address
    np.testing.assert_array_equal(on_host(more), BATCH + 1)


@pytest.mark.parametrize("no_copy", [False, True])
@pytest.mark.parametrize("strides", [None, (4, 8)])
def test_cuda_stream_orders_an_array_that_names_none(no_copy, strides):
    expected = BATCH if strides is None else BATCH.reshape(6, 2).T
    array = InterfaceArray(BATCH, stream=None, strides=strides)
    pipe = fed(no_copy=no_copy)
    pipe.feed_input("x", array, cuda_stream=array.stream)
    np.testing.assert_array_equal(on_host(pipe.run()[0]), expected + 1)

    array = InterfaceArray(BATCH, stream=None, strides=strides)
    options = {"device": "gpu", "no_copy": no_copy, "cuda_stream": array.stream}
    pipe = build(lambda: fn.external_source([array], **options) + 1)
    np.testing.assert_array_equal(on_host(pipe.run()[0]), expected + 1)


@each_protocol
def test_a_callback_may_reuse_its_array_for_each_sample(kind):
    array = kind(BATCH[0])

    def sample(info):
        array.write(BATCH[0] * info.idx_in_epoch)
        return array, array

    # The second output is left unused.
    pipe = build(lambda: fn.external_source(sample, 2, batch=False, device="gpu")[0])
    for first in (0, 2):
        np.testing.assert_array_equal(
            on_host(pipe.run()[0]), np.outer([first, first + 1], BATCH[0])
        )


@pytest.mark.parametrize("no_copy", [False, True])
def test_an_iterable_gives_ragged_batches_on_either_device(no_copy):
    samples = [BATCH[0], BATCH[1, :2]]
    batches = [[DLPackArray(samples[0]), InterfaceArray(samples[1])], samples]
    pipe = build(lambda: fn.external_source(batches, device="gpu", no_copy=no_copy) * 2)
    for _ in batches:
        for output, sample in zip(pipe.run()[0], samples, strict=True):
            np.testing.assert_array_equal(on_host(output), sample * 2)
    with pytest.raises(StopIteration):
        pipe.run()


@pytest.mark.parametrize("no_copy", [False, True])
def test_one_pipeline_feeds_another(no_copy):
    first, second = fed(), fed(no_copy=no_copy)
    for step in range(3):
        (output,) = second.run(x=first.run(x=BATCH * step)[0])
        np.testing.assert_array_equal(on_host(output), BATCH * step + 2)


@pytest.mark.parametrize("no_copy", [False, True])
def test_data_on_another_gpu_costs_one_batch(no_copy):
    need_two_gpus()
    batches = [on_gpu(BATCH).to("gpu:1"), on_gpu(BATCH)]
    pipe = build(lambda: fn.external_source(batches, device="gpu", no_copy=no_copy))
    with pytest.raises(ArgumentError, match=r"gpu:1.*gpu:0.*'device_id'"):
        pipe.run()
    np.testing.assert_array_equal(on_host(pipe.run()[0]), BATCH)
