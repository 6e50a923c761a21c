"""Operators on channels-last tensors, in place, and with plain numbers as inputs."""

import numpy as np
import pytest
import torch
from support import build, values

from stoker import ArgumentError, RunningStats, eager, fn, types

MODES = {"constant": "constant", "reflect": "reflect", "edge": "replicate", "wrap": "circular"}


def channels_last(*shape):
    data = np.random.default_rng(0).uniform(0, 100, (shape[0], *shape[2:], shape[1]))
    return torch.from_numpy(data.astype("float32")).movedim(-1, 1)


def check(result, expected):
    torch.testing.assert_close(result.double(), expected.double(), rtol=1e-5, atol=1e-5)
    assert result.movedim(1, -1).is_contiguous()


def normalized(data, axes):
    wide = data.double()
    return (wide - wide.mean(axes, keepdim=True)) / wide.std(axes, correction=0, keepdim=True)


@pytest.mark.parametrize("mode", MODES)
def test_pad_of_channels_last_equals_pytorch(mode):
    images, volumes = channels_last(2, 3, 4, 5), channels_last(2, 3, 4, 5, 6)
    expected = torch.nn.functional.pad(images, (1, 2, 3, 0), MODES[mode])
    for arguments in (
        {"pad_width": [3, 0, 1, 2], "axes": [2, -1]},
        {"pad_width": [1, 2, 3, 0], "axis_names": "WH", "layout": "NCHW"},
        {"pad_width": [0, 0, 0, 0, 3, 0, 1, 2]},
    ):
        check(eager.pad(images, mode=mode, **arguments), expected)
    check(
        eager.pad(volumes, pad_width=[2, 1, 3, 0, 1, 2], axes=[2, 3, 4], mode=mode),
        torch.nn.functional.pad(volumes, (1, 2, 3, 0, 2, 1), MODES[mode]),
    )


def test_pad_to_a_shape_counts_axes_as_the_caller_does():
    images = channels_last(2, 3, 4, 5)
    result = eager.pad(images, shape=[2, 4, 6, 5], align=[1, 1, 1, 4], fill_value=7)
    check(result, torch.nn.functional.pad(images, (0, 3, 0, 2, 0, 1), value=7))


def test_normalize_of_channels_last():
    images = channels_last(2, 3, 4, 5)
    check(eager.normalize(images, axes=[0, 2, 3]), normalized(images, (0, 2, 3)))
    check(eager.normalize(images, axis_names="HW", layout="NCHW"), normalized(images, (2, 3)))
    mean = torch.tensor([1.0, 2, 3]).reshape(3, 1, 1)
    check(eager.normalize(images, mean=mean, stddev=2), (images - mean) / 2)


@pytest.mark.parametrize("axes", [(1,), (2, 3), (0, -1)])
@pytest.mark.parametrize(
    ("name", "reference"), [("sum", torch.sum), ("mean", torch.mean), ("max", torch.amax)]
)
def test_reductions_of_channels_last(name, reference, axes):
    images, reduce = channels_last(2, 3, 4, 5), getattr(eager.reductions, name)
    expected = reference(images.double(), axes, keepdim=True)
    check(reduce(images, axes=axes, keep_dims=True), expected)
    torch.testing.assert_close(reduce(images, axes=axes), expected.squeeze(axes).float())
    out = torch.zeros(expected.shape, dtype=torch.float32)
    reduce(images, axes=axes, keep_dims=True, out=out)
    torch.testing.assert_close(out, expected.float())


def test_cast_and_copy_of_a_slice_of_channels_last():
    images = channels_last(2, 3, 4, 5)[:, :, ::2, 1:]
    check(eager.cast(images, dtype=types.BFLOAT16), images.bfloat16())
    check(eager.cast(images, dtype=types.UINT8), (images + 0.5).floor())
    check(eager.copy(images), images)
    assert eager.copy(images).data_ptr() != images.data_ptr()


@pytest.mark.parametrize("wrap", [torch.as_tensor, np.asarray])
def test_a_scalar_cast_like_channels_last_stays_a_scalar(wrap):
    result = eager.cast_like(3, wrap(channels_last(2, 3, 4, 5)))
    assert (result.shape, result.item()) == ((), 3.0)


@pytest.mark.parametrize("arrange", [lambda x: x, lambda x: x.contiguous(), lambda x: x[..., ::2]])
def test_in_place(arrange):
    images = arrange(channels_last(2, 3, 4, 5))
    before = images.clone()
    assert eager.copy(images, out=images) is images
    eager.cast(images, dtype=types.FLOAT, out=images)
    assert torch.equal(images, before)
    eager.normalize(images, axes=[2, 3], out=images)
    torch.testing.assert_close(images, normalized(before, (2, 3)).float())


def test_a_batch_is_normalized_in_place():
    batch = [np.array([1, 2], "float32"), np.array([3, 4, 10], "float32")]
    whole = np.concatenate(batch, dtype="float64")
    eager.normalize(batch, batch=True, out=batch)
    np.testing.assert_allclose(np.concatenate(batch), (whole - 4) / whole.std(), atol=1e-6)


def test_pad_and_reductions_refuse_to_work_in_place():
    images = channels_last(2, 3, 4, 5)
    for operator in (eager.pad, eager.reductions.sum):
        with pytest.raises(ArgumentError, match="overlaps an input"):
            operator(images, axes=[], out=images)
    assert torch.equal(images, channels_last(2, 3, 4, 5))


def test_an_empty_tuple_is_no_out():
    with pytest.raises(ArgumentError, match="empty tuple"):
        eager.copy(np.zeros(2), out=())


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (lambda ops, x: ops.full_like(x, 0.1), [0.1, 0.1]),
        (lambda ops, x: ops.full_like(x, [0.1, 1e300]), [0.1, 1e300]),
        (lambda ops, x: ops.full_like(x, types.ScalarConstant(0.1)), [0.1, 0.1]),
        (lambda ops, x: ops.full_like(x, np.float32(0.1)), [float(np.float32(0.1))] * 2),
        (lambda ops, x: ops.cast_like(0.1, x), 0.1),
        (lambda ops, x: ops.cast([2.0**24 + 1], dtype=types.INT32), [2**24 + 1]),
        (lambda ops, x: ops.reductions.variance(x, 1e8 + 1), 0.25),
        (lambda ops, x: ops.reductions.std_dev(x, 1e8 + 1), 0.5),
    ],
)
def test_floats_that_an_operator_converts_do_not_pass_through_float32(call, expected):
    data = np.array([1e8 + 0.5, 1e8 + 1.5])
    assert np.asarray(call(eager, data)).tolist() == expected
    pipe = build(lambda: call(fn, types.Constant(data, types.FLOAT64)))
    assert values(pipe.run()[0]) == [expected] * 2


def test_an_exact_mean_does_not_widen_the_result():
    assert eager.reductions.variance(np.ones(2, "float32"), 0.1).dtype == np.float32


def test_running_stats_takes_a_numpy_integer_as_its_axis():
    assert RunningStats(np.int64(0)).update(np.array([[1, 3], [5, 9]])).mean.tolist() == [[2], [7]]


def test_a_lazily_negated_tensor_is_read_with_its_sign():
    negated = torch.tensor([1 + 2j]).conj().imag
    assert eager.copy(negated).tolist() == [-2]
    with pytest.raises(ArgumentError, match="negated"):
        eager.copy(torch.ones(1), out=negated)
