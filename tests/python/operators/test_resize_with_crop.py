"""random_resized_crop and resize_crop_mirror, in terms of resize, which has tests of its own."""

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


def apply(operator, samples, layout="HWC", **arguments):
    return run(samples, layout, lambda node: operator(node, **arguments))[0]


def random_windows(shapes, **arguments):
    """Each window's start and end, read from images whose pixels are their own coordinates."""
    grids = [np.dstack(np.indices(shape, np.uint8)) for shape in shapes]
    outputs = apply(fn.random_resized_crop, grids, size=256, interp_type="nearest", **arguments)
    return [(output[0, 0].astype(int), output[-1, -1].astype(int) + 1) for output in outputs]


@pytest.mark.parametrize("layout", ["HW", "HWC", "CHW", "FHWC", "CFHW"])
def test_random_resized_crop_resizes_a_region(layout):
    samples = images(layout)
    shapes = [sample.shape[layout.index("H") :][:2] for sample in samples]
    arguments = {"size": [7, 30], "interp_type": types.INTERP_CUBIC, "dtype": types.FLOAT}
    expected = [
        apply(fn.resize, [sample], layout, roi_start=start, roi_end=end, **arguments)[0]
        for sample, (start, end) in zip(samples, random_windows(shapes, seed=3), strict=True)
    ]
    assert_equal(apply(fn.random_resized_crop, samples, layout, seed=3, **arguments), expected)


def test_random_windows_span_the_given_ranges():
    windows = random_windows(
        [(200, 200)] * 100, random_area=[0.2, 0.4], random_aspect_ratio=[1, 2], seed=1
    )
    heights, widths = np.transpose([end - start for start, end in windows])
    areas, ratios = heights * widths / 200**2, widths / heights
    np.testing.assert_allclose([areas.min(), areas.max()], [0.2, 0.4], atol=0.02)
    np.testing.assert_allclose([ratios.min(), ratios.max()], [1, 2], atol=0.1)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_resize_crop_mirror_is_the_three_in_turn(layout):
    samples = images(layout, np.float32)
    sizes = {axis: size for axis, size in {"D": 3, "H": 5, "W": 6}.items() if axis in layout}
    masks = [1, 2, 7]

    def graph(node):
        return fn.resize_crop_mirror(
            node,
            resize_shorter=8,
            crop=list(sizes.values()),
            crop_pos_x=0.25,
            mirror=per_sample(masks, np.int32),
        )

    resized = apply(fn.resize, samples, layout, resize_shorter=8)
    for output, whole, mask in zip(run(samples, layout, graph)[0], resized, masks, strict=True):
        axes = [layout.index(a) for bit, a in enumerate("WHD") if mask >> bit & 1 and a in layout]
        expected = np.flip(reference_crop(whole, layout, sizes, {"W": 0.25}), axes)
        np.testing.assert_allclose(output, expected, atol=0.002, strict=True)


def test_a_window_larger_than_the_resized_image_repeats_its_edges():
    sample = np.arange(24, dtype=np.uint8).reshape(4, 6, 1)
    expected = np.pad(sample, [(2, 2), (1, 1), (0, 0)], "edge")
    assert_equal(apply(fn.resize_crop_mirror, [sample], size=[4, 6], crop=[8, 8]), [expected])


@pytest.mark.parametrize(
    "operator",
    [
        lambda node: fn.random_resized_crop(node, size=11, seed=2),
        lambda node: fn.resize_crop_mirror(node, resize_shorter=14, crop=[9, 10], mirror=3),
    ],
)
def test_a_later_crop_changes_no_pixel(operator):
    assert_regions_match_whole(images("HWC"), "HWC", operator)


@pytest.mark.parametrize(
    ("operator", "layout", "arguments", "message"),
    [
        (fn.random_resized_crop, "HWC", {}, "size"),
        (fn.random_resized_crop, "HWC", {"size": [0, 4]}, "'size' must be from 1"),
        (fn.random_resized_crop, "HWC", {"size": [4, 4, 4]}, "'size' must be one value or"),
        (fn.random_resized_crop, "HWC", {"size": 4, "random_area": [1, 0.5]}, "random_area"),
        (fn.random_resized_crop, "DHWC", {"size": 4}, "has a depth"),
        (fn.resize_crop_mirror, "HWC", {"crop": [4, 4]}, "no size is given"),
        (fn.resize_crop_mirror, "HWC", {"size": 8, "mirror": 8}, "'mirror' must be a sum"),
        (fn.resize_crop_mirror, "HWC", {"size": 8, "crop": [2, 4, 4]}, "a depth of 2"),
        (fn.resize_crop_mirror, "HWC", {"size": 1, "crop": [1, 1e7]}, "'crop' reaches pixel"),
    ],
)
def test_bad_arguments(operator, layout, arguments, message):
    with pytest.raises(stoker.ArgumentError, match=message):
        apply(operator, images(layout), layout, **arguments)


def test_the_window_of_torchvisions_validation_transform():
    from PIL import Image
    from torchvision import transforms

    reference = transforms.Compose([transforms.Resize(24), transforms.CenterCrop(21)])
    rng = np.random.default_rng(0)
    shapes = [(50, width) for width in range(30, 110)] + [(49, 98), (47, 141)]
    samples = [rng.integers(0, 256, (*shape, 3), "uint8") for shape in shapes]

    def validation(node):
        resized = fn.resize(node, resize_shorter=24, size_rounding="truncate")
        return fn.crop(resized, crop=[21, 21], rounding="even")

    for sample, got in zip(samples, apply(validation, samples), strict=True):
        np.testing.assert_allclose(got.astype(int), reference(Image.fromarray(sample)), atol=1)
