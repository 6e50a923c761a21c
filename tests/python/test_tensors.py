import gc
import pickle
import weakref

import numpy as np
import pytest
import torch
from support import build

from stoker import ArgumentError, fn, types
from stoker.tensors import Tensor, TensorCPU, TensorList, TensorListCPU

DTYPES = ["bool", "float16", "float32", "float64"]
DTYPES += [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", [(2,), (2, 3, 4), (2, 0)])
def test_every_view_shares_the_outputs_memory(dtype, shape):
    data = np.arange(np.prod(shape)).reshape(shape).astype(dtype)
    (batch,) = build(lambda: fn.external_source(lambda: data)).run()
    assert types.to_numpy_type(batch.dtype) is data.dtype.type
    tensor = batch.as_tensor()
    views = [np.asarray(tensor), np.from_dlpack(batch), torch.from_dlpack(tensor).numpy()]
    for view in [*views, batch.as_array(), np.asarray(batch)]:
        np.testing.assert_array_equal(view, data, strict=True)
        assert view.size == 0 or view.ctypes.data == batch[0].data_ptr()
    assert not np.shares_memory(np.array(tensor), views[0])


def test_views_outlive_the_batch_and_the_pipeline():
    pipe = build(lambda: fn.external_source(lambda i: np.full((2, 1000), i)) + 0)
    makers = [lambda batch: batch.as_array(), lambda batch: torch.from_dlpack(batch[1])]
    views = [makers[i % 2](pipe.run()[0]) for i in range(20)]
    for _ in range(20):
        pipe.run()
    del pipe
    gc.collect()
    assert [(int(view.min()), int(view.max())) for view in views] == [(i, i) for i in range(20)]


def test_a_ragged_batch():
    batch = TensorListCPU([np.ones((1, 3), "f"), np.zeros((2, 3), "f")], layout="HW")
    assert (len(batch), batch.ndim(), batch.layout()) == (2, 2, "HW")
    assert batch.shape() == [(1, 3), (2, 3)]
    assert batch[-1].shape() == [2, 3]
    assert not batch.is_dense_tensor()
    with pytest.raises(ArgumentError, match=r"\(1, 3\) and sample 1 has \(2, 3\)"):
        batch.as_tensor()
    with pytest.raises(IndexError):
        batch[2]
    assert TensorListCPU(np.ones((2, 1, 3)), "HW").as_tensor().layout() == "NHW"


def test_a_read_only_array_stays_read_only():
    array = np.arange(3)
    array.flags.writeable = False
    tensor = TensorCPU(array)
    assert not np.asarray(tensor).flags.writeable
    with pytest.raises(BufferError, match="read-only"):
        tensor.__dlpack__()
    assert torch.from_dlpack(tensor.__dlpack__(copy=True)).tolist() == [0, 1, 2]


def test_a_borrowed_array_is_released_with_its_last_user():
    array = np.ones(3)
    alive = weakref.ref(array)
    batch = TensorListCPU([array])
    capsule = batch.__dlpack__()
    del array, capsule
    assert alive() is not None
    del batch
    assert alive() is None


@pytest.mark.parametrize("protocol", [0, pickle.HIGHEST_PROTOCOL])
def test_pickling_keeps_values_and_layout(protocol):
    batch = TensorListCPU([np.int8([1]), np.int8([2, 3])], "x")
    copy = pickle.loads(pickle.dumps(batch, protocol))
    assert [np.asarray(sample).tolist() for sample in copy] == [[1], [2, 3]]
    assert (copy.dtype, copy.layout()) == (types.INT8, "x")


def test_a_ragged_batch_is_reshaped_and_copied_out_in_order():
    batch = TensorListCPU([np.int16([1, 2]), np.int16([3, 4, 5, 6])])
    assert np.asarray(batch.as_reshaped_tensor([2, 3])).tolist() == [[1, 2, 3], [4, 5, 6]]
    copy = np.zeros(7, "int16")
    batch.copy_to_external(copy.ctypes.data)
    assert copy.tolist() == [1, 2, 3, 4, 5, 6, 0]
    with pytest.raises(ArgumentError, match=r"6 elements.*\(2, 2\) has 4"):
        batch.as_reshaped_tensor([2, 2])
    with pytest.raises(ArgumentError, match="back to back"):
        batch.data_ptr()
    with pytest.raises(ArgumentError, match="'ptr' is null"):
        batch.copy_to_external(0)


def test_a_contiguous_batch_has_one_address():
    array = np.ones((2, 3))
    batch = TensorListCPU(array)
    assert batch.data_ptr() == batch.as_reshaped_tensor([6]).data_ptr() == array.ctypes.data


def test_a_numpy_view_outlives_a_resize():
    tensor = TensorCPU.empty(2**22)
    view = np.asarray(tensor)
    view[:] = 1
    tensor.resize(2**23)
    np.asarray(tensor)[:] = 2
    assert view.sum() == 2**22


@pytest.mark.parametrize("base", [Tensor, TensorList])
def test_a_base_class_names_those_to_make(base):
    with pytest.raises(ArgumentError, match=f"make a {base.__name__}CPU or"):
        base(np.zeros((2, 2)))
