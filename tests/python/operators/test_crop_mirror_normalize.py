import numpy as np
import pytest
from crop_support import (
    LAYOUTS,
    along_channels,
    assert_equal,
    assert_regions_match_whole,
    images,
    per_sample,
    reference_crop,
    round_half_away,
    run,
)

import stoker
from stoker import fn, types

MEAN = [123.675, 116.28, 103.53]
STD = [58.395, 57.12, 57.375]
PAD = {"out_of_bounds_policy": "pad"}


def normalize(samples, layout="HWC", **arguments):
    return run(samples, layout, lambda node: fn.crop_mirror_normalize(node, **arguments))[0]


def reference(sample, layout, order, sizes, mirror=False, mean=MEAN, std=STD, fill=0):
    values = (sample.astype(np.float64) - along_channels(mean, layout)) / along_channels(
        std, layout
    )
    values = reference_crop(values, layout, sizes, {"W": 0.3}, fill)
    if mirror:
        values = np.flip(values, layout.index("W"))
    return values.transpose([layout.index(axis) for axis in order])


def assert_close(actual, expected, dtype=np.float32):
    for got, wanted in zip(actual, expected, strict=True):
        assert (got.dtype, got.shape) == (dtype, wanted.shape)
        np.testing.assert_allclose(got, wanted, rtol=2 * np.finfo(dtype).eps, atol=1e-6)


def test_defaults_give_float_planes():
    samples = images("HWC")
    actual, layout = run(samples, None, fn.crop_mirror_normalize)
    assert_equal(actual, [sample.transpose(2, 0, 1).astype(np.float32) for sample in samples])
    assert layout == "CHW"


@pytest.mark.parametrize("dtype", [types.FLOAT, types.FLOAT16])
@pytest.mark.parametrize("side", [224, 227])
def test_training_batch(dtype, side):
    samples = list(np.random.default_rng(1).integers(0, 256, (2, 240, 256, 3), np.uint8))

    def graph(node):
        return fn.crop_mirror_normalize(
            node,
            crop=[side, side],
            crop_pos_x=0.3,
            mean=MEAN,
            std=STD,
            dtype=dtype,
            mirror=per_sample([0, 1], np.int32),
        )

    sizes = {"H": side, "W": side}
    expected = [reference(samples[index], "HWC", "CHW", sizes, index == 1) for index in range(2)]
    assert_close(run(samples, "HWC", graph)[0], expected, types.to_numpy_type(dtype))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("mirror", [False, True])
@pytest.mark.parametrize("size", [(7, 11), (22, 30)])
def test_layouts_with_padding_that_is_not_normalized(layout, mirror, size):
    samples = images(layout)
    mean, std, fill = (MEAN, STD, [1, 2, 3]) if "C" in layout else (5, 2, 9)
    sizes = dict(zip("HW", size, strict=True))
    for order in ["", layout[::-1], layout[-1] + layout[:-1], layout[1:] + layout[0]]:
        actual = normalize(
            samples,
            layout,
            crop=size,
            crop_pos_x=0.3,
            mirror=mirror,
            mean=mean,
            std=std,
            fill_values=fill,
            output_layout=order,
            **PAD,
        )
        expected = [
            reference(sample, layout, order or layout, sizes, mirror, mean, std, fill)
            for sample in samples
        ]
        assert_close(actual, expected)


@pytest.mark.parametrize(
    "dtype", [np.int8, np.uint16, np.int64, np.float16, np.float32, np.float64]
)
@pytest.mark.parametrize("channels", [1, 4, 9])
def test_statistics_per_sample(dtype, channels):
    samples = images("HWC", dtype, channels)
    means = np.arange(3 * channels).reshape(3, channels)
    stds = [2, -4, 80]

    def graph(node):
        return fn.crop_mirror_normalize(node, mean=per_sample(means), std=per_sample(stds))

    expected = [
        reference(sample, "HWC", "CHW", {}, mean=mean, std=std)
        for sample, mean, std in zip(samples, means, stds, strict=True)
    ]
    assert_close(run(samples, "HWC", graph)[0], expected)


@pytest.mark.parametrize("dtype", [types.UINT8, types.INT8, types.INT16])
def test_scale_and_shift_into_integers(dtype):
    ramp = np.arange(256, dtype=np.uint8).reshape(1, 256, 1)
    actual = normalize([ramp], mean=100, std=2, scale=5, shift=-10, dtype=dtype, output_layout="")
    limits = np.iinfo(types.to_numpy_type(dtype))
    expected = np.clip(round_half_away(5 * (ramp - 100.0) / 2 - 10), limits.min, limits.max)
    assert_equal(actual, [expected.astype(limits.dtype)])


def test_zero_scale_gives_the_shift():
    (actual,) = normalize(images("HWC", count=1), scale=0, shift=3)
    assert np.unique(actual).tolist() == [3]


@pytest.mark.parametrize("order", ["CHW", "HWC"])
@pytest.mark.parametrize(
    ("channels", "arguments", "added"),
    [
        (1, {}, []),
        (3, {"fill_values": 7}, [0]),
        (3, {"fill_values": 7, **PAD}, [7]),
        (3, {"fill_values": [1, 2, 3], **PAD}, [0]),
        (5, {"fill_values": list(range(8)), **PAD}, [5, 6, 7]),
    ],
)
def test_added_channels(order, channels, arguments, added):
    (sample,) = images("HWC", channels=channels, count=1)
    actual = normalize([sample], mean=1, pad_output=True, output_layout=order, **arguments)
    expected = np.dstack([sample - 1.0, np.broadcast_to(added, (*sample.shape[:2], len(added)))])
    assert_close(actual, [expected.transpose(["HWC".index(axis) for axis in order])])


@pytest.mark.parametrize("order", ["CHW", "HWC", "WCH"])
def test_regions_match_the_whole(order):
    def operator(node):
        return fn.crop_mirror_normalize(
            node,
            crop=[24, 30],
            crop_pos_x=0.2,
            mirror=True,
            mean=MEAN,
            std=STD,
            pad_output=True,
            fill_values=[1, 2, 3, 4],
            output_layout=order,
            **PAD,
        )

    assert_regions_match_whole(images("HWC"), "HWC", operator)


def test_empty_samples():
    samples = [np.zeros(shape, np.uint8) for shape in [(0, 4, 3), (4, 4, 0)]]
    assert [out.shape for out in normalize(samples, pad_output=True)] == [(4, 0, 4), (0, 4, 4)]
    actual = normalize(samples[:1], crop=[2, 2], mirror=True, fill_values=9, **PAD)
    assert_equal(actual, [np.full((3, 2, 2), 9, np.float32)])


def test_older_argument_names():
    actual = normalize(
        images("HWC"), output_dtype=types.FLOAT16, image_type=types.RGB, output_layout=types.NHWC
    )
    assert_equal(actual, [sample.astype(np.float16) for sample in images("HWC")])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"std": [1, 0, 1]}, r"'std' .* but is \[1, 0, 1\]"),
        ({"mean": []}, "'mean'"),
        ({"mean": float("nan")}, "'mean'"),
        ({"scale": float("inf")}, "'scale'"),
        ({"dtype": types.INT32}, "but is int32"),
        ({"crop_w": 3}, "together"),
    ],
)
def test_bad_arguments_fail_at_the_call(arguments, message):
    with pytest.raises(stoker.ArgumentError, match=message):
        fn.crop_mirror_normalize(per_sample([0]), **arguments)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"mean": [1, 2]}, "'mean' has 2 values, but the input's number of channels is 3"),
        ({"std": [1, 2, 3, 4]}, "'std' has 4 values"),
        ({"fill_values": [1, 2], **PAD}, "'fill_values' has 2 values"),
        ({"output_layout": "FCHW"}, 'same axes as the input\'s "HWC"'),
        ({"scale": 1e30, "std": 1e-30}, "too large"),
        ({"crop": [4, 100]}, "100 along axis W"),
    ],
)
def test_arguments_that_do_not_suit_the_input(arguments, message):
    with pytest.raises(stoker.ArgumentError, match=message):
        normalize(images("HWC"), **arguments)


def test_zero_deviation_of_one_sample():
    with pytest.raises(stoker.ArgumentError, match="'std'"):
        run(images("HWC"), "HWC", lambda x: fn.crop_mirror_normalize(x, std=per_sample([1, 0, 1])))
