import concurrent.futures
import inspect
import io

import numpy as np
import pytest
import torch
from PIL import Image
from support import values

from stoker import ArgumentError, DataError, _native, eager, fn, types
from stoker.tensors import TensorCPU, TensorListCPU

IMAGE = np.arange(5 * 6 * 3, dtype="uint8").reshape(5, 6, 3)


class OnlyDLPack:
    """An array of some other library, from before DLPack had versions."""

    def __init__(self, array):
        self._array = array

    def __dlpack__(self, stream=None):
        return self._array.__dlpack__()


@pytest.mark.parametrize(
    ("wrap", "kind"),
    [
        (np.asarray, np.ndarray),
        (torch.from_numpy, torch.Tensor),
        (TensorCPU, TensorCPU),
        (OnlyDLPack, TensorCPU),
    ],
)
@pytest.mark.parametrize("part", [np.s_[:], np.s_[1::2, :4, :2]])
def test_the_result_is_of_the_inputs_kind(wrap, kind, part):
    result = eager.flip(wrap(IMAGE[part]))
    assert type(result) is kind
    np.testing.assert_array_equal(np.asarray(result), IMAGE[part][:, ::-1], strict=True)


def test_negative_zero_and_misaligned_strides():
    unaligned = np.frombuffer(b"\0" + np.float32([1, 2, 3]).tobytes(), "f", offset=1)
    for array in (np.float32([3, 2, 1])[::-1], unaligned, np.array([1, 2, 3], ">f4")):
        np.testing.assert_array_equal(eager.mul(array, 2), np.float32([2, 4, 6]), strict=True)
    assert eager.neg(np.broadcast_to(np.int8(1), (2, 2))).tolist() == [[-1, -1], [-1, -1]]


def test_numbers_promote_as_in_a_graph_and_arrays_keep_their_dtypes():
    assert eager.add(IMAGE, 1).dtype == np.int32
    assert eager.add(IMAGE, [0.5, 1, 2]).dtype == np.float32
    assert eager.mul(np.float64([1]), 0.1)[0] == 0.1
    assert eager.add(IMAGE, types.Constant(1).uint8()).dtype == np.uint8


def test_layout_names_the_axes():
    planes = IMAGE.transpose(2, 0, 1)
    np.testing.assert_array_equal(eager.flip(planes, layout="CHW"), planes[:, :, ::-1])
    assert eager.crop_mirror_normalize(TensorCPU(IMAGE, "HWC")).layout() == "CHW"


def test_a_batch_with_a_per_sample_argument():
    flags = TensorListCPU(np.array([0, 1]))
    result = eager.flip([IMAGE, IMAGE[:2]], horizontal=flags)
    assert values(result) == [IMAGE.tolist(), IMAGE[:2, ::-1].tolist()]
    assert values(eager.add(TensorListCPU(np.eye(2)), np.ones(2))) == [[2, 1], [1, 2]]


def test_decoding_bytes():
    file = io.BytesIO()
    Image.fromarray(IMAGE).save(file, "PNG")
    np.testing.assert_array_equal(eager.decoders.image(file.getvalue()), IMAGE)
    with pytest.raises(DataError, match=r"decoders\.image \(.*test_eager\.py:\d+\): sample 1"):
        eager.decoders.image([file.getvalue(), b"junk"])


def test_every_stateless_operator_is_there_and_no_other():
    for name in _native.operator_names():
        if name.startswith("_"):
            continue
        schema = _native.describe_operator(name)
        if schema["is_random"] or name == "external_source":
            with pytest.raises(AttributeError, match="use it through fn"):
                eval(f"eager.{name}")
        else:
            assert "out" in inspect.signature(eval(f"eager.{name}")).parameters


def channels_last(*shape, dtype=torch.float32):
    tensor = torch.rand(shape, generator=torch.Generator().manual_seed(0)).to(dtype)
    order = torch.channels_last if len(shape) == 4 else torch.channels_last_3d
    return tensor.contiguous(memory_format=order), order


@pytest.mark.parametrize("shape", [(2, 3, 5, 6), (1, 4, 5, 6), (2, 3, 4, 5, 6)])
@pytest.mark.parametrize(
    "call",
    [
        lambda x: (eager.add(x, x.contiguous()), x + x),
        lambda x: (eager.mul(x, x[0, :, :1]), x * x[0, :, :1]),
        lambda x: (eager.flip(x, layout="FCDHW".replace("D", "D" * (x.ndim - 4))), x.flip(-1)),
    ],
)
def test_channels_last_comes_back_channels_last(shape, call):
    tensor, order = channels_last(*shape)
    result, expected = call(tensor)
    assert result.is_contiguous(memory_format=order)
    torch.testing.assert_close(result, expected)
    assert call(tensor.contiguous())[0].is_contiguous()


def test_bfloat16_crosses_dlpack_and_numpy_gets_float32():
    tensor, _ = channels_last(2, 3, 4, 5, dtype=torch.bfloat16)
    torch.testing.assert_close(eager.add(tensor, tensor), tensor + tensor, rtol=0, atol=0)
    assert TensorCPU(tensor).dtype == types.BFLOAT16
    np.testing.assert_array_equal(np.asarray(TensorCPU(tensor)), tensor.float(), strict=True)


def test_many_threads_at_once():
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        results = pool.map(lambda n: eager.add([np.full(99, n)] * 9, 1).as_array(), range(200))
    assert [np.unique(result).tolist() for result in results] == [[n + 1] for n in range(200)]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: eager.flip(IMAGE, horizonal=1), "did you mean 'horizontal'"),
        (lambda: eager.flip(IMAGE, layout="HW"), "'layout'.*names 2 axes"),
        (lambda: eager.flip(fn.random.uniform()), "input 0.*no values"),
        (lambda: eager.flip(IMAGE, vertical=fn.random.coin_flip()), "'vertical'.*no values"),
        (lambda: eager.neg(torch.ones(2, dtype=torch.complex64)), "integers, floats or bools"),
        (lambda: eager.neg(torch.ones(2, device="meta")), "input 0"),
        (lambda: eager.add([IMAGE] * 2, [IMAGE] * 3), "2 and 3 samples"),
        (lambda: eager.add(np.ones(2), np.ones(3)), r"\(2,\).*\(3,\)"),
    ],
)
def test_mistakes_are_explained(mistake, message):
    with pytest.raises(ArgumentError, match=rf"test_eager\.py:\d+\): .*{message}"):
        mistake()


def test_arithmetic_takes_a_device_like_any_operator():
    assert eager.neg(np.int8([1, 2]), device="cpu").tolist() == [-1, -2]
    assert eager.math.sqrt(np.float32([4]), device="cpu").tolist() == [2]
    with pytest.raises(ArgumentError, match="'device'"):
        eager.add(IMAGE, 1, device="tpu")
