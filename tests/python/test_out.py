"""The rule for `out=`. Warnings are errors here, so a call outside `pytest.warns` is silent."""

import numpy as np
import pytest
import torch

from stoker import ArgumentError, ResizeWarning, eager, types
from stoker.tensors import TensorCPU, TensorListCPU

COLUMN, ROW = np.float32([[10], [20]]), np.float32([1, 2, 3])
SUM = COLUMN + ROW


@pytest.mark.parametrize(
    "make",
    [
        lambda: np.zeros((2, 3), "f"),
        lambda: np.zeros((3, 4), "f").T[::-2],
        lambda: torch.zeros(2, 3),
        lambda: TensorCPU.empty((2, 3)),
    ],
)
def test_the_right_shape_is_written_in_place(make):
    out = make()
    before = np.asarray(out)
    assert eager.add(COLUMN, ROW, out=out) is out
    np.testing.assert_array_equal(before, SUM)


@pytest.mark.parametrize("shape", [0, (4, 0)])
def test_no_elements_is_resized_silently_and_keeps_its_storage(shape):
    out = TensorCPU.empty(shape)
    out.reserve(100)
    address = out.data_ptr()
    np.testing.assert_array_equal(eager.add(COLUMN, ROW, out=out), SUM)
    out.resize(0)
    np.testing.assert_array_equal(eager.neg(ROW, out=out), -ROW)
    assert (out.data_ptr(), out.capacity()) == (address, 100)
    out.resize(0)
    np.testing.assert_array_equal(eager.neg(np.ones(500, "f"), out=out), np.full(500, -1))


@pytest.mark.parametrize("shape", [(3,), (2, 1), (3, 2), (9, 9), ()])
def test_any_other_shape_is_resized_with_one_warning(shape):
    out = TensorCPU.empty(shape)
    with pytest.warns(ResizeWarning) as caught:
        eager.add(COLUMN, ROW, out=out)
    np.testing.assert_array_equal(out, SUM, strict=True)
    (warning,) = caught
    assert warning.filename == __file__
    assert all(part in str(warning.message) for part in (str(shape), "(2, 3)", "resize(0)"))


def read_only(array):
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    ("out", "message"),
    [
        (np.full(6, 7, "f"), r"\(6,\), but the result has \(2, 3\)"),
        (np.full(0, 7, "f"), "cannot be resized"),
        (TensorCPU(np.full((3, 2), 7, "f")), "cannot be resized"),
        (np.full((2, 3), 7, "d"), "float64, but the result is float32"),
        (TensorCPU(np.full(3, 7.0)).astype(types.INT8), "int8, but the result is float32"),
        (np.full((2, 3), 7, ">f4"), "byte-swapped"),
        (read_only(np.full((2, 3), 7, "f")), "read-only"),
        (torch.full((3,), 7.0).expand(2, 3), "overlap each other"),
        ([[7.0] * 3] * 2, "expected an array"),
    ],
)
def test_what_cannot_be_done_is_an_error_and_leaves_out_untouched(out, message):
    shape = np.asarray(out).shape
    with pytest.raises(ArgumentError, match=message):
        eager.add(COLUMN, ROW, out=out)
    np.testing.assert_array_equal(np.asarray(out), np.full(shape, 7))


def test_only_an_elementwise_operator_may_overwrite_its_own_input():
    data = np.arange(6, dtype="f").reshape(2, 3)
    eager.add(data, data, out=data)
    for overlapping in (
        lambda: eager.flip(data, out=data),
        lambda: eager.neg(data.ravel()[1:], out=data.ravel()[:-1]),
        lambda: eager.neg(data[::-1], out=data),
        lambda: eager.add(data, data[0], out=data),
    ):
        with pytest.raises(ArgumentError, match="overlaps an input"):
            overlapping()
    assert data.ravel().tolist() == [0, 2, 4, 6, 8, 10]


def test_reserved_storage_counts_as_overlap():
    out = TensorCPU.empty(3)
    earlier = np.asarray(out)
    out.resize(0)
    with pytest.raises(ArgumentError, match="overlaps an input"):
        eager.add(earlier, COLUMN, out=out)


@pytest.mark.parametrize("out", [np.zeros(3, "f"), TensorCPU.empty()])
def test_one_array_cannot_take_two_results(out):
    with pytest.raises(ArgumentError, match="two arrays of 'out' overlap"):
        eager.neg([ROW, ROW], out=[out, out])


def test_a_batch_is_checked_whole_before_any_sample_is_written():
    outs = [np.zeros(3, "f"), np.zeros(3, "f")]
    with pytest.raises(ArgumentError, match="cannot be resized"):
        eager.neg([ROW, ROW[:2]], out=outs)
    assert not np.any(outs)
    eager.neg([ROW, 2 * ROW], out=TensorListCPU(outs))
    np.testing.assert_array_equal(outs, [-ROW, -2 * ROW])


@pytest.mark.parametrize(
    "data", [TensorCPU(np.float32([1.5, 300])), TensorListCPU([np.float32([1.5, 300])])]
)
def test_to_keeps_the_dtype_and_astype_changes_it(data):
    assert (data.to("cpu").dtype, data.to(torch.device("cpu")).device) == (types.FLOAT, "cpu")
    assert np.asarray(data.astype("uint8")).ravel().tolist() == [2, 255]
    with pytest.raises(ArgumentError, match="astype"):
        data.to(types.FLOAT16)
    for name in ("dtype", "device"):
        with pytest.raises(AttributeError):
            setattr(data, name, getattr(data, name))
