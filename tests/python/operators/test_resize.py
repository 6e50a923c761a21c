import numpy as np
import pytest
import torch
from crop_support import (
    LAYOUTS,
    assert_equal,
    assert_regions_match_whole,
    images,
    per_sample,
    run,
)
from PIL import Image

import stoker
from stoker import fn, types

NEAREST = types.INTERP_NN


def resize(samples, layout="HWC", **arguments):
    return run(samples, layout, lambda node: fn.resize(node, **arguments))[0]


def linear_reference(sample, axis, size, start=0, end=None, antialias=True):
    """Resamples one axis with a triangle filter, in float64."""
    extent = sample.shape[axis]
    scale = ((extent if end is None else end) - start) / size
    radius = max(abs(scale), 1) if antialias else 1
    pixels = np.arange(-100, extent + 100)
    centres = start + (np.arange(size)[:, None] + 0.5) * scale
    weights = np.maximum(1 - np.abs(pixels + 0.5 - centres) / radius, 0)
    padded = np.take(sample, pixels, axis, mode="clip")
    result = np.tensordot(weights / weights.sum(1, keepdims=True), padded, (1, axis))
    return np.moveaxis(result, 0, axis)


def assert_close(actual, expected):
    tolerance = 0.002 if actual.dtype == np.float32 else 0.6
    assert actual.shape == expected.shape
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance)


@pytest.mark.parametrize("layout", [*LAYOUTS, "DHW", "FHW"])
@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.uint16, np.float32])
def test_layouts_and_dtypes(layout, dtype):
    samples = images(layout, dtype)
    sizes = {axis: size for axis, size in {"D": 4, "H": 13, "W": 21}.items() if axis in layout}
    for out_dtype, arguments in [(dtype, {}), (np.float32, {"dtype": types.FLOAT})]:
        outputs = resize(samples, layout, size=list(sizes.values()), **arguments)
        for output, expected in zip(outputs, samples, strict=True):
            for axis, size in sizes.items():
                expected = linear_reference(expected, layout.index(axis), size)
            assert output.dtype == out_dtype
            assert_close(output, expected)


@pytest.mark.parametrize("layout", ["HW", "HWC", "FHWC", "FDHWC"])
def test_the_rank_decides_a_missing_layout(layout):
    samples = images(layout)
    outputs, out_layout = run(samples, None, lambda node: fn.resize(node, size=5))
    assert out_layout == layout
    assert_equal(outputs, resize(samples, layout, size=5))


@pytest.mark.parametrize("size", [(17, 23), (90, 100)])
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (types.INTERP_LINEAR, Image.Resampling.BILINEAR),
        (types.INTERP_TRIANGULAR, Image.Resampling.BILINEAR),
        (types.INTERP_CUBIC, Image.Resampling.BICUBIC),
        (types.INTERP_LANCZOS3, Image.Resampling.LANCZOS),
    ],
)
def test_filters_agree_with_pillow_away_from_the_edges(size, ours, theirs):
    sample = np.random.default_rng(0).random((60, 70), np.float32)
    (output,) = resize([sample], "HW", size=size, roi_start=10, roi_end=[50, 60], interp_type=ours)
    expected = Image.fromarray(sample).resize(size[::-1], theirs, box=(10, 10, 60, 50))
    np.testing.assert_allclose(output, expected, atol=0.002)


def test_gaussian_weights():
    (output,) = resize([np.eye(12, dtype="f4")[None]], size=[1, 3], interp_type="gaussian")
    weights = np.exp(-4 * (np.arange(-3.5, 4) / 4) ** 2)
    assert_close(output[0, 1], np.pad(weights / weights.sum(), 2))


def test_nearest_takes_the_pixel_under_each_centre():
    sample = np.arange(12 * 5 * 3, dtype=np.uint8).reshape(12, 5, 3)
    expected = sample[1::3].repeat(2, axis=1)
    assert_equal(resize([sample], size=[4, 10], interp_type=NEAREST), [expected])


def test_nearest_does_not_drift_along_a_long_axis():
    rows = np.arange(30_000, dtype=np.uint16)[:, None]
    (output,) = resize([rows], "HW", size=[23_001, 1], interp_type=NEAREST)
    assert np.abs(output[:, 0] + 0.5 - (np.arange(23_001) + 0.5) * 30_000 / 23_001).max() < 0.501


def test_min_and_mag_filters_apply_by_axis_and_override_interp_type():
    sample = np.random.default_rng(0).random((24, 20, 2), np.float32)
    region = {"size": [4, 25], "roi_start": [6, 5], "roi_end": [18, 15]}
    expected = linear_reference(sample[7:18:3], 1, 25, 5, 15)
    assert_close(resize([sample], min_filter=NEAREST, **region)[0], expected)
    assert_close(resize([sample], interp_type=NEAREST, mag_filter="linear", **region)[0], expected)


def test_without_antialiasing():
    (sample,) = images("HWC", count=1)
    expected = linear_reference(sample, 0, 4, antialias=False)
    expected = linear_reference(expected, 1, 5, antialias=False)
    assert_close(resize([sample], size=[4, 5], antialias=False)[0], expected)


@pytest.mark.parametrize(
    ("arguments", "shape"),
    [
        ({"size": 8}, (8, 8)),
        ({"size": [2.5, 0.1]}, (3, 1)),
        ({"size": [0, 0]}, (20, 30)),
        ({"size": [10, 0]}, (10, 15)),
        ({"resize_x": 4}, (3, 4)),
        ({"resize_x": 4, "resize_y": 9}, (9, 4)),
        ({"resize_y": 5, "mode": "stretch"}, (5, 30)),
        ({"resize_shorter": 7}, (7, 11)),
        ({"resize_longer": 60}, (40, 60)),
        ({"size": [10, 60], "mode": "not_larger"}, (10, 15)),
        ({"size": [10, 60], "mode": "not_smaller"}, (40, 60)),
        ({"resize_shorter": 40, "max_size": 45}, (30, 45)),
        ({"size": 40, "max_size": [0, 9]}, (40, 9)),
        ({"resize_x": 20, "roi_start": [0, 5], "roi_end": [4, 15]}, (8, 20)),
    ],
)
def test_output_size(arguments, shape):
    sample = np.zeros((20, 30, 1), np.uint8)
    assert resize([sample], **arguments)[0].shape == (*shape, 1)
    # A constant's extents are known in advance, and the inferred ones must be the same.
    outputs, _ = run([sample], None, lambda _: fn.resize(types.Constant(sample), **arguments))
    assert outputs[0].shape == (*shape, 1)


def test_a_missing_extent_follows_the_geometric_mean_scale():
    volume = np.zeros((4, 5, 6), np.uint8)
    assert resize([volume], "DHW", resize_z=4, resize_y=20)[0].shape == (4, 20, 12)


def test_subpixel_scale_keeps_the_scale_and_otherwise_the_region():
    sample = np.random.default_rng(0).random((6, 21), np.float32)
    rows = linear_reference(sample, 0, 3)
    assert_close(resize([sample], "HW", resize_y=3)[0], linear_reference(rows, 1, 11, -0.5, 21.5))
    (output,) = resize([sample], "HW", resize_y=3, subpixel_scale=False)
    assert_close(output, linear_reference(rows, 1, 11))


@pytest.mark.parametrize(
    ("start", "end"), [((2, 4), (10, 12)), ((12.5, 3), (1, 30)), ((-9, 50), (20, 40))]
)
def test_regions_may_run_backwards_and_outside(start, end):
    sample = np.random.default_rng(0).random((16, 32), np.float32)
    expected = linear_reference(sample, 0, 7, start[0], end[0])
    expected = linear_reference(expected, 1, 9, start[1], end[1])
    assert_close(resize([sample], "HW", size=[7, 9], roi_start=start, roi_end=end)[0], expected)
    start, end = np.divide(start, sample.shape), np.divide(end, sample.shape)
    (output,) = resize([sample], "HW", size=[7, 9], roi_start=start, roi_end=end, roi_relative=True)
    assert_close(output, expected)


def test_negative_sizes_flip():
    sample = np.arange(60, dtype=np.uint8).reshape(3, 4, 5)
    assert_equal(resize([sample], "DHW", size=[-3, 4, -5]), [sample[::-1, :, ::-1]])
    assert_equal(
        resize([sample], size=[-3, -4], roi_start=[3, 0], roi_end=[0, 4]), [sample[:, ::-1]]
    )


def test_arguments_per_sample():
    samples = images("HWC")
    values = {
        "size": [[4, 5], [30, 0], [-7, 7]],
        "roi_start": [[0, 0], [1, 2.5], [9, 3]],
        "roi_end": [[9, 9], [8, 7], [2, 11]],
        "interp_type": [0, 3, 5],
    }

    def graph(node):
        return fn.resize(node, **{name: per_sample(items) for name, items in values.items()})

    expected = [
        resize([sample], **{name: items[i] for name, items in values.items()})[0]
        for i, sample in enumerate(samples)
    ]
    assert_equal(run(samples, "HWC", graph)[0], expected)


@pytest.mark.parametrize("layout", ["HWC", "CHW", "DHWC"])
@pytest.mark.parametrize("size", [7, 40])
def test_a_later_crop_changes_no_pixel(layout, size):
    assert_regions_match_whole(images(layout), layout, lambda x: fn.resize(x, resize_shorter=size))


def test_save_attrs_gives_the_input_size():
    samples = images("CHW")
    sizes, _ = run(samples, "CHW", lambda node: fn.resize(node, size=4, save_attrs=True)[1])
    assert_equal(sizes, [np.int32(sample.shape[1:]) for sample in samples])


def test_empty_samples():
    assert resize([np.zeros((5, 6, 0), np.uint8)], size=4)[0].shape == (4, 4, 0)
    assert resize([np.zeros((0, 6, 3), np.uint8)], resize_shorter=4)[0].shape == (0, 4, 3)
    with pytest.raises(stoker.ArgumentError, match=r"from an empty one of shape \(0, 6, 3\)"):
        resize([np.zeros((0, 6, 3), np.uint8)], size=4)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "no size is given"),
        ({"size": 4, "resize_x": 4}, "several ways"),
        ({"resize_shorter": 4, "mode": "stretch"}, "leave out 'mode'"),
        ({"size": 4, "mode": "strech"}, "stretch"),
        ({"size": [1, 2, 3, 4]}, "'size' must be one value or"),
        ({"size": [4, np.nan]}, "'size' must be finite"),
        ({"resize_longer": np.inf}, "'resize_longer' must be finite"),
        ({"size": 4, "max_size": np.nan}, "'max_size' must be finite"),
        ({"size": 1e9}, "the limit is 16777216"),
        ({"size": 4, "roi_start": [0, 0]}, "given together"),
        ({"size": 4, "roi_start": 0, "roi_end": np.nan}, "'roi_end' must be finite"),
    ],
)
def test_bad_arguments_fail_at_the_call(arguments, message):
    with pytest.raises(stoker.ArgumentError, match=message):
        fn.resize(per_sample([0]), **arguments)


@pytest.mark.parametrize(
    ("layout", "dtype", "arguments", "message"),
    [
        ("HWC", np.int32, {"size": 4}, "cannot resample int32"),
        ("HWC", np.uint8, {"size": 4, "dtype": types.INT16}, "'dtype' is int16"),
        ("HCW", np.uint8, {"size": 4}, "together and in that order"),
        ("HWC", np.uint8, {"size": [4, 4, 4]}, "no axis D"),
        ("HWC", np.uint8, {"size": 1e5}, "2147483648 elements"),
        ("HWC", np.uint8, {"resize_shorter": 1e5}, "2147483648 elements"),
        ("HWC", np.uint8, {"resize_shorter": 3e38}, "the limit is 16777216"),
        ("HWC", np.uint8, {"size": 4, "roi_start": 0, "roi_end": 1e9}, "'roi_end' reaches pixel"),
    ],
)
def test_arguments_that_do_not_suit_the_input(layout, dtype, arguments, message):
    with pytest.raises(stoker.ArgumentError, match=message):
        resize(images(layout, dtype), layout, **arguments)


def test_bad_arguments_per_sample():
    samples = images("HWC", count=2)
    with pytest.raises(stoker.ArgumentError, match="'resize_x' must be finite"):
        run(samples, "HWC", lambda x: fn.resize(x, resize_x=per_sample([4, np.nan])))
    with pytest.raises(stoker.ArgumentError, match="interp_type"):
        run(samples, "HWC", lambda x: fn.resize(x, size=4, interp_type=per_sample([1, 9])))


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_half_types_are_resampled_in_float32(dtype):
    image = torch.rand(9, 14, 3, generator=torch.Generator().manual_seed(0)).to(dtype)
    planes = image.float().permute(2, 0, 1)[None]
    expected = torch.nn.functional.interpolate(planes, (20, 31), mode="bilinear")[0].permute(
        1, 2, 0
    )
    torch.testing.assert_close(stoker.eager.resize(image, size=[20, 31]), expected.to(dtype))
    torch.testing.assert_close(stoker.eager.resize(image, size=[20, 31], dtype="float32"), expected)
