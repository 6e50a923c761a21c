"""The decoders that crop, and crops that reach a decoder from a later operator."""

import numpy as np
import pytest
from decoder_support import assert_same, decode, encode, noise, pillow, run, source
from PIL import Image

import stoker
from stoker import fn, types


def varied_files():
    kinds = [("JPEG", {}), ("JPEG", {"progressive": True, "subsampling": 1}), ("PNG", {})]
    return [
        encode(noise(mode, 40 + orientation, 60 - orientation), file_format, orientation, **options)
        for file_format, options in kinds
        for mode in ("RGB", "L", "CMYK" if file_format == "JPEG" else "RGBA")
        for orientation in range(1, 9)
    ]


def positions(height, width):
    """A file whose red is the row and whose green is the column."""
    rows, columns = np.indices((height, width), np.uint8)
    return encode(Image.fromarray(np.dstack([rows, columns, rows])), "PNG")


def window_of(image):
    """The top, left, height and width of a part of `positions`."""
    return (*image[0, 0, :2].tolist(), *image.shape[:2])


def slice_window(*inputs, **arguments):
    def graph(encoded):
        nodes = [source([values], np.asarray(values).dtype) for values in inputs]
        return fn.decoders.image_slice(encoded, *nodes, **arguments)

    return window_of(run([positions(10, 20)], graph)[0])


@pytest.mark.parametrize("output_type", ["RGB", "BGR", "GRAY", "YCbCr", "ANY_DATA"])
def test_a_slice_is_that_part_of_the_upright_image(output_type):
    files = varied_files()
    options = {"output_type": getattr(types, output_type)}
    starts, shapes = np.random.default_rng(1).integers([[[0]], [[1]]], 21, (2, len(files), 2))
    wholes = run(files, lambda encoded: fn.decoders.image(encoded, **options))

    def graph(encoded):
        start, shape = source(starts, np.int32), source(shapes, np.int32)
        return fn.decoders.image_slice(encoded, start=start, shape=shape, **options)

    for part, whole, (x, y), (width, height) in zip(
        run(files, graph), wholes, starts, shapes, strict=True
    ):
        assert_same(part, whole[y : y + height, x : x + width])


@pytest.mark.parametrize(
    "graph",
    [
        lambda files, **crop: fn.decoders.image_crop(files, **crop),
        lambda files, **crop: fn.crop(fn.decoders.image(files), **crop),
        lambda files, **crop: fn.crop(fn.decoders.image_crop(files, crop=[30, 0]), **crop),
    ],
    ids=["in the decoder", "after it", "in both"],
)
def test_a_centre_crop_equals_pillows(graph):
    files = varied_files()
    for part, file in zip(run(files, lambda x: graph(x, crop=[20, 31])), files, strict=True):
        whole = pillow(file)
        top, left = (whole.shape[0] - 19) // 2, (whole.shape[1] - 30) // 2
        assert_same(part, whole[top : top + 20, left : left + 31])


def test_crop_takes_a_position_for_each_sample():
    def graph(encoded):
        x = source([0, 0.5, 1], np.float32)
        return fn.decoders.image_crop(encoded, crop_h=3, crop_w=4, crop_pos_x=x, crop_pos_y=1)

    windows = [window_of(part) for part in run([positions(10, 20)] * 3, graph)]
    assert windows == [(7, 0, 3, 4), (7, 8, 3, 4), (7, 16, 3, 4)]


def test_random_crops_vary_within_their_ranges():
    ranges = {"random_area": [0.2, 0.4], "random_aspect_ratio": [1.0, 2.0]}
    file = positions(150, 200)
    parts = run([file] * 50, lambda encoded: fn.decoders.image_random_crop(encoded, **ranges))
    assert len({window_of(part) for part in parts}) == 50
    for part in parts:
        top, left, height, width = window_of(part)
        assert_same(part, pillow(file)[top : top + height, left : left + width])
        assert 0.19 < height * width / (150 * 200) < 0.41
        assert 0.98 < width / height < 2.03


def test_one_seed_crops_a_turned_jpeg_and_its_mask_alike():
    def crops(file):
        return run([file] * 20, lambda encoded: fn.decoders.image_random_crop(encoded, seed=5))

    photo = encode(noise(height=90, width=60), orientation=6)
    for part, mask in zip(crops(photo), crops(positions(60, 90)), strict=True):
        top, left, height, width = window_of(mask)
        assert_same(part, pillow(photo)[top : top + height, left : left + width])


@pytest.mark.parametrize(
    ("arguments", "window"),
    [
        ({"start": [3, 2]}, (2, 3, 8, 17)),
        ({"shape": [3, 2]}, (0, 0, 2, 3)),
        ({"start": 1, "end": [3, 2]}, (1, 1, 1, 2)),
        ({"rel_start": [0.125, 0.25], "rel_shape": [0.125, 0.25]}, (3, 3, 2, 2)),
        ({"rel_start": [0.12, 0.24], "rel_end": [0.63, 0.76]}, (2, 2, 6, 11)),
        ({"rel_start": [0.175, 0.35], "shape": [3, 3]}, (4, 4, 3, 3)),
        ({"start": [1, 1], "rel_shape": [0.125, 0.25]}, (1, 1, 3, 3)),
        ({"start": [3], "shape": [2], "axes": [0]}, (3, 0, 2, 20)),
        ({"start": [3], "shape": [2], "axes": [-1]}, (0, 3, 10, 2)),
        ({"start": [3, 1], "shape": [2, 4], "axis_names": "HW"}, (3, 1, 2, 4)),
        ({"start": [3, 1], "shape": [2, 4], "axes": []}, (3, 1, 2, 4)),
    ],
    ids=str,
)
def test_named_slice_arguments(arguments, window):
    assert slice_window(**arguments) == window


def test_positional_floats_are_fractions_unless_told_otherwise():
    assert slice_window([1, 2], [3, 4]) == (2, 1, 4, 3)
    assert slice_window([0.25, 0.5], [0.5, 0.2]) == (5, 5, 2, 10)
    assert slice_window([2.0, 3.0], [0.5, 0.2], normalized_anchor=False) == (3, 2, 2, 10)
    assert slice_window([0.25, 0.5], [2.0, 3.0], normalized_shape=False) == (5, 5, 3, 2)


def test_slice_axes_may_differ_by_sample():
    def graph(encoded):
        return fn.decoders.image_slice(encoded, start=[4], axes=source([[0], [1]], np.int32))

    windows = [window_of(part) for part in run([positions(10, 20)] * 2, graph)]
    assert windows == [(4, 0, 6, 20), (0, 4, 10, 16)]


def test_a_slice_may_be_empty():
    assert decode(positions(10, 20), fn.decoders.image_slice, shape=[0, 2]).shape == (2, 0, 3)


@pytest.mark.parametrize(
    ("inputs", "arguments", "message"),
    [
        ([], {}, "either as two more inputs"),
        ([[1, 1]], {}, "either as two more inputs"),
        ([[1, 1], [1, 1]], {"start": [1, 1]}, "either as two more inputs"),
        ([[[1], [1]], [1, 1]], {}, "anchor input must be a list"),
        ([[0.0, np.nan], [1, 1]], {}, "'anchor' must be finite"),
        ([[0, 0], [1.0, -0.5]], {}, "'shape' must not be negative"),
        ([], {"start": 1, "rel_start": 0.5}, "not both"),
        ([], {"end": 1, "shape": 1}, "only one of"),
        ([], {"start": 1, "axes": [0], "axis_names": "H"}, "not both"),
        ([], {"start": [1, 2, 3]}, "'start' has 3 values, but 2 axes"),
        ([], {"start": 1, "axes": [2]}, "cannot slice axis 2"),
        ([], {"start": 1, "axes": [1, -1]}, "axis 1 is sliced twice"),
        ([], {"start": 1, "axis_names": "C"}, "cannot slice axis 'C'"),
        ([], {"start": [5, 5], "end": [3, 7]}, "starts at 5 on axis 1, after its end at 3"),
        ([], {"start": [2**62, 0]}, "'start' must be finite and within"),
        ([], {"rel_end": [1e14, 1]}, "past the limit"),
        ([], {"start": [-1, 0]}, "not inside the image, which has 10 rows and 20 columns"),
        ([], {"shape": [21, 1]}, "not inside the image"),
    ],
    ids=str,
)
def test_a_bad_slice_is_explained(inputs, arguments, message):
    with pytest.raises(stoker.ArgumentError, match=message):
        slice_window(*inputs, **arguments)


def test_a_crop_larger_than_the_image_is_explained():
    with pytest.raises(stoker.ArgumentError, match="10 rows and 20 columns"):
        decode(positions(10, 20), fn.decoders.image_crop, crop=[11, 5])


@pytest.mark.parametrize(
    "crop",
    [
        lambda images: fn.random_resized_crop(images, size=[24, 24], seed=3),
        lambda images: fn.crop(fn.resize(images, resize_shorter=64), crop=[40, 40]),
    ],
)
def test_a_crop_that_is_pushed_into_the_decoder_changes_no_bit(crop):
    files = [encode(noise(height=150, width=260, seed=i), subsampling=i % 3) for i in range(6)]
    expected = run(files, lambda _: crop(source([pillow(file) for file in files], np.uint8)))
    for _ in ("without an index", "with one"):
        assert_same(run(files, lambda encoded: crop(fn.decoders.image(encoded))), expected)


def beside(images):
    return fn.slice(images, start=[99, 99], shape=[4, 4], axes=[0, 1], out_of_bounds_policy="pad")


@pytest.mark.parametrize(
    ("crop", "expected"),
    [
        (beside, (4, 4, 3)),
        (lambda images: beside(fn.resize(images, size=[20, 20])), (4, 4, 3)),
        (lambda images: fn.flip(beside(images)), (4, 4, 3)),
        (lambda images: images[0:0], (0, 53, 3)),
    ],
)
def test_a_crop_that_misses_the_image_still_finds_a_truncated_file(crop, expected):
    def graph(encoded):
        return crop(fn.decoders.image(encoded))

    file = encode(noise())
    assert_same(run([file], graph)[0], np.zeros(expected, np.uint8))
    with pytest.raises(stoker.DataError, match=r"decoders\.image .* truncated"):
        run([file[:-200]], graph)
