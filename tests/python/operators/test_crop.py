import numpy as np
import pytest
from crop_support import (
    LAYOUTS,
    assert_equal,
    assert_regions_match_whole,
    images,
    per_sample,
    reference_crop,
    run,
)

import stoker
from stoker import fn, types

PAD = {"out_of_bounds_policy": "pad"}


def crop(samples, layout="HWC", **arguments):
    return run(samples, layout, lambda node: fn.crop(node, **arguments))[0]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_central_window(layout):
    samples = images(layout)
    expected = [reference_crop(sample, layout, {"H": 6, "W": 11}) for sample in samples]
    assert_equal(crop(samples, layout, crop=[6, 11]), expected)
    assert_equal(crop(samples, layout, crop_h=6.9, crop_w=11), expected)


@pytest.mark.parametrize("layout", [layout for layout in LAYOUTS if len(layout) > 3])
def test_depth_is_along_planes_or_else_frames(layout):
    samples = images(layout)
    depth = "D" if "D" in layout else "F"
    expected = [reference_crop(s, layout, {depth: 2, "H": 6, "W": 7}, {depth: 1}) for s in samples]
    assert_equal(crop(samples, layout, crop=[2, 6, 7], crop_pos_z=1), expected)
    assert_equal(crop(samples, layout, crop_d=2, crop_h=6, crop_w=7, crop_pos_z=1), expected)


@pytest.mark.parametrize(
    ("layout", "size"),
    [("HW", [4, 5]), ("HWC", [4, 5]), ("DHW", [2, 4, 5]), ("DHWC", [2, 4, 5]), ("FDHWC", [4, 5])],
)
def test_layout_is_assumed_from_the_rank_and_the_window(layout, size):
    samples = images(layout)
    actual, out_layout = run(samples, None, lambda node: fn.crop(node, crop=size))
    sizes = dict(zip("DHW"[-len(size) :], size, strict=True))
    assert_equal(actual, [reference_crop(sample, layout, sizes) for sample in samples])
    assert out_layout == layout


def test_arguments_per_sample():
    samples = images("HWC")
    sizes, xs = [(3, 4), (9, 1), (5, 12)], [0, 0.37, 1]
    expected = [
        reference_crop(sample, "HWC", {"H": height, "W": width}, {"W": x})
        for sample, (height, width), x in zip(samples, sizes, xs, strict=True)
    ]

    def together(node):
        return fn.crop(node, crop=per_sample(sizes), crop_pos_x=per_sample(xs))

    def apart(node):
        height, width = (per_sample(side) for side in zip(*sizes, strict=True))
        return fn.crop(node, crop_h=height, crop_w=width, crop_pos_x=per_sample(xs))

    assert_equal(run(samples, "HWC", together)[0], expected)
    assert_equal(run(samples, "HWC", apart)[0], expected)


def test_a_size_below_one_keeps_the_axis():
    samples = images("HWC")
    assert_equal(crop(samples), samples)
    assert_equal(crop(samples, crop=[-1, 0.5]), samples)
    assert_equal(crop(samples, crop=[0, 2], crop_pos_x=0), [sample[:, :2] for sample in samples])


@pytest.mark.parametrize(
    ("width", "rounding", "expected"),
    [
        (1, "round", [3]),
        (1, "truncate", [2]),
        (5, "round", [0, 1, 2, 3, 4]),
        (7, "round", [0, 0, 1, 2, 3, 4, 0]),
        (7, "truncate", [0, 1, 2, 3, 4, 0, 0]),
    ],
)
def test_rounding_of_the_corner(width, rounding, expected):
    row = np.array([[1, 2, 3, 4]], np.uint8)
    assert crop([row], "HW", crop=[1, width], rounding=rounding, **PAD)[0].tolist() == [expected]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("size", [(25, 7), (5, 60), (25, 60)])
def test_padding(layout, size):
    samples = images(layout, np.int16)
    fill = [1, -2, 300] if "C" in layout else 7
    sizes = dict(zip("HW", size, strict=True))
    assert_equal(
        crop(samples, layout, crop=size, crop_pos_x=0.2, fill_values=fill, **PAD),
        [reference_crop(sample, layout, sizes, {"W": 0.2}, fill) for sample in samples],
    )


def test_trimming():
    samples = images("HWC")
    actual = crop(samples, crop=[100, 4], out_of_bounds_policy="trim_to_shape")
    assert_equal(actual, [reference_crop(sample, "HWC", {"W": 4}) for sample in samples])


def test_empty_samples():
    empty = [np.zeros((0, 4, 3), np.uint8)]
    assert_equal(crop(empty), empty)
    assert_equal(crop(empty, crop=[2, 2], fill_values=9, **PAD), [np.full((2, 2, 3), 9, np.uint8)])


def test_conversion_rounds_and_saturates():
    row = [np.array([[0.5, 1.49, 2.5, 300, -4, np.nan]], np.float32)]
    assert crop(row, "HW", dtype=types.UINT8)[0].tolist() == [[1, 1, 3, 255, 0, 0]]
    actual = crop(images("HWC"), crop=[4, 5], output_dtype=types.FLOAT16, image_type=types.RGB)
    expected = [reference_crop(s, "HWC", {"H": 4, "W": 5}) for s in images("HWC")]
    assert_equal(actual, [sample.astype(np.float16) for sample in expected])


def test_wide_integers_stay_exact():
    actual = crop([np.array([[2**62 + 1]])], "HW", crop=[1, 2], fill_values=2**40 + 1, **PAD)
    assert actual[0].tolist() == [[2**40 + 1, 2**62 + 1]]


def test_regions_match_the_whole():
    assert_regions_match_whole(
        images("HWC"), "HWC", lambda x: fn.crop(x, crop=[24, 30], fill_values=[1, 2, 3], **PAD)
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"crop": [4]}, r"'crop' must be \(height, width\)"),
        ({"crop": [4, float("inf")]}, "'crop'"),
        ({"crop_h": 1e12, "crop_w": 1}, "'crop_h' must be finite and below"),
        ({"crop": [4, 4], "crop_h": 4, "crop_w": 4}, "not both"),
        ({"crop_h": 4}, "together"),
        ({"crop_d": 4}, "together"),
        ({"crop_pos_x": 12}, "'crop_pos_x' must be from 0 to 1, but is 12"),
        ({"crop_pos_y": float("nan")}, "'crop_pos_y'"),
        ({"rounding": "floor"}, "floor"),
        ({"out_of_bounds_policy": "trim"}, "trim_to_shape"),
    ],
)
def test_bad_arguments_fail_at_the_call(arguments, message):
    with pytest.raises(stoker.ArgumentError, match=message):
        fn.crop(per_sample([0]), **arguments)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"crop": [100, 4]}, "100 along axis H does not fit"),
        ({"crop": [2, 4, 4]}, "no axis D or F"),
        ({"fill_values": [1, 2], **PAD}, "has 2 values"),
        ({"fill_values": 300, **PAD}, "300, which cannot be written exactly as uint8"),
        ({"fill_values": 1.5, **PAD}, "1.5, which cannot"),
        ({"fill_values": 1e6, "dtype": types.FLOAT16, **PAD}, "as float16"),
        ({"fill_values": 2**53 + 1, "dtype": types.INT64, **PAD}, "as int64"),
        ({"crop": [2e9, 2e9], **PAD}, "2000000000"),
    ],
)
def test_arguments_that_do_not_suit_the_input(arguments, message):
    with pytest.raises(stoker.ArgumentError, match=message):
        crop(images("HWC"), **arguments)


def test_bad_arguments_per_sample():
    samples = images("HWC", count=2)
    with pytest.raises(stoker.ArgumentError, match=r"'crop_pos_x' .* but is -1"):
        run(samples, "HWC", lambda x: fn.crop(x, crop=[2, 2], crop_pos_x=per_sample([0, -1])))
    with pytest.raises(stoker.ArgumentError, match="100 along axis W"):
        run(samples, "HWC", lambda x: fn.crop(x, crop=per_sample([[2, 2], [2, 100]])))
